"""Wild values, such as a stray 999. An input is moved to the edge of its column's other values,
and a target's row is left out.

Left there, one would squeeze the others to nothing when the column is standardised.
"""

from typing import NamedTuple

import numpy as np

WILD = 10
"""A value is wild if it lies outside the middle 90% of its column by this many times that span."""
FEWEST_IN_GROUP, CLEAR = 3, 3
"""So many far values are a group, if their targets differ by CLEAR standard errors."""
SAMPLE = 2000
MOST_STRAYS = 5
"""More wild targets than these are something that happens, and belong in the mean."""
GAP = 5
"""A stray target lies this many times as far out as any other; and further still, the longer the
others' tail is."""
RARE = 6
"""In deviations. So far out lies a category that one row in forty has."""


class Fences(NamedTuple):
    """Training and prediction both apply them. Each is (2, inputs): the low and the high."""

    limits: np.ndarray
    """Values beyond these are moved. Infinite for a column that had no wild value."""
    edges: np.ndarray

    @classmethod
    def fit(cls, X: np.ndarray, Y: np.ndarray) -> Fences | None:
        """None if no column has stray values."""
        wild = _beyond(X, limits := _limits(X))
        for j in np.flatnonzero(wild.any(0)):
            wild[:, j] &= not _are_real(X[:, j], wild[:, j], Y)
        if not wild.any():
            return None
        others = np.where(wild, np.nan, X)
        edges = np.array([np.nanmin(others, 0), np.nanmax(others, 0)])
        return cls(np.where(wild.any(0), limits, [[-np.inf], [np.inf]]), edges)

    def spoilt(self, X: np.ndarray, Y: np.ndarray) -> np.ndarray:
        """Marks the rows in which a target is as wild as a stray input, such as a row of 999s."""
        return _beyond(X, self.limits).any(1) & _beyond(Y, _limits(Y)).any(1)

    def tamed(self, X: np.ndarray) -> np.ndarray:
        return np.where(_beyond(X, self.limits), X.clip(*self.edges), X)


def stray_rows(X: np.ndarray, Y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The few rows whose target is like no other, although no input sets them apart."""
    rows, stray = np.flatnonzero(weights), np.zeros(len(Y), bool)
    counts, Y = weights[rows] / np.median(weights[rows]), Y[rows]
    for y, wild in zip(Y.T, _beyond(Y, _limits(Y)).T, strict=True):
        if not 0 < counts[wild].sum() <= MOST_STRAYS:
            continue
        distance = np.abs(y - np.median(y))
        reach, span = distance[~wild].max(), np.ptp(np.quantile(y, (0.05, 0.95)))
        if span and len(alone := rows[distance > GAP * reach * max(1, reach / span)]):
            stray[alone] |= ~_are_set_apart(X[alone], X[rows[~wild]])
    return np.flatnonzero(stray)


def _are_set_apart(few: np.ndarray, others: np.ndarray) -> np.ndarray:
    """For each of a few rows, whether some input marks it or all of them."""
    z = (few - others.mean(0)) / np.where(np.ptp(others, 0) > 0, others.std(0), np.inf)
    is_rare = (np.abs(z) > RARE) | (few > others.max(0)) | (few < others.min(0))
    are_alike = len(few) > 1 and (np.abs(z.mean(0)) * np.sqrt(len(few)) > CLEAR).any()
    return is_rare.any(1) | are_alike


def _are_real(x: np.ndarray, wild: np.ndarray, Y: np.ndarray) -> bool:
    """Whether a column's far values tell of the targets, as a long tail or a rare category does."""
    is_group = wild.sum() >= FEWEST_IN_GROUP
    if is_group and x.min() >= 0 and (x[wild] == 1).all():
        return True
    x, Y = x - x[~wild].mean(), (Y - Y[~wild].mean(0)) / (Y.std(0) + 1e-300)
    tame = x.clip(x[~wild].min(), x[~wild].max())
    squares = x[~wild] @ x[~wild] + 1e-300
    slopes = x[~wild] @ Y[~wild] / squares
    slopes *= np.abs(slopes) * np.sqrt(squares) > CLEAR * Y[~wild].std(0)
    raw_miss, tame_miss = (np.abs(Y[wild] - np.outer(v[wild], slopes)).sum() for v in (x, tame))
    if raw_miss < tame_miss:  # they lie near a clear line through the other rows
        return True
    # The median, since one stray value may well stand in a row with an extreme target.
    stand_apart = np.abs(np.median(Y[wild], 0) - np.median(Y, 0)) * np.sqrt(wild.sum()) > CLEAR
    raw_fit, tame_fit = (np.abs((v - v.mean()) @ Y) / v.std() for v in (x, tame))
    return bool(is_group and (stand_apart & (raw_fit > tame_fit)).any())


def _limits(values: np.ndarray) -> np.ndarray:
    sample = np.sort(values[:: len(values) // SAMPLE + 1], axis=0)
    low, high = sample[len(sample) // 20], sample[-1 - len(sample) // 20]
    reach = np.where(high > low, WILD * (high - low), np.inf)
    return np.array([low - reach, high + reach])


def _beyond(values: np.ndarray, limits: np.ndarray) -> np.ndarray:
    return (values < limits[0]) | (values > limits[1])
