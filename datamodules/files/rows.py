"""The rows near a sheet's ends, each measured against what its columns mostly hold."""

import re
from typing import NamedTuple

import pandas as pd

from .cells import PATTERNS, SAMPLE, Kind, is_gap, looks_like

RULE = re.compile(r"-|[-=:+ ]{2,}")


class Row(NamedTuple):
    number: int
    cells: dict[int, str]
    """Those that are not empty, by column. There is at least one."""
    fitting: int
    """How many are the number or the date that their column holds."""
    clashing: int
    """How many are other text in such a column."""

    @property
    def label(self) -> str:
        return next(iter(self.cells.values()))

    @property
    def begins_with_words(self) -> bool:
        """Unlike "12o.5" or "2024-13-01", which are mistyped values."""
        is_value = is_gap(self.label) or looks_like(self.label)
        return not (is_value or re.match(r"[-+]?\d", self.label))

    @property
    def is_rule(self) -> bool:
        """A line of dashes, or a dash for "no unit" under each name."""
        return all(map(RULE.fullmatch, self.cells.values()))

    @property
    def holds_only_names(self) -> bool:
        return self.is_rule or (self.clashing > 0 and not self.fitting)

    def follows_a_break(self, previous: Row) -> bool:
        return self.number > previous.number + 1


def rows_at_the_ends(used: pd.DataFrame, kinds: dict[int, Kind]) -> list[Row]:
    ends = used if len(used) <= 2 * SAMPLE else pd.concat([used[:SAMPLE], used[-SAMPLE:]])
    rows = [_measured(number, cells, kinds) for number, *cells in ends.itertuples()]
    known = {item for row in rows if row.fitting for item in row.cells.items()}

    def has_known_values(row: Row) -> bool:
        """In "red, unknown, yes" the word is no name, if red and yes recur in rows of data."""
        text = [item for item in row.cells.items() if kinds[item[0]] == "text"]
        return row.holds_only_names and 2 * sum(item in known for item in text) > len(text)

    return [row._replace(fitting=1) if has_known_values(row) else row for row in rows]


def _measured(number: int, cells: list[str], kinds: dict[int, Kind]) -> Row:
    filled = {column: cell for column, cell in zip(kinds, cells, strict=True) if cell}
    typed = [c for c, cell in filled.items() if kinds[c] in PATTERNS and not is_gap(cell)]
    fitting = sum(looks_like(filled[column], kinds[column]) for column in typed)
    return Row(number, filled, fitting, len(typed) - fitting)
