"""The band around a forecast, from the errors that such forecasts made from many origins."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from .backtest import Backtest, between

SHARES = np.linspace(0, 1, 2001)[1:-1]
"""At which the errors' quantiles are kept: enough for a level of 99.9%."""
NORMAL = ndtri(SHARES) * np.sqrt(np.pi / 2)
"""Those of normal errors whose mean size is 1."""
POWERS = (0.0, 0.5, 1.0)
"""Errors may be of a fixed size, grow as those of counts do, or be a share of the level."""
LEAST_ERROR = 1e-3
OPTIMISM, OPTIMISM_AHEAD = 1.3, 1.0
"""Errors on the n fitted values are smaller than the future's, by these over √n and times h / n."""


class Band(NamedTuple):
    """An error at distance h is spread(h) · level^power · a draw from `shape`."""

    ahead: np.ndarray
    spread: np.ndarray
    growth: float
    """Beyond the measured distances, the spread grows with this power of the distance."""
    power: float
    least_level: float
    shape: np.ndarray

    def around(
        self, forecast: np.ndarray, ahead: np.ndarray, share: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """How far below and above the forecast this share of the outcomes lies."""
        low, high = np.interp([(1 - share) / 2, (1 + share) / 2], SHARES, self.shape)
        scale = self._scale(forecast, ahead)
        return -low * scale, high * scale

    def needed(self, forecast: np.ndarray, ahead: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """For each target, the share of the narrowest band that covers it; NaN at a gap."""
        draws = (targets - forecast) / (self._scale(forecast, ahead) + 1e-300)
        return np.abs(2 * np.interp(draws, self.shape, SHARES, left=0, right=1) - 1)

    def _scale(self, forecast: np.ndarray, ahead: np.ndarray) -> np.ndarray:
        beyond = np.maximum(1, ahead / self.ahead[-1]) ** self.growth
        level = np.maximum(forecast, self.least_level) ** self.power
        return between(ahead, self.ahead, self.spread) * beyond * level


def measure_band(test: Backtest, forecasts: np.ndarray, settled: bool) -> Band:
    """A series that is not settled may wander, so its band widens at least as a walk's does."""
    errors, least = test.targets() - forecasts, float(np.nanmin(test.values))
    levels = np.maximum(forecasts, least) if least > 0 else np.ones_like(forecasts)
    size = np.nanstd(test.values) or abs(least) or 1.0
    if np.nanmean(np.abs(errors)) < 1e-7 * size:  # a perfect past promises no perfect future
        errors = errors + LEAST_ERROR * size * (-1) ** np.arange(len(errors))[:, None]

    def spread_with(power: float) -> np.ndarray:
        return test.mean(np.abs(errors) / levels**power) + 1e-300

    def misfit(power: float) -> float:
        """Minus the log-likelihood of Laplace errors."""
        return float(np.mean(np.log(spread_with(power)) + power * test.mean(np.log(levels))))

    power = min(POWERS, key=misfit)
    spread = spread_with(power)
    draws = np.sort((errors / levels**power / spread)[~np.isnan(errors)])
    shape = np.interp(SHARES, np.linspace(0, 1, len(draws)), draws)  # their quantiles
    # Errors that all fell on one side in the past need not do so again.
    shape = np.where(NORMAL < 0, np.minimum(shape, NORMAL / 2), np.maximum(shape, NORMAL / 2))

    n = np.count_nonzero(~np.isnan(test.values))
    is_exact = spread < 1e-9 * spread.max()  # by luck, from a few origins
    spread = np.maximum.accumulate(np.where(is_exact, spread[~is_exact].min(), spread))
    halfway = between(test.ahead[-1:] / 2, test.ahead, spread)[0]
    growth = np.clip(np.log2(spread[-1] / halfway), 0 if settled else 0.5, 1)
    optimism = 1 + OPTIMISM / np.sqrt(n) + (0 if settled else OPTIMISM_AHEAD) * test.ahead / n
    return Band(test.ahead, spread * optimism, float(growth), power, least, shape)
