"""Finds the table in a sheet: past titles and footers, to its names and its rows of data."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from .cells import PATTERNS, SAMPLE, Kind, is_gap, kind_of, looks_like

HEADER_ROWS = 4
"""Names, groups of names, units and a rule: no header is taller."""
SUMMARY = re.compile(r"(?i)(grand )?(totals?|totale|sum|summe|gesamt|mean|average)\b|合計|合计")
UNIT = re.compile(
    r"(?i)[(\[].*|.*[%°$€£].*|\w{1,3}/\w{1,3}|y+-m+-d+|eur|usd|gbp|kg|[kmg]wh?|units?"
)
RULE = re.compile(r"-|[-=:+ ]{2,}")


class Row(NamedTuple):
    """A row that holds something, measured against the kinds of the columns."""

    number: int
    cells: dict[int, str]
    """Those that are not empty, by column."""
    fitting: int
    """How many are the number or the date that their column holds."""
    clashing: int
    """How many are other text in such a column."""

    @property
    def label(self) -> str:
        return next(iter(self.cells.values()))

    @property
    def begins_with_words(self) -> bool:
        return not (
            is_gap(self.label) or looks_like(self.label) or re.match(r"[-+]?\d", self.label)
        )

    @property
    def holds_only_names(self) -> bool:
        return self.is_rule or (self.clashing > 0 and not self.fitting)

    @property
    def is_rule(self) -> bool:
        """A line of dashes, or a dash for "no unit" under each name."""
        return all(map(RULE.fullmatch, self.cells.values()))


class Layout(NamedTuple):
    header: list[Row]
    first: int
    last: int
    footer: list[Row]


def find_layout(used: pd.DataFrame) -> Layout:
    """`used` holds the sheet's rows that are not empty. Only those near its ends are studied."""
    across = _row_of_times(used)
    below = used if across is None else used.loc[across + 1 :]
    kinds = {column: kind_of(below[column]) for column in used}
    ends = used if len(used) <= 2 * SAMPLE else pd.concat([used[:SAMPLE], used[-SAMPLE:]])
    rows = [_measured(number, cells, kinds) for number, *cells in ends.itertuples()]
    rows = _without_preamble(rows, kinds)

    # Rows as full as most are surely data. What lies above and below them needs a closer look.
    fitting = np.quantile([row.fitting for row in rows], 0.5, method="higher")
    fitting = fitting or min(1, max(row.fitting for row in rows))
    width = np.median([len(row.cells) for row in rows])
    sure = [
        index
        for index, row in enumerate(rows)
        if row.fitting >= fitting and 2 * len(row.cells) > width and row.number > (across or 0)
    ] or [len(rows) - 1]
    while len(sure) > 1 and _is_summary(rows[sure[-1]], below):
        sure.pop()
    columns = {column for index in sure for column in rows[index].cells}

    if across is not None:
        header = [row for row in rows if row.number == across]
        start = rows.index(header[0]) + 1
    elif fitting:
        header, start = _header_above(rows[: sure[0]], columns)
    else:
        header, start = _header_of_text(rows, sure[0], columns, used)
    end = max(start - 1, sure[-1])
    while end + 1 < len(rows) and not _is_footer(rows[end + 1], rows[end], kinds, below):
        end += 1
    first = rows[start].number if start < len(rows) else rows[-1].number + 1
    return Layout(header, first, rows[end].number, rows[end + 1 :])


def _measured(number: int, cells: list[str], kinds: dict[int, Kind]) -> Row:
    filled = {column: cell for column, cell in zip(kinds, cells, strict=True) if cell}
    typed = [c for c, cell in filled.items() if kinds[c] in PATTERNS and not is_gap(cell)]
    fitting = sum(looks_like(filled[column], kinds[column]) for column in typed)
    return Row(number, filled, fitting, len(typed) - fitting)


def _row_of_times(used: pd.DataFrame) -> int | None:
    """The number of a header that looks like data: 1980, 1981, 1982; pandas' 0, 1, 2; or dates."""
    top = used.head(20)
    widths = (top != "").sum(axis=1)
    first = (widths >= widths.iloc[-1] - 1).idxmax()
    row, rest = top.loc[first], top.loc[first + 1 :]
    if rest.empty or not _counts_up(row) or any(_counts_up(other) for _, other in rest.iterrows()):
        return None
    # A short row of data may count up by chance, but hardly where its column holds fractions.
    column = row.str.isdecimal().idxmax()
    return first if widths[first] >= 6 or rest[column].str.contains(r"\d[.,]\d").any() else None


def _counts_up(row: pd.Series) -> bool:
    cells = row[row != ""]
    numbers = [int(cell) for cell in cells if re.fullmatch("[0-9]{1,9}", cell)]
    steps = set(np.diff(numbers))
    is_run = len(steps) == 1 and 0 not in steps and 2 * len(numbers) >= len(cells)
    dates = sum(looks_like(cell, "date") for cell in cells)
    return (is_run and (len(numbers) > 3 or numbers[:2] == [0, 1])) or dates > max(
        5, len(cells) / 2
    )


def _without_preamble(rows: list[Row], kinds: dict[int, Kind]) -> list[Row]:
    """Details of an export, such as "Rows, 60", end where a full row of names follows a break."""
    typed = sum(kind in PATTERNS for kind in kinds.values())
    for index in reversed(range(1, min(len(rows) // 2, 50))):
        row = rows[index]
        follows_a_break = row.number > rows[index - 1].number + 1
        is_repeated = any(row.cells == other.cells for other in rows[:index])
        is_full = row.clashing == typed > 0 and len(row.cells) >= len(rows[index + 1].cells)
        data_above = sum(
            not other.begins_with_words and other.fitting > 0 for other in rows[:index]
        )
        follows_names = rows[index - 1].clashing == typed and len(rows[index - 1].cells) > 1
        if follows_a_break and is_full and not (is_repeated or follows_names) and data_above < 2:
            return rows[index:]
    return rows


def _spans(row: Row, columns: set[int]) -> bool:
    """A header may leave one column unnamed. A title is narrower."""
    named = columns & set(row.cells)
    is_title = len(columns) > 1 and named == {min(columns)}
    return bool(named) and 2 * len(named) >= len(columns) and not is_title


def _header_above(above: list[Row], columns: set[int]) -> tuple[list[Row], int]:
    """The rows of the header, and the index of the first row of data."""
    names = [i for i, row in enumerate(above) if row.holds_only_names and _spans(row, columns)]
    if names:
        top = end = names[-1]
        while top - 1 in names and end - top < HEADER_ROWS - 1:
            upper = above[top - 1]
            is_wider = set(upper.cells) - columns - set(above[end].cells)
            if is_wider or upper.number < above[top].number - 1:
                break
            top -= 1
        while end + 1 < len(above) and above[end + 1].holds_only_names:
            end += 1
        # Under a header, "12o.5" or "2024-13-01" is a mistyped value.
        while end > top and not above[end].begins_with_words and above[end].clashing:
            end -= 1
        return above[top : end + 1], end + 1

    # Without such a row a name may be a number, as in "date,2023" or pandas' ",0".
    start = len(above)
    while start and _begins_like_data(above[start - 1], columns):
        start -= 1
    return [row for row in above[:start][-1:] if _spans(row, columns) or row.clashing], start


def _begins_like_data(row: Row, columns: set[int]) -> bool:
    is_title = len(row.cells) == 1 and row.clashing
    return min(columns) in row.cells and not ((row.begins_with_words and row.clashing) or is_title)


def _header_of_text(
    rows: list[Row], start: int, columns: set[int], used: pd.DataFrame
) -> tuple[list[Row], int]:
    """With no numbers to go by: the first full row, unless its cells recur as values do."""
    full = next((i for i in range(start, len(rows)) if len(rows[i].cells) >= len(columns)), start)
    index = full if len(rows[start].cells) < len(columns) - 1 else start
    cells = rows[index].cells
    recurring = sum((used[column] == cell).sum() > 1 for column, cell in cells.items())
    return ([], start) if 2 * recurring > len(cells) else ([rows[index]], index + 1)


def _is_summary(row: Row, used: pd.DataFrame) -> bool:
    """A "Total" that stands once in its column. "Average" may also be an ordinary rating."""
    column = next(iter(row.cells))
    if not SUMMARY.fullmatch(row.label.rstrip(":")):
        return False
    return bool((used[column] == row.label).sum() == 1)


def _is_footer(row: Row, previous: Row, kinds: dict[int, Kind], used: pd.DataFrame) -> bool:
    if _is_summary(row, used) or row.is_rule:
        return True
    follows_a_break = row.number > previous.number + 1
    kind = kinds[next(iter(row.cells))]
    stands_alone = len(row.cells) == 1 and (kind == "number" or " " in row.label)
    has_less = len(row.cells) < len(previous.cells) or row.clashing > 0
    is_prose = row.begins_with_words and not (kind == "date" and looks_like(row.label, "date"))
    return is_prose and (stands_alone or kind == "date" or (follows_a_break and has_less))


def column_names(header: list[Row]) -> dict[int, str]:
    """From the row that names most columns apart. Units and groups of columns repeat or lack."""

    def merit(row: Row) -> int:
        return len({c for c in row.cells.values() if not (UNIT.fullmatch(c) or RULE.fullmatch(c))})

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
