"""Finds the table in a sheet: past titles and footers, to its header and its rows of data."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from .cells import PATTERNS, Kind, kind_of, looks_like
from .header import Header, header_above, header_of_text, row_that_counts_up
from .rows import Row, rows_at_the_ends

TOTAL = re.compile(r"(?i)((grand )?total[se]?|sum|summe|gesamt|合[計计]):?")
MEAN = re.compile(r"(?i)(mean|average):?")
LONGEST_PREAMBLE = 50


class Layout(NamedTuple):
    header: list[Row]
    first: int
    last: int
    """The numbers of the first and the last row of data."""
    footer: list[Row]


def find_layout(used: pd.DataFrame) -> Layout:
    """`used` holds the sheet's rows that are not empty.

    Rows as full as most are surely data. The table then grows upwards to a header, and downwards
    to a footer, so that a gap or a typing error at either end does not cut it short.
    """
    counting = row_that_counts_up(used)
    below = used if counting is None else used.loc[counting + 1 :]
    kinds = {column: kind_of(below[column]) for column in used}
    rows = _without_preamble(rows_at_the_ends(used, kinds), kinds)
    sure = [i for i in _full_rows(rows) if rows[i].number > (counting or 0)] or [len(rows) - 1]
    while len(sure) > 1 and _is_summary(rows[sure[-1]], kinds, below):
        sure.pop()

    columns = {column for index in sure for column in rows[index].cells}
    if at := [i for i, row in enumerate(rows) if row.number == counting]:
        header, start = Header([rows[at[0]]], at[0] + 1)
    elif rows[sure[0]].fitting:
        header, start = header_above(rows[: sure[0]], columns)
    else:
        header, start = header_of_text(rows, sure[0], columns, used)

    end = max(start - 1, sure[-1])
    while end + 1 < len(rows) and not _is_footer(rows[end + 1], rows[end], kinds, below):
        end += 1
    first = rows[start].number if start < len(rows) else rows[-1].number + 1
    return Layout(header, first, rows[end].number, rows[end + 1 :])


def _full_rows(rows: list[Row]) -> list[int]:
    fitting = [row.fitting for row in rows]
    enough = np.quantile(fitting, 0.5, method="higher") or min(1, max(fitting))
    width = np.median([len(row.cells) for row in rows])
    return [i for i, row in enumerate(rows) if row.fitting >= enough and 2 * len(row.cells) > width]


def _without_preamble(rows: list[Row], kinds: dict[int, Kind]) -> list[Row]:
    """Details of an export, such as "Rows, 60", end where a full row of names follows a break."""
    in_use = {column for row in rows[len(rows) // 2 :] for column in row.cells}
    typed = sum(kinds[column] in PATTERNS for column in in_use)

    def names_all(row: Row) -> bool:
        return row.clashing >= typed > 0

    for index in reversed(range(1, min(len(rows) // 2, LONGEST_PREAMBLE))):
        above, row = rows[:index], rows[index]
        is_header = names_all(row) and len(row.cells) >= len(rows[index + 1].cells)
        continues_a_header = names_all(above[-1]) and len(above[-1].cells) > 1
        is_repeated = any(row.cells == other.cells for other in above)
        has_data_above = sum(each.fitting > 0 and not each.begins_with_words for each in above) > 1
        is_first = not (continues_a_header or is_repeated or has_data_above)
        if is_header and is_first and row.follows_a_break(above[-1]):
            return rows[index:]
    return rows


def _is_summary(row: Row, kinds: dict[int, Kind], used: pd.DataFrame) -> bool:
    """A "Total" that stands once in its column. Among text, "Average" is an ordinary rating."""
    column = next(iter(row.cells))
    is_named = TOTAL.fullmatch(row.label) or (MEAN.fullmatch(row.label) and kinds[column] != "text")
    return bool(is_named and (used[column] == row.label).sum() == 1)


def _is_footer(row: Row, previous: Row, kinds: dict[int, Kind], used: pd.DataFrame) -> bool:
    if _is_summary(row, kinds, used) or row.is_rule:
        return True
    kind = kinds[next(iter(row.cells))]
    if kind == "date":
        return row.begins_with_words and not looks_like(row.label, "date")
    is_a_sentence = len(row.label.split()) > 3 or ": " in row.label
    stands_alone = list(row.cells) == [min(kinds)] and (kind == "number" or is_a_sentence)
    is_short = len(previous.cells) > len(row.cells) <= max(2, len(previous.cells) / 2)
    is_unlike = is_short or row.clashing > 0
    return row.begins_with_words and (stands_alone or (is_unlike and row.follows_a_break(previous)))
