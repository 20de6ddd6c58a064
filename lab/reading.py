"""The flags that say how to read a user's file. Each overrides one of the reader's guesses."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

lazy import pandas as pd

from perceptron_lab.settings import Flag
lazy from perceptron_lab.datamodules.files.examples import Examples, Task, read_examples
lazy from perceptron_lab.datamodules.files.series_file import read_series
lazy from perceptron_lab.datamodules.files.table import Table
lazy from perceptron_lab.datamodules.files.table_file import read_table
lazy from perceptron_lab.datamodules.series import Series

Words = tuple[str, ...] | None


@dataclass(frozen=True, kw_only=True)
class Reading:
    """For the settings of any command that reads a file."""

    sheet: Annotated[str | None, Flag("the sheet of a workbook, by name or by number from 1")] = (
        None
    )
    missing: Annotated[
        Words, Flag("the codes for a missing value, or none (default: far outliers such as -999)")
    ] = None
    where: Annotated[Words, Flag("COLUMN=VALUE: read only the rows that hold this value")] = None
    decimal: Annotated[
        Literal["point", "comma"] | None,
        Flag("the decimal mark, where 1,234 could mean two things"),
    ] = None

    def read_table(self, source: Path | pd.DataFrame, wanted: str | None = None) -> Table:
        """`wanted` is a column that the table must have: it may tell which sheet is meant."""
        return read_table(source, self.sheet, self.missing, self.where, wanted, self.decimal)


@dataclass(frozen=True, kw_only=True)
class TableReading(Reading):
    """For the settings of a command that learns one column of a table from the others."""

    ignore: Annotated[Words, Flag("columns to leave out", count=(1, 2000))] = None
    keep: Annotated[Words, Flag("columns to use although they look like identifiers")] = None

    def read_examples(
        self, source: Path | pd.DataFrame, target: str, task: Task | None
    ) -> Examples:
        table = self.read_table(source, target)
        return read_examples(table, target, task, self.ignore or (), self.keep or (), self.missing)


@dataclass(frozen=True, kw_only=True)
class SeriesReading(Reading):
    """For the settings of a command that reads a series."""

    column: Annotated[str | None, Flag("the column of values, by name or by number from 1")] = None
    time: Annotated[
        Words,
        Flag("the columns that give the time, or none; COLUMN=dmy, mdy or ymd orders its dates"),
    ] = None

    def read_series(self, path: Path, earlier: Series | None = None) -> Series:
        """`earlier` is a series that the file may continue."""
        return read_series(
            path,
            self.column,
            earlier,
            time=self.time,
            sheet=self.sheet,
            missing=self.missing,
            where=self.where,
            decimal=self.decimal,
        )
