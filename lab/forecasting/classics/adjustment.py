"""Takes the seasons and the shifts of level out of a series, and puts them back into forecasts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from perceptron_lab.forecasting.backtest import bridged

from . import regimes
from .oddities import jumps
from .seasons import Season, fit_season

ROUNDS, FEW_CYCLES = 4, 5
"""With few cycles, one's jump echoes in the others' profile, so it must show in the values too."""


class Adjustment(NamedTuple):
    multiplies: bool
    """The seasons are factors, so that their swings grow with the level."""
    seasons: tuple[Season, ...]
    seasonal: np.ndarray
    """The seasons' part in each fitted value; its logarithm if they multiply."""
    shifts: np.ndarray
    """Likewise, how far its level lay from the newest."""
    coming_shift: float = 0.0
    """The same for the forecast."""

    def without_seasons(self) -> Adjustment:
        return self._replace(seasons=(), seasonal=np.zeros_like(self.seasonal))

    def since(self, position: int) -> Adjustment:
        return self._replace(seasonal=self.seasonal[position:], shifts=self.shifts[position:])

    def removed(self, values: np.ndarray) -> np.ndarray:
        part = self._at(np.arange(len(values)))
        return values / np.exp(part) if self.multiplies else values - part

    def restored(self, values: np.ndarray, positions: np.ndarray) -> np.ndarray:
        part = self._at(positions)
        return values * np.exp(part) if self.multiplies else values + part

    def filled(self, values: np.ndarray) -> np.ndarray:
        """With the seasons carried across the gaps."""
        estimates = self.restored(bridged(self.removed(values)), np.arange(len(values)))
        return np.where(np.isnan(values), estimates, values)

    def _at(self, positions: np.ndarray) -> np.ndarray:
        fitted, beyond = self.seasonal + self.shifts, positions - len(self.seasonal)
        coming = sum(season.after(beyond) for season in self.seasons)
        if len(self.seasons) > 1:  # two seasons may each hold the same peak
            coming = np.clip(coming, self.seasonal.min(), self.seasonal.max())
        return np.where(beyond < 0, fitted.take(positions, mode="clip"), coming + self.coming_shift)


def fit_adjustment(values: np.ndarray, periods: Sequence[float], multiplies: bool) -> Adjustment:
    """Shifts show once the seasons are out, and the seasons are truer once the shifts are."""
    values = np.log(values) if multiplies else values
    shifts = np.zeros(len(values))
    for _ in range(ROUNDS if periods else 1):
        seasons, seasonal = _fit_seasons(values - shifts, periods)
        found = _unseasonal_jumps(values, seasonal, round(max(periods, default=0)))
        if not (shifts := regimes.shifts(values - seasonal, found)).any():
            break
    return Adjustment(multiplies, seasons, seasonal, shifts)


def _unseasonal_jumps(values: np.ndarray, seasonal: np.ndarray, period: int) -> np.ndarray:
    """A profile blurs a season's own sharp edges, which leaves jumps that every cycle has."""
    found = jumps(values - seasonal)
    if not period:
        return found
    if len(values) < FEW_CYCLES * period:
        found = np.intersect1d(found, jumps(values))
    changes, left = (np.diff(bridged(x), prepend=np.nan) for x in (values, values - seasonal))
    partners = np.where(found > period, found - period, found + period)
    echoes = np.append(changes, np.nan).take(partners, mode="clip")
    return found[(changes[found] - echoes) / left[found] > 0.5]


def _fit_seasons(
    values: np.ndarray, periods: Sequence[float]
) -> tuple[tuple[Season, ...], np.ndarray]:
    """Each from what the shorter ones leave."""
    seasons, seasonal = [], np.zeros(len(values))
    for period in sorted(periods):
        season, part = fit_season(values - seasonal, period, max(periods))
        seasons.append(season)
        seasonal += part
    return tuple(seasons), seasonal
