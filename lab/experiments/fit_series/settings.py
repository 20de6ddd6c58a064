"""The flags of `fit-series`."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from perceptron_lab.forecasting.choices import SeriesChoices
from perceptron_lab.settings import Column, Flag


@dataclass(frozen=True, kw_only=True)
class FitSeries(SeriesChoices):
    """Fit a forecaster to a series from a file, choosing lags, size and decay on validation."""

    name = "fit_series"
    file: Annotated[Path, Flag("a CSV, TSV, text or xlsx file")] = field(kw_only=False)
    column: Column = None
