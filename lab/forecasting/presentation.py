"""An assessed fit as a result: its sentences, tables and figures."""

from collections import Counter
from functools import partial

import numpy as np
import pandas as pd

from perceptron_lab.output.labels import diverged
from perceptron_lab.output.result import Figures, Result

from . import figures as draw
from .assessment import Assessment
from .settings import LM_DEFAULT_UP_TO, Training


def present(fit: Assessment, settings: Training) -> Result:
    history, test = fit.history, fit.test.reset_index(drop=True)
    sound = history.take(np.flatnonzero(~diverged(history.table)))
    return Result(
        settings,
        history.table,
        dict(fit.summary),
        _findings(fit) | optimizer_finding(history.table, settings),
        {"errors": fit.errors, "predictions": test},
        Figures(
            series=partial(draw.series, fit.model),
            learning_curves=partial(draw.learning_curves, history),
            predictions=partial(draw.predictions, fit.model, test),
            diagnostics=partial(draw.diagnostics, test, fit.test.index.to_numpy()),
            weights=partial(draw.weights, sound),
        ),
        model=fit.model,
    )


def optimizer_finding(table: pd.DataFrame, settings: Training) -> dict[str, str]:
    """Said only where the default is not the usual one."""
    if settings.optimizer or table["optimizer"].iloc[0] == "lm":
        return {}
    every = " throughout" if table["layers"].nunique() > 1 else ""
    reason = f"above {LM_DEFAULT_UP_TO} weights Levenberg–Marquardt is too slow"
    return {"optimizer": f"Trained with Adam{every}: {reason}."}


def _findings(fit: Assessment) -> dict[str, str]:
    table, findings = fit.history.table, {}
    low, high = fit.summary["test_mse_quartiles"]
    if len(table) > 1 and np.isfinite(high):
        findings["spread"] = (
            f"The middle half of the networks have a test MSE of {low:.2e} to {high:.2e}."
        )
    endings = ", ".join(f"{n} {status}" for status, n in Counter(table["status"]).most_common())
    best = fit.summary["best_epoch_median"]
    return findings | {"stopping": f"Median best epoch: {best:g}. Endings: {endings}."}
