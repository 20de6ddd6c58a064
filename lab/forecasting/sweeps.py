"""What the two sweeps share: the search over width and weight decay, and its ranking."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from perceptron_lab.engine.history import Study
from perceptron_lab.output.run_folder import POPULATIONS

from .assessment import require_survivors
from .candidates import Candidate, train_candidates
from .mackey import mackey_problem
from .settings import DECAYS, WIDTHS, Sweep


def store(settings: Sweep, part: str) -> Path | None:
    """Where finished populations wait, in case the run is killed."""
    return settings.out / POPULATIONS / part if settings.out else None


def clean_sweep(
    settings: Sweep, widths: Sequence[int] = WIDTHS, decays: Sequence[float] = DECAYS
) -> tuple[Study, pd.DataFrame]:
    """The networks, and their configurations from the best on validation to the worst."""
    problem = mackey_problem(settings)
    candidates = [Candidate(problem, (width,), decays, {"width": width}) for width in widths]
    study = train_candidates(
        candidates, settings, store=store(settings, "clean"), scheduler=settings.scheduler
    )
    require_survivors(study.table)
    return study, ranked(study.table, ["width", "weight_decay"])


def divergences(table: pd.DataFrame) -> dict[str, str]:
    count = (table["status"] == "diverged").sum()
    return {"diverged": f"{count} of {len(table)} networks diverged."} if count else {}


def ranked(table: pd.DataFrame, by: Sequence[str]) -> pd.DataFrame:
    """A row a configuration, the lowest median validation error first.

    A diverged network counts as infinitely bad, and the test block plays no part.
    """
    groups = table.assign(
        val_mse=table["val_mse"].fillna(np.inf), diverged=table["status"] == "diverged"
    ).groupby(list(by), sort=False)
    summary = groups.agg(
        train_mse=("train_mse", "median"),
        val_mse=("val_mse", "median"),
        epochs=("epochs", "median"),
        diverged=("diverged", "sum"),
    )
    summary.insert(2, "val_q1", groups["val_mse"].quantile(0.25, interpolation="lower"))
    summary.insert(3, "val_q3", groups["val_mse"].quantile(0.75, interpolation="higher"))
    return summary.reset_index().sort_values("val_mse", kind="stable", ignore_index=True)
