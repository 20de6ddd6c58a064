"""Intervals, and the sentences that they justify."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaincinv, stdtrit


class Interval(NamedTuple):
    """An estimate with its 95% confidence interval."""

    value: float
    low: float
    high: float

    def text(self, spec: str = ".3g") -> str:
        if not np.isfinite(self.low):
            return f"{self.value:{spec}} (too few seeds for an interval)"
        return f"{self.value:{spec}} (95% interval {self.low:{spec}} to {self.high:{spec}})"


def mean_interval(values: ArrayLike) -> Interval:
    """Student's t interval. Values that are not finite, from diverged networks, are left out."""
    x = np.asarray(values, float)
    x = x[np.isfinite(x)]
    if len(x) < 2:
        return Interval(float(x[0]) if len(x) else np.nan, -np.inf, np.inf)
    half = stdtrit(len(x) - 1, 0.975) * x.std(ddof=1) / np.sqrt(len(x))
    return Interval(float(x.mean()), float(x.mean() - half), float(x.mean() + half))


def share_interval(shares: ArrayLike) -> Interval:
    """The same for values between 0 and 1, such as accuracies."""
    value, low, high = mean_interval(shares)
    return (
        Interval(value, max(low, 0), min(high, 1)) if low > -np.inf else Interval(value, low, high)
    )


def stretches(values: np.ndarray, count: int = 30) -> np.ndarray:
    """The means of consecutive stretches of a series, which are nearer to independent."""
    return np.array([part.mean() for part in np.array_split(values, min(count, len(values)))])


def rate_interval(successes: int, trials: int) -> Interval:
    """The exact (Clopper–Pearson) interval."""
    failures = trials - successes
    low = betaincinv(successes, failures + 1, 0.025) if successes else 0.0
    high = betaincinv(successes + 1, failures, 0.975) if failures else 1.0
    return Interval(successes / trials, float(low), float(high))


class Band(NamedTuple):
    """A curve over seeds: the median, with the quartiles around it."""

    x: np.ndarray
    low: np.ndarray
    median: np.ndarray
    high: np.ndarray

    @classmethod
    def of(cls, x: Sequence[float] | np.ndarray, values: np.ndarray) -> "Band":
        """From (len(x), networks). A diverged network counts as infinitely bad, not as absent."""
        values = np.where(np.isnan(values), np.inf, values)
        low = np.quantile(values, 0.25, axis=1, method="lower")
        high = np.quantile(values, 0.75, axis=1, method="higher")
        return cls(np.asarray(x), low, np.median(values, axis=1), high)
