"""Summaries over seeds.

One policy holds throughout: a diverged network has no errors in its table (NaN), and every summary
counts it as infinitely bad, never as absent. Otherwise a setting could win by its failures.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaincinv, stdtrit


def worst_if_diverged(errors: ArrayLike) -> np.ndarray:
    values = np.asarray(errors, float)
    return np.where(np.isnan(values), np.inf, values)


def median(errors: ArrayLike, axis: int | None = None) -> Any:
    """Several times as quick as NumPy's on a few seeds, and TensorBoard takes thousands."""
    ordered, along = np.sort(worst_if_diverged(errors), axis), axis or 0
    size = ordered.shape[along]
    return (ordered.take((size - 1) // 2, along) + ordered.take(size // 2, along)) / 2


def quartiles(errors: ArrayLike, axis: int | None = None) -> tuple[Any, Any]:
    """Each is some network's own error, since nothing lies between a number and infinity."""
    values = worst_if_diverged(errors)
    low = np.quantile(values, 0.25, axis, method="lower")
    return low, np.quantile(values, 0.75, axis, method="higher")


def mean(errors: ArrayLike, axis: int | None = None) -> Any:
    return worst_if_diverged(errors).mean(axis)


class Interval(NamedTuple):
    """An estimate with its 95% confidence interval."""

    value: float
    low: float
    high: float


def mean_interval(values: ArrayLike) -> Interval:
    """Student's t interval. With a diverged network among the values there is none."""
    x = worst_if_diverged(values)
    if len(x) < 2 or not np.isfinite(x).all():
        return Interval(float(x[0]) if len(x) == 1 else np.inf, -np.inf, np.inf)
    half = stdtrit(len(x) - 1, 0.975) * x.std(ddof=1) / np.sqrt(len(x))
    return Interval(float(x.mean()), float(x.mean() - half), float(x.mean() + half))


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
    def of(cls, x: Sequence[float] | np.ndarray, values: np.ndarray) -> Band:
        """From (len(x), networks)."""
        low, high = quartiles(values, 1)
        return cls(np.asarray(x), low, median(values, 1), high)

    @classmethod
    def around_mean(cls, x: Sequence[float] | np.ndarray, values: np.ndarray) -> Band:
        """To go with a table of means: the mean, between the best seed and the worst."""
        values = worst_if_diverged(values)
        return cls(np.asarray(x), values.min(1), mean(values, 1), values.max(1))

    def complement(self) -> Band:
        """Accuracies, from shares of errors."""
        return Band(self.x, 1 - self.high, 1 - self.median, 1 - self.low)
