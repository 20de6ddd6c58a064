"""Wild inputs, such as a stray 999, which are moved to the edge of their column's other values.

Left there, one would squeeze the others to nothing when the column is standardised.
"""

from typing import NamedTuple

import numpy as np

WILD = 10
"""A value is wild if it lies outside the middle 90% of its column by this many times that span."""
SAMPLE = 2000


class Fences(NamedTuple):
    """Training and prediction both apply them. Each is (2, inputs): the low and the high."""

    limits: np.ndarray
    """Values beyond these are moved. Infinite for a column that had no wild value."""
    edges: np.ndarray

    @classmethod
    def fit(cls, X: np.ndarray, Y: np.ndarray) -> Fences | None:
        """A wild input stays if its target is wild too, for then it is likely to be the cause."""
        if not (wild := _beyond(X, limits := _limits(X))).any():
            return None
        wild &= ~_beyond(Y, _limits(Y)).any(1, keepdims=True)
        wild &= (X.min(0) < 0) | (X.max(0) > 1)  # among shares, a rare 1 marks a category
        others = np.where(wild, np.nan, X)
        edges = np.array([np.nanmin(others, 0), np.nanmax(others, 0)])
        return cls(np.where(wild.any(0), limits, [[-np.inf], [np.inf]]), edges)

    def tamed(self, X: np.ndarray) -> np.ndarray:
        return np.where(_beyond(X, self.limits), X.clip(*self.edges), X)

    def after(self, earlier: Fences | None) -> Fences:
        """With the fences of an earlier batch, in the columns where this one needed none."""
        is_new = np.isfinite(self.limits)
        return Fences(*np.where(is_new, self, earlier)) if earlier else self


def _limits(values: np.ndarray) -> np.ndarray:
    sample = np.sort(values[:: len(values) // SAMPLE + 1], axis=0)
    low, high = sample[len(sample) // 20], sample[-1 - len(sample) // 20]
    reach = np.where(high > low, WILD * (high - low), np.inf)
    return np.array([low - reach, high + reach])


def _beyond(values: np.ndarray, limits: np.ndarray) -> np.ndarray:
    return (values < limits[0]) | (values > limits[1])
