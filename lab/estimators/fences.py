"""Wild inputs, such as a stray 999, which are moved to the edge of their column's other values.

Left there, one would squeeze the others to nothing when the column is standardised.
"""

from typing import NamedTuple

import numpy as np

WILD = 10
"""A value is wild if it lies outside the middle 90% of its column by this many times that span."""
CLEAR = 3
"""The standard errors at which a correlation is no chance."""
SAMPLE = 2000


class Fences(NamedTuple):
    """Training and prediction both apply them. Each is (2, inputs): the low and the high."""

    limits: np.ndarray
    """Values beyond these are moved. Infinite for a column that had no wild value."""
    edges: np.ndarray

    @classmethod
    def fit(cls, X: np.ndarray, Y: np.ndarray) -> Fences | None:
        """A column keeps its far values if they tell of the target, as a real long tail does."""
        if not (wild := _beyond(X, limits := _limits(X))).any():
            return None
        wild &= (X.min(0) < 0) | (X.max(0) > 1)  # among shares, a rare 1 marks a category
        others = np.where(wild, np.nan, X)
        edges = np.array([np.nanmin(others, 0), np.nanmax(others, 0)])
        raw, tame = (_correlations(A, Y) for A in (X, X.clip(*edges)))
        is_fenced = wild.any(0) & (raw < np.maximum(tame, CLEAR / np.sqrt(len(X))))
        limits = np.where(is_fenced, limits, [[-np.inf], [np.inf]])
        return cls(limits, edges) if is_fenced.any() else None

    def tamed(self, X: np.ndarray) -> np.ndarray:
        return np.where(_beyond(X, self.limits), X.clip(*self.edges), X)


def _correlations(X: np.ndarray, Y: np.ndarray) -> np.ndarray:
    """The size of each input's strongest with any target."""
    x, y = ((A - A.mean(0)) / (A.std(0) + 1e-300) for A in (X, Y))
    return np.abs(x.T @ y).max(1) / len(X)


def _limits(values: np.ndarray) -> np.ndarray:
    sample = np.sort(values[:: len(values) // SAMPLE + 1], axis=0)
    low, high = sample[len(sample) // 20], sample[-1 - len(sample) // 20]
    reach = np.where(high > low, WILD * (high - low), np.inf)
    return np.array([low - reach, high + reach])


def _beyond(values: np.ndarray, limits: np.ndarray) -> np.ndarray:
    return (values < limits[0]) | (values > limits[1])
