"""Forecasts from many origins in the past, to be compared with what followed.

An origin is the first position that a forecast does not see, so it lies one step ahead.
Every forecaster has `paths(values, origins, ahead)`, which gives (origins, ahead): each row from
the values before its origin alone.
"""

from typing import NamedTuple

import numpy as np

MOST_ORIGINS, ORIGIN_STREAM = 400, 6
HALF_LIFE = 0.3
"""An origin counts half as much for each such share of the series that lies after it."""


class Backtest(NamedTuple):
    values: np.ndarray
    origins: np.ndarray
    ahead: np.ndarray

    @classmethod
    def of(
        cls, values: np.ndarray, first: int, furthest: int, most: int = MOST_ORIGINS
    ) -> Backtest:
        """Origins from `first` on, and distances that are dense nearby and sparse further out."""
        present = ~np.isnan(values)
        origins = first + np.flatnonzero(present[first - 1 : -1])  # a bridged gap sees its end
        if len(origins) > most:
            # At random, as even spacing might meet one place of a season only.
            origins = np.sort(np.random.default_rng(ORIGIN_STREAM).choice(origins, most, False))
        ahead = np.unique(np.geomspace(1, max(1, furthest), 24).round().astype(int))
        test = cls(values, origins, ahead)
        return test._replace(ahead=ahead[~np.isnan(test.targets()).all(0)])

    def targets(self) -> np.ndarray:
        """(origins, ahead); NaN at a gap and past the end."""
        positions = self.origins[:, None] + self.ahead - 1
        return np.where(
            positions < len(self.values), self.values.take(positions, mode="clip"), np.nan
        )

    def mean_error(self, forecasts: np.ndarray) -> np.ndarray:
        """The mean absolute error at each distance. Below rounding, all errors count alike."""
        targets = self.targets()
        rounding = 1e-9 * (np.nanmax(targets) - np.nanmin(targets)) + 1e-300
        return np.maximum(self.mean(np.abs(targets - forecasts)), rounding)

    def error_ratio(self, own: np.ndarray, rival: np.ndarray) -> float:
        """Of two forecasts' mean errors, as a geometric mean over the distances."""
        return float(np.exp(np.mean(np.log(self.mean_error(own)) - np.log(self.mean_error(rival)))))

    def mean(self, losses: np.ndarray) -> np.ndarray:
        """(…, origins, ahead) → (…, ahead), with the newer origins counting for more."""
        age = 1 - self.origins[:, None] / len(self.values)
        known = ~np.isnan(self.targets())
        weights = known * 0.5 ** (age / HALF_LIFE)
        return (np.where(known, losses, 0) * weights).sum(-2) / weights.sum(0)


def between(ahead: np.ndarray, measured: np.ndarray, curve: np.ndarray) -> np.ndarray:
    """A curve over the `measured` distances, at any others. Beyond the last it stays level."""
    return np.interp(np.log(ahead), np.log(measured), curve)


def bridged(values: np.ndarray) -> np.ndarray:
    """With straight lines across the gaps."""
    present = np.flatnonzero(~np.isnan(values))
    return np.interp(np.arange(len(values)), present, values[present])
