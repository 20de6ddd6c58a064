"""Leaves out patterns that nearly repeat their neighbours, as the windows of a smooth series do."""

import numpy as np
import torch
from torch import Tensor

from .network import distinct_rows

RUN = 3
"""One pattern stands for this many. With more, Levenberg–Marquardt needs more steps."""
FEWEST_PATTERNS, FEWEST_FOR_A_WEIGHT = 250, 2
"""What must be left, in all and for each weight, to estimate a curvature."""
GOLDEN_RATIO = (1 + 5**0.5) / 2


def may_thin(X: Tensor, weights: int) -> Tensor:
    """(P,): whether a network has patterns to spare, and each input correlates by over ½ with the
    next pattern's. The rows of a table do not, and a rare one may be all that holds some weight.
    """
    if X.shape[2] // RUN < max(FEWEST_PATTERNS, FEWEST_FOR_A_WEIGHT * weights):
        return X.new_zeros(len(X), dtype=torch.bool)
    inputs = distinct_rows(X)
    changes = inputs.diff(dim=2).square().mean(2)  # 2(1 − correlation) times the variance
    spreads = (inputs - inputs.mean(2, keepdim=True)).square().mean(2)
    return (changes <= spreads).all(1).expand(len(X))


def thin(X: Tensor, turn: int) -> Tensor:
    """One pattern from each run, and in each turn another.

    The golden ratio spreads the places in the runs, so that no period of a series can match them.
    """
    runs = np.arange(X.shape[2] // RUN)
    places = ((runs * GOLDEN_RATIO * RUN).astype(int) + turn) % RUN
    columns = torch.from_numpy(runs * RUN + places).to(X.device)
    return distinct_rows(X).index_select(2, columns).expand(len(X), -1, -1)
