"""The flags of `fit-series`."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from perceptron_lab.forecasting.choices import SeriesChoices
from perceptron_lab.reading import SeriesReading
from perceptron_lab.settings import Flag


@dataclass(frozen=True, kw_only=True)
class FitSeries(SeriesChoices, SeriesReading):
    """Fit a forecaster to a series from a file: classical methods, and networks where they help."""

    name = "fit_series"
    file: Annotated[Path, Flag("a CSV, TSV, text or xlsx file")] = field(kw_only=False)
