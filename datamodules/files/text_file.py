"""The cells of a text file: its separator is found, and its comments are set aside."""

import csv
import io
import re
from collections import Counter
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
lazy from bs4.dammit import UnicodeDammit

from perceptron_lab.datamodules.errors import InputError

from .cells import PATTERNS, SAMPLE, SPREADSHEET_ERRORS, is_gap, kind_of, looks_like
from .sheet import Sheet, check_size

NO_SEPARATOR, MARK = "\x1f", "\x1e"
REMARK, LIKE_A_ROW = f"{MARK}#", f"{MARK}##"
"""Stand for a comment, and for one with as many cells as a row."""
# Excel's errors, such as #N/A, and a column named # begin like a comment.
COMMENT = rf"(?:#(?!{SPREADSHEET_ERRORS}|[,;\t\"]{{unless}})|//|```)"
ROW_NAMES_OF_R = r'".*"\n"\d+".*[^,;|\s]\n'
"""R numbers each row in quotation marks, and gives that column no cell in the header."""


def read_text(path: Path) -> Sheet:
    content = path.read_bytes() or b"\n"  # it would warn of an empty file
    text = UnicodeDammit(content, user_encodings=["utf-8", "cp1252"]).unicode_markup
    if text is None or "\0" in text:
        raise InputError(f"{path} is not text: save it as CSV or xlsx")
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    ends = _lines_at_both_ends(text)
    comment = _comment_pattern(ends)
    lines = [line for line in ends if not comment.match(line)]
    separator = _separator(lines)
    widths = [len(row) for row in _split(lines, separator)]
    width = max([1, *widths])
    if widths[:2] == [width - 1, width] and re.match(ROW_NAMES_OF_R, text):
        text = f'""{separator}{text}'
    check_size(path, text.count("\n") + 1, width)

    # A comment may be wider than the table, so it becomes a row of one cell. In a quoted cell a
    # line may begin like a comment too, and its closing quote must stay.
    def marked(line: re.Match[str]) -> str:
        return LIKE_A_ROW if line[0].count(separator) == width - 1 > 0 else REMARK

    if any(start in text for start in ("#", "//", "```")):
        text = re.sub(rf'(?m){comment.pattern}[^"\n]*(?:"[^"\n]*"[^"\n]*)*$', marked, text)
    cells = _parse(path, text, separator, width)
    if len(cells) < text.count("\n") + 1:
        _check_quotes(cells, separator, width)
    first = cells[0]
    suspects = first[np.isin(first.to_numpy().astype("U1"), ["#", "/", MARK])]
    comments = suspects[suspects.str.match(rf"{MARK}|{comment.pattern}(?=.)")]
    return Sheet(
        cells.drop(comments.index).apply(lambda column: column.map(str.strip).astype(object)),
        separator,
        commented_names=_last_comment(ends, comment, separator),
        commented_rows=comments.index[comments == LIKE_A_ROW].tolist(),
    )


def _check_quotes(cells: pd.DataFrame, separator: str, width: int) -> None:
    """Two stray quotation marks in a column make one cell of all the rows between them."""
    holds_numbers = cache(lambda column: kind_of(cells[column % width]) == "number")
    for column, texts in cells.items():
        for row, cell in texts[texts.str.contains("\n", regex=False)].items():
            parts, breaks = cell.replace("\n", separator).split(separator), cell.count("\n")
            if not len(parts) == width * breaks + 1 > 4:
                continue
            placed = [(i, part.strip()) for i, part in enumerate(parts[:SAMPLE], start=column)]
            fitting = [looks_like(part) for i, part in placed if holds_numbers(i) and part]
            if len(fitting) > 1 and np.mean(fitting) > 0.9:
                raise InputError(
                    f"a quotation mark in row {row} joins {breaks + 1:,} rows into one cell: "
                    "close it, or remove it"
                )


def _lines_at_both_ends(text: str) -> list[str]:
    *head, rest = text.split("\n", SAMPLE)
    tail = rest.rsplit("\n", SAMPLE)[-SAMPLE:]
    return [line for line in head + tail if line.strip()]


def _comment_pattern(lines: list[str]) -> re.Pattern[str]:
    """Where rows begin with text, #1001 or #ff0000 is a cell, and a comment needs a space."""
    last = lines[len(lines) // 2 :]
    begin_with_text = 2 * len(_beginning_with_numbers(last)) <= len(last)
    return re.compile("^ *" + COMMENT.format(unless=r"|\w" if begin_with_text else ""))


def _beginning_with_numbers(lines: list[str]) -> list[str]:
    return [line for line in lines if re.match(r'[ "|]*[-+]?[\d.]', line)]


def _last_comment(lines: list[str], comment: re.Pattern[str], separator: str) -> list[str]:
    """The cells of the comment just above the first row. NumPy writes the names there."""
    first_row = next((i for i, line in enumerate(lines) if not comment.match(line)), 0)
    if not first_row:
        return []
    [names] = _split([lines[first_row - 1].lstrip("#/ \t")], separator)
    return [name.strip() for name in names]


def _parse(path: Path, text: str, separator: str, width: int) -> pd.DataFrame:
    try:
        cells = pd.read_csv(
            io.BytesIO(text.encode(errors="replace") + b"\n"),
            sep=r"\s+" if separator == " " else separator,
            names=range(width + 1),  # a spare column, or pandas takes a longer row for an index
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    except pd.errors.ParserError as error:
        raise InputError(f"{path} is not a table: {str(error).split('C error: ')[-1]}") from None
    if not isinstance(cells.index, pd.RangeIndex):
        raise InputError(f"{path} is not a table: its first row has more cells than the others")
    cells.index += 1
    return cells if (cells[width].to_numpy() != "").any() else cells.drop(columns=width)


def _split(lines: list[str], separator: str) -> list[list[str]]:
    if separator == " ":
        lines = [" ".join(re.split("[ \t]+", line.strip(" \t"))) for line in lines]
    try:
        return list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    except csv.Error:
        raise InputError(
            "a line is too long for a table, or a quotation mark is never closed"
        ) from None


def _separator(lines: list[str]) -> str:
    """The one that splits most lines of data, evenly, into the most numbers and dates."""
    numeric = _beginning_with_numbers(lines)
    data = numeric if 2 * len(numeric) > len(lines) else lines
    if _is_one_column_of_numbers(lines, data):
        return NO_SEPARATOR
    merits = {each: merit for each in "\t;|," if (merit := _merit(_split(data, each)))}
    # Tabs stand only between cells, but spaces also inside names, dates and sentences.
    best = "\t" if "\t" in merits else max(merits, key=merits.__getitem__, default=NO_SEPARATOR)
    spaces = _merit(_split(data, " "))
    if spaces is None or not spaces.typed:
        return best
    return " " if not merits or (spaces.all_typed and not merits[best].all_typed) else best


class Merit(NamedTuple):
    """How well a separator splits some lines. The fields are in the order of their weight."""

    is_even: bool
    """Nearly all rows have as many cells."""
    all_typed: bool
    typed: int
    """How many cells of a sample are numbers, dates or times."""
    even_rows: int


def _merit(rows: list[list[str]]) -> Merit | None:
    """None if most lines were not split at all."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if 2 * widths.total() <= len(rows):
        return None
    cells = [cell.strip() for row in rows[len(rows) // 2 :][:20] for cell in row[:50]]
    cells = [cell for cell in cells if not is_gap(cell)]
    typed = sum(any(looks_like(cell, kind) for kind in PATTERNS) for cell in cells)
    even_rows = max(widths.values())
    return Merit(even_rows >= 0.8 * len(rows), typed == len(cells), typed, even_rows)


def _is_one_column_of_numbers(lines: list[str], data: list[str]) -> bool:
    """Lines such as 316,1 are one number if a header, or a whole number, shows a single column."""
    if not data or not all(looks_like(line.strip()) for line in data):
        return False
    mark = "," if any("," in line for line in data) else " "
    above = [line.strip() for line in lines[: lines.index(data[0])][-1:]]
    has_single_cell = any(mark not in line.strip() for line in above + data)
    starts = pd.to_numeric(pd.Index([line.split(mark)[0] for line in data]), errors="coerce")
    counts_up = starts.is_unique and starts.is_monotonic_increasing
    return has_single_cell and not counts_up and not {mark, "\t"} & set("".join(above))
