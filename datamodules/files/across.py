"""Tables in which time runs across the columns, turned so that it runs down the rows."""

import re
import shlex

import numpy as np
import pandas as pd

from perceptron_lab.datamodules.errors import InputError

from .cells import listing, looks_like
from .columns import time_candidates
from .dates import month_number
from .table import Table, is_unnamed

FEWEST_TIMES = 6
"""Fewer columns named 2019, 2020, … are series side by side, not the steps of one."""
YEAR = re.compile(r"[XY]?((?:1[5-9]|2[01])\d\d)(?: \[YR\1\])?")
"""Also as R, the FAO and the World Bank name a column."""
QUARTER = re.compile(r"(?i)q(tr)? ?[1-4]")


def time_down_the_rows(table: Table) -> Table:
    """The table itself, unless its columns are named after times or parts of a year or a day."""
    names = list(table.kinds)
    parts = {
        "month": [name for name in names if month_number(name)],
        "quarter": [name for name in names if QUARTER.fullmatch(name)],
        "time": [name for name in names if looks_like(name, "clock")],
    }
    for part, columns in parts.items():
        if len(columns) >= 4:
            return _stacked(table, part, columns)
    times = [name for name in names if looks_like(name, "date") or YEAR.fullmatch(name)]
    if table.of_kind("date"):  # X1500 beside a date is rather a wavelength
        times = [name for name in times if name == _plain(name)]
    if labels := table.of_kind("text")[:1]:
        years = [name for name in times if YEAR.fullmatch(name)]
        if len(years) > 1 and (rows := _part_of_the_year(table.cells[labels[0]])):
            return _by_columns(table, labels[0], rows, years)
    if outline := _from_outline(table):
        return outline
    if len(times) >= FEWEST_TIMES:
        return _turned(table, times)
    if len(table.cells) == 1 and len(names) >= FEWEST_TIMES and all(map(is_unnamed, names)):
        return Table(
            _column(table.cells.to_numpy()[0], "column 1"), table.separator, decimal=table.decimal
        )
    return table


def _column(cells: object, name: str) -> pd.DataFrame:
    frame = pd.DataFrame({name: cells}, dtype=object)
    return frame.set_axis(frame.index + 1)


def _stacked(table: Table, part: str, columns: list[str]) -> Table:
    """A row a year and a column a month become a row a month."""
    others = Table(table.cells.drop(columns=columns), table.separator)
    candidates = time_candidates(others, None) if others.kinds else []
    if not candidates:
        raise InputError(
            f"time runs across the columns {listing(columns, 4)}, but no column gives the "
            f"{'date' if part == 'time' else 'year'} of each row"
        )
    key = candidates[0][0]
    for name in columns:
        table.numbers(name)  # so that a bad cell is refused by its own row and column
    labels = [name for name in others.of_kind("text") if name not in (part, "value")]
    cells = table.cells[[key, *labels]].loc[table.cells.index.repeat(len(columns))]
    cells = cells.rename(columns={key: "date" if part == "time" else "year"})
    cells[part] = np.tile(columns, len(table.cells)).astype(object)
    cells["value"] = table.cells[columns].to_numpy().ravel()
    note = f"The columns {columns[0]} to {columns[-1]} were read as one series, row by row."
    return table.noting(note, cells=cells.astype(object), empty_rows=(), other_names={})


def _plain(time: str) -> str:
    return year[1] if (year := YEAR.fullmatch(time)) else time


def _part_of_the_year(cells: pd.Series) -> str | None:
    """What the cells name, if each is another month or another quarter."""
    if not (4 <= len(cells) <= 12 and cells.is_unique):
        return None
    if all(map(month_number, cells)):
        return "month"
    return "quarter" if all(map(QUARTER.fullmatch, cells)) else None


def _by_columns(table: Table, label: str, part: str, years: list[str]) -> Table:
    """A row a month and a column a year become a row a month."""
    cells = table.cells[[label, *sorted(years, key=_plain)]].rename(columns={label: part})
    cells = cells.melt(part, var_name="year", ignore_index=False)
    cells["year"] = cells["year"].map(_plain)
    note = f"The columns {years[0]} to {years[-1]} were read as one series, column by column."
    return table.noting(note, cells=cells.astype(object), empty_rows=(), other_names={})


def _from_outline(table: Table) -> Table | None:
    """A pivot table, in which each year has a row of its own above its quarters or months."""
    first, *others = table.kinds
    labels = table.cells[first]
    if not (others and table.kinds[first] == "text" and YEAR.fullmatch(labels.iloc[0])):
        return None
    is_year, is_quarter = labels.str.fullmatch(YEAR), labels.str.fullmatch(QUARTER)
    is_month = labels.map(month_number).notna()
    if not (is_year | is_quarter | is_month).all():
        return None
    part, finest = ("month", is_month) if is_month.any() else ("quarter", is_quarter)
    times = pd.DataFrame({"year": labels.where(is_year).ffill(), part: labels}, dtype=object)
    cells = pd.concat([times, table.cells[others].drop(columns=[*times], errors="ignore")], axis=1)
    note = f"Each year's own row heads its {part}s, and is no value."
    return table.noting(note, cells=cells[finest], empty_rows=())


def _turned(table: Table, times: list[str]) -> Table:
    """A single row, with a column for each time."""
    labels = [name for name in table.kinds if name not in times]
    if len(table.cells) > 1:
        key = max(labels, key=lambda name: table.cells[name].nunique(), default=None)
        example = shlex.quote(f"{key}={table.cells[key].iloc[0]}") if key else "COLUMN=VALUE"
        raise InputError(
            f"time runs across the columns, from {times[0]} to {times[-1]}, and each of the "
            f"{len(table.cells):,} rows is a series. Choose one, as in --where {example}"
        )
    cells = pd.DataFrame(
        {"time": list(map(_plain, times)), "value": table.cells[times].iloc[0].tolist()},
        dtype=object,
    )
    cells = cells.set_axis([table.cells.index[0]] * len(times))
    return table.noting("Time runs across the columns.", cells=cells, other_names={})
