"""A series from a user's file: which column holds the values, and which the times."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from perceptron_lab.datamodules.errors import InputError
from perceptron_lab.datamodules.series import Series

from .cells import date_readings, is_missing, looks_like, numbers, refuse
from .clock import Clock
from .grid import MAX_LENGTH, Times, best_grid
from .table_file import SAMPLE, Table, listing, read_table

CALENDAR_NAMES = r"(?i)(year|yr|month|week|day|date)( \(.*\))?"
COUNTER_NAMES = r"(?i)(time|timestamp|t|index|idx|id|step|period)( \(.*\))?"


def read_series(path: Path, column: str | None = None, usual: str | None = None) -> Series:
    """`usual` is the column to take if none is asked for and the file has it."""
    table = read_table(path)
    if len(table.cells) > MAX_LENGTH:
        raise InputError(f"{path} has more than the limit of {MAX_LENGTH:,} rows")
    numeric = [name for name, kind in table.kinds.items() if kind == "number"]
    counters = [name for name in numeric if _is_counter(table, name, name == numeric[0])]
    column = column or (usual if usual in table.kinds else None)
    chosen = (
        table.column(column, "--column") if column else _values_column(table, numeric, counters)
    )
    counters = [name for name in counters if name != chosen]
    name = None if re.fullmatch(r"column \d+", chosen) else chosen

    filled = table.cells[(table.cells != "").any(axis=1)]
    readings = _time_readings(table, filled, counters)
    if not readings:
        # With no times to show otherwise, an empty row is a gap, unless every other row is empty.
        rows = filled if (np.diff(filled.index) > 1).all() else table.cells
        return Series(numbers(rows[chosen], table.separator).to_numpy(), Clock(), name)
    values = numbers(filled[chosen], table.separator).to_numpy()
    times = [Times(r, order=o) for r, o in zip(readings, ["mdy", "dmy", "ymd"], strict=False)]
    return Series(*best_grid(times, values, filled.index.to_numpy())[:2], name)


def _is_counter(table: Table, name: str, leftmost: bool) -> bool:
    """A year or an index. A steadily growing quantity is not one, nor is a temperature named T."""
    if re.fullmatch(CALENDAR_NAMES, name):
        return True
    cells = table.cells[name].iloc[:SAMPLE]
    cells = cells[cells.map(looks_like).astype(bool)]
    named = re.fullmatch(COUNTER_NAMES, name)
    if not (leftmost or named) or len(cells) < 3:
        return False
    if _compact_format(cells):
        return True
    steps = np.diff(numbers(cells, table.separator))
    usual = np.median(steps)
    if not usual or np.mean(steps * usual > 0) < 0.9:
        return False
    if named or "date" in table.kinds.values():
        return bool(named or np.mean(steps == np.sign(usual)) > 0.9)
    # Even steps, but for gaps and for the rounding of a year such as 1949.083.
    decimals = cells.str.extract(r"[.,](\d*)$")[0].fillna("").str.len().max()
    return bool(np.mean(np.abs(steps - usual) <= 1.5 * 10.0**-decimals * (decimals > 0)) > 0.7)


def _values_column(table: Table, numeric: list[str], counters: list[str]) -> str:
    candidates = [name for name in numeric if name not in counters]
    if len(candidates) > 1:
        hint = " (save a single column of decimal commas with a header)" * (
            table.separator == "," and candidates == ["column 1", "column 2"]
        )
        raise InputError(
            f"several columns hold numbers: {listing(candidates)}. Choose one with --column{hint}"
        )
    if candidates:
        return candidates[0]
    texts = [name for name, kind in table.kinds.items() if kind == "text"]
    if (
        numeric
        and not texts
        and (len(table.kinds) > 1 or not re.fullmatch(CALENDAR_NAMES, numeric[0]))
    ):
        return numeric[-1]  # a straight line, such as 1, 2, 3, can be the series itself
    raise InputError(
        f"no column holds the series' values; the columns are {listing(list(table.kinds))}. "
        "Choose one with --column"
    )


def _compact_format(cells: pd.Series) -> str | None:
    """The format of dates that look like integers, such as 19580329 or 195803."""
    stem = r"(1[6-9]|2[01])\d\d(0[1-9]|1[0-2])"
    forms = {"%Y%m": stem, "%Y%m%d": stem + r"(0[1-9]|[12]\d|3[01])"}
    sample = cells.iloc[:SAMPLE]
    return next(
        (f for f, p in forms.items() if sample.str.fullmatch(p + r"(\.0+)?").mean() > 0.95), None
    )


def _time_readings(table: Table, rows: pd.DataFrame, counters: list[str]) -> list[pd.Index]:
    """The possible time axes; none if the file has no times."""
    dates, clocks = ([n for n, k in table.kinds.items() if k == kind] for kind in ("date", "clock"))
    parts = {n.lower(): n for n in table.kinds if n.lower() in ("year", "month", "day")}
    compact = [name for name in counters if _compact_format(rows[name])]
    named = [name for name in counters if re.match("(?i)year|yr|date|time", name)]
    if not dates and "year" in parts and "month" in parts:
        cells = rows[parts["year"]] + "-" + rows[parts["month"]] + "-"
        return [*date_readings((cells + rows.get(parts.get("day"), "1")).rename("year and month"))]
    name = next(iter(dates + compact + named + counters), None)
    if name is None:
        return [_seconds(rows[clock]) for clock in clocks[:1]]
    cells = rows[name]
    if is_missing(cells).any():
        refuse(cells, is_missing(cells), "is no time: fill it in, or delete the row")
    if dates:
        return [*date_readings(cells + " " + rows[clocks[0]].rename(name) if clocks else cells)]
    if compact:
        times = pd.to_datetime(
            cells.str.replace(r"\.0+$", "", regex=True),
            format=_compact_format(cells),
            errors="coerce",
        )
        if times.isna().any():
            refuse(cells, times.isna(), "is not a date like the others")
        return [pd.DatetimeIndex(times)]
    return [pd.Index(numbers(cells, table.separator))]


def _seconds(cells: pd.Series) -> pd.Index:
    """Times of day without dates, as seconds from the first midnight."""
    times = pd.to_datetime(cells, format="mixed", errors="coerce")
    if times.isna().any():
        refuse(cells, times.isna(), "is not a time of day")
    return pd.Index(np.unwrap((times - times.dt.normalize()).dt.total_seconds(), period=86_400))
