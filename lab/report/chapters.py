"""Finds the experiments' chapters, and cuts them down to those that the reader wants."""

from collections.abc import Collection
from dataclasses import replace
from importlib import import_module
from importlib.util import find_spec

from perceptron_lab.datamodules.errors import InputError
from perceptron_lab.experiments.registry import EXPERIMENTS
from perceptron_lab.output.wording import listed

from .chapter import Chapter, Handout


def module_of(experiment: str) -> str:
    return f"perceptron_lab.experiments.{experiment}.chapter"


def all_chapters() -> dict[str, Chapter]:
    """By experiment, in the registry's order."""
    present = (name for name in EXPERIMENTS if find_spec(module_of(name)))
    return {name: import_module(module_of(name)).CHAPTER for name in present}


def chosen_chapters(only: Collection[str] | None) -> dict[str, Chapter]:
    """A command names its whole chapter, and a handout its own questions in any chapter."""
    chapters = all_chapters()
    if only is None:
        return chapters
    commands = {name: name.replace("_", "-") for name in chapters}
    wanted, known = {word.replace("_", "-") for word in only}, [*commands.values(), *Handout]
    if unknown := wanted.difference(known):
        raise InputError(f"--only takes {listed(known, 'or')}, not {listed(sorted(unknown))}")
    asked = {
        name: [q for q in chapter.questions if wanted & {commands[name], *q.handouts}]
        for name, chapter in chapters.items()
    }
    return {name: replace(chapters[name], questions=q) for name, q in asked.items() if q}
