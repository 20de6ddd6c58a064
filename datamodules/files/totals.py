"""Rows that only add up other rows. They are known by their arithmetic, whatever their label."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from .cells import looks_like

MOST_ROWS, MOST_COLUMNS = 100_000, 12
"""Longer tables are not made by hand, and a few columns are evidence enough."""
TOTAL_WORD = r"(?i)\b(?:(?:sub)?total(?:s|e|es)?|sum|summe)\b|gesamt|zwischensumme|合[計计]"
MEAN_WORD = r"(?i)\b(?:mean|average|avg|mittelwert)\b"
ROUNDING = 2e-3


def total_rows(values: np.ndarray, labels: Sequence[pd.Series]) -> list[int]:
    """Positions among `values`, (rows, columns). `labels` are the columns of text and of times.

    A subtotal has to be named, but the sum of everything may stand unnamed at either end.
    """

    def is_named(word: str) -> np.ndarray:
        found = [column.str.contains(word).to_numpy(bool) for column in labels]
        # In most rows of a column, the word names what they hold.
        return np.any([np.zeros(len(values), bool), *(f for f in found if f.mean() < 0.5)], 0)

    values = np.nan_to_num(values)
    above = values.cumsum(0) - values
    named, is_data, start = is_named(TOTAL_WORD), np.ones(len(values), bool), 0
    for row in np.flatnonzero(named).tolist():
        if row - start > 1 and _summed_share(values[row], above[row] - above[start]) >= 0.5:
            is_data[row], start = False, row + 1
    is_data[1:] &= is_data[:-1] | ~is_named(MEAN_WORD)[1:]  # an average under a total

    for row in len(values) - 1, 0:
        others = values[is_data & (np.arange(len(values)) != row)]
        share = _summed_share(values[row], others.sum(0))
        # In a series that doubles, each value is the sum of the earlier ones too.
        stands_out = (np.abs(values[row]) > 2.5 * np.abs(others).max(0, initial=0)).any()
        has_time = any(looks_like(c.iloc[row], kind) for c in labels for kind in ("date", "clock"))
        is_clear = share > 0.5 and len(others) > 5 and stands_out and not has_time
        if is_clear or (named[row] and share >= 0.5 and len(others) > 1):
            is_data[row] = False
    return np.flatnonzero(~is_data).tolist()


def _summed_share(row: np.ndarray, sums: np.ndarray) -> float:
    """Of the columns that the row fills. In the others a total may give a mean, or the last."""
    is_sum = np.abs(row - sums) < ROUNDING * np.abs(sums)
    return is_sum.sum() / max(1, np.count_nonzero(row))
