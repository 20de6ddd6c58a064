"""Finds the table in a user's file: past titles, comments and footers, to named columns of text."""

import csv
import io
import re
import warnings
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from bs4.dammit import UnicodeDammit

from perceptron_lab.datamodules.errors import InputError

from .cells import DECIMAL_COMMA, Kind, is_missing, kind_of, looks_like

MAX_BYTES, MAX_WORKBOOK_BYTES, MAX_COLUMNS = 300_000_000, 50_000_000, 2000
SAMPLE = 400
SEPARATORS = ("\t", ";", "|", ",", " ")


@dataclass(frozen=True)
class Table:
    cells: pd.DataFrame
    """Stripped text. The index is the row's number in the file; empty rows inside are kept."""
    kinds: dict[str, Kind]
    separator: str

    def column(self, wanted: str, flag: str) -> str:
        """The column with this name, in any letter case, or with this number from 1."""
        names = list(self.cells.columns)
        alike = [name for name in names if name.casefold() == wanted.strip().casefold()]
        if wanted in names or len(alike) == 1:
            return wanted if wanted in names else alike[0]
        if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
            return names[int(wanted) - 1]
        raise InputError(f"{flag} {wanted}: no such column; the columns are {listing(names)}")


def listing(names: list[str]) -> str:
    return ", ".join(name[:40] for name in names[:20]) + (", …" if len(names) > 20 else "")


def read_table(path: Path) -> Table:
    if not path.is_file():
        raise InputError(f"{path} is not a file")
    workbook = path.suffix.lower() in (".xlsx", ".xlsm")
    limit = MAX_WORKBOOK_BYTES if workbook else MAX_BYTES
    if path.stat().st_size > limit:
        raise InputError(f"{path} is larger than the limit of {limit // 10**6} MB")
    cells, separator = (_read_workbook(path), "") if workbook else _read_text(path)
    cells.index += 1
    filled = cells != ""
    cells = cells.loc[:, filled.any()]
    used = cells[filled.any(axis=1)]
    if used.empty:
        raise InputError(f"{path} holds 0 values: it is empty")
    kinds = {column: kind_of(_middle(used[column])) for column in cells}
    typed: dict[int, Kind] = {column: kind for column, kind in kinds.items() if kind != "text"}
    if not typed:
        raise InputError(f"{path} holds 0 values: no column of it is mostly numbers")

    first, last = _extent(used, typed)
    body = cells.loc[first:last]
    header = _header(used.loc[: first - 1], body, typed)
    _check_width(body, header, kinds)
    columns = [c for c in cells if header.get(c) or (body[c] != "").any()]
    names = _unique([header.get(c) or f"column {i}" for i, c in enumerate(columns, start=1)])
    kinds_by_name = {name: kinds[c] for name, c in zip(names, columns, strict=True)}
    return Table(body[columns].set_axis(names, axis=1), kinds_by_name, separator)


def _read_workbook(path: Path) -> pd.DataFrame:
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles, which we do not read
            sheets = pd.read_excel(path, None, header=None, dtype=str, na_filter=False).values()
    except OSError:
        raise
    except Exception:  # openpyxl raises many kinds
        raise InputError(f"{path} is damaged, or is not an xlsx workbook") from None
    # The table is on the longest sheet: the others tend to be a cover or notes.
    return max(sheets, key=len).apply(lambda column: column.str.strip())


def _read_text(path: Path) -> tuple[pd.DataFrame, str]:
    text = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "cp1252"]).unicode_markup
    if text is None or "\0" in text:
        raise InputError(f"{path} is not text: save it as CSV or xlsx")
    text = re.sub(r"\r\n?", "\n", text)
    lines = text.split("\n")
    # Excel's errors, such as #N/A, begin like a comment.
    comments = [i for i, line in enumerate(lines) if "#" in line and _COMMENT.match(line)]
    for index in comments:
        lines[index] = ""
    sample = [line for line in lines[:SAMPLE] + lines[SAMPLE:][-SAMPLE:] if line.strip()]
    separator = _separator(sample)
    width = max([1, *(len(row) for row in _split(sample, separator))])
    if width > MAX_COLUMNS:
        raise InputError(f"{path} has over {MAX_COLUMNS:,} columns: put one time step in each row")
    try:
        cells = pd.read_csv(
            io.StringIO("\n".join(lines) + "\n"),
            sep=r"\s+" if separator == " " else separator,
            names=range(width + 1),  # a spare column, or pandas takes a longer row for an index
            dtype=str,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    except pd.errors.ParserError as error:
        raise InputError(f"{path} is not a table: {str(error).split('C error: ')[-1]}") from None
    cells = cells.loc[:, (cells != "").any()].apply(lambda column: column.str.strip())
    return cells.drop(comments, errors="ignore"), separator


_COMMENT = re.compile(r'\s*"?(#(?!N/A|DIV/0|VALUE|NUM|REF|NAME|[,;\t])|//)')


def _split(lines: list[str], separator: str) -> list[list[str]]:
    if separator == " ":
        lines = [" ".join(line.split()) for line in lines]
    try:
        return [
            next(csv.reader([line], delimiter=separator, skipinitialspace=True)) for line in lines
        ]
    except csv.Error:
        raise InputError("a line is too long for a table: put one time step in each row") from None


def _separator(lines: list[str]) -> str:
    """The first that splits most lines of data. A bare column gets one that is absent."""
    numeric = [line for line in lines if looks_like(re.split(r'[\s;|,"]+', line.strip(' "'))[0])]
    data = numeric if 2 * len(numeric) > len(lines) else lines
    for separator in SEPARATORS:
        if 2 * sum(len(row) > 1 for row in _split(data, separator)) > len(data):
            if separator == "," and _is_bare_with_decimal_commas(lines, data):
                break
            return separator
    return "\x1f"


def _is_bare_with_decimal_commas(lines: list[str], data: list[str]) -> bool:
    """Lines such as 316,1 are one number if a header, or a whole number, shows a single column."""
    if not all(re.fullmatch(DECIMAL_COMMA, line.strip()) for line in data):
        return False
    wholes = [line.split(",")[0] for line in data]
    counts_up = len(set(wholes)) == len(wholes)
    above = lines[: lines.index(data[0])][-1:]
    return (
        not counts_up
        and any("," not in line for line in above + data)
        and "," not in "".join(above)
    )


def _middle(column: pd.Series) -> pd.Series:
    """A sample that a title and a footer cannot outvote."""
    return column.iloc[:: len(column) // SAMPLE + 1]


def _extent(used: pd.DataFrame, typed: dict[int, Kind]) -> tuple[int, int]:
    """The first and last rows of data.

    Complete rows mark the body. It then takes in each neighbour that starts like a row of data,
    so that a gap or a typing error at either end is not taken for a title or a footer.
    """
    ends = pd.concat([used.iloc[:SAMPLE], used.iloc[SAMPLE:].tail(SAMPLE)])
    valid = pd.DataFrame(
        {c: ends[c].map(lambda x, k=k: looks_like(x, k)) for c, k in typed.items()}
    )
    counts = valid.sum(axis=1)
    complete = counts.index[counts >= max(1, counts.quantile(0.5, interpolation="lower"))]
    key, others = ends[next(iter(typed))], valid.iloc[:, 1:].any(axis=1)
    blank = ends[list(typed)].apply(is_missing)
    # Under a line of names, any number marks data. Elsewhere it may be a name: pandas writes ",0".
    names = ~valid.any(axis=1) & ~blank.any(axis=1) & (ends.index < complete[0])
    under_names = names.cummax() & (ends.index < complete[0])
    under_body = ends.index > complete[0]
    starts = (
        valid.iloc[:, 0]
        | (others & (under_names | key.str.match(r"\d") | (blank.iloc[:, 0] & under_body)))
        | (blank.all(axis=1) & key.str.contains(r"[^-]"))
        | (key.str.fullmatch(r"[-+]?\d[\w.,]*") & under_body)
    )
    above = starts.loc[: complete[0]].iloc[-2::-1].cummin()
    below = starts.loc[complete[-1] :].iloc[1:].cummin()
    return min([complete[0], *above.index[above]]), max([complete[-1], *below.index[below]])


def _header(above: pd.DataFrame, body: pd.DataFrame, typed: dict[int, Kind]) -> dict[int, str]:
    """The names, from the nearest rows above the data that are as wide as it. A title is not."""
    used = {column for column in body if (body[column].iloc[:SAMPLE] != "").any()}
    header: dict[int, str] = {}
    for _, row in above.iloc[::-1].head(3).iterrows():
        names = {column: name for column, name in row.items() if name}
        fits = len(used - set(names)) <= 1 and max(typed) in names
        if fits and (len(used) > 1 or not header):
            header = names
            if not any(re.match(r"[(\[]|-+$", name) for name in names.values()):  # units, or a rule
                break
    return header


def _check_width(body: pd.DataFrame, header: dict[int, str], kinds: dict[int, Kind]) -> None:
    """A stray separator, as in an unquoted 1,234, would otherwise cut a number short unseen."""
    for column in body.columns[body.columns > max(header, default=body.columns[0])]:
        numbers = body[column][body[column] != ""].head(SAMPLE)
        numbers = numbers[numbers.str.fullmatch(r"\d[\d.]*")]
        if len(numbers) and (
            len(header) > 1 or kinds[column] == "text" or 2 * (body[column] != "").sum() < len(body)
        ):
            raise InputError(
                f"row {numbers.index[0]} has more cells than the table has columns: "
                "does a number in it hold the separator?"
            )


def _unique(names: list[str]) -> list[str]:
    counts = Counter(names)
    return [name if counts[name] == 1 else f"{name} ({i})" for i, name in enumerate(names, start=1)]
