"""A fitted forecaster with its series: what a checkpoint holds, and what gives the future."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from perceptron_lab.datamodules.errors import InputError
from perceptron_lab.datamodules.series import Series

from . import checkpoint
from .backtest import Backtest
from .bands import Band
from .combination import Combination
from .ensemble import series_state
from .limits import bounds, widest

NO_NETWORKS = dict.fromkeys(["weights", "activation", "scaling", "lags"])
LAST_YEAR, LARGEST = 9000, 1e150
RECENT = 24
"""Gaps among this many of the newest values widen the band."""
COMMON_ZEROS = 0.05
CHECKED_ORIGINS, CHECKED_STEPS = 100, 500
"""Of the test block, for the band's coverage."""


@dataclass(frozen=True)
class Model:
    series: Series
    values: np.ndarray
    """The series' values, with gaps in place of those that the forecast ignores."""
    combination: Combination
    band: Band
    needed: np.ndarray
    """(origins, steps): the level of band that covered each forecast of the test block."""
    horizon: int
    edges: tuple[int, int, int, int]
    options: dict[str, Any] = field(default_factory=dict)
    """The fit's flags that also apply to a newer file."""

    def future(self, steps: int, level: float) -> pd.DataFrame:
        """`time, prediction, lower, upper` after the end of the series, at a level below 1."""
        end = len(self.values)
        times = self.series.clock.at(end + np.arange(steps))
        if isinstance(times, pd.DatetimeIndex) and times.year[-1] > LAST_YEAR:
            raise InputError(f"{steps:,} steps run past the year {LAST_YEAR}: ask for fewer")
        origin = np.flatnonzero(~np.isnan(self.values))[-1:] + 1  # the last value may be a spike
        ahead = end - origin + np.arange(1, steps + 1)
        [path] = self.combination.paths(self.values, origin, ahead)
        if not (finite := np.abs(path) < LARGEST).all():
            raise FloatingPointError(
                f"the forecast diverges at step {finite.argmin() + 1}: ask for fewer"
            )
        below, above = self.band.around(path, ahead, level)
        if self.combination.guarded:
            low, high = bounds(self.values)
            path = path.clip(low, high)
            if (former := self._at_former_level(origin, ahead)) is not None:
                under, over = self.band.around(former, ahead, level)
                below = np.maximum(below, path - former + under)
                above = np.maximum(above, former + over - path)
            below, above = self._within_reason(path, below, above)
            below, above = np.minimum(below, path - low), np.minimum(above, high - path)
        columns = {"prediction": path, "lower": path - below, "upper": path + above}
        return pd.DataFrame({"time": times, **columns})

    def coverage(self, steps: int, level: float) -> pd.DataFrame:
        """For each step ahead, the test block's forecasts and how many of them the band covered."""
        needed = self.needed[:, :steps]
        counts = {"forecasts": (~np.isnan(needed)).sum(0), "covered": (needed <= level).sum(0)}
        return pd.DataFrame({"step": np.arange(1, needed.shape[1] + 1), **counts})

    def save(self, path: Path) -> None:
        classics, networks, share, settled, guarded = self.combination
        state = {
            **series_state(self.series),
            "horizon": self.horizon,
            "edges": self.edges,
            **(networks.state() if networks else NO_NETWORKS),
            "combination": {
                "ignored": self.ignored,
                "classics": classics,
                "share": share,
                "settled": settled,
                "guarded": guarded,
                "band": self.band,
                "needed": self.needed,
                "options": self.options,
            },
        }
        checkpoint.write(state, path)

    @property
    def periods(self) -> list[float]:
        return self.combination.classics.periods if self.combination.classics else []

    @property
    def ignored(self) -> np.ndarray:
        """The positions of the spikes and the stuck readings."""
        return np.flatnonzero(np.isnan(self.values) & ~np.isnan(self.series.values))

    @property
    def recent_gaps(self) -> int:
        return int(np.isnan(self.values[-RECENT:]).sum())

    def _at_former_level(self, origin: np.ndarray, ahead: np.ndarray) -> np.ndarray | None:
        classics = self.combination.classics
        if not (former := classics and classics.at_former_level(self.values)):
            return None
        return self.combination._replace(classics=former).paths(self.values, origin, ahead)[0]

    def _within_reason(
        self, path: np.ndarray, below: np.ndarray, above: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Wider after a gap, but never far beyond what the series has done."""
        values = self.values
        unusual_gaps = max(0, self.recent_gaps / RECENT - np.isnan(values).mean())
        below, above = (side * np.sqrt(1 + unusual_gaps) for side in (below, above))
        down, up = widest(values, path, self.combination.settled)
        below, above = np.minimum(below, below[0] + down), np.minimum(above, above[0] + up)
        used = values[self.combination.classics.start :] if self.combination.classics else values
        if np.nanmin(values) == 0 and np.mean(used == 0) > COMMON_ZEROS:
            below = np.where(2 * below > path, path, below)  # a band that comes near has to hold 0
        return below, above


def checked_on_test(
    combination: Combination, band: Band, values: np.ndarray, first: int
) -> np.ndarray:
    """`Model.needed`, from a combination and a band that saw no value from `first` on."""
    test = Backtest.of(values, first, 1, CHECKED_ORIGINS)
    test = test._replace(ahead=np.arange(1, min(CHECKED_STEPS, len(values) - first) + 1))
    return band.needed(combination.paths(*test), test.ahead, test.targets()).astype(np.float32)
