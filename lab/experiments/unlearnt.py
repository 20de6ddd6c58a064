"""Findings on training that never got there. Other answers are withheld, or read in their light."""

import numpy as np
import pandas as pd

from perceptron_lab.engine.history import History, Study
from perceptron_lab.output.labels import Status, diverged, matches
from perceptron_lab.output.wording import sentence, some_of

LEAST_FALL = 0.05
"""A network has learnt something once its training loss has fallen by this share."""
FEWEST_LEARNERS = 0.1
"""A smaller share of the networks may have improved by luck."""


def unlearnt(study: Study, constant: float = np.inf) -> dict[str, str]:
    """The finding that stands in for all others, if the networks are no better than they began,
    or than the loss of a `constant` answer.
    """
    lost = diverged(study.table)
    if lost.all():
        networks = some_of(len(lost), len(lost), "network")
        return {"unlearnt": sentence(f"nothing can be concluded: {networks} diverged")}
    learnt = np.concatenate([has_learnt(history, constant) for history in study.histories])
    if learnt[~lost].mean() >= FEWEST_LEARNERS:
        return {}
    return {
        "unlearnt": "Nothing can be concluded: the networks have not learnt. Hardly any ends "
        f"with a training loss {LEAST_FALL:.0%} below its first"
        + " and a constant's" * bool(constant < np.inf)
        + "; try more epochs, or another learning rate."
    }


def has_learnt(history: History, constant: float | np.ndarray) -> np.ndarray:
    loss = next(iter(history.curves.values()))  # (epochs, networks)
    return loss[-1] <= (1 - LEAST_FALL) * np.minimum(loss[0], constant)


def cut_short(table: pd.DataFrame) -> dict[str, str]:
    """A finding, if most networks that should stop early ran into the epoch limit instead."""
    stopped = matches(table, status=Status.EPOCH_LIMIT).sum()
    if stopped <= len(table) / 2:
        return {}
    return {
        "cut_short": f"The epoch limit ended {some_of(stopped, len(table), 'run')}, so the answers "
        "are about unfinished training, and may change with more epochs."
    }
