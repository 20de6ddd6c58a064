"""A series from a table: runs the stages after it, and says what they understood."""

import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from perceptron_lab.datamodules.errors import InputError

from .across import time_down_the_rows
from .cells import YEAR_IN_TEXT, listing, sample
from .clock import Clock, time_in_words
from .columns import looks_like_time, part_named, time_candidates, values_column
from .grid import MAX_LENGTH, ORDERS, Grid, RepeatedTimeError, best_grid
from .marks import Decimal, on_points
from .numbers import without_codes
from .table import Table, is_unnamed
from .table_file import read_table
from .time_axis import asked_for, time_readings


class Series(NamedTuple):
    values: np.ndarray
    """Oldest first, on an even grid, with NaN for each gap."""
    clock: Clock = Clock()
    name: str | None = None
    notes: tuple[str, ...] = ()
    """Sentences on how it was read: the sheet, the time columns, codes for missing values."""
    order: str = ""
    """Such as "dmy", if its dates are written in a way that has several orders."""

    def trimmed(self) -> Series:
        """From the first value to the last, without empty cells before or after."""
        present = np.flatnonzero(~np.isnan(self.values))
        first, last = (int(present[0]), int(present[-1])) if len(present) else (0, -1)
        values = self.values[first : last + 1]
        return self._replace(values=values, clock=self.clock.starting_at(first))

    def describe(self) -> str:
        """All that was understood, in plain sentences."""
        gaps = int(np.isnan(self.values).sum())
        text = f"Read {len(self.values) - gaps:,} value{'s' * (len(self.values) > 1)}"
        if self.name:
            text += f" of {self.name}"
        if self.clock != Clock():
            first, last = map(time_in_words, self.clock.at(np.array([0, len(self.values) - 1])))
            in_utc = " UTC" if self.clock.unit == "utc" and not self.clock.zone else ""
            text += f", from {first} to {last}{in_utc} in steps of {self.clock.pace()}"
        text += {0: ", with no gaps.", 1: ", with 1 gap."}.get(gaps, f", with {gaps:,} gaps.")
        if self.clock.zone_is_guessed:
            text += f" The clocks change as they do in {self.clock.zone}."
        return " ".join([text, *self.notes])


def read_series(
    source: Path | pd.DataFrame,
    column: str | None = None,
    earlier: Series | None = None,
    *,
    time: Sequence[str] | None = None,
    sheet: str | None = None,
    missing: Sequence[str] | None = None,
    where: Sequence[str] | None = None,
    decimal: Decimal | None = None,
) -> Series:
    """`earlier` is a series that the file may continue. Its name, the order of its dates and the
    size of its values settle what the file leaves open.
    """
    usual, usual_order = (earlier.name, earlier.order) if earlier else (None, "")
    sizes = (np.nanmin(earlier.values), np.nanmax(earlier.values)) if earlier else ()
    table = read_table(source, sheet, missing, where, column or usual, decimal)
    if len(table.cells) > MAX_LENGTH:
        raise InputError(f"the table has more than the limit of {MAX_LENGTH:,} rows")
    if not (column and (table.find(column) or column.isdecimal())):
        table = time_down_the_rows(table)

    name = table.column(column, "--column") if column else table.find(usual or "")
    asked, order = asked_for(table, time) if time else ([], None)
    if name is None:
        guessed = time_candidates(table, None)
        name = values_column(table, [each for columns in [asked, *guessed] for each in columns])
    if name in asked:
        raise InputError(f"column {name} cannot be both the time and the values")
    candidates = [] if time else time_candidates(table, name)
    if asked:
        candidates.append(asked)

    values, on_values = without_codes(table.numbers(name, sizes).to_numpy(), missing, name)
    on_values += on_points(table.cells[name], values, table.habits)
    if candidates:
        columns, grid = _on_the_one_axis(table, candidates, order, usual_order, values, name)
        series = Series(grid.values, grid.clock, order=grid.times.order)
        on_times = _where_the_times_are(columns, grid)
    else:
        if not time:
            _check_oldest_first(table)
        columns, series = [], Series(_with_empty_rows(table, values))
        on_times = "The rows are taken as equal steps, oldest first."
    notes = (*table.notes, on_times, *_on_other_columns(table, name, columns), *on_values)
    return series._replace(name=None if is_unnamed(name) else name, notes=notes)


def _where_the_times_are(columns: list[str], grid: Grid) -> str:
    order = f", read {ORDERS[grid.times.order]}" if grid.times.order else ""
    # `Series.describe` gives the span of any other clock.
    span = f": 0 to {len(grid.values) - 1}, in steps of 1" if grid.clock == Clock() else ""
    return f"The times are from {listing(columns)}{order}{span}."


def _on_other_columns(table: Table, values: str, times: list[str]) -> list[str]:
    others = [name for name in table.kinds if name not in (values, *times)]
    notes = []
    if is_unnamed(values) and len(table.kinds) > 1:
        notes.append(f"The values are from {values}.")
    if unused := [name for name in others if looks_like_time(table, name)]:
        notes.append(f"Not used as time: {listing(unused)} (--time chooses).")
    return notes


def _check_oldest_first(table: Table) -> None:
    """Times in an unknown form still show their years, or a count such as Week 60."""
    for name in table.of_kind("text"):
        cells = sample(table.cells[name])
        counts = cells.str.extract(f"({YEAR_IN_TEXT})")[0].astype(float)
        if counts.isna().all() and looks_like_time(table, name):
            counts = cells.str.extract(r"^[^\d-]*([0-9]{1,9})$")[0].astype(float)
        falls = counts.is_monotonic_decreasing and counts.nunique() > 1
        if falls and cells.nunique() > len(cells) / 2:
            raise InputError(
                f"column {name} runs back in time, in a form that is not known, such as "
                f"{cells.iloc[0][:40]!r}: put the oldest row first, or give --time none if it is"
            )


def _with_empty_rows(table: Table, values: np.ndarray) -> np.ndarray:
    """With no times to show otherwise, an empty row is a gap, unless every other row is empty."""
    rows = table.cells.index
    if not len(table.empty_rows) or (np.diff(rows) > 1).all():
        return values
    return pd.Series(values, rows).reindex(rows.union(table.empty_rows)).to_numpy()


def _on_the_one_axis(
    table: Table,
    candidates: list[list[str]],
    order: str | None,
    usual_order: str,
    values: np.ndarray,
    name: str,
) -> tuple[list[str], Grid]:
    """Several columns of dates may do, if they put the values in the same places."""
    grids, errors = [], []
    for columns in candidates:
        try:
            readings = time_readings(table, columns, order)
            as_usual = [one for one in readings if usual_order and one.order == usual_order]
            readings = as_usual or readings
            grids.append(
                (columns, best_grid(readings, values, table.cells.index.to_numpy(), columns[0]))
            )
        except RepeatedTimeError as error:
            errors.append(_several_series(table, columns, name, error))
        except InputError as error:
            errors.append(error)
    if not grids:
        raise errors[0]
    first = grids[0][1].values
    if not all(np.array_equal(first, grid.values, equal_nan=True) for _, grid in grids):
        names = listing(columns[0] for columns, _ in grids)
        raise InputError(f"several columns can be the time: {names}. Choose one with --time")
    return grids[0]


def _several_series(table: Table, times: list[str], values: str, error: InputError) -> InputError:
    """Says how to choose a series, if other columns tell apart the rows that share a time."""
    cells = table.cells
    others = [n for n in cells if n not in (*times, values) and not part_named(n)]
    counts = {name: cells[name].nunique() for name in others}
    labels = [name for name, count in counts.items() if 1 < count <= len(cells) / 3]
    keys: list[str] = []
    repeats = cells.duplicated(times).sum()
    # Text first, and then the columns with few values: those are likeliest to name a series.
    for name in sorted(labels, key=lambda name: (table.kinds[name] != "text", counts[name])):
        fewer = cells.duplicated([*times, *keys, name]).sum()
        if fewer < 0.99 * repeats and repeats > len(cells) / 10:
            keys, repeats = [*keys, name], fewer
    if not keys or repeats > len(cells) / 10:
        return InputError(
            f"{error}. If more columns tell the time, name them all with --time; "
            "--time none takes the rows as equal steps"
        )
    series = cells[keys].drop_duplicates()
    example = " ".join(shlex.quote(f"{key}={series[key].iloc[0]}") for key in keys)
    return InputError(
        f"the table holds {len(series):,} series, told apart by {listing(keys)}: "
        f"{listing(map('/'.join, series.to_numpy()), 10)}. Choose one, as in --where {example}"
    )
