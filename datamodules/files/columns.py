"""Which columns of a table tell the time, and which one holds the series' values."""

import re
from collections.abc import Sequence
from itertools import islice

import numpy as np
import pandas as pd

from perceptron_lab.datamodules.errors import InputError

from .cells import SAMPLE, YEAR_IN_TEXT, folded, is_missing, listing, looks_like, sample
from .dates import month_number
from .numbers import numbers
from .table import Table, is_unnamed

PART_NAMES = {
    "year": "year|yr|yy|yyyy|jahr|année|annee|año|ano|anno|jaar|年",
    "quarter": "quarter|qtr|q|quartal|trimestre",
    "month": "month|mon|mo|monat|mois|mes|mês|mese|maand|月",
    "week": "week|wk|kw|woche|semaine|semana",
    "day": "day|dy|dd|doy|day of year|tag|jour|día|dia|giorno|dag|日",
    "hour": "hour|hr|hh|hour ending|stunde|heure|hora|time|uhrzeit",
    "minute": "minute|min|mn",
    "second": "second|sec|ss",
    "period": "period|settlement period|half|semester",
}
LARGEST_PART = {"quarter": 4, "month": 12, "week": 53, "day": 366, "hour": 2400}
LARGEST_PART |= {"minute": 59, "second": 59, "period": 366}
# What may follow each part, in order of preference.
FINER = {
    "year": ["month", "week", "quarter", "day", "period"],
    "month": ["day"],
    "week": ["day"],
    "day": ["hour", "period"],
    "hour": ["minute"],
    "minute": ["second"],
}
DATE_WORDS = "date|datum|fecha|ds|datetime|timestamp|epoch|unix"
COUNTER_WORDS = f"{DATE_WORDS}|time|zeit|elapsed|seconds|minutes|hours|days|step|period|year|week"
ROW_NAMES = "t|index|idx|id|row|no|n|#"
JOINED_ID = r"\b(customer|client|user|patient|student|employee|store|shop|product|item|group)id$"
COMPACT_DATE = r"(1[6-9]|2[01])\d\d(0[1-9]|1[0-2])((0[1-9]|[12]\d|3[01])(\d\d){0,3})?(\.0+)?"


def words_of(name: str) -> str:
    """Such as "order date" for "OrderDate (UTC)"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|[_.\-]", " ", re.sub(r"[(\[].*", "", name))
    return re.sub(JOINED_ID, r"\1 id", folded(spaced))


def has_word(name: str, words: str) -> bool:
    return bool(re.search(rf"\b({words})\b", words_of(name)))


def part_named(name: str) -> str | None:
    """The part of a date that a column of this name holds, such as "month" for "Month no."."""
    words = re.sub(r"^(fiscal|calendar|iso) | (no|num|number|name)$", "", words_of(name))
    return next((part for part, names in PART_NAMES.items() if re.fullmatch(names, words)), None)


def part_numbers(cells: pd.Series) -> pd.Series:
    """3 for "3", "March", "M03" or "Q3", and NaN for anything else."""

    def number(cell: str) -> float:
        digits = re.fullmatch(r"(?i)(?:[qmwh]|qtr|week) ?(\d\d?)|(\d{1,4})(?:\.0+)?", cell)
        return int(digits[1] or digits[2]) if digits else month_number(cell) or np.nan

    return cells.map({cell: number(cell) for cell in cells.unique()}).astype(float)


def _holds_part(table: Table, name: str, part: str) -> bool:
    cells = sample(table.cells[name])
    values = part_numbers(cells[cells != ""])
    if part != "year":
        return bool((values <= LARGEST_PART[part]).mean() > 0.9)
    is_short_year = (values < 100) & (not is_unnamed(name))
    return bool((values.between(1000, 2200) | is_short_year).mean() > 0.9)


def is_compact_date(cells: pd.Series) -> bool:
    """Dates that look like integers, such as 19580329 or 195803."""
    return bool(sample(cells).str.fullmatch(COMPACT_DATE).mean() > 0.95)


def is_time_of_day(table: Table, name: str) -> bool:
    """13.00.00 looks like a date, but for its month 00."""
    cells = sample(table.cells[name])
    is_dotted = cells.str.fullmatch(r"\d\d?\.\d\d\.\d\d").all()
    return table.kinds[name] == "clock" or bool(is_dotted and cells.str.contains(r"\.00\.").any())


def time_candidates(table: Table, values: str | None) -> list[list[str]]:
    """Each set of columns that may be the time axis, coarsest first. Dates beat counters."""
    names = [name for name in table.kinds if name != values]
    clocks = [name for name in names if is_time_of_day(table, name)]
    counters = [name for name in names if is_counter(table, name)]
    dates = [name for name in table.of_kind("date") if name in names and name not in clocks]
    dates = dates or [name for name in counters if is_compact_date(table.cells[name])]
    if dates:
        return [_with_finer_parts(table, [date], "day", names, clocks) for date in dates]
    for name in names:
        is_first = is_unnamed(name) and name == names[0] and len(table.kinds) > 2
        if (part_named(name) == "year" or is_first) and _holds_part(table, name, "year"):
            parts = _with_finer_parts(table, [name], "year", names, clocks)
            if len(parts) > 1:
                return [parts]
    counters.sort(key=lambda name: not has_word(name, COUNTER_WORDS))
    if counters and (part_named(counters[0]) == "day" or has_word(counters[0], DATE_WORDS)):
        return [_with_finer_parts(table, counters[:1], "day", names, clocks)]
    named = [name for name in counters if has_word(name, COUNTER_WORDS)]
    keys = (name for name in names if _is_date_key(table.cells[name]))
    return [[name] for name in islice(named or clocks or counters or keys, 1)]


def _is_date_key(cells: pd.Series) -> bool:
    """Under any name, 20240305 and the like tell the time if nothing else does."""
    return len(cells.iloc[0]) >= 8 and is_compact_date(cells) and sample(cells).nunique() > 2


def _with_finer_parts(
    table: Table, chosen: list[str], part: str, names: list[str], clocks: list[str]
) -> list[str]:
    """Adds the month to a year, the day to a month, and so on, as far as the table has them."""
    cells = sample(table.cells[chosen[0]])
    if cells.str[10:].nunique() > 1 and cells.str.contains(r"\d:\d\d").any():
        return chosen  # it has its own times of day
    if part == "day" and clocks:
        return chosen if _is_measured(table, clocks[0], chosen) else [*chosen, clocks[0]]
    # Without names, as in "2010 1 300.03", the next column counts while the times repeat.
    following = names[names.index(chosen[-1]) + 1 :][:1]
    unnamed = [n for n in following if is_unnamed(n) or folded(n) == "mm"]
    unnamed = [n for n in unnamed if n != list(table.kinds)[-1]]
    times_repeat = table.cells[chosen].head(SAMPLE).duplicated().mean() > 0.25
    for finer in FINER.get(part, ()):
        named = [n for n in names if part_named(n) == finer and n not in chosen]
        may_be_a_value = finer in ("hour", "minute", "second", "period")  # "min" may be a minimum
        if may_be_a_value and not times_repeat:
            continue
        for name in named + unnamed if times_repeat else named:
            if _holds_part(table, name, finer):
                return _with_finer_parts(table, [*chosen, name], finer, names, clocks)
    return chosen


def _is_measured(table: Table, clock: str, day: list[str]) -> bool:
    """With one row a day, a time of day that varies widely is data, as a bedtime is."""
    rows = table.cells.head(SAMPLE)
    is_daily = not rows.duplicated(day).any()
    return is_daily and rows[clock].nunique() > 4 and not (part_named(clock) or is_unnamed(clock))


def is_counter(table: Table, name: str) -> bool:
    """A year or an index. A steadily growing quantity is not one, nor is a temperature named T."""
    if table.kinds[name] != "number":
        return False
    words = words_of(name)
    if part_named(name) in ("year", "month", "week", "day") or re.fullmatch(DATE_WORDS, words):
        return True
    is_named = re.fullmatch(f"{COUNTER_WORDS}|{ROW_NAMES}", words)
    may_be_one = is_named or has_word(name, COUNTER_WORDS) or name == table.of_kind("number")[0]
    cells = table.cells[name].head(SAMPLE)
    cells = cells[cells.map(looks_like).astype(bool)]
    if not may_be_one or len(cells) < 3:
        return bool(is_named and len(cells))
    if is_compact_date(cells):
        return True
    try:
        steps = np.diff(numbers(cells, table.habits))
    except InputError:  # a column's faults matter only if it is used
        return bool(is_named)
    if is_named:  # it may stand still, in a file of several series
        return _runs_one_way(steps[steps != 0])
    if table.of_kind("date") and not has_word(name, COUNTER_WORDS):
        return _runs_one_way(steps) and bool(np.mean(np.abs(steps) == 1) > 0.9)
    # Even steps, but for gaps and for the rounding of a year such as 1949.083.
    decimals = cells.str.extract(r"[.,](\d*)$")[0].fillna("").str.len().max()
    rounding = 1.5 * 10.0 ** -min(decimals, 9) if decimals else 0
    is_usual = np.abs(steps - np.median(steps)) <= rounding
    return _runs_one_way(steps) and bool(is_usual.mean() > 0.7)


def _runs_one_way(steps: np.ndarray) -> bool:
    return len(steps) > 0 and bool(max(np.mean(steps > 0), np.mean(steps < 0)) >= 0.9)


def looks_like_time(table: Table, name: str) -> bool:
    """Such a column is mentioned if it is not used."""
    if table.kinds[name] in ("date", "clock") or has_word(name, DATE_WORDS):
        return True
    if table.kinds[name] == "text":
        cells = sample(table.cells[name])
        has_year = cells.str.contains(YEAR_IN_TEXT) & (cells.nunique() > 1)
        is_named = part_named(name) or re.fullmatch(COUNTER_WORDS, words_of(name))
        return bool(is_named or (has_year | cells.map(month_number).notna()).mean() > 0.5)
    part = "year" if is_unnamed(name) else part_named(name)
    return is_counter(table, name) or bool(part and _holds_part(table, name, part))


def values_column(table: Table, times: Sequence[str]) -> str:
    """The only column of numbers that is no time, no row label and no constant."""
    numeric = table.of_kind("number")
    free = [name for name in numeric if name not in times and not _labels_rows(table, name)]
    varying = [name for name in free if not _is_constant(table.cells[name])]
    candidates = varying or free
    if len(candidates) > 1:
        may_be_one = table.separator == "," and candidates == ["column 1", "column 2"]
        hint = " (save a single column of decimal commas with a header)" if may_be_one else ""
        raise InputError(
            f"several columns hold numbers: {listing(candidates)}. Choose one with --column{hint}"
        )
    if candidates:
        return candidates[0]
    # A straight line, such as 1, 2, 3, can be the series itself.
    is_alone = not table.of_kind("text") and not table.of_kind("empty")
    if numeric and is_alone and not (part_named(numeric[-1]) or has_word(numeric[-1], DATE_WORDS)):
        return numeric[-1]
    if not numeric:
        raise InputError(
            f"the table holds 0 values: none of its columns ({listing(table.kinds)}) is mostly "
            "numbers. If a word stands for a gap, name it with --missing"
        )
    raise InputError(
        f"no column holds the series' values; the columns are {listing(table.kinds)}. "
        "Choose one with --column"
    )


def _labels_rows(table: Table, name: str) -> bool:
    """A counter, a spare part of the date, or the row labels that pandas saved."""
    first, *others = table.kinds
    cells = table.cells[name]
    is_saved_index = name == first and is_unnamed(name) and not all(map(is_unnamed, others))
    if is_saved_index and sample(cells).str.isdecimal().all():
        return True
    part = part_named(name)
    is_spare_part = part in ("quarter", "hour") and _holds_part(table, name, part)
    return (is_spare_part and bool(others[1:])) or is_counter(table, name)


def _is_constant(cells: pd.Series) -> bool:
    return bool(sample(cells).nunique() <= 2 and cells[~is_missing(cells)].nunique() == 1)
