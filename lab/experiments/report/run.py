"""Runs `report`, from its settings to its result."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from perceptron_lab.experiments.registry import EXPERIMENTS
from perceptron_lab.output.files import write_bytes
from perceptron_lab.output.result import Result
from perceptron_lab.output.wording import count
from perceptron_lab.report import archive, notes, page, runs
from perceptron_lab.report.chapter import Chapter, Run
from perceptron_lab.report.chapters import all_chapters, chosen_chapters
from perceptron_lab.report.content import fill

from .settings import Report

QUICK_SEEDS = 3


def run(settings: Report) -> Result:
    assert settings.out, "the report is a file, so it needs a folder"
    chapters, own_notes = chosen_chapters(settings.only), settings.out / "notes.md"
    named = runs.named_runs(settings.use or (), chapters)
    notes_file = settings.notes or own_notes
    has_notes = settings.notes or own_notes.exists()
    written = notes.read_notes(notes_file, all_chapters().values()) if has_notes else {}

    shown, sources = _gather(settings, settings.out, chapters, named)
    filled = [fill(n, chapters[name], shown[name]) for n, name in enumerate(chapters, start=1)]
    html = page.render(
        "page",
        chapters=filled,
        author=settings.author,
        quick=settings.quick,
        notes=written,
        introduction=notes.INTRODUCTION,
    )
    path, packed = settings.out / "report.html", settings.out / "report.zip"
    write_bytes(html.encode(), path)
    if not has_notes:
        write_bytes(notes.template(chapters.values()).encode(), own_notes)
    findings = {"page": f"Open {path}", "notes": _on_notes(written, chapters, notes_file)}
    if settings.zip or packed.exists():  # an old one would no longer match the page
        archive.pack(packed, html, filled)
        findings["archive"] = f"Hand in {packed}"
    rows = [(name, sources[name], str(shown[name].folder)) for name in chapters]
    table = pd.DataFrame(rows, columns=["experiment", "source", "folder"])
    return Result(settings, findings=findings, tables={"experiments": table})


def _gather(
    settings: Report, out: Path, chapters: Mapping[str, Chapter], named: Mapping[str, Run]
) -> tuple[dict[str, Run], dict[str, str]]:
    """Each chapter's run, and whether it was reused or ran."""
    finished = runs.finished_in(out, settings.runs)
    common: dict[str, Any] = {"jobs": settings.jobs, "figures": settings.figures}
    shown: dict[str, Run] = {}
    sources = {}
    for name, chapter in chapters.items():
        own = named.get(name)
        if own and runs.can_be_shown(own, settings.figures):
            shown[name], sources[name] = own, "reused"
            continue
        if own:
            equivalents = [runs.settings_of(own, common)]
        else:
            usual = {"seed": settings.seed, "device": settings.device, **common}
            usual |= {"seeds": QUICK_SEEDS, **chapter.quick} if settings.quick else {}
            equivalents = [EXPERIMENTS[name](**usual, **way) for way in chapter.builds_on(shown)]
        reused = runs.matching(finished, equivalents)
        shown[name] = reused or runs.run_into(out, equivalents[0])
        sources[name] = "reused" if reused else "ran again" if own else "ran"
    return shown, sources


def _on_notes(written: Mapping[str, str], chapters: Mapping[str, Chapter], path: Path) -> str:
    if not written:
        return f"For your own notes, write under the questions in {path}, and pass it as --notes."
    places = {text for chapter in chapters.values() for text in chapter.headings}
    left_out = len(set(written) - places - {notes.INTRODUCTION})
    rest = f", and left out {left_out} on questions that --only omits" * bool(left_out)
    return f"Placed {count(len(written) - left_out, 'note')} from {path}{rest}."
