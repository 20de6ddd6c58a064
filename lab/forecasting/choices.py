"""What a user may decide about the forecaster of their own series."""

from dataclasses import dataclass
from typing import Annotated

from perceptron_lab.settings import Command, Flag, Seeds

from .settings import DECAY, LAGS, Horizon, Training


@dataclass(frozen=True, kw_only=True)
class SeriesChoices(Training):
    """What is left at None is chosen on the validation block."""

    seeds: Seeds = 10
    lags: Annotated[tuple[int, ...] | None, LAGS] = None
    horizon: Horizon = 1
    season: Annotated[
        tuple[float, ...] | None,
        Flag(
            "the seasons' lengths in steps; 1 for none (default: found)",
            1,
            125_000,
            (1, 5),
            grid=True,
        ),
    ] = None
    layers: Annotated[
        tuple[int, ...] | None, Flag("the hidden layers' widths", 1, 1024, count=(1, 10))
    ] = None
    weight_decay: Annotated[float | None, Flag(DECAY, 0)] = None
    test_size: Annotated[
        float, Flag("the share of the series, at its end, kept for the test", 0.01, 0.5)
    ] = 0.15


@dataclass(frozen=True, kw_only=True)
class Outlook(Command):
    """What is asked of a fitted forecaster."""

    steps: Annotated[int, Flag("how many steps to forecast", 1, 100_000)] = 20
    level: Annotated[
        float,
        Flag("the share of outcomes that the band should hold, as 80 or 0.8", 0, 99.9, above=True),
    ] = 90.0

    @property
    def share(self) -> float:
        return self.level if self.level < 1 else self.level / 100
