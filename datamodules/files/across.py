"""Tables in which time runs across the columns, turned so that it runs down the rows."""

import re
import shlex

import numpy as np
import pandas as pd

from perceptron_lab.datamodules.errors import InputError

from .cells import listing, looks_like
from .columns import time_candidates
from .dates import month_number
from .table_file import Table, is_unnamed

FEWEST_TIMES = 6
"""Fewer columns named 2019, 2020, … are series side by side, not the steps of one."""


def time_down_the_rows(table: Table) -> Table:
    """The table itself, unless its columns are named after times or parts of a year or a day."""
    names = list(table.kinds)
    parts = {
        "month": [name for name in names if month_number(name)],
        "quarter": [name for name in names if re.fullmatch(r"(?i)q(tr)? ?[1-4]", name)],
        "time": [name for name in names if looks_like(name, "clock")],
    }
    for part, columns in parts.items():
        if len(columns) >= 4:
            return _stacked(table, part, columns)
    times = [n for n in names if looks_like(n, "date") or re.fullmatch(r"(1[5-9]|2[01])\d\d", n)]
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
        {"time": times, "value": table.cells[times].iloc[0].tolist()}, dtype=object
    )
    cells = cells.set_axis([table.cells.index[0]] * len(times))
    return table.noting("Time runs across the columns.", cells=cells, other_names={})
