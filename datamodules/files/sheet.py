"""What the first stage makes of any file: a rectangle of text."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from perceptron_lab.datamodules.errors import InputError

MAX_COLUMNS, MAX_CELLS = 2000, 100_000_000


class Sheet(NamedTuple):
    cells: pd.DataFrame
    """Stripped text. The index is the row's number in the file, and the columns count from 0."""
    separator: str = ""
    name: str | None = None
    """In a workbook."""
    commented_names: Sequence[str] = ()
    """The words of a comment above the first row, which may name the columns."""
    commented_rows: Sequence[int] = ()
    """The comments that are as wide as the table. They may be meant as rows."""


def check_size(path: Path, rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(
            f"{path} has over {MAX_COLUMNS:,} columns: put each time step or case in a row"
        )
    if rows * columns > MAX_CELLS:
        raise InputError(f"{path} has more than the limit of {MAX_CELLS:,} cells")
