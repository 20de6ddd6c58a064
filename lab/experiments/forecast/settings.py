"""The flags of `forecast`."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from perceptron_lab.forecasting.choices import Outlook
from perceptron_lab.reading import SeriesReading
from perceptron_lab.settings import Flag


@dataclass(frozen=True, kw_only=True)
class Forecast(Outlook, SeriesReading):
    """Continue a fitted series past the end of its data, with a band."""

    name = "forecast"
    run: Annotated[Path, Flag("a run of fit-series or fit-mackey")] = field(kw_only=False)
    data: Annotated[Path | None, Flag("a newer file of the same series to continue")] = None
