"""A user's file or DataFrame as a `Table`."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from perceptron_lab.datamodules.errors import InputError

from . import totals
from .cells import SAMPLE, as_saved_again, folded, listing, looks_like
from .header import column_names
from .layout import Layout, find_layout
from .marks import Decimal
from .sheet import Sheet
from .table import Table
from .text_file import read_text
from .workbook import read_workbook

MAX_BYTES, MAX_WORKBOOK_BYTES = 300_000_000, 50_000_000


def read_table(
    source: Path | pd.DataFrame,
    sheet: str | None = None,
    missing: Sequence[str] | None = None,
    where: Sequence[str] | None = None,
    wanted: str | None = None,
    decimal: Decimal | None = None,
) -> Table:
    """`wanted` is a column that the caller will ask for: it may tell which sheet is meant."""
    if isinstance(source, pd.DataFrame):
        table = _from_frame(source)
    else:
        table = _from_sheet(_read_sheet(source, sheet, wanted), source, _words(missing))
    if decimal:
        table = replace(table, decimal=decimal)
    for condition in where or ():
        table = _select(table, condition)
    if words := _words(missing):
        table = replace(table, cells=table.cells.mask(table.cells.isin(words), "NA"))
    return _without_totals(table)


def _without_totals(table: Table) -> Table:
    if len(table.cells) > totals.MOST_ROWS:
        return table
    columns = []
    for name in table.of_kind("number")[: totals.MOST_COLUMNS]:
        with suppress(InputError):  # it is raised again, if the column is used
            columns.append(table.numbers(name).to_numpy())
    labels = [table.cells[name] for name in list(table.kinds)[:3] if table.kinds[name] != "number"]
    if not columns or not (found := totals.total_rows(np.column_stack(columns), labels)):
        return table
    rows = table.cells.index[found]
    cells = table.cells.drop(rows)
    inner = [row for row in table.empty_rows if cells.index[0] < row < cells.index[-1]]
    note = f"Passed over the rows that sum up others: {listing(rows, 5)}."
    return table.noting(note, cells=cells, empty_rows=inner)


def _words(missing: Sequence[str] | None) -> list[str]:
    """The codes that are text. Numbers are compared by value, and only where values are read."""
    return [code for code in missing or () if code != "none" and not looks_like(code)]


def _read_sheet(path: Path, sheet: str | None, wanted: str | None) -> Sheet:
    if not path.is_file():
        raise InputError(f"{path} is not a file")
    is_workbook = path.suffix.lower() in (".xlsx", ".xlsm")
    limit = MAX_WORKBOOK_BYTES if is_workbook else MAX_BYTES
    if path.stat().st_size > limit:
        raise InputError(f"{path} is larger than the limit of {limit // 10**6} MB")
    if sheet and not is_workbook:
        raise InputError(f"--sheet is for an xlsx workbook, and {path} is not one")
    return read_workbook(path, sheet, wanted) if is_workbook else read_text(path)


def _from_frame(frame: pd.DataFrame) -> Table:
    if frame.empty:
        raise InputError("the DataFrame is empty")
    names = _unique([str(name).strip() for name in frame.columns])
    text = {
        name: column.astype(object).map(lambda cell: str(cell).strip()).mask(column.isna(), "")
        for name, (_, column) in zip(names, frame.reset_index(drop=True).items(), strict=True)
    }
    return Table(pd.DataFrame(text, dtype=object).set_axis(range(1, len(frame) + 1)))


def _from_sheet(sheet: Sheet, path: Path, gap_words: list[str]) -> Table:
    filled = sheet.cells.to_numpy() != ""
    is_used = filled.any(axis=1)
    used = sheet.cells.loc[is_used, filled.any(axis=0)]
    if used.empty:
        raise InputError(f"{path} holds 0 values: it is empty")
    layout = find_layout(used.mask(used.isin(gap_words), "NA") if gap_words else used)
    body = _without_repeated_header(used.loc[layout.first : layout.last], layout)
    if body.empty:
        raise InputError(f"{path} holds 0 values: it has no rows under its header")

    holds_data = [column for column in body if (body[column].to_numpy() != "").any()]
    header = _aligned(column_names(layout.header), holds_data, sheet)
    body = body.drop(columns=(aside := _columns_aside(body, header)))
    _check_width(body, header)
    columns = [column for column in body if column in header or column in holds_data]
    names = _unique([header.get(c) or f"column {i}" for i, c in enumerate(columns, start=1)])
    name_of = dict(zip(columns, names, strict=True))
    above = [(folded(cell), c) for row in layout.header for c, cell in row.cells.items()]
    times_seen = Counter(name for name, _ in above)

    notes = [f"The sheet is {sheet.name}."] if sheet.name else []
    if aside:
        notes.append("Passed over the few unnamed cells to the right of the table.")
    if len(layout.header) > 1:
        notes.append(
            f"Rows {layout.header[0].number} to {layout.header[-1].number} are the header."
        )
    if layout.footer:
        row = layout.footer[0]
        notes.append(f"The table ends before row {row.number} ({listing([row.label])}).")
    top = layout.header[-1].number if layout.header else layout.first
    if rows := [row for row in sheet.commented_rows if row > top]:
        notes.append(f"Passed over the rows that begin like a comment: {listing(rows, 5)}.")
    empty = sheet.cells.index[~is_used]
    return Table(
        body[columns].set_axis(names, axis=1),
        sheet.separator,
        empty[(empty > layout.first) & (empty < layout.last)],
        {name: name_of[c] for name, c in above if times_seen[name] == 1 and c in name_of},
        tuple(notes),
    )


def _columns_aside(body: pd.DataFrame, header: dict[int, str]) -> list[int]:
    """Those of a few remarks or sums, which an empty column parts from the last name."""
    if len(header) < 2 or max(header) + 1 in body:
        return []
    beyond = body.loc[:, body.columns > max(header)]
    return list(beyond) if 3 * (beyond != "").any(axis=1).sum() <= len(body) else []


def _without_repeated_header(body: pd.DataFrame, layout: Layout) -> pd.DataFrame:
    """Files that were joined end to end have their header several times."""
    for row in layout.header:
        same = body
        for column, name in row.cells.items():
            same = same[same[column].to_numpy() == name]
        if len(same) and row.clashing:
            body = body.drop(same.index)
    return body


def _aligned(header: dict[int, str], columns: list[int], sheet: Sheet) -> dict[int, str]:
    """The name of each column, where the header is a comment or is one name short."""
    if not header and len(set(sheet.commented_names)) == len(columns) > 1:
        return dict(zip(columns, sheet.commented_names, strict=False))
    # R leaves out the name of the first column, and a space splits a date from its time of day.
    if sheet.separator in (" ", "\t") and header and list(header) == columns[:-1]:
        return dict(zip(columns[1:], header.values(), strict=True))
    is_title = len(header) == 1 < len(columns) and min(header) == columns[0]
    return {} if is_title else header


def _check_width(body: pd.DataFrame, header: dict[int, str]) -> None:
    """A stray separator, as in an unquoted 1,234, would otherwise cut a number short unseen."""
    for column in body.columns[body.columns > max(header, default=body.columns[0])]:
        cells = body[column][body[column].to_numpy() != ""]
        is_rare = 2 * len(cells) < len(body)
        pushed_out = cells.head(SAMPLE).str.fullmatch(r"\d[\d.]*") & (len(header) > 1 or is_rare)
        if is_rare and column - 1 in header:  # a category of the last column, pushed out of it
            last = body[column - 1]
            pushed_out |= cells.head(SAMPLE).isin(last[last.duplicated()])
        if pushed_out.any():
            raise InputError(
                f"row {pushed_out.idxmax()} has more cells than the table has columns: "
                "does a cell in it hold the separator, without quotation marks?"
            )


def _unique(names: list[str]) -> list[str]:
    names = [" ".join(name.split()) or f"column {i}" for i, name in enumerate(names, start=1)]
    while len(counts := Counter(names)) < len(names):
        names = [n if counts[n] == 1 else f"{n} ({i})" for i, n in enumerate(names, start=1)]
    return names


def _select(table: Table, condition: str) -> Table:
    wanted, equals, value = condition.partition("=")
    if not equals:
        raise InputError(f"--where takes COLUMN=VALUE, not {condition}")
    name = table.column(wanted.strip(), "--where")
    cells = table.cells[name]
    values = cells.unique()
    alike = [v for v in values if folded(v).removesuffix(".0") == folded(value).removesuffix(".0")]
    alike = alike or [v for v in values if as_saved_again(v) == as_saved_again(value)]
    if not alike:
        raise InputError(f"--where {condition}: no row has that; {name} holds {listing(values)}")
    rows = table.cells[cells.isin(alike)]
    note = f"Kept the rows where {name} is {listing(alike[:1])}: {len(rows):,} of {len(cells):,}."
    return table.noting(note, cells=rows, empty_rows=())
