"""An assessed fit as a result: its sentences, tables and figures."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from perceptron_lab.datamodules.series import Series
from perceptron_lab.engine.history import History
from perceptron_lab.output.result import Figures, Result

from . import figures as draw
from .assessment import Assessment, median_best_epoch
from .settings import LM_DEFAULT_UP_TO, Training


def present(fit: Assessment, settings: Training) -> Result:
    history = fit.history
    return Result(
        settings,
        history.table,
        dict(fit.summary),
        _spread_finding(fit) | training_findings(history.table, settings),
        {"errors": fit.errors, "predictions": fit.test.reset_index(drop=True)},
        fit_figures(
            fit.model.series._replace(values=fit.seen), fit.model.problem.edges, fit.test, history
        ),
        model=fit.model,
    )


def fit_figures(
    series: Series, edges: Sequence[int], test: pd.DataFrame, history: History | None
) -> Figures:
    """`test` is indexed by the position in the series. Without a history no network was trained."""
    drawings = {
        "series": partial(draw.blocks, series, edges),
        "predictions": partial(draw.predictions, series, test),
        "diagnostics": partial(draw.diagnostics, test, test.index.to_numpy()),
    }
    if history:
        drawings["learning_curves"] = partial(draw.learning_curves, history)
        drawings["weights"] = partial(draw.weights, history.sound())
    return Figures(**drawings)


def training_findings(table: pd.DataFrame, settings: Training) -> dict[str, str]:
    endings = ", ".join(f"{n} {status}" for status, n in Counter(table["status"]).most_common())
    stopping = f"Median best epoch: {median_best_epoch(table):g}. Endings: {endings}."
    return {"stopping": stopping} | optimizer_finding(table, settings)


def optimizer_finding(table: pd.DataFrame, settings: Training) -> dict[str, str]:
    """Said only where the default is not the usual one."""
    if settings.optimizer or table["optimizer"].iloc[0] == "lm":
        return {}
    every = " throughout" if table["layers"].nunique() > 1 else ""
    reason = f"above {LM_DEFAULT_UP_TO} weights Levenberg–Marquardt is too slow"
    return {"optimizer": f"Trained with Adam{every}: {reason}."}


def _spread_finding(fit: Assessment) -> dict[str, str]:
    low, high = fit.summary["test_mse_quartiles"]
    if len(fit.history.table) == 1 or not np.isfinite(high):
        return {}
    return {
        "spread": f"The middle half of the networks have a test MSE of {low:.2e} to {high:.2e}."
    }
