"""The rows that an estimator trains on: their weights and their order."""

from typing import NamedTuple

import numpy as np

MOST_REPEATS = 10
"""Whole weights become repeated rows while that makes no more than this many times the rows."""


class Rows(NamedTuple):
    X: np.ndarray  # (N, inputs)
    Y: np.ndarray  # (N, outputs)
    weights: np.ndarray | None
    """None if every row counts once."""

    def take(self, rows: np.ndarray) -> Rows:
        return Rows(
            self.X[rows], self.Y[rows], None if self.weights is None else self.weights[rows]
        )

    @property
    def total(self) -> float:
        """How many rows they count as."""
        return len(self.X) if self.weights is None else float(self.weights.sum())


def keys(X: np.ndarray, Y: np.ndarray) -> np.ndarray:
    """A number for each row, which is the same for equal rows wherever they stand."""
    mixture = np.random.default_rng(0).normal(size=X.shape[1] + Y.shape[1])
    return np.einsum("ij,j", X, mixture[: X.shape[1]]) + Y @ mixture[X.shape[1] :]


def weighted_rows(X: np.ndarray, Y: np.ndarray, weights: np.ndarray, any_order: bool) -> Rows:
    """A weight of k means k such rows, so 0 means none.

    With `any_order` the rows are sorted, and a fit does not depend on the order that they came in.
    """
    repeats = (weights == weights.round()).all() and weights.sum() <= MOST_REPEATS * len(X)
    kept = np.repeat(np.arange(len(X)), (weights if repeats else weights > 0).astype(int))
    if any_order:
        kept = kept[np.argsort(keys(X, Y)[kept])]
    # Column by column in memory, as the statistics and the training read them.
    X, Y = (np.asfortranarray(A.take(kept, 0), float) for A in (X, Y))
    return Rows(X, Y, None if repeats else weights[kept])
