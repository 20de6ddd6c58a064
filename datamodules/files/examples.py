"""A table to learn from: its inputs, and a target that is a class or a quantity."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from perceptron_lab.datamodules.errors import InputError

from .cells import is_missing, listing
from .columns import has_word
from .inputs import (
    FEW_VALUES,
    Input,
    are_answers,
    categories,
    choose_inputs,
    holds_categories,
    read_inputs,
)
from .marks import on_points
from .numbers import far_codes, without_codes
from .table import Table

MAX_EXAMPLES, MAX_CLASSES = 200_000, 100
NUMBERED_CLASSES = 10
"""Whole numbers with no more different values are classes, as the digits are."""
CLASS_WORDS = "class|label|category|type|kind|species|group|digit|letter"

Task = Literal["classification", "regression"]


class Examples(NamedTuple):
    values: pd.DataFrame
    """A column for each of `inputs`. The index is the row's number in the file."""
    targets: np.ndarray
    """Quantities, or positions in `classes`."""
    inputs: list[Input]
    target: str
    classes: tuple[str, ...]
    """Empty for a regression."""
    notes: list[str]

    def describe(self) -> str:
        """What was read, what is learnt from what, and what became of the other columns."""
        goal = f"one of {len(self.classes)} classes ({listing(self.classes, 10)})"
        sentences = [
            f"Read {len(self.targets):,} rows. The target, {self.target}, is "
            f"{goal if self.classes else 'a quantity'}. Inputs: {listing(self.values)}."
        ]
        if text := [each.name for each in self.inputs if each.kind == "category"]:
            sentences.append(f"Encoded as categories: {listing(text)}.")
        gaps = self.values.isna().sum()
        if gaps.any():
            counts = listing(f"{name} ({count:,})" for name, count in gaps[gaps > 0].items())
            sentences.append(f"Empty cells are filled with the median: {counts}.")
        return " ".join(sentences + self.notes)


def read_examples(
    table: Table,
    target: str,
    task: Task | None = None,
    ignore: Sequence[str] = (),
    keep: Sequence[str] = (),
    missing: Sequence[str] | None = None,
) -> Examples:
    """Every other column is an input, unless it is of no use or is one of `ignore`."""
    if len(table.cells) > MAX_EXAMPLES:
        raise InputError(f"the table has more than the limit of {MAX_EXAMPLES:,} rows to fit")
    target = table.column(target, "--target")
    ignored, kept = table.columns(ignore, "--ignore"), table.columns(keep, "--keep")
    if target in ignored:
        raise InputError(f"--ignore {target}: that is the target")
    targets, classes, on_target = _targets(table, target, task, missing)
    if not (known := ~np.isnan(targets)).all():
        spelled = listing(cell or "empty" for cell in table.cells[target][~known].unique()[:3])
        note = f"Left out the rows with no {target}: {(~known).sum():,} of {len(known):,}."
        note += f" They hold {spelled}." * (spelled != "empty")
        table, targets = table.noting(note, cells=table.cells[known]), targets[known]
    _check_targets(targets, classes, target)

    names = [name for name in table.kinds if name not in (target, *ignored)]
    inputs, on_columns = choose_inputs(table, names, kept)
    values, on_cells = read_inputs(table, inputs, missing)
    inputs = [
        each._replace(usual=values[each.name].agg(["min", "max"]).tolist())
        if each.kind == "number"
        else each
        for each in inputs
    ]
    asked = [f"Left out {listing(ignored)}, as asked."] if ignored else []
    notes = [*on_columns, *asked, *on_cells, *on_target, *table.notes]
    return Examples(
        values, targets.astype(int) if classes else targets, inputs, target, classes, notes
    )


def _targets(
    table: Table, name: str, task: Task | None, missing: Sequence[str] | None
) -> tuple[np.ndarray, tuple[str, ...], list[str]]:
    """The quantities or the classes' positions, with NaN for a gap; the classes; and notes."""
    cells = table.cells[name]
    # Among counts, "3+" is a class, while "unknown" may be one or may be a gap.
    is_in_doubt = not task and table.kinds[name] == "number" and _has_plain_words(cells)
    if task != "regression" and holds_categories(table, name) and not is_in_doubt:
        keys = categories(cells, are_answers(cells))
        codes, _ = pd.factorize(keys.mask(keys == ""), sort=True)
        spellings = cells[codes >= 0].groupby(codes[codes >= 0]).first()
        return np.where(codes < 0, np.nan, codes), tuple(spellings), []
    values = table.numbers(name).to_numpy()
    are_classes = task == "classification" or (not task and _are_classes(values, name))
    if are_classes and min(far_codes(values), default=0) >= 0:
        missing = missing or ()  # class 99 is a class
    values, notes = without_codes(values, missing, name)
    if task == "regression" or not (are_classes or _are_classes(values, name)):
        return values, (), notes + on_points(cells, values, table.habits)
    codes, numbers = pd.factorize(values, sort=True)
    if not task and len(numbers) > 2:
        notes.append(f"To take {name} as a quantity, give --task regression.")
    return np.where(codes < 0, np.nan, codes), tuple(f"{n:.15g}" for n in numbers), notes


def _has_plain_words(cells: pd.Series) -> bool:
    many_numbers = cells[cells.str.contains(r"\d")].nunique() > NUMBERED_CLASSES / 2
    return bool(many_numbers and cells[~is_missing(cells)].str.fullmatch(r"\D+").any())


def _are_classes(values: np.ndarray, name: str) -> bool:
    distinct = np.unique(values[~np.isnan(values)])
    most = MAX_CLASSES if has_word(name, CLASS_WORDS) else NUMBERED_CLASSES
    # Ten prices, such as 120 and 450, are still prices.
    are_codes = (distinct % 1 == 0).all() and (np.abs(distinct) <= max(most, FEW_VALUES)).all()
    are_named = has_word(name, CLASS_WORDS) and (distinct % 1 == 0).all()
    recur = len(values) >= 3 * len(distinct)
    return len(distinct) <= 2 or bool((are_codes or are_named) and recur and len(distinct) <= most)


def _check_targets(targets: np.ndarray, classes: tuple[str, ...], name: str) -> None:
    count = len(np.unique(targets))
    if count < 2:
        held = "has the same value in every row that has one" if count else "is empty"
        raise InputError(f"--target {name} {held}: there is nothing to learn")
    if classes and count > min(MAX_CLASSES, max(len(targets) // 2, 4)):
        raise InputError(
            f"--target {name} has {count:,} different values in {len(targets):,} rows: "
            f"it must hold 2 to {MAX_CLASSES} classes, with several rows each"
        )
