"""Runs `fit-series`, from its settings to its result."""

from dataclasses import replace

from perceptron_lab.forecasting.head_start import fit_values
from perceptron_lab.output.result import Result

from .settings import FitSeries


def run(settings: FitSeries) -> Result:
    result = fit_values(series := settings.read_series(settings.file), settings)
    reading = {name: getattr(settings, name) for name in ("time", "sheet", "missing", "where")}
    options = result.model.options | reading | {"date_order": series.order}
    result.model = replace(result.model, options=options)
    return result
