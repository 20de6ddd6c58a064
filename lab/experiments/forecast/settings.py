"""The flags of `forecast`."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from perceptron_lab.settings import Column, Command, Flag


@dataclass(frozen=True, kw_only=True)
class Forecast(Command):
    """Continue a fitted series past the end of its data, with a 90% band."""

    name = "forecast"
    run: Annotated[Path, Flag("a run of fit-series or fit-mackey")] = field(kw_only=False)
    steps: Annotated[int, Flag("how many steps to forecast", 1, 100_000)] = 20
    data: Annotated[Path | None, Flag("a newer file of the same series to continue")] = None
    column: Column = None
