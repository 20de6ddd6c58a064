"""Rows that only sum up other rows, with a total or a statistic. Their arithmetic shows them."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from .cells import looks_like

MOST_ROWS, MOST_COLUMNS = 100_000, 12
"""Longer tables are not made by hand, and a few columns are evidence enough."""
TOTAL_WORD = r"(?i)\b(?:(?:sub)?total(?:s|e|es)?|sum|summe)\b|gesamt|zwischensumme|合[計计]"
MEAN_WORDS = "mean|average|avg|mittelwert|durchschnitt"
STATISTICS = {
    MEAN_WORDS: "mean",
    "median": "median",
    "min|minimum": "min",
    "max|maximum": "max",
    "count|anzahl": "count",
    "sd|std|st(?:d\\.? ?)?dev|standard deviation": "std",
}
ROUNDING, CLOSE = 2e-3, 0.05
"""How near a total must be, as a share of itself; and a statistic, in the column's deviations."""
FEWEST = 5
"""Rows that have statistics under them."""


def total_rows(values: np.ndarray, labels: Sequence[pd.Series]) -> list[int]:
    """Positions among `values`, (rows, columns). `labels` are the columns of text and of times.

    A subtotal has to be named, but the sum of everything may stand unnamed at either end.
    """

    def is_named(word: str) -> np.ndarray:
        found = [column.str.contains(word).to_numpy(bool) for column in labels]
        # In most rows of a column, the word names what they hold.
        return np.any([np.zeros(len(values), bool), *(f for f in found if f.mean() < 0.5)], 0)

    named, is_mean, start = is_named(TOTAL_WORD), is_named(rf"(?i)\b(?:{MEAN_WORDS})\b"), 0
    is_data = ~_statistics(values, labels, named)
    values = np.nan_to_num(values) * is_data[:, None]
    above = values.cumsum(0) - values
    for row in np.flatnonzero(named).tolist():
        if row - start > 1 and _summed_share(values[row], above[row] - above[start]) >= 0.5:
            start = row + 1 + is_mean[row + 1 : row + 2].sum()  # an average may stand under it
            is_data[row:start] = False

    for row in int(np.flatnonzero(is_data)[-1]), 0:
        others = values[is_data & (np.arange(len(values)) != row)]
        share = _summed_share(values[row], others.sum(0))
        # In a series that doubles, each value is the sum of the earlier ones too.
        stands_out = (np.abs(values[row]) > 2.5 * np.abs(others).max(0, initial=0)).any()
        is_clear = share > 0.5 and len(others) > 5 and stands_out and not _has_time(labels, row)
        is_called_so = named[row] and share >= 0.5 and len(others) > 1
        if is_clear or is_called_so or _is_total_among_dates(labels, row):
            is_data[row] = False
    return np.flatnonzero(~is_data).tolist()


def _statistics(
    values: np.ndarray, labels: Sequence[pd.Series], is_total: np.ndarray
) -> np.ndarray:
    """Marks the last rows that are what they are called: a customer may be a Max too."""

    def statistic(row: int) -> str | None:
        own = (c.iloc[row] for c in labels if (c == c.iloc[row]).sum() == 1)  # unlike a rating
        text = "" if _has_time(labels, row) else " ".join(own)
        found = (f for words, f in STATISTICS.items() if re.search(rf"(?i)\b({words})\b", text))
        return next(found, None)

    end, marks = len(values), np.zeros(len(values), bool)
    called: dict[int, str] = {}
    while end > max(FEWEST, len(values) - 2 * len(STATISTICS)):
        if name := statistic(end - 1):
            called[end - 1] = name
        elif not is_total[end - 1]:
            break
        end -= 1
    if not called:
        return marks
    body = pd.DataFrame(values[:end][~is_total[:end]])
    reach = CLOSE * body.std()
    for row, name in called.items():
        close = (np.abs(body.agg(name) - values[row]) <= reach).sum()
        is_enough = close > 1 or len(values) - end > 1 or name != "max"
        marks[row] = is_enough and 2 * close > np.isfinite(values[row]).sum()
    return marks


def _is_total_among_dates(labels: Sequence[pd.Series], row: int) -> bool:
    """Whatever its numbers are: a total of rates, or of unique visitors, is no sum."""
    dated = (column for column in labels if _has_time([column], len(column) // 2))
    return any(re.fullmatch(TOTAL_WORD, column.iloc[row]) for column in dated)


def _has_time(labels: Sequence[pd.Series], row: int) -> bool:
    return any(looks_like(c.iloc[row], kind) for c in labels for kind in ("date", "clock"))


def _summed_share(row: np.ndarray, sums: np.ndarray) -> float:
    """Of the columns that the row fills. In the others a total may give a mean, or the last."""
    is_sum = np.abs(row - sums) < ROUNDING * np.abs(sums)
    return is_sum.sum() / max(1, np.count_nonzero(row))
