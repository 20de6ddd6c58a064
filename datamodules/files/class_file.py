"""A classification table from a user's file."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from perceptron_lab.datamodules.errors import InputError
from perceptron_lab.datamodules.patterns import Patterns

from .cells import listing
from .numbers import numbers
from .table_file import read_table

FEWEST_ROWS, MOST_ROWS, MOST_CLASSES = 10, 200_000, 100


class ClassTable(NamedTuple):
    patterns: Patterns
    features: tuple[str, ...]
    classes: tuple[str, ...]
    note: str
    """What was used and what was left out."""


def read_classes(path: Path, target: str) -> ClassTable:
    """Every other column of numbers is an input. Targets are ±1: one row, or one a class."""
    table = read_table(path)
    target = table.column(target, "--target")
    rows = table.cells[(table.cells != "").any(axis=1)]
    if len(rows) > MOST_ROWS:
        raise InputError(f"{path} has more than the limit of {MOST_ROWS:,} rows to classify")
    numeric = [name for name, kind in table.kinds.items() if kind == "number" and name != target]
    inputs = pd.DataFrame({name: numbers(rows[name], table.separator) for name in numeric})
    # In a table sorted by class, a row number would give the class away.
    inputs = inputs.loc[:, [not _is_row_number(inputs[name]) for name in numeric]]
    if inputs.empty:
        raise InputError(f"{path} has no column of numbers to classify {target} from")

    labels = rows[target].mask(rows[target].str.lower().isin(["", "na", "n/a", "nan", "?"]))
    if table.kinds[target] == "number":
        labels = numbers(rows[target], table.separator).map("{:.12g}".format, na_action="ignore")
    complete = inputs.notna().all(axis=1) & labels.notna()
    inputs, labels = inputs[complete], labels[complete]
    if len(labels) < FEWEST_ROWS:
        raise InputError(f"{path} has {len(labels)} complete rows; {FEWEST_ROWS} are needed")
    codes, _ = pd.factorize(labels.str.normalize("NFKC").str.casefold(), sort=True)
    classes = tuple(labels.groupby(codes).first())
    if not 2 <= len(classes) <= min(MOST_CLASSES, len(labels) // 2):
        raise InputError(
            f"--target {target} has {len(classes)} different values in {len(labels)} rows: "
            f"it must hold 2 to {MOST_CLASSES} classes, with several rows each"
        )
    targets = 2 * np.eye(len(classes))[:, codes] - 1
    patterns = Patterns(inputs.to_numpy().T, targets[:1] if len(classes) == 2 else targets)

    note = f"Read {len(labels):,} rows in {len(classes)} classes; inputs: {listing(list(inputs))}."
    if unused := [name for name in table.kinds if name not in inputs and name != target]:
        note += f" Not used, being text or row numbers: {listing(unused)}."
    if not complete.all():
        note += f" Left out {(~complete).sum():,} rows with empty cells."
    return ClassTable(patterns, tuple(inputs), classes, note)


def _is_row_number(column: pd.Series) -> bool:
    named = str(column.name).lower() in ("id", "index", "row")
    return named or bool((column.diff().iloc[1:].abs() == 1).all() and column.is_unique)
