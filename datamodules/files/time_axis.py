"""The time of each row, from one column or from several."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from perceptron_lab.datamodules.errors import InputError

from .cells import is_gap, listing, refuse, sample
from .columns import (
    DATE_WORDS,
    PART_NAMES,
    has_word,
    is_compact_date,
    is_time_of_day,
    part_named,
    part_numbers,
)
from .dates import NOT_A_DATE, date_readings, full_years, times_of_day
from .grid import Times
from .month_days import ONE_DAY, ONE_MONTH
from .scrambled import unscrambled
from .table import Table, is_unnamed

SECONDS = {"day": 86_400, "hour": 3600, "minute": 60, "second": 1}
WEEK_NAMES = "week|yearweek|kw"
SERIAL_DAYS = (10_000, 80_000)
"""The years 1927 to 2119, as spreadsheets count days."""
UNIX_SECONDS = (3e8, 5e9)
"""The years 1979 to 2128."""


def asked_for(table: Table, time: Sequence[str]) -> tuple[list[str], str | None]:
    """The columns that `--time` names, and the order of dates that it gives."""
    if tuple(time) == ("none",):
        return [], None
    columns, order = [], None
    for word in time:
        wanted, _, form = (word, "", "") if table.find(word) else word.partition("=")
        order = form or order
        columns += table.columns([wanted], "--time")
    parts = list(PART_NAMES)
    if all(map(part_named, columns)):
        columns.sort(key=lambda name: parts.index(part_named(name) or ""))
    columns.sort(key=lambda name: table.kinds[name] != "date" or is_time_of_day(table, name))
    return list(dict.fromkeys(columns)), order


def time_readings(table: Table, columns: list[str], order: str | None = None) -> list[Times]:
    """Each possible reading. The columns run from the coarsest to the finest."""
    if len(columns) > 1:  # people write a year or a date only where it changes
        coarse = table.cells[columns[:-1]]
        filled = coarse.mask(coarse == "").ffill().fillna("")
        table = replace(table, cells=table.cells[columns].assign(**filled))
    for name in columns:
        _check_filled(table.cells[name])
    first, *finer = columns
    if finer and table.kinds[first] == "number" and _is_year(table, first):
        dates, finer = _from_year(table, first, finer)
        readings = [Times(dates)]
    else:
        readings = _from_one_column(table, first, order)
    if not finer:
        return readings

    within, offset = _within_the_day(table, finer)
    if not isinstance(readings[0].local, pd.DatetimeIndex):  # day 1, day 2, …
        return [Times(_spans(table.numbers(first), "day") + within)]
    local = [times.local.normalize() + within for times in readings]
    return [
        times._replace(local=moments, utc=None if offset is None else moments - offset)
        for times, moments in zip(readings, local, strict=True)
    ]


def _check_filled(cells: pd.Series) -> None:
    short = cells[np.fromiter(map(len, cells.to_numpy()), int, len(cells)) < 8]
    if gaps := [cell for cell in short.unique() if is_gap(cell)]:
        refuse(cells, cells.isin(gaps), "is no time: fill it in, or delete the row")


def _is_year(table: Table, name: str) -> bool:
    has_four_digits = part_numbers(table.cells[name].head(1)).iloc[0] > 999
    return part_named(name) == "year" or (has_four_digits and part_named(name) != "day")


def _from_one_column(table: Table, name: str, order: str | None) -> list[Times]:
    cells = table.cells[name]
    is_number = table.kinds[name] == "number"
    if not order and is_time_of_day(table, name):
        return [Times(_elapsed(cells))]
    if not is_number or "%" in (order or ""):
        readings = date_readings(cells if order else _with_weeks(_with_quarters(cells)), order)
        return readings if order or readings[1:] else [unscrambled(readings[0], name)]
    if is_compact_date(cells) and not (order or has_word(name, "week")):
        return [Times(_compact_dates(cells))]
    if (spelled := _with_separators(cells, order)) is not None:
        return date_readings(spelled, order)
    return [_from_count(table.numbers(name))]


def _with_quarters(cells: pd.Series) -> pd.Series:
    """2024-1 and 1/2024 are quarters in a column that is called so, or that counts only to 4."""
    form = r"^(?:(\d{4})[-/]0?([1-4])|0?([1-4])[-/](\d{4}))$"
    if not _all_have(form, cells):
        return cells
    quarters, name = cells.str.replace(form, r"\1\4-Q\2\3", regex=True), str(cells.name)
    count_to_four = cells.str.len().max() == len("2024-1") and quarters.nunique() > 4
    are_months = has_word(name, PART_NAMES["month"]) or quarters.str[-1].nunique() < 4
    is_named = has_word(name, PART_NAMES["quarter"])
    return quarters if is_named or (count_to_four and not are_months) else cells


def _with_weeks(cells: pd.Series) -> pd.Series:
    """2024-13 is a week in a column that is called so."""
    form = r"^(\d{4})[-/](\d\d?)$"
    are_weeks = has_word(str(cells.name), WEEK_NAMES) and _all_have(form, cells)
    return cells.str.replace(form, r"\1-W\2", regex=True) if are_weeks else cells


def _with_separators(cells: pd.Series, order: str | None) -> pd.Series | None:
    """Dates that pass for numbers, spelled as dates: 202452 is 2024-W52, and 2024.4 is 2024-Q4."""
    name, year = str(cells.name), r"(1[6-9]\d\d|2[01]\d\d)"
    forms: list[tuple[str, Any]] = [
        (rf"{year}[.,]?([1-4])", r"\1-Q\2"),
        (rf"{year}[.,](0[1-9]|1[0-2]?)", lambda date: f"{date[1]}-{date[2]:0<2}"),  # .1 was .10
        (rf"(0?[1-9]|1[0-2])[.,]{year}", lambda date: f"{date[2]}-{date[1]:0>2}"),
    ]
    if has_word(name, WEEK_NAMES):
        forms.append((rf"{year}[.,]?(\d\d)", r"\1-W\2"))
    elif order or has_word(name, "date|datum|fecha"):
        forms.append((r"(?=\d{6}$|\d{7,8}$)(\d\d?)(\d\d)(\d\d|(?:19|20)\d\d)", r"\1-\2-\3"))
    for pattern, spelling in forms:
        if _all_have(pattern, cells):
            return cells.str.replace(f"^{pattern}$", spelling, regex=True)
    return None


def _all_have(form: str, cells: pd.Series) -> bool:
    """A sample first, which spares most long columns the whole search."""
    return bool(sample(cells).str.fullmatch(form).all() and cells.str.fullmatch(form).all())


def _from_count(values: pd.Series) -> Times:
    """A spreadsheet's count of days, Unix time, or else plain numbers."""
    name = str(values.name)
    has_hours = has_word(name, "time") and (values % 1).any()
    if (has_word(name, f"{DATE_WORDS}|day") or has_hours) and values.between(*SERIAL_DAYS).all():
        return Times(pd.Timestamp("1899-12-30") + _spans(values, "day").round("s"))
    may_be_unix = has_word(name, f"{DATE_WORDS}|time|t") or is_unnamed(name)
    for per_second in 1, 1e3, 1e6, 1e9:
        if may_be_unix and (values / per_second).between(*UNIX_SECONDS).all():
            moments = pd.Timestamp("1970") + _spans(values / per_second, "second")
            return Times(moments, moments)
    return Times(pd.Index(values))


def _spans(counts: pd.Series, unit: str) -> pd.TimedeltaIndex:
    microseconds = (counts.to_numpy() * SECONDS[unit] * 1e6).round()
    if np.abs(microseconds).max() > 2**61:
        raise InputError(f"column {counts.name} holds numbers too large to be {unit}s")
    return pd.TimedeltaIndex(microseconds.astype("m8[us]"))


def _elapsed(cells: pd.Series) -> pd.TimedeltaIndex:
    """Durations, or times of day without dates, counted on through each midnight."""
    spans, _ = times_of_day(cells.to_numpy(), cells)
    day = pd.Timedelta(days=1)
    if spans.max() > day:
        return spans
    steps = np.diff(spans.as_unit("us").asi8)
    direction = np.sign(np.median(steps)) if len(steps) else 0
    # Only a long way back is the next day. A short one is a row out of order.
    turns = direction * steps < -min(12 * 3600e6, np.ptp(spans.as_unit("us").asi8) / 2)
    is_timetable = np.mean(turns) < 0.35 if len(steps) else False
    days = np.concatenate([[0], np.cumsum(turns & is_timetable)]) * int(direction)
    return spans + _spans(pd.Series(days - days.min()), "day")


def _compact_dates(cells: pd.Series) -> pd.DatetimeIndex:
    digits = cells.str.replace(r"\.0+$", "", regex=True)
    length = int(digits.str.len().median())
    dates = pd.to_datetime(digits, format="%Y%m%d%H%M%S"[: length - 2], errors="coerce")
    if (bad := dates.isna() | (digits.str.len() != length)).any():
        refuse(cells, bad, NOT_A_DATE)
    return pd.DatetimeIndex(dates)


def _part(table: Table, name: str, lowest: int, highest: int, what: str) -> pd.Series:
    values = part_numbers(table.cells[name])
    if not (valid := values.between(lowest, highest)).all():
        refuse(table.cells[name], ~valid, f"is not {what}")
    return values.astype(int)


def _part_of_year(table: Table, name: str) -> str:
    """What a column after the year counts: by its name, or else by how far it counts."""
    if (part := part_named(name)) in ("quarter", "month", "week", "day"):
        return part
    values = part_numbers(table.cells[name])
    is_names = table.kinds[name] == "text" and not table.cells[name].str.match(r"(?i)[qhw]").any()
    limits = {"half": 2, "quarter": 4, "month": 12, "week": 53}
    fitting = (part for part, most in limits.items() if values.quantile(0.9) <= most)
    return "month" if is_names else next(fitting, "day")


def _from_year(table: Table, name: str, finer: list[str]) -> tuple[pd.DatetimeIndex, list[str]]:
    """The dates, and the columns that remain for the time of day."""
    years = (full_years(_part(table, name, 0, 9999, "a year").to_numpy()) - 1970).astype("M8[Y]")
    column, *rest = finer
    part = _part_of_year(table, column)
    has_day = part in ("month", "week") and rest and not is_time_of_day(table, rest[0])
    if part == "week":  # the Monday of the week that holds 4 January begins the first
        monday = np.busday_offset(years + 3 * ONE_DAY, 0, "backward", weekmask="Mon")
        dates = monday + 7 * (_part(table, column, 0, 53, "a week").to_numpy() - 1) * ONE_DAY
    elif part == "day":
        dates = years + (_part(table, column, 1, 366, "a day").to_numpy() - 1) * ONE_DAY
    else:
        months = {"half": 6, "quarter": 3, "month": 1}[part]
        count = _part(table, column, 1, 12 // months, f"a {part}").to_numpy()
        dates = _through_new_year(years + months * (count - 1) * ONE_MONTH, count)
    if has_day:
        day, *rest = rest
        starts, dates = dates, dates + (_part(table, day, 1, 31, "a day").to_numpy() - 1) * ONE_DAY
        overflows = dates.astype("M8[M]") != starts.astype("M8[M]")
        if part == "month" and overflows.any():
            refuse(table.cells[day], overflows, "is not a day of that month")
    return pd.DatetimeIndex(dates.astype("M8[us]")), rest


def _through_new_year(months: np.ndarray, count: np.ndarray) -> np.ndarray:
    """As days. A fiscal year that runs from April to March ends in the next calendar year."""
    for start in np.unique(count):
        dates = pd.Index((months + 12 * (count < start) * ONE_MONTH).astype("M8[D]"))
        if dates.is_monotonic_increasing or dates.is_monotonic_decreasing:
            return dates.to_numpy("M8[D]")
    return months.astype("M8[D]")


def _within_the_day(
    table: Table, columns: list[str]
) -> tuple[pd.TimedeltaIndex, pd.TimedeltaIndex | None]:
    """The time since midnight, and the offset from UTC if it is given."""
    first, *finer = columns
    cells = table.cells[first]
    if len(finer) > 2:
        raise InputError(f"--time: {listing(columns)} are more than an hour, minute and second")
    if is_time_of_day(table, first) or re.search(r"\.\d\d$", cells.iloc[0]):
        return times_of_day(cells.to_numpy(), cells)
    counts = _part(table, first, 0, 2400, "a time of day")
    frequency = counts.value_counts()
    daily = frequency.index[frequency > frequency.max() / 2]  # not the 25th hour of a long day
    if daily.max() > 24 and len(daily) == daily.max() - daily.min() + 1:
        spans = _spans((counts - daily.min()) / len(daily), "day")  # 48 half-hours, say
    elif daily.max() > 24:  # 930 is 09:30
        spans = _spans(counts // 100 * 60 + counts % 100, "minute")
    else:
        spans = _spans(counts, "hour")
    for name, unit in zip(finer, ("minute", "second"), strict=False):
        spans += _spans(_part(table, name, 0, 59, f"a {unit}"), unit)
    return spans, None
