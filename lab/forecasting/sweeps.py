"""What the two sweeps share: the search over width and weight decay, and its ranking."""

from collections.abc import Callable, Sequence

import pandas as pd

from perceptron_lab.engine.history import Study
from perceptron_lab.output.labels import diverged
from perceptron_lab.output.statistics import median, quartiles

from .candidates import Candidate, train_candidates
from .mackey import mackey_problem
from .settings import DECAYS, WIDTHS, Sweep


def clean_sweep(
    settings: Sweep, widths: Sequence[int] = WIDTHS, decays: Sequence[float] = DECAYS
) -> tuple[Study, pd.DataFrame]:
    """The networks, and their configurations from the best on validation to the worst."""
    problem = mackey_problem(settings)
    candidates = [Candidate(problem, (width,), decays, {"width": width}) for width in widths]
    study = train_candidates(candidates, settings, "width {width}, decay {weight_decay:g}")
    return study, ranked(study.table, ["width", "weight_decay"])


def with_tests(table: pd.DataFrame, tested: pd.DataFrame, keys: Sequence[str]) -> pd.DataFrame:
    """With test errors for the networks in `tested` alone."""
    on = [*keys, "seed"]
    return table.merge(tested[[*on, *tested.filter(like="test_mse")]], "left", on)


def ranked(
    table: pd.DataFrame, by: Sequence[str], average: Callable[..., float] = median
) -> pd.DataFrame:
    """A row a configuration, the lowest average validation error first. The test plays no part."""
    summary = (
        table.assign(diverged=diverged(table))
        .groupby(list(by), sort=False)
        .agg(
            train_mse=("train_mse", average),
            val_mse=("val_mse", average),
            val_q1=("val_mse", lambda errors: quartiles(errors)[0]),
            val_q3=("val_mse", lambda errors: quartiles(errors)[1]),
            epochs=("epochs", "median"),
            diverged=("diverged", "sum"),
        )
    )
    return summary.reset_index().sort_values("val_mse", kind="stable", ignore_index=True)
