"""Runs `forecast`, from its settings to its result."""

from functools import partial

import numpy as np
import pandas as pd

from perceptron_lab.datamodules.errors import InputError
from perceptron_lab.datamodules.files.series_file import read_series
from perceptron_lab.datamodules.series import Series
from perceptron_lab.forecasting import figures as draw
from perceptron_lab.forecasting import rollout
from perceptron_lab.forecasting.ensemble import Ensemble
from perceptron_lab.output.result import Figures, Result

from .settings import Forecast


def run(settings: Forecast) -> Result:
    model = Ensemble.load(settings.run)
    series = _series(model, settings)
    future = rollout.future(model, series, settings.steps)
    covered = rollout.coverage(model, (future["upper"] - future["prediction"]).to_numpy())
    share = covered["covered"].sum() / max(1, covered["forecasts"].sum())
    findings = {
        "coverage": f"On the fit's test block the 90% band covered {share:.0%} of "
        f"{covered['forecasts'].sum():,} forecasts, 1 to {len(covered)} steps ahead."
    }
    if gaps := np.isnan(series.values[-rollout.window_length(model) :]).sum():
        findings["gaps"] = f"{gaps} gaps among the latest values were bridged by straight lines."
    shown = np.arange(len(series.values))[-max(60, 4 * settings.steps) :]
    past = pd.Series(series.values[shown], series.clock.at(shown))
    return Result(
        settings,
        summary={"test_coverage": share},
        findings=findings,
        tables={"forecast": future, "coverage": covered},
        figures=Figures(forecast=partial(draw.forecast, model, past, future)),
    )


def _series(model: Ensemble, settings: Forecast) -> Series:
    if settings.data is None:
        if settings.column:
            raise InputError("--column names a column of --data: give both")
        return model.series
    series = read_series(settings.data, settings.column, usual=model.column).trimmed()
    old, new = model.clock, series.clock
    if "number" not in (old.unit, new.unit) and old.pace() != new.pace():
        raise InputError(
            f"{settings.data} has a step of {new.pace()}, and the model was fitted to {old.pace()}"
        )
    return series
