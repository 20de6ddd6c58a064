"""Fills the page from finished run folders."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from perceptron_lab.output.result import data_url, format_table
from perceptron_lab.output.run_folder import SUMMARY, read_json

from .questions import CHAPTERS, Question

TEMPLATE = Path(__file__).with_name("page.html.jinja")


def render(folders: Mapping[str, Path], quick: bool) -> str:
    chapters = []
    for chapter in CHAPTERS:
        folder = folders[chapter.experiment]
        summary = read_json(folder / SUMMARY)
        answers = [_answer(question, folder, summary["findings"]) for question in chapter.questions]
        chapters.append({"title": chapter.title, "summary": summary, "answers": answers})
    environment = Environment(autoescape=True, undefined=StrictUndefined)
    template = environment.from_string(TEMPLATE.read_text(encoding="utf-8"))
    return template.render(chapters=chapters, quick=quick)


def _answer(question: Question, folder: Path, findings: Mapping[str, str]) -> dict[str, Any]:
    return {
        "question": question,
        "findings": [
            text
            for wanted in [*question.findings, "diverged"]
            for key, text in findings.items()
            if re.fullmatch(rf"{wanted}(_\d+)?", key)
        ],
        "pictures": {
            name: data_url((folder / name).read_bytes(), name[-3:]) for name in question.pictures
        },
        "tables": [_table(folder / f"{name}.csv") for name in question.tables],
    }


def _table(path: Path) -> Markup:
    table = pd.read_csv(path, dtype={"layers": str, "hidden_signs": str})
    return Markup(format_table(table, "html"))  # `format_table` escapes the cells
