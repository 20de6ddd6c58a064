"""Rows that only add up other rows. They are known by their arithmetic, whatever their label."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

MOST_ROWS, MOST_COLUMNS = 100_000, 12
"""Longer tables are not made by hand, and a few columns are evidence enough."""
TOTAL_WORD = r"(?i)total|sum|gesamt|ergebnis|合[計计]"
MEAN_WORD = r"(?i)mean|average|avg|mittel"
ROUNDING = 2e-3


def total_rows(values: np.ndarray, labels: Sequence[pd.Series]) -> list[int]:
    """Positions among `values`, (rows, columns). `labels` are the columns of text.

    A subtotal has to be named, but the sum of everything may stand unnamed at either end.
    """

    def is_named(word: str) -> np.ndarray:
        found = [column.str.contains(word).to_numpy(bool) for column in labels]
        return np.any([np.zeros(len(values), bool), *found], 0)

    named, is_data, start = is_named(TOTAL_WORD), np.ones(len(values), bool), 0
    for row in np.flatnonzero(named).tolist():
        if _adds_up(values[row], values[start:row]):
            is_data[row], start = False, row + 1
    is_data[1:] &= is_data[:-1] | ~is_named(MEAN_WORD)[1:]  # an average under a total
    for row in dict.fromkeys([len(values) - 1, 0]):
        others = values[is_data & (np.arange(len(values)) != row)]
        # In a series that doubles, each value is the sum of the earlier ones too.
        stands_out = np.abs(values[row]) > 2.5 * np.abs(np.nan_to_num(others)).max(0, initial=0)
        if _adds_up(values[row], others) and (named[row] or (len(others) > 5 and stands_out.any())):
            is_data[row] = False
    return np.flatnonzero(~is_data).tolist()


def _adds_up(row: np.ndarray, block: np.ndarray) -> bool:
    """In half of the columns that it fills: a total may give the others' mean, or their last."""
    is_filled = np.nan_to_num(row) != 0
    is_sum = is_filled & np.isclose(row, np.nansum(block, 0), rtol=ROUNDING, atol=0)
    return bool(len(block) > 1 and is_sum.any() and 2 * is_sum.sum() >= is_filled.sum())
