"""What an experiment's `chapter.py` declares. Its prose gives mechanisms, never outcomes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple


class Handout(StrEnum):
    """The two assignments that the report answers."""

    FIRST = "first-handout"
    SECOND = "second-handout"


class Run(NamedTuple):
    """A finished run."""

    folder: Path
    summary: dict[str, Any]


@dataclass(frozen=True)
class Table:
    name: str
    """Of the run's CSV file, without the suffix."""
    caption: str
    columns: Mapping[str, str] = field(default_factory=dict)
    """The columns to show, with their headings. By default all, under their own names."""


@dataclass(frozen=True, kw_only=True)
class Question:
    """A run's settings may leave out any of its findings, figures and tables."""

    text: str
    answer: str
    """The key of a finding."""
    reason: str
    evidence: Sequence[str] = ()
    """Keys of further findings. `decay` also takes `decay_1`, `decay_2` and so on."""
    figures: Mapping[str, str] = field(default_factory=dict)
    """File names, with their captions."""
    tables: Sequence[Table] = ()
    handouts: Sequence[Handout] = (Handout.FIRST,)
    study: str | None = None
    """The heading in the run's method, for a question that has a study of its own."""


@dataclass(frozen=True, kw_only=True)
class Chapter:
    title: str
    questions: Sequence[Question]
    code: Mapping[str, Sequence[str]]
    """What the handouts ask to be written, and the files of the package that do it."""
    quick: Mapping[str, Any] = field(default_factory=dict)
    """What `--quick` changes, besides using three seeds."""
    notebooks: Sequence[str] = ()
    """Files in `docs/` to hand in with the code."""
    builds_on: Callable[[Mapping[str, Run]], Sequence[Mapping[str, Any]]] = lambda earlier: [{}]
    """From the earlier chapters' runs, the settings that carry their results over to this one:
    those to run with, and then any other ways of saying the same."""

    @property
    def headings(self) -> list[str]:
        return [self.title, *(question.text for question in self.questions)]
