"""Fills the chapters from their runs: the answers, and the numbered figures and tables."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from markupsafe import Markup
from PIL import Image

from perceptron_lab.output.result import data_url, format_table
from perceptron_lab.output.wording import BLOCK_NAMES

from .chapter import Chapter, Question, Run, Table

LEAST_SCALE = 0.75
"""A narrow screen shrinks a figure this far, to lettering of 10 pixels, and then scrolls it."""
IN_FULL = {**BLOCK_NAMES, "lr": "η", "mse": "MSE", "layers": "hidden layers", "error": "errors"}
"""The words of a column's name, as its heading has them."""


@dataclass(frozen=True)
class Exhibit:
    """A figure, an animation or a table."""

    kind: str
    number: str
    caption: str
    path: Path
    table: Markup | None = None

    @property
    def url(self) -> str:
        return data_url(self.path.read_bytes(), self.path.suffix[1:])

    @property
    def least_width(self) -> int:
        with Image.open(self.path) as image:
            return round(LEAST_SCALE * image.width)


@dataclass(frozen=True)
class Section:
    number: str
    question: Question
    answer: str | None
    """None if the run leaves the question open."""
    evidence: list[str]
    exhibits: list[Exhibit]

    @property
    def verdict(self) -> str:
        """The answer's first sentence, which stands alone in the summary."""
        return re.split(r"(?<=\.) ", self.answer or "", maxsplit=1)[0]


@dataclass(frozen=True)
class Filled:
    number: int
    experiment: str
    chapter: Chapter
    run: Run
    method: dict[str, str]
    sections: list[Section]


def fill(number: int, chapter: Chapter, run: Run) -> Filled:
    findings, counts = run.summary["findings"], Counter[str]()

    def exhibit(kind: str, name: str, caption: str, table: Markup | None = None) -> Exhibit:
        counts[kind] += 1
        return Exhibit(kind, f"{number}.{counts[kind]}", caption, run.folder / name, table)

    sections = []
    for place, question in enumerate(chapter.questions, start=1):
        answers = _findings(question.answer, findings)
        evidence = [text for key in question.evidence for text in _findings(key, findings)]
        figures = [
            exhibit("Animation" if name.endswith(".gif") else "Figure", name, caption)
            for name, caption in question.figures.items()
            if name in run.summary["files"]
        ]
        tables = [
            exhibit("Table", name, table.caption, _table(run.folder / name, table))
            for table in question.tables
            if (name := f"{table.name}.csv") in run.summary["files"]
        ]
        answer = " ".join(answers) or findings.get("unlearnt")
        sections.append(Section(f"{number}.{place}", question, answer, evidence, figures + tables))
    return Filled(number, run.summary["experiment"], chapter, run, _method(chapter, run), sections)


def _findings(wanted: str, findings: Mapping[str, str]) -> list[str]:
    return [text for key, text in findings.items() if re.fullmatch(rf"{wanted}(_\d+)?", key)]


def _method(chapter: Chapter, run: Run) -> dict[str, str]:
    """All of it, unless every question that is asked has a study of its own."""
    method, studies = dict(run.summary.get("method", {})), {q.study for q in chapter.questions}
    if None not in studies:
        return {heading: text for heading, text in method.items() if heading in studies}
    if lost := run.summary["findings"].get("diverged"):
        method["Divergence"] = f"{lost} They count as the worst in every summary."
    if unfinished := run.summary["findings"].get("cut_short"):
        method["Caution"] = unfinished
    return method


def _table(path: Path, table: Table) -> Markup:
    cells = pd.read_csv(path, dtype=str)
    for name, column in cells.items():
        is_code = column.str.match(r"0\d").any()  # such as the bits 011
        if not is_code and (numbers := pd.to_numeric(column, "coerce")).count() == column.count():
            cells[name] = numbers
    if "layers" in cells:
        cells["layers"] = cells["layers"].astype(str).str.replace(" ", "-")
    headings = table.columns or {
        name: " ".join(IN_FULL.get(word, word) for word in name.split("_")) for name in cells
    }
    return Markup(format_table(cells[list(headings)], "html", headings))  # which escapes the cells
