"""The flags of `forecast`."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from perceptron_lab.reading import SeriesReading
from perceptron_lab.settings import Command, Flag


@dataclass(frozen=True, kw_only=True)
class Forecast(Command, SeriesReading):
    """Continue a fitted series past the end of its data, with a band."""

    name = "forecast"
    run: Annotated[Path, Flag("a run of fit-series or fit-mackey")] = field(kw_only=False)
    steps: Annotated[int, Flag("how many steps to forecast", 1, 100_000)] = 20
    data: Annotated[Path | None, Flag("a newer file of the same series to continue")] = None
    level: Annotated[
        float,
        Flag("the share of outcomes that the band should hold, as 80 or 0.8", 0, 99.9, above=True),
    ] = 90.0

    @property
    def share(self) -> float:
        return self.level if self.level < 1 else self.level / 100
