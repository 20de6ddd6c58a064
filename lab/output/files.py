"""Writing files safely."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import pandas as pd


@contextmanager
def atomically(path: Path) -> Iterator[BinaryIO]:
    """Write beside the target and rename, so that the file is whole or absent."""
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f".{path.name}.{uuid.uuid4().hex}.part")
    try:
        with unfinished.open("wb") as file:
            yield file
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    text = table.select_dtypes(["str", "object"]).columns
    safe = table.assign(**{c: table[c].replace(r"^(?=[=+\-@\t\r])", "'", regex=True) for c in text})
    safe.to_csv(path, index=False)
