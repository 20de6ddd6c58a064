"""The rows that name a table's columns, and the names in them."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from .cells import MONTH, YEAR_IN_TEXT, looks_like
from .rows import RULE, Row

TALLEST = 4
"""Names, groups of names, units and a rule: no header has more rows."""
UNIT_NAME = re.compile(
    r"(?i)[(\[{].*|.*[%°$€£].*|\w{1,3}/\w{1,3}|y+-m+-d+|eur|usd|gbp|kg|[km]wh?|units?"
)


class Header(NamedTuple):
    rows: list[Row]
    """Empty if the table has none."""
    start: int
    """The index of the first row of data."""


def header_above(above: list[Row], columns: set[int]) -> Header:
    """`above` are the rows over the first that is surely data, and `columns` those that it uses."""
    names = [i for i, row in enumerate(above) if row.holds_only_names and _spans(row, columns)]
    if not names:
        return _header_with_numbers(above, columns)
    top = end = names[-1]
    while top - 1 in names and end - top < TALLEST - 1:
        is_a_title = set(above[top - 1].cells) - columns - set(above[end].cells)  # with commas
        if is_a_title or above[top].follows_a_break(above[top - 1]):
            break
        top -= 1
    while end + 1 < len(above) and above[end + 1].holds_only_names:
        end += 1
    while end > top and above[end].clashing and not above[end].begins_with_words:
        end -= 1
    return Header(above[top : end + 1], end + 1)


def _spans(row: Row, columns: set[int]) -> bool:
    """A header may leave some columns unnamed. A title stands in the first alone."""
    named = columns & set(row.cells)
    is_title = len(columns) > 1 and named == {min(columns)}
    return bool(named) and 2 * len(named) >= len(columns) and not is_title


def _header_with_numbers(above: list[Row], columns: set[int]) -> Header:
    """A name may be a number, as in "date,2023" or pandas' ",0"."""

    def begins_like_data(row: Row) -> bool:
        is_words = row.clashing and (row.begins_with_words or len(row.cells) == 1)
        return min(columns) in row.cells and not is_words

    start = len(above)
    while start and begins_like_data(above[start - 1]):
        start -= 1
    return Header(
        [row for row in above[:start][-1:] if _spans(row, columns) or row.clashing], start
    )


def header_of_text(rows: list[Row], start: int, columns: set[int], used: pd.DataFrame) -> Header:
    """With no numbers to go by: the first full row, unless its cells recur as values do."""
    full = (i for i in range(start, len(rows)) if len(rows[i].cells) >= len(columns) - 1)
    index = next(full, start)
    cells = rows[index].cells
    recurring = sum((used[column] == cell).sum() > 1 for column, cell in cells.items())
    return Header([], start) if 2 * recurring > len(cells) else Header([rows[index]], index + 1)


def row_that_counts_up(used: pd.DataFrame) -> int | None:
    """The number of a header that looks like data: 1980, 1981, 1982; pandas' 0, 1, 2; or dates."""
    top = used.head(20)
    widths = (top != "").sum(axis=1)
    first = (widths >= widths.iloc[-1] - 1).idxmax()
    row, rest = top.loc[first], top.loc[first + 1 :]
    if _heads_months(row, rest):
        return first
    if rest.empty or not _counts_up(row) or any(_counts_up(other) for _, other in rest.iterrows()):
        return None
    # A short row of data may count up by chance, but hardly where its column holds fractions.
    columns = row.index[row.str.isdecimal()]
    are_years = row[columns].str.fullmatch(YEAR_IN_TEXT).all()
    judges = rest[columns if are_years else columns[:1]].stack()
    return first if widths[first] >= 6 or judges.str.contains(r"\d[.,]\d").any() else None


def _heads_months(row: pd.Series, rest: pd.DataFrame) -> bool:
    """Years, with a month's name at the start of each row below."""
    month = re.compile(rf"(?i){MONTH}\.?")
    are_months = len(rest) > 3 and all(map(month.fullmatch, rest.iloc[:12, 0]))
    years = row.str.fullmatch(YEAR_IN_TEXT).sum()
    return are_months and years > 1 and not month.fullmatch(row.iloc[0])


def _counts_up(row: pd.Series) -> bool:
    cells = row[row != ""]
    if sum(looks_like(cell, "date") for cell in cells) > max(5, len(cells) / 2):
        return True
    numbers = [int(cell) for cell in cells if re.fullmatch("[0-9]{1,9}", cell)]
    steps = set(np.diff(numbers))
    is_run = len(steps) == 1 and 0 not in steps and 2 * len(numbers) >= len(cells)
    return is_run and (len(numbers) > 3 or numbers[:2] == [0, 1])


def column_names(header: list[Row]) -> dict[int, str]:
    """From the row that names most columns apart. Units and groups of columns repeat or lack."""

    def merit(row: Row) -> int:
        return len(
            {c for c in row.cells.values() if not (UNIT_NAME.fullmatch(c) or RULE.fullmatch(c))}
        )

    if not header:
        return {}
    # Under several rows of names, pandas gives the name of the first column a row of its own.
    top, last = header[0], header[-1]
    if len(header) > 2 and list(last.cells) == [min(top.cells)] and merit(last):
        return top.cells | last.cells
    names = max(reversed(header), key=lambda row: (merit(row), len(row.cells))).cells
    for row in reversed(header):
        names = {c: name for c, name in row.cells.items() if not RULE.fullmatch(name)} | names
    return names
