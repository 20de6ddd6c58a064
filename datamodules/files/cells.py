"""Columns of text as numbers and dates, in the spellings that people and spreadsheets use."""

import re
import warnings
from typing import Literal, NoReturn

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from perceptron_lab.datamodules.errors import InputError

Kind = Literal["number", "date", "clock", "text"]

LARGEST = 1e50
MISSING = ["", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "-", "--", "–", "?", "."]
DECIMAL_POINT = r"[-+]?([1-9]\d{0,2}(,\d{3})+|\d+|(?=\.\d))(\.\d*)?([eE][-+]?\d+)?"
DECIMAL_COMMA = r"[-+]?([1-9]\d{0,2}(\.\d{3})+|\d+|(?=,\d))(,\d*)?([eE][-+]?\d+)?"
DECORATION = r"[$€£¥%]|(?<=\d)[\s'’](?=\d{3}(?!\d))"
MONTH = "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-zA-Z]*"
PATTERNS: dict[Kind, str] = {
    "number": f"{DECIMAL_POINT}|{DECIMAL_COMMA}",
    "clock": r"\d{1,2}:\d\d(:\d\d(\.\d+)?)?( ?[aApP][mM])?",
    "date": r"\d{1,4}([-/.])\d{1,2}\1\d{1,4}([T ].*)?|\d{4}[-/M]\d{1,2}|\d\d?[-/]\d{4}"
    r"|\d{4}[- ]?[qQ][1-4]|[qQ][1-4][- ]\d{4}|\d{4}-?W\d\d"
    rf"|([A-Za-z]+,? )?(\d+[a-z]*[-/. ]*)?{MONTH}[-/., ]*\d.*|\d{{4}}[-/ ]{MONTH}",
}
SHORT_YEARS = ["%d/%m/%y", "%m/%d/%y", "%d.%m.%y", "%d-%m-%y", "%m-%d-%y", "%d-%b-%y", "%d %b %y"]
OTHER_FORMATS = ["%G-W%V-%u", "%b-%y", "%b %y", "%YM%m", "%m/%Y", "%Y %b", "%Y-%b"]


def is_missing(cells: pd.Series) -> pd.Series:
    return cells.str.lower().isin(MISSING)


def _bare(cell: str) -> str:
    """Without a currency or percent sign, spaces between thousands, or accountants' brackets."""
    cell = re.sub(DECORATION, "", cell.replace("−", "-")).strip()
    return f"-{cell[1:-1]}" if cell.startswith("(") and cell.endswith(")") else cell


def looks_like(cell: str, kind: Kind = "number") -> bool:
    return bool(re.fullmatch(PATTERNS[kind], _bare(cell) if kind == "number" else cell))


def kind_of(sample: pd.Series) -> Kind:
    """What most of the cells that hold something are."""
    cells = sample[~is_missing(sample)].tolist()
    for kind in ("date", "clock", "number"):
        if 2 * sum(looks_like(cell, kind) for cell in cells) >= max(1, len(cells)):
            return kind
    return "text"


def refuse(cells: pd.Series, bad: pd.Series, problem: str) -> NoReturn:
    row = bad.idxmax()
    raise InputError(f"row {row} of column {cells.name}: {cells[row][:40]!r} {problem}")


def numbers(cells: pd.Series, separator: str) -> pd.Series:
    """Floats, with NaN for a gap. The whole column decides whether the decimal mark is a comma."""
    values = pd.to_numeric(cells, errors="coerce").astype(float)
    unread = cells[values.isna()]
    if not is_missing(unread).all() or separator == ";":
        values = _spelled(cells[~is_missing(cells)], separator).reindex(cells.index)
    else:  # `to_numeric` may be off in the last digit, and `float` is not
        values[values.notna()] = cells[values.notna()].astype(float)
    if (values.abs() > LARGEST).any():
        refuse(cells, values.abs() > LARGEST, "is infinite or too large")
    return values


def _spelled(cells: pd.Series, separator: str) -> pd.Series:
    text = cells.map(_bare).astype(str)
    by_point, by_comma = (text.str.fullmatch(p) for p in (DECIMAL_POINT, DECIMAL_COMMA))
    comma = by_comma.sum() > by_point.sum()
    if by_point.all() and by_comma.all() and (marked := text.str.contains("[.,]")).any():
        # Every mark has three digits after it: 1,234. Decimals would be on all cells or vary.
        has_comma = text.str.contains(",").any()
        if marked.all():
            if has_comma and separator != ";":
                refuse(cells, marked, "may hold a decimal comma or a thousands mark: remove it")
            comma = has_comma
        elif not (has_comma and separator == ","):
            refuse(cells, marked, "may hold a decimal mark or a thousands mark: remove the latter")
    if not (valid := by_comma if comma else by_point).all():
        refuse(cells, ~valid, "is not a number")
    if comma:
        return text.str.replace(".", "").str.replace(",", ".").astype(float)
    return text.str.replace(",", "").astype(float)


def date_readings(cells: pd.Series) -> list[pd.DatetimeIndex]:
    """Every different way to read the whole column as dates: 01/02/2024 has two."""
    if re.search(r"\d[- ]?[qQ][1-4]$|^[qQ][1-4]", cells.iloc[0]):
        cells = cells.str.replace(r"^([qQ]\d)[- ](\d{4})", r"\2\1", regex=True).str.replace(" ", "")
    if re.fullmatch(r"\d{4}-?W\d\d", cells.iloc[0]):
        cells = cells.str.replace(r"-?W(\d\d)$", r"-W\1-1", regex=True)  # its Monday
    # Offsets matter within a day. Daily values keep their dates through a change of the clocks.
    if cells.iloc[0][-6:-5] in "+-" and cells.str[10:19].nunique() == 1:
        cells = cells.str.replace(r"(?<=:\d\d)[-+]\d\d:\d\d$", "", regex=True)
    readings: list[pd.DatetimeIndex] = []
    fewest = pd.Series(True, cells.index)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # pandas remarks on each guess
        for group in _formats(cells.iloc[0]):
            for form in group:
                dates = pd.to_datetime(cells, format=form, errors="coerce", utc=True)
                fewest = min(fewest, dates.isna(), key=np.count_nonzero)
                if dates.notna().all():
                    reading = _in_their_century(dates, form)
                    readings += [] if any(map(reading.equals, readings)) else [reading]
            if readings:
                return readings
    refuse(cells, fewest, "is not a date like the others")


def _formats(example: str) -> list[list[str]]:
    """Groups of ways to read dates, the quick and strict ones first."""
    orders = [False] if re.match(r"\d{4}", example) else [False, True]
    guesses = [guess_datetime_format(example, dayfirst) for dayfirst in orders]
    strict = [f for f in guesses if f and "%Y" in f] or SHORT_YEARS + OTHER_FORMATS
    # Candidate by cell, pandas swaps day and month where it must, so that is for unambiguous forms.
    swappable = re.match(r"\d\d?[-/.]\d\d?[-/.]", example)
    times = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")
    loose = [day + time for day in SHORT_YEARS[:5] for time in times] if swappable else ["mixed"]
    return [strict, loose]


def _in_their_century(dates: pd.Series, form: str) -> pd.DatetimeIndex:
    """Python reads the year 49 as 2049. Data is from the past, so such years go back a century."""
    dates = dates.dt.tz_localize(None)
    if "%y" in form:
        future = dates.dt.year > pd.Timestamp.now().year + 1
        dates = dates.mask(future, dates - pd.DateOffset(years=100))
    return pd.DatetimeIndex(dates)
