"""What each column of a table is good for: a number, a category, or nothing."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from perceptron_lab.datamodules.errors import InputError

from .cells import (
    SAMPLE,
    UNCOMPUTED,
    as_saved_again,
    is_gap,
    is_missing,
    listing,
    looks_like,
    refuse,
)
from .columns import COUNTER_WORDS, DATE_WORDS, has_word, part_named, words_of
from .numbers import numbers, units_of, without_codes
from .table import Table, is_unnamed

FEW_VALUES = 20
"""A column with no more different values can be a category, whatever its cells look like."""
SHORT_ANSWERS = dict.fromkeys(["y", "1", "wahr", "vrai"], "yes")
SHORT_ANSWERS |= dict.fromkeys(["n", "0", "falsch", "faux"], "no")
MOST_ANSWERS = 4
"""Beside yes and no, a column of answers may hold two others, such as maybe."""
ID_NAMES = r"(.* )?(id|uuid|guid)|id .*|index|idx|row|#"
# These are identifiers only if nearly every row has its own value.
ID_ENDINGS = (
    r"(?!.*\bper )(.* )?(no|nr|num|number|key|code|ref|serial|ticket|invoice|order|account|customer"
    r"|client|user|member|patient|subject|student|employee|sample|case|record|phone|[pu]id)"
    r"(no|nr|num|number|key|code)?"
    r"|\w{3,}(?<!pa|ca|[ai]p|ac|[bdgo]r|he|st|.[buox])(?<!val|sol|hum|cov)id"  # but not "unpaid"
)
IDENTIFIER = "identifiers, codes and free text are no inputs (--keep overrides)"
ROW_NUMBER = "a running number is an identifier, not an input (--keep overrides)"


class Input(NamedTuple):
    """A column that a model takes, in plain types."""

    name: str
    kind: Literal["number", "category"]
    has_words: bool = False
    """Words stand among its numbers, and count as empty cells."""
    usual: Sequence[float] = ()
    """Its lowest and highest number, against which a new file's codes for "missing" stand out."""
    unit: str = ""
    is_answer: bool = False
    """Its categories are yes and no, for which Y and N, or 1 and 0, stand too."""


def choose_inputs(
    table: Table, names: list[str], keep: Sequence[str] = ()
) -> tuple[list[Input], list[str]]:
    """The columns to learn from, and sentences on those left out. None of `keep` is."""
    reasons = {name: _why_useless(table, name) for name in names if name not in keep}
    if all(reasons.get(name) for name in names):  # 1, 2, 3 is the input if nothing else is
        reasons = {name: why for name, why in reasons.items() if why != ROW_NUMBER}
    by_reason = defaultdict(list)
    for name, why in reasons.items():
        by_reason[why].append(name)
    notes = [f"Left out {listing(left)}: {why}." for why, left in by_reason.items() if why]
    inputs = [_input(table, name) for name in names if not reasons.get(name)]
    if not inputs:
        raise InputError(" ".join(["no column is left to learn from.", *notes]))
    return inputs, notes


def _why_useless(table: Table, name: str) -> str | None:
    """In a table sorted by class, an identifier would give the class away."""
    cells, kind, words = table.cells[name], table.kinds[name], words_of(name)
    values = pd.Series(cells[cells != ""].unique(), dtype=object)
    if cells.nunique() < 2 or (kind == "empty" and len(values) < 2):
        return "the same in every row"
    is_few = len(values) <= FEW_VALUES and 2 * len(values) <= len(cells)
    is_time = kind in ("date", "clock") or re.fullmatch(DATE_WORDS, words)
    if is_time and not is_few:
        return "dates and times are no inputs"
    is_whole = not values.head(1000).str.match(r"[-+]?\d*[.,]\d*[1-9]").any()
    is_distinct = len(values) > 0.9 * len(cells)
    if re.fullmatch(ID_NAMES, words) and is_whole and (words == "id" or not is_few):
        return IDENTIFIER
    if kind != "number":
        return IDENTIFIER if 2 * len(values) > max(len(cells), FEW_VALUES) else None
    if not is_whole or is_few:
        return None
    mixes_numbers_and_codes = len(_words_in(values)) > max(3, len(values) / 20)
    if mixes_numbers_and_codes or (is_distinct and re.fullmatch(ID_ENDINGS, words)):
        return IDENTIFIER
    return ROW_NUMBER if is_distinct and _is_running_number(table, name) else None


def _is_running_number(table: Table, name: str) -> bool:
    """Whole numbers that count the rows, in any order, or that rise down the first column."""
    is_measure = part_named(name) or has_word(name, f"{COUNTER_WORDS}|age|[xt]\\d?")
    if is_measure or (len(table.cells) < 10 and not is_unnamed(name)):
        return False
    values = pd.to_numeric(table.cells[name], errors="coerce")
    is_dense = values.max() - values.min() < 1.2 * len(values)
    is_sorted = values.is_monotonic_increasing or values.is_monotonic_decreasing
    is_first = name == next(iter(table.kinds))
    # Serial numbers have one length. A measure that a table is sorted by seldom has.
    is_serial = is_sorted and values.min() >= 1000 and values.max() < 2 * values.min()
    is_saved_index = is_unnamed(name) and not all(map(is_unnamed, table.kinds))
    return bool(values.is_unique and (is_dense or (is_first and (is_serial or is_saved_index))))


def _words_in(cells: pd.Series) -> list[str]:
    unread = cells[pd.to_numeric(cells, errors="coerce").isna()].unique()
    return [cell for cell in unread if not (is_gap(cell) or looks_like(cell))]


def holds_categories(table: Table, name: str) -> bool:
    """0, 1, 2 and 3+ are categories, as are 1 month and 1 year. One "many" is a slip."""
    cells = table.cells[name]
    if table.kinds[name] != "number":
        return True
    if cells.nunique() > FEW_VALUES:
        return False
    return cells.isin(_words_in(cells)).sum() > 2 or units_of(cells.drop_duplicates()).nunique() > 1


def _input(table: Table, name: str) -> Input:
    is_numbered_group = words_of(name).endswith(" id") and table.cells[name].nunique() <= 1000
    if is_numbered_group or holds_categories(table, name):
        return Input(name, "category", is_answer=are_answers(table.cells[name]))
    cells = table.cells[name]
    return Input(name, "number", bool(_words_in(cells)), unit=_unit(cells))


def _unit(cells: pd.Series) -> str:
    return next(iter(units_of(cells.head(SAMPLE)).dropna()), "")


def _check_unit(each: Input, cells: pd.Series, values: np.ndarray) -> None:
    """Many files leave a unit out. But a spreadsheet stores 27% as 0.27."""
    (low, high), unit, is_known = each.usual, _unit(cells), ~np.isnan(values)
    if not is_known.any():
        return
    span = f"{low:.6g} to {high:.6g} {each.unit}".strip()
    middle = np.median(values[is_known])
    size, usual_size = np.abs(values[is_known]).max(), max(-low, high)
    if unit != each.unit:
        are_fractions = 0 < usual_size <= 1 if unit else 0 < 100 * size <= 2 * usual_size
        is_other_scale = "%" in (unit, each.unit) and (are_fractions or not low <= middle <= high)
        if (unit and each.unit) or is_other_scale:
            refuse(cells, is_known, f"has another unit than the fit, which saw {span}")


def read_inputs(
    table: Table, inputs: Sequence[Input], missing: Sequence[str] | None
) -> tuple[pd.DataFrame, list[str]]:
    """Floats with NaN, and folded text with "", for each gap; and sentences on the odd cells."""
    found = {each.name: table.find(each.name) for each in inputs}
    if absent := [name for name, column in found.items() if column is None]:
        raise InputError(
            f"the model needs the columns {listing(absent)}; the table has {listing(table.kinds)}"
        )
    columns, notes = {}, []
    for each in inputs:
        cells = table.cells[found[each.name]]
        if each.kind == "category":
            columns[each.name] = categories(cells, each.is_answer).to_numpy()
            continue
        if each.has_words and (is_word := cells.isin(_words_in(cells))).any():
            notes.append(
                f"In {each.name}, text such as {cells[is_word].iloc[0][:40]!r} in row "
                f"{is_word.idxmax()} counts as empty ({is_word.sum():,} of {len(cells):,} cells)."
            )
            cells = cells.mask(is_word, "")
            values = numbers(cells, table.habits, each.usual).to_numpy()
        elif list(each.usual) == [0, 1] and table.kinds[str(found[each.name])] == "text":
            answers = categories(cells, is_answer=True).replace({"yes": "1", "no": "0"})
            values = numbers(answers, table.habits).to_numpy()
        else:
            values = table.numbers(str(found[each.name]), each.usual).to_numpy()
        if each.usual:
            _check_unit(each, cells, values)
        columns[each.name], on_codes = without_codes(values, missing, each.name, each.usual)
        notes += on_codes
    return pd.DataFrame(columns, table.cells.index), notes


def are_answers(cells: pd.Series) -> bool:
    """Among letters, or points of the compass, N is not no. Nor is 0, among counts."""
    first = cells.drop_duplicates().head(SAMPLE)
    words = set(categories(first[~first.str.fullmatch(r"0*[01](\.0*)?")], is_answer=True)) - {""}
    return {"yes", "no"} <= words and len(words) <= MOST_ANSWERS


def categories(cells: pd.Series, is_answer: bool) -> pd.Series:
    """One spelling for each value, and "" for a gap."""
    if (cells == UNCOMPUTED).any():
        refuse(cells, cells == UNCOMPUTED, "is no value")
    spellings = {cell: as_saved_again(cell) for cell in cells.unique()}
    if is_answer:
        spellings = {cell: SHORT_ANSWERS.get(word, word) for cell, word in spellings.items()}
    return cells.map(spellings).mask(is_missing(cells, among_text=True), "").astype(object)
