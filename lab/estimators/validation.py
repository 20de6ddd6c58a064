"""The rows that each network of a fit trains on, and those that judge it. The first is kept."""

import numpy as np
from sklearn.utils import check_random_state

from .rows import Rows

FOLDS, EACH_FOLD_UP_TO = 4, 2000
"""On more rows than these, one fold is judge enough."""

Blocks = dict[str, list[Rows]]


def ranked(strata: np.ndarray, seed: int) -> np.ndarray:
    """Each row's place by stratum, with ties at random: evenly spaced places are a fair sample."""
    shuffled = check_random_state(seed).permutation(len(strata))
    return shuffled[np.argsort(strata[shuffled], kind="stable")].argsort()


def with_folds(rows: Rows, ranks: np.ndarray) -> Blocks:
    """One network on all rows, and beside it a copy for each fold, which finds when to stop."""
    turns = min(len(ranks), FOLDS) if len(ranks) <= EACH_FOLD_UP_TO else 1
    folds = [ranks % FOLDS == fold for fold in range(turns)]
    train = [rows, *(rows.take(~held) for held in folds)]
    return {"train": train, "val": [rows.take(held) for held in [folds[0], *folds]]}


def sparing(rows: Rows, ranks: np.ndarray, share: float) -> Blocks:
    """One network, which never trains on this share of the rows."""
    count = len(ranks)
    spared = min(max(1, round(share * count)), count - 1)
    held = np.isin(ranks, ((np.arange(spared) + 0.5) * count / spared).astype(int))
    return {"train": [rows.take(~held)], "val": [rows.take(held)]}
