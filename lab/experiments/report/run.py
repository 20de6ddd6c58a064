"""Runs `report`, from its settings to its result."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from perceptron_lab.experiments.registry import EXPERIMENTS
from perceptron_lab.output.files import write_bytes
from perceptron_lab.output.result import Result
from perceptron_lab.output.wording import count, listed
from perceptron_lab.report import archive, notes, page, runs
from perceptron_lab.report.chapter import Chapter, Run
from perceptron_lab.report.chapters import all_chapters, chosen_chapters
from perceptron_lab.report.content import fill
from perceptron_lab.settings import Command

from .settings import Report

QUICK_SEEDS = 3


def run(settings: Report) -> Result:
    assert settings.out, "the report is a file, so it needs a folder"
    chapters, own_notes = chosen_chapters(settings.only), settings.out / "notes.md"
    named = runs.named_runs(settings.use or (), chapters)
    notes_file = settings.notes or own_notes
    has_notes = settings.notes or own_notes.exists()
    written = notes.read_notes(notes_file, all_chapters().values()) if has_notes else {}

    sources = _gather(settings, settings.out, chapters, named)
    filled = [
        fill(n, chapters[name], sources[name].run) for n, name in enumerate(chapters, start=1)
    ]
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
    findings = _on_reruns(sources)
    findings |= {"page": f"Open {path}", "notes": _on_notes(written, chapters, notes_file)}
    if settings.zip or packed.exists():  # an old one would no longer match the page
        archive.pack(packed, html, filled)
        findings["archive"] = f"Hand in {packed}"
    rows = [(name, source.kind, str(source.run.folder)) for name, source in sources.items()]
    table = pd.DataFrame(rows, columns=["experiment", "source", "folder"])
    return Result(settings, findings=findings, tables={"experiments": table})


class Source(NamedTuple):
    """A chapter's run, and how it was come by."""

    run: Run
    kind: str
    why: str | None = None
    """The reason that an earlier run would not do."""


def _gather(
    settings: Report, out: Path, chapters: Mapping[str, Chapter], named: Mapping[str, Run]
) -> dict[str, Source]:
    finished = runs.finished_in(out, settings.runs)
    common: dict[str, Any] = {"jobs": settings.jobs, "figures": settings.figures}
    sources: dict[str, Source] = {}
    for name, chapter in chapters.items():
        if own := named.get(name):
            if not (why := runs.obstacle(own, settings.figures)):
                sources[name] = Source(own, "reused")
                continue
            equivalents = [runs.settings_of(own, why, common)]
        else:
            usual = {"seed": settings.seed, "device": settings.device, **common}
            usual |= {"seeds": QUICK_SEEDS, **chapter.quick} if settings.quick else {}
            ways = chapter.builds_on({earlier: source.run for earlier, source in sources.items()})
            equivalents = [EXPERIMENTS[name](**usual, **way) for way in ways]
        earlier = [*runs.alike(finished, equivalents), *([own] if own else [])]
        sources[name] = _reuse_or_run(earlier, equivalents[0], out)
    return sources


def _reuse_or_run(earlier: Sequence[Run], settings: Command, out: Path) -> Source:
    why = None
    for candidate in earlier:
        if not (why := runs.obstacle(candidate, settings.figures)):
            return Source(candidate, "reused")
    return Source(runs.run_into(out, settings), "ran again" if why else "ran", why)


def _on_reruns(sources: Mapping[str, Source]) -> dict[str, str]:
    by_reason = defaultdict(list)
    for name, source in sources.items():
        if source.why:
            by_reason[source.why].append(name)
    reruns = (f"Trained {listed(names)} again, since {why}." for why, names in by_reason.items())
    return {"reruns": f"{' '.join(reruns)} The earlier runs are kept."} if by_reason else {}


def _on_notes(written: Mapping[str, str], chapters: Mapping[str, Chapter], path: Path) -> str:
    if not written:
        return f"For your own notes, write under the questions in {path}. --notes reads that file."
    places = {text for chapter in chapters.values() for text in chapter.headings}
    left_out = len(set(written) - places - {notes.INTRODUCTION})
    rest = f", and left out {left_out} on questions that --only omits" * bool(left_out)
    return f"Placed {count(len(written) - left_out, 'note')} from {path}{rest}."
