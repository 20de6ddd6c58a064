"""Takes the seasons and the shifts of level out of a series, and puts them back into forecasts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from perceptron_lab.forecasting.backtest import bridged

from . import oddities
from .seasons import Season, fit_season


class Adjustment(NamedTuple):
    multiplies: bool
    """The seasons are factors, so that their swings grow with the level."""
    seasons: tuple[Season, ...]
    seasonal: np.ndarray
    """The seasons' part in each fitted value; its logarithm if they multiply."""
    shifts: np.ndarray
    """Likewise, how far its level lay from the newest."""

    def without_seasons(self) -> "Adjustment":
        return self._replace(seasons=(), seasonal=np.zeros_like(self.seasonal))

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
        return np.where(beyond < 0, fitted.take(positions, mode="clip"), coming)


def fit_adjustment(values: np.ndarray, periods: Sequence[float], multiplies: bool) -> Adjustment:
    """Shifts show once the seasons are out, and the seasons are truer once the shifts are."""
    values = np.log(values) if multiplies else values
    seasons, seasonal = _fit_seasons(values, periods)
    shifts = oddities.shifts(values - seasonal)
    if shifts.any():
        seasons, seasonal = _fit_seasons(values - shifts, periods)
    return Adjustment(multiplies, seasons, seasonal, shifts)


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
