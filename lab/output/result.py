"""What an experiment returns. The run folder, the terminal and notebooks all read it."""

import base64
import html
import math
import re
import textwrap
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd
from tabulate import tabulate

from perceptron_lab.settings import Command

from .style import Animation, Picture

ROWS_SHOWN = 48
SHARES = re.compile(r"(train|val|test)_(error|accuracy)|accuracy_[AB]")
"""The columns that are shown as percentages."""
ABBREVIATIONS = {"mse": "MSE", "rmse": "RMSE", "mae": "MAE", "r2": "R²"}


class Figures(Mapping[str, Picture]):
    """Figures by name. Each is drawn when it is asked for."""

    def __init__(self, **drawings: Callable[[], Picture]):
        self.drawings = drawings

    def __getitem__(self, name: str) -> Picture:
        return self.drawings[name]()

    def __contains__(self, name: object) -> bool:
        return name in self.drawings

    def __iter__(self) -> Iterator[str]:
        return iter(self.drawings)

    def __len__(self) -> int:
        return len(self.drawings)

    def __repr__(self) -> str:
        return f"Figures({', '.join(self)})"


@dataclass(repr=False)
class Result:
    settings: Command
    table: pd.DataFrame = field(default_factory=pd.DataFrame)
    """A row a network: `results.csv`."""
    summary: dict[str, Any] = field(default_factory=dict)
    """The headline figures."""
    findings: dict[str, str] = field(default_factory=dict)
    """Answers in words, computed from the table."""
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    """Further tables, each saved as CSV. The first is the short one that the terminal shows."""
    figures: Figures = field(default_factory=Figures)
    animations: dict[str, Callable[[], Animation]] = field(default_factory=dict)
    model: Any = None
    """What was fitted, if it can be saved: its `save(path)` writes `model.ckpt`."""
    method: dict[str, str] = field(default_factory=dict)
    """What was done, by heading, from the settings that ran. A chapter of the report opens so."""
    folder: Path | None = None

    def __repr__(self) -> str:
        return "\n\n".join(filter(None, [self._first_table("simple"), _prose(self.findings)]))

    def _repr_html_(self) -> str:
        findings = "".join(f"<li>{html.escape(text)}</li>" for text in self.findings.values())
        images = "".join(
            f'<img alt="{name}" src="{data_url(figure.png(), "png")}">'
            for name, figure in self.figures.items()
        )
        return f"{self._first_table('html')}<ul>{findings}</ul>{images}"

    def _first_table(self, layout: str) -> str:
        if not self.tables:
            return ""
        name, table = next(iter(self.tables.items()))
        rest = f"\n… and {len(table) - ROWS_SHOWN:,} more rows in {name}" * (
            len(table) > ROWS_SHOWN
        )
        return format_table(table.head(ROWS_SHOWN), layout) + rest


def format_table(
    table: pd.DataFrame, layout: str, headings: Mapping[str, str] | None = None
) -> str:
    """As text (`simple`) or as escaped `html`, with three significant digits for errors."""

    def cell(column: str, value: Any) -> str:
        if pd.isna(value):
            return "–"
        if not isinstance(value, float):
            return str(value)
        if math.isinf(value):
            return "diverged"
        if SHARES.fullmatch(column):
            return f"{value:.1%}"
        if "mse" in re.split("[ _]", column.lower()) or column.startswith("val_"):
            return f"{value:.2e}"
        return f"{value:.6g}" if abs(value) >= 100 else f"{value:.4g}"

    table = table.assign(**{c: table[c].astype(str) for c in table.select_dtypes("datetime")})
    rows = [[cell(*item) for item in row.items()] for row in table.to_dict("records")]
    usual = {c: " ".join(ABBREVIATIONS.get(w, w) for w in c.split("_")) for c in table.columns}
    headers = list((usual | dict(headings or {})).values())
    sides = ["right" if kind.kind in "if" else "left" for kind in table.dtypes]
    return str(tabulate(rows, headers, layout, disable_numparse=True, colalign=sides))


def data_url(content: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def _prose(findings: Mapping[str, str]) -> str:
    wrapper = textwrap.TextWrapper(
        100, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
    )
    # No line ends inside "η = 0.1": the wrapper does not break at a no-break space.
    lines = (wrapper.fill(text.replace(" = ", "\xa0=\xa0")) for text in findings.values())
    return "\n".join(lines).replace("\xa0=\xa0", " = ")
