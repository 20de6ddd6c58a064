"""The cells of one sheet of an xlsx workbook."""

import datetime
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd
lazy import openpyxl

from perceptron_lab.datamodules.errors import InputError

from .cells import SAMPLE, UNCOMPUTED, folded, listing, looks_like
from .sheet import Sheet, check_size

FEWEST_DATA_ROWS = 20
"""A sheet with fewer rows of numbers is a cover, a summary or notes, if there is a longer one."""


def read_workbook(path: Path, sheet: str | None, wanted: str | None) -> Sheet:
    """The sheet that is asked for, or else the one with data. `wanted` is a column that it has."""
    with _opened(path, results=False) as book:
        name = _named(book, sheet) if sheet else _with_data(book, wanted)
        rows = list(_rows(book[name], path))
    # A workbook stores each formula and its last result apart, and openpyxl reads one at a time.
    if any(UNCOMPUTED in row for row in rows):
        with _opened(path, results=True) as book:
            for row, results in zip(rows, book[name].iter_rows(), strict=False):
                for column, cell in enumerate(results[: len(row)]):
                    is_stored = cell.value is not None or cell.data_type == "str"
                    if row[column] == UNCOMPUTED and is_stored:
                        row[column] = _text(cell)
    width = max(map(len, rows), default=0)
    padded = [row + [""] * (width - len(row)) for row in rows]
    return Sheet(pd.DataFrame(padded, range(1, len(rows) + 1), dtype=object), name=name)


@contextmanager
def _opened(path: Path, results: bool) -> Iterator[Any]:
    # Its warnings are about styles, which we do not read.
    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        try:
            with closing(openpyxl.load_workbook(file, read_only=True, data_only=results)) as book:
                for sheet in book.worksheets:
                    sheet.reset_dimensions()  # many programs store wrong ones
                yield book
        except InputError, MemoryError:
            raise
        except Exception:  # openpyxl raises many kinds
            raise InputError(f"{path} is damaged, or is not an xlsx workbook") from None


def _named(book: Any, sheet: str) -> str:
    names = [each.title for each in book.worksheets]
    visible = [each.title for each in book.worksheets if each.sheet_state == "visible"]
    if alike := [name for name in names if folded(name) == folded(sheet)]:
        return alike[0]
    if sheet.isdecimal() and 1 <= int(sheet) <= len(visible):
        return visible[int(sheet) - 1]
    raise InputError(f"--sheet {sheet}: no such sheet; the sheets are {listing(names)}")


def _with_data(book: Any, wanted: str | None) -> str:
    visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    tops = {
        sheet.title: [[_text(cell) for cell in row] for row in islice(sheet.iter_rows(), SAMPLE)]
        for sheet in visible or book.worksheets
    }
    sizes = {name: sum(any(map(looks_like, row)) for row in top) for name, top in tops.items()}
    with_data = [name for name in tops if sizes[name] >= FEWEST_DATA_ROWS]
    if wanted and not wanted.isdecimal():
        has_it = [n for n in with_data if any(folded(wanted) in map(folded, r) for r in tops[n])]
        with_data = has_it or with_data
    if len(with_data) > 1:
        raise InputError(f"several sheets hold data: {listing(with_data)}. Choose one with --sheet")
    return max(with_data or tops, key=lambda name: (sizes[name], len(tops[name])))


def _rows(sheet: Any, path: Path) -> Iterator[list[str]]:
    width = 0
    for count, cells in enumerate(sheet.iter_rows(), start=1):
        row = [_text(cell) for cell in cells]
        while row and not row[-1]:
            row.pop()
        width = max(width, len(row))
        check_size(path, count, width)
        yield row


def _text(cell: Any) -> str:
    if cell.value is None:
        return ""
    if cell.data_type == "f":
        return UNCOMPUTED
    if isinstance(cell.value, datetime.timedelta):
        return str(pd.Timedelta(cell.value))
    return str(cell.value).strip()
