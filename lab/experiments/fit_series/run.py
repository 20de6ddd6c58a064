"""Runs `fit-series`, from its settings to its result."""

from dataclasses import replace

from perceptron_lab.forecasting.head_start import fit_values
from perceptron_lab.output.result import Result

from .settings import FitSeries


def run(settings: FitSeries) -> Result:
    result = fit_values(settings.read_series(settings.file), settings)
    reading = {name: getattr(settings, name) for name in ("time", "sheet", "missing", "where")}
    result.model = replace(result.model, options=result.model.options | reading)
    return result
