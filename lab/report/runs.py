"""The run behind each chapter: a finished one if it can be trusted, and otherwise a new one."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import fields, replace
from itertools import count
from pathlib import Path
from typing import Any

from perceptron_lab.datamodules.errors import InputError
from perceptron_lab.experiments import runner
from perceptron_lab.experiments.registry import EXPERIMENTS
from perceptron_lab.output.run_folder import SETTINGS, SUMMARY, describe, read_json
from perceptron_lab.output.sources import fingerprint
from perceptron_lab.settings import Command

from .chapter import Run


def finished_in(*folders: Path) -> list[Run]:
    """The runs up to two levels down, so those inside earlier reports too."""
    patterns = f"*/{SUMMARY}", f"*/*/{SUMMARY}"
    paths = (path for folder in folders for p in patterns for path in sorted(folder.glob(p)))
    return [Run(path.parent, read_json(path)) for path in paths]


def named_runs(folders: Iterable[Path], experiments: Collection[str]) -> dict[str, Run]:
    """The user's own runs, by experiment."""
    runs: dict[str, Run] = {}
    for folder in folders:
        summary = read_json(folder / SUMMARY)
        if not (name := summary.get("experiment")):
            raise InputError(f"--use {folder} is not a finished run: it has no {SUMMARY}")
        if name not in experiments:
            raise InputError(f"--use {folder} is a run of {name}, which this report does not show")
        if name in runs:
            raise InputError(f"--use names two runs of {name}: {runs[name].folder} and {folder}")
        runs[name] = Run(folder, summary)
    return runs


def obstacle(run: Run, formats: Sequence[str] | None) -> str | None:
    """Why a run cannot be shown as it is, if it cannot."""
    if run.summary.get("code") != fingerprint(run.summary["experiment"]):
        return "the code has changed"
    files = [run.folder / name for name in run.summary["files"]]
    if not all(file.is_file() for file in files):
        return "files are missing"
    pictures = [file for file in files if file.suffix == ".png"]
    for kind in formats or ():
        if not all(file.with_suffix(f".{kind}").is_file() for file in pictures):
            return f"no {kind.upper()} figures were drawn"
    return None


def alike(runs: Iterable[Run], equivalents: Sequence[Command]) -> list[Run]:
    """The runs with any of these settings. One from an earlier release may list fewer."""
    return [
        run
        for run in runs
        if run.summary.get("experiment") == equivalents[0].name
        and any(run.summary["settings"].items() <= way.identity().items() for way in equivalents)
    ]


def settings_of(run: Run, why: str, changes: Mapping[str, Any]) -> Command:
    """To make a run again, with today's code."""
    kind, given = EXPERIMENTS[run.summary["experiment"]], run.summary["settings"]
    if not run.summary["command"].startswith("perceptron-lab"):
        raise InputError(
            f"--use {run.folder} has to be trained again, since {why}. Only Python can do that: "
            f"{run.summary['command']}"
        )
    known = {item.name for item in fields(kind)}
    return kind(**{name: value for name, value in given.items() if name in known}, **changes)


def run_into(report: Path, settings: Command) -> Run:
    """Into a folder of the report's. An unfinished run is taken up, and none is overwritten."""
    for attempt in count(1):
        folder = report / (settings.name if attempt == 1 else f"{settings.name}-{attempt}")
        is_begun = read_json(folder / SETTINGS) == describe(settings)
        if not folder.exists() or (is_begun and not (folder / SUMMARY).exists()):
            break
    runner.run(replace(settings, out=folder))
    return Run(folder, read_json(folder / SUMMARY))
