"""Whether the mark in a column such as 1,234 or 1.234 sets off decimals or thousands."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from .cells import refuse

Decimal = Literal["point", "comma"]

SHOWS: dict[Decimal, str] = {
    "comma": r"\d,(?:\d\d?|-)(?![\d,])",
    "point": r"\d(?<!^(?:19|20)\d\d)\.\d\d?(?![\d.])|(?<![\d.,])0\.\d",
}
"""Numbers that can be read in one way only. The quarter 2024.1 is none of them."""
POINTED = r"[-+]?[1-9]\d{0,2}\.\d{3}"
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
    is_continental = separator == ";" and not shown and bool(days.str.match(DOTTED_DATE).any())
    return Habits(separator, given, shown, is_continental)


def point_is_in_doubt(cells: pd.Series, habits: Habits, usual: Sequence[float]) -> bool:
    """For cells that Python reads as they stand. Most columns are cleared by their first cells."""
    first = cells.head(100)
    if not first.str.fullmatch(rf"{POINTED}|[-+]?\d+").all():
        return False
    has_reason = usual or habits.is_continental or _has_hundreds(first, habits)
    is_suspect = "comma" in (habits.given, habits.shown) or (habits.separator and has_reason)
    return bool(is_suspect and cells.str.contains(".", regex=False).any())


def decimal_mark(
    cells: pd.Series, bare: pd.Series, habits: Habits, usual: Sequence[float]
) -> Decimal:
    """For a column in which every mark has three digits after it. `usual` is a fit's range."""
    marked = bare.str.contains("[.,]")
    if habits.given or not marked.any() or cells.str.contains("[$£¥₹]").any():
        return habits.given or "point"
    # Outside a CSV, a point in another column is weak evidence: it may be in a version.
    if habits.shown == "comma" or (habits.shown and habits.separator == ","):
        return habits.shown
    readings = {_by_spelling(cells, bare, habits, usual), _by_size(bare, usual)} - {None}
    if len(readings) != 1 or not (mark := readings.pop()):
        refuse(
            cells,
            marked,
            "may hold a decimal mark or a thousands mark: say which the file's decimals have, "
            "with --decimal point or --decimal comma",
        )
    return mark


def on_points(cells: pd.Series, values: np.ndarray, habits: Habits) -> list[str]:
    """Between semicolons, 10.030 with no other evidence is a decimal, but only just."""
    if habits.separator != ";" or habits.given or habits.shown or not (np.abs(values) < 1000).any():
        return []
    if not (first := cells.head(100)[~np.isnan(values[:100])]).str.fullmatch(POINTED).all():
        return []
    advice = "if the point sets off thousands, give --decimal comma"
    return [f"In {cells.name}, {cell} is read as a decimal: {advice}." for cell in first[:1]]


def _by_spelling(
    cells: pd.Series, bare: pd.Series, habits: Habits, usual: Sequence[float]
) -> Decimal | None:
    """Decimals would be on all cells, or would vary in number. The file's habits must agree."""
    are_all_marked = bare.str.contains("[.,]").all()
    is_tiny = usual and not habits.shown and max(map(abs, usual)) > 100 * _sizes(bare).max()
    if are_all_marked and is_tiny and habits.separator in (";", "\t"):
        return None
    if _commas(bare) and habits.separator == ";":
        return "comma" if are_all_marked else None
    if _commas(bare) or cells.str.contains("€").any():
        return None if are_all_marked else _marking_thousands(bare)
    return None if habits.is_continental or _has_hundreds(bare, habits) else "point"


def _by_size(bare: pd.Series, usual: Sequence[float]) -> Decimal | None:
    """If only one reading gives any value of the usual size."""
    if not usual:
        return None
    low, high = usual
    ends = max(low, -high, 0) / LEEWAY, max(-low, high) * LEEWAY
    as_decimals, as_thousands = (_sizes(bare, mark).between(*ends).any() for mark in (".", ""))
    if as_decimals == as_thousands:
        return None
    return _marking_thousands(bare) if as_thousands else "comma" if _commas(bare) else "point"


def _has_hundreds(bare: pd.Series, habits: Habits) -> bool:
    """As in 950 beside 1.020. Where points are the custom, 100 beside 100.237 does not count."""
    are_hundreds = bare.str.fullmatch(r"(?!999)\d{3}")
    if habits.separator in (";", "\t") or not are_hundreds.any():
        return bool(are_hundreds.any())
    sizes = _sizes(bare)
    return bool(sizes[are_hundreds].median() > 10 * sizes[bare.str.contains(r"\.")].median())


def _commas(bare: pd.Series) -> bool:
    return bool(bare.str.contains(",").any())


def _marking_thousands(bare: pd.Series) -> Decimal:
    """The decimal mark of a file in which these cells' mark sets off thousands."""
    return "point" if _commas(bare) else "comma"


def _sizes(bare: pd.Series, mark: str = ".") -> pd.Series:
    """With this in place of each mark."""
    return bare.str.replace("[.,]", mark, regex=True).astype(float).abs()
