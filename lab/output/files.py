"""Writing files safely, and knowing a damaged one."""

import io
import os
import uuid
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

import pandas as pd
import torch

from perceptron_lab.datamodules.errors import InputError

FORMULA = r"^(?=\s*[=+\-@\t\r])(?![+-]?[\d.,]+(?:[eE][+-]?\d+)?$)"
"""The start of a cell that a spreadsheet would run. A number, such as the class -1, is safe."""


class Damaged(InputError):
    """A file that is not as we wrote it."""


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """The system's errors on writing, such as a full disk, do not say which file it was."""
    try:
        yield
    except OSError as error:
        raise type(error)(f"cannot write {path}: {error.strerror or error}") from None


@contextmanager
def atomically(path: Path) -> Iterator[BinaryIO]:
    """Write beside the target, sync and rename, so that the file is whole or absent."""
    unfinished = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with naming(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            with unfinished.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            unfinished.replace(path)
    finally:
        with suppress(OSError):
            unfinished.unlink()


def write_bytes(content: bytes, path: Path) -> None:
    with atomically(path) as file:
        file.write(content)


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""

    def as_text(cells: pd.Series) -> pd.Series:
        return cells.astype(object).replace(FORMULA, "'", regex=True)

    text = table.select_dtypes(["str", "object", "category"]).columns
    header = as_text(pd.Series(table.columns, dtype=str)).tolist()
    with atomically(path) as file:
        safe = table.assign(**{column: as_text(table[column]) for column in text})
        safe.to_csv(file, index=False, header=header)


def save_tensors(state: dict[str, Any], path: Path) -> None:
    """`state` holds only tensors and plain types."""
    buffer = io.BytesIO()  # on a file, torch would hide the cause of a failed write
    torch.save(state, buffer)
    write_bytes(buffer.getvalue(), path)


def load_tensors(path: Path) -> dict[str, Any]:
    """Runs no code from the file, and verifies the checksums, which torch itself ignores."""
    with path.open("rb") as file, suppress(Exception):  # zipfile and torch raise many kinds
        if zipfile.ZipFile(file).testzip() is None:
            file.seek(0)
            return dict(torch.load(file, weights_only=True, map_location="cpu"))
    raise Damaged(f"{path} is damaged, or is not a perceptron-lab checkpoint")
