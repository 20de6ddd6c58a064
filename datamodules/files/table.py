"""A table: named columns of text, each of a known kind."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import pandas as pd

from perceptron_lab.datamodules.errors import InputError

from .cells import Kind, folded, kind_of, listing
from .marks import Decimal, Habits, habits_of
from .numbers import numbers


@dataclass(frozen=True)
class Table:
    cells: pd.DataFrame
    """Stripped text. The index is the row's number in the file; empty rows are left out."""
    separator: str = ""
    empty_rows: Sequence[int] = ()
    """The numbers of the empty rows between the others."""
    other_names: Mapping[str, str] = field(default_factory=dict)
    """From a header of several rows: a folded name, and the column that it stands over."""
    notes: tuple[str, ...] = ()
    """Sentences on what was read and what was passed over."""
    decimal: Decimal | None = None
    """The user's word on numbers such as 1,234."""
    kinds: dict[str, Kind] = field(init=False)
    _numbers: dict[tuple[object, ...], pd.Series] = field(init=False, default_factory=dict)

    def __post_init__(self) -> None:
        object.__setattr__(self, "kinds", {name: kind_of(self.cells[name]) for name in self.cells})

    def of_kind(self, kind: Kind) -> list[str]:
        return [name for name in self.kinds if self.kinds[name] == kind]

    def find(self, wanted: str) -> str | None:
        """The column with this name, in any letter case."""
        if wanted in self.kinds:
            return wanted
        alike = [name for name in self.kinds if folded(name) == folded(wanted)]
        return alike[0] if len(alike) == 1 else self.other_names.get(folded(wanted))

    def column(self, wanted: str, flag: str) -> str:
        """The column with this name, or with this number from 1."""
        names = list(self.kinds)
        if found := self.find(wanted):
            return found
        if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
            return names[int(wanted) - 1]
        raise InputError(f"{flag} {wanted}: no such column; the columns are {listing(names)}")

    def columns(self, wanted: Sequence[str], flag: str) -> list[str]:
        """Several columns, which may also be listed with commas."""
        words = [
            each for word in wanted for each in ([word] if self.find(word) else word.split(","))
        ]
        return list(dict.fromkeys(self.column(word.strip(), flag) for word in words))

    def numbers(self, name: str, usual: Sequence[float] = ()) -> pd.Series:
        """`usual` is a fit's range. It matters only to a column with a number such as 1,234."""
        if usual and not re.search(r"[.,]\d{3}(?!\d)", "\n".join(self.cells[name].to_numpy())):
            usual = ()
        if (key := (name, *usual)) not in self._numbers:
            self._numbers[key] = numbers(self.cells[name], self.habits, usual)
        return self._numbers[key]

    @cached_property
    def habits(self) -> Habits:
        amounts, dates = (self.cells[self.of_kind(kind)] for kind in ("number", "date"))
        return habits_of(amounts, dates, self.separator, self.decimal)

    def noting(self, note: str, **changes: object) -> Table:
        return replace(self, notes=(*self.notes, note), **changes)  # type: ignore[arg-type]


def is_unnamed(name: str) -> bool:
    return bool(re.fullmatch(r"column \d+|Unnamed: \d+", name))
