"""A column of text as numbers, and the numbers that only stand for "missing"."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from .cells import DECIMAL_COMMA, DECIMAL_POINT, SIGNS, UNIT, bare_number, is_missing, refuse
from .marks import Habits, decimal_mark, point_is_in_doubt

LARGEST = 1e50
NINES = [float("9" * whole + "." + "9" * part) for whole in range(2, 10) for part in range(5)]
FILL_VALUES = [8888, 7777, 32767, 32768, 65535, 1e20, 1e30, 9.96921e36]
CODES = np.array([-9, -9.9, -9.99, *(sign * c for c in NINES + FILL_VALUES for sign in (1, -1))])


def numbers(cells: pd.Series, habits: Habits, usual: Sequence[float] = ()) -> pd.Series:
    """Floats, with NaN for a gap. The whole column decides whether the decimal mark is a comma.

    `usual` is the range that a fit saw in this column.
    """
    is_plain = pd.to_numeric(cells, errors="coerce").notna()
    has_other_spellings = not is_missing(cells[~is_plain]).all()
    if has_other_spellings or point_is_in_doubt(cells[is_plain], habits, usual):
        spellings = cells.drop_duplicates()
        spellings = spellings[~is_missing(spellings)]
        values = cells.map(_spelled(spellings, habits, usual).set_axis(spellings)).astype(float)
    else:  # `to_numeric` may be off in the last digit, and `float` is not
        values = cells.where(is_plain).astype(float)
    if (values.abs() > LARGEST).any():
        refuse(cells, values.abs() > LARGEST, "is infinite or too large")
    return values


def units_of(cells: pd.Series) -> pd.Series:
    """Each cell's currency, percent sign or unit, in small letters and the singular; or NaN."""
    units = cells.str.extract(f"({SIGNS}|{UNIT.pattern})")[0].astype(object).str.strip()
    return units.str.lower().str.replace(r"(?<=\w\w)s$", "", regex=True)


def _spelled(cells: pd.Series, habits: Habits, usual: Sequence[float]) -> pd.Series:
    units = units_of(cells)
    if units.nunique() > 1:
        refuse(
            cells,
            units.notna() & (units != units.dropna().iloc[0]),
            "has another unit than the first row",
        )
    text = cells.map(bare_number).astype(object)
    is_fraction = units.isna() & text.str.match(r"[-+]?0?[.,]\d*[1-9]")
    if (units == "%").any() and is_fraction.any():
        refuse(cells, is_fraction, "may be a fraction or a percentage: give it a % like the others")
    by_point, by_comma = (text.str.fullmatch(p) for p in (DECIMAL_POINT, DECIMAL_COMMA))
    comma = by_comma.sum() > by_point.sum()
    if by_point.all() and by_comma.all():
        comma = decimal_mark(cells, text, habits, usual) == "comma"
    if not (valid := by_comma if comma else by_point).all():
        refuse(cells, ~valid, "is not a number. If it stands for a gap, name it with --missing")
    if comma:
        return text.str.replace(".", "").str.replace(",", ".").astype(float)
    return text.str.replace(",", "").astype(float)


def given_codes(missing: Sequence[str]) -> list[float]:
    """Those of the user's codes for "missing" that are numbers."""
    text = pd.Series([bare_number(code).replace(",", ".") for code in missing], dtype=object)
    return [float(code) for code in text[pd.to_numeric(text, errors="coerce").notna()]]


def far_codes(values: np.ndarray, usual: Sequence[float] = ()) -> list[float]:
    """The numbers such as −999 that lie far outside the `usual` values: by default, the others."""
    is_code = np.isin(values, CODES)
    others = np.array(usual) if usual else values[~is_code & ~np.isnan(values)]
    if not len(others) or others.min() == others.max():
        return []
    low, high = others.min(), others.max()

    def is_far(code: float) -> bool:
        distance = max(low - code, code - high) / (high - low)
        # A real value is seldom exactly −99.99, but it may well be 99 or −9.
        return low >= 0 or distance > 0.5 if code <= -99 else distance > 3

    return [float(code) for code in np.unique(values[is_code]) if is_far(code)]


def without_codes(
    values: np.ndarray, missing: Sequence[str] | None, name: str, usual: Sequence[float] = ()
) -> tuple[np.ndarray, list[str]]:
    """NaN in place of the user's codes, or else of the far ones; and a sentence on it."""
    codes = far_codes(values, usual) if missing is None else given_codes(missing)
    is_code = np.isin(values, codes)
    if not is_code.any():
        return values, []
    found = " and ".join(f"{code:.10g}" for code in np.unique(values[is_code]))
    note = f"In {name}, {found} stands for a gap ({is_code.sum():,} of {len(values):,} cells)"
    reason = (
        ": it is far from the other values. To keep it, give --missing none"
        if missing is None
        else ""
    )
    return np.where(is_code, np.nan, values), [f"{note}{reason}."]
