"""The rows that each network of a fit trains on, and those that judge it. The first is kept."""

import numpy as np
from sklearn.utils import check_random_state

from .rows import Rows, keys

FOLDS, EACH_FOLD_UP_TO = 4, 2000
"""On more rows than these, one fold is judge enough."""
FEWEST_DIFFERENT = 30
"""Fewer different rows are a truth table, or the settings of a repeated experiment."""

Blocks = dict[str, list[Rows]]


def originals(X: np.ndarray, Y: np.ndarray) -> np.ndarray:
    """For each row, the first that it is a copy of; or itself. A copy would flatter a judge.

    Rows are taken for copies only if some input nearly tells the different ones apart. With a few
    categories they coincide by chance, and new rows will too.
    """
    _, first, kind = np.unique(keys(X, Y), return_index=True, return_inverse=True)
    if FEWEST_DIFFERENT <= len(first) < len(X):
        changes = np.count_nonzero(np.diff(np.sort(X[first], axis=0), axis=0), axis=0)
        if 2 * changes.max() >= len(first):
            return first[kind]
    return np.arange(len(X))


def ranked(strata: np.ndarray, originals: np.ndarray, seed: int) -> np.ndarray:
    """Each row's place by stratum, with ties at random: evenly spaced places are a fair sample.

    A copy shares its original's place.
    """
    is_original = originals == np.arange(len(strata))
    strata = strata[is_original]
    shuffled = check_random_state(seed).permutation(len(strata))
    places = shuffled[np.argsort(strata[shuffled], kind="stable")].argsort()
    return places[is_original.cumsum()[originals] - 1]


def with_folds(rows: Rows, ranks: np.ndarray) -> Blocks:
    """One network on all rows, and beside it a copy for each fold, which finds when to stop."""
    turns = min(len(ranks), FOLDS) if len(ranks) <= EACH_FOLD_UP_TO else 1
    folds = [ranks % FOLDS == fold for fold in range(turns)]
    train = [rows, *(rows.take(~held) for held in folds)]
    return {"train": train, "val": [rows.take(held) for held in [folds[0], *folds]]}


def sparing(rows: Rows, ranks: np.ndarray, share: float) -> Blocks:
    """One network, which never trains on this share of the rows."""
    count = ranks.max() + 1
    spared = min(max(1, round(share * count)), count - 1)
    held = np.isin(ranks, ((np.arange(spared) + 0.5) * count / spared).astype(int))
    return {"train": [rows.take(~held)], "val": [rows.take(held)]}
