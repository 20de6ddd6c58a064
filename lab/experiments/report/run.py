"""Runs `report`, from its settings to its result."""

import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from perceptron_lab.experiments import runner
from perceptron_lab.experiments.fit_bell.settings import FitBell
from perceptron_lab.experiments.fit_encoder.settings import FitEncoder
from perceptron_lab.experiments.fit_mackey.settings import FitMackey
from perceptron_lab.experiments.fit_moons.settings import FitMoons
from perceptron_lab.experiments.fit_perceptron.settings import FitPerceptron
from perceptron_lab.experiments.fit_two_layer.settings import FitTwoLayer
from perceptron_lab.experiments.sweep_mackey.settings import SweepMackey
from perceptron_lab.experiments.sweep_noise.settings import SweepNoise
from perceptron_lab.output.result import Result
from perceptron_lab.output.run_folder import SUMMARY, describe, read_json
from perceptron_lab.report import archive, page
from perceptron_lab.report.questions import CHAPTERS
from perceptron_lab.settings import Settings

from .settings import Report

QUICK: dict[type[Settings], dict[str, Any]] = {
    FitPerceptron: {"epochs": 30},
    FitTwoLayer: {"epochs": 60, "layers": (1, 2, 8)},
    FitEncoder: {"seeds": 20},
    FitBell: {"epochs": 400, "layers": (1, 3, 10, 25)},
    FitMoons: {"epochs": 30},
    FitMackey: {},
    SweepMackey: {"layers": (1, 4, 8), "weight_decay": (0, 1e-5, 1e-3)},
    SweepNoise: {"layers": (2, 6), "weight_decay": (0, 1e-3)},
}
"""The experiments in order, each with what `--quick` changes besides using three seeds."""


def run(settings: Report) -> Result:
    assert settings.out, "the report is a file, so it needs a folder"
    finished = {
        summary.parent: read_json(summary)
        for root in (settings.out, settings.runs)
        for pattern in (f"*/{SUMMARY}", f"*/*/{SUMMARY}")
        for summary in sorted(root.glob(pattern))
    }
    folders: dict[str, Path] = {}
    rows = []
    for kind, shortened in QUICK.items():
        changes = {"seeds": 3, **shortened} if settings.quick else {}
        wanted = kind(seed=settings.seed, device=settings.device, jobs=settings.jobs, **changes)
        equals = [wanted]
        if isinstance(wanted, SweepNoise):
            clean = folders["sweep_mackey"]
            wanted = replace(wanted, first_layer=read_json(clean / SUMMARY)["best_width"])
            # Other ways to the same width: its own default sweep, or the folder of this one.
            equals = [wanted, replace(wanted, first_layer=None, clean_run=clean), *equals]
        reused = _find(finished, equals)
        folders[kind.name] = reused or _run_into(settings.out / kind.name, wanted)
        rows.append((kind.name, "reused" if reused else "ran", str(folders[kind.name])))

    html, path = page.render(folders, settings.quick), settings.out / "report.html"
    path.write_text(html, encoding="utf-8")
    findings = {"page": f"Open {path}"}
    if settings.zip:
        command = replace(settings, zip=False).command()
        archive.pack(path.with_suffix(".zip"), html, folders, command)
        findings["archive"] = f"Hand in {path.with_suffix('.zip')}"
    table = pd.DataFrame(rows, columns=["experiment", "source", "folder"])
    return Result(settings, findings=findings, tables={"experiments": table})


def _find(finished: dict[Path, dict[str, Any]], equals: list[Settings]) -> Path | None:
    """A finished run with any of these settings, which still has the files that the page shows."""
    [chapter] = (chapter for chapter in CHAPTERS if chapter.experiment == equals[0].name)
    files = [f for q in chapter.questions for f in (*q.pictures, *(f"{t}.csv" for t in q.tables))]
    for folder, summary in finished.items():
        same = any(describe(settings).items() <= summary.items() for settings in equals)
        if same and all((folder / name).exists() for name in files):
            return folder
    return None


def _run_into(folder: Path, settings: Settings) -> Path:
    if not settings.resumable and folder.exists():
        shutil.rmtree(folder)  # this report's own attempt, cut short
    runner.run(replace(settings, out=folder))
    return folder
