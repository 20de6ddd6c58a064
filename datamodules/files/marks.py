"""Whether the mark in a column such as 1,234 or 1.234 sets off decimals or thousands."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from .cells import refuse

Decimal = Literal["point", "comma"]

EITHER_WAY = r"[-+]?(?:[1-9]\d{0,2}\.\d{3}|\d+)"
SHOWS: dict[Decimal, str] = {
    "comma": r"\d,(?:\d\d?|\d{4,}|-)(?![\d,])|(?<![\d.,])0,\d",
    "point": r"\d\.(?:\d\d?|\d{4,})(?![\d.])|(?<![\d.,])0\.\d",
}
LIST = r"\d,\d\d?,\d\d?(?!\d)"
"""As in the answer 1,2,4. In its column, 1,2 is no decimal either."""
MONTH_FIRST, DOTTED_DATE = r"\d\d?/(?:1[3-9]|[23]\d)/\d\d", r"\d\d?\.\d\d?\.\d\d"
LEEWAY = 10
"""New values may lie this many times beyond a fit's. The other reading is 1,000 times off."""


class Habits(NamedTuple):
    """Of a whole file. They settle a column that could be read in two ways."""

    separator: str
    given: Decimal | None
    shown: Decimal | None
    """By other numbers, or by American dates."""
    is_continental: bool
    """Semicolons and dates such as 31.12.2024, which mostly go with decimal commas."""


def habits_of(
    numbers: pd.DataFrame, dates: pd.DataFrame, separator: str, given: Decimal | None
) -> Habits:
    cells, days = numbers.head(50), dates.head(400).stack().astype(object)
    amounts = cells.stack().astype(object)
    lists = amounts[amounts.str.contains(LIST)].index.get_level_values(1)
    amounts = amounts[~amounts.index.get_level_values(1).isin(lists)]
    shown = next((mark for mark, form in SHOWS.items() if amounts.str.contains(form).any()), None)
    if not shown and days.str.match(MONTH_FIRST).any():
        shown = "point"
    is_continental = separator == ";" and bool(days.str.match(DOTTED_DATE).any())
    return Habits(separator, given, shown, is_continental)


def point_is_in_doubt(cells: pd.Series, habits: Habits, usual: Sequence[float]) -> bool:
    """For cells that Python reads as they stand."""
    first = cells.head(100)
    has_reason = usual or habits.is_continental or _has_hundreds(first)
    is_suspect = "comma" in (habits.given, habits.shown) or (habits.separator and has_reason)
    return bool(is_suspect and first.str.fullmatch(EITHER_WAY).all())


def decimal_mark(
    cells: pd.Series, bare: pd.Series, habits: Habits, usual: Sequence[float]
) -> Decimal:
    """For a column in which every mark has three digits after it. `usual` is a fit's range."""
    marked, has_comma = bare.str.contains("[.,]"), bare.str.contains(",").any()
    if not marked.any():
        return "point"
    if habits.given:
        return habits.given
    are_thousands = _by_size(bare[marked], usual)
    if are_thousands is None:
        if cells.str.contains("[$£¥₹]").any():
            return "point"
        if habits.shown:
            return habits.shown
        # Decimals would be on all cells, or would vary in number. The file's habits must agree.
        if has_comma:
            are_thousands, by_habit = not marked.all(), habits.separator != ";"
        else:
            by_habit = habits.is_continental or cells.str.contains("€").any()
            are_thousands = not marked.all() if by_habit else _has_hundreds(bare)
        if are_thousands != by_habit:
            refuse(
                cells,
                marked,
                "may hold a decimal mark or a thousands mark: say which the file's decimals have, "
                "with --decimal point or --decimal comma",
            )
    return "comma" if has_comma != are_thousands else "point"


def _has_hundreds(cells: pd.Series) -> bool:
    """As in 950 beside 1.020. Beside true decimals there may be a 0, or a code for a gap."""
    return bool(cells.str.fullmatch(r"(?!999)\d{3}").any())


def _by_size(marked: pd.Series, usual: Sequence[float]) -> bool | None:
    """Whether the marks set off thousands, if only one reading is of the usual size."""
    if not usual:
        return None
    low, high = usual
    smallest, largest = max(low, -high, 0), max(-low, high)
    size = np.abs(marked.str.replace("[.,]", "", regex=True).astype(float)).median()
    whole, decimal = (smallest / LEEWAY <= x <= largest * LEEWAY for x in (size, size / 1000))
    return bool(whole) if whole != decimal else None
