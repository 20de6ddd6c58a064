"""A run's folder: claiming it before any work, and filling it, with `summary.json` last."""

import json
import platform
import re
import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from importlib.metadata import PackageNotFoundError, version
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock, Timeout

from perceptron_lab import __version__
from perceptron_lab.datamodules.errors import InputError
from perceptron_lab.engine.job import Job
from perceptron_lab.engine.listeners import Listener
from perceptron_lab.engine.workers import run_short_tasks
from perceptron_lab.settings import RESUME_FOLDER, Command, option

from . import progress
from .board import Board
from .files import write_bytes, write_csv
from .result import Result
from .sources import fingerprint
from .style import Animation, Picture

FORMAT_VERSION = 1
SETTINGS, SUMMARY, LOCK, EVENTS = "settings.json", "summary.json", ".lock", "tensorboard"
LONGEST_PREFIX = 48


def new_folder(parent: Path, settings: Command) -> Path:
    """Named first by what differs from the defaults, because TensorBoard cuts long names short.

    Creating a folder is atomic, so runs started together each get their own.
    """

    def part(name: str, value: Any) -> str:
        if isinstance(given := getattr(settings, name), Path):
            return given.stem
        values = [] if value is True else value if isinstance(value, list) else [value]
        return "-".join(map(str, [name.replace("_", "-"), *values]))

    changes = "_".join(part(name, value) for name, value in settings.changes().items())
    prefix = re.sub(r"[^\w.-]+", "-", changes)[:LONGEST_PREFIX].strip("-_.")
    stem = f"{prefix}_" * bool(prefix) + settings.name.replace("_", "-")
    stem += time.strftime("-%Y%m%d-%H%M%S")
    parent.mkdir(parents=True, exist_ok=True)
    for attempt in count(1):
        folder = parent / (stem if attempt == 1 else f"{stem}-{attempt}")
        with suppress(FileExistsError):
            folder.mkdir()
            break
    return folder


def describe(settings: Command) -> dict[str, Any]:
    """Two runs with equal descriptions have equal results."""
    return {
        "experiment": settings.name,
        "release": __version__,
        "code": fingerprint(settings.name),
        "settings": settings.identity(),
    }


@contextmanager
def claim(folder: Path, settings: Command) -> Iterator[None]:
    """Hold a folder that is new, empty, or an unfinished run with the same settings.

    If the run fails before it has produced anything, the folder is left as it was found.
    """
    existed = folder.exists()
    if existed and not folder.is_dir():
        raise InputError(f"--out {folder} is a file, not a folder")
    if existed and any(entry.name != LOCK for entry in folder.iterdir()):
        _check_resumable(folder, settings)
    lock = FileLock(folder / LOCK, timeout=0)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise InputError(f"--out {folder} is in use by a run that is still going") from None
    except OSError as error:
        raise InputError(f"cannot write to --out {folder}: {error.strerror}") from None
    try:
        _write_json(folder / SETTINGS, describe(settings))
        yield
    finally:
        lock.release()
        (folder / LOCK).unlink(missing_ok=True)
        if [entry.name for entry in folder.iterdir()] == [SETTINGS]:
            (folder / SETTINGS).unlink()
            if not existed:
                folder.rmdir()


def _check_resumable(folder: Path, settings: Command) -> None:
    earlier, wanted = read_json(folder / SETTINGS), settings.identity()
    finished = (folder / SUMMARY).exists()
    if earlier.get("experiment") != settings.name or (finished and not settings.resumable):
        raise InputError(f"--out {folder} is already used: name a new folder")
    if (folder / RESUME_FOLDER).exists() and earlier.get("code") != fingerprint(settings.name):
        raise InputError(
            f"--out {folder} holds networks that other code trained, so it cannot be resumed: "
            "name a new folder"
        )
    if changed := [name for name in wanted if earlier["settings"].get(name) != wanted[name]]:
        flags = ", ".join(map(option, changed))
        raise InputError(
            f"--out {folder} holds a run with other settings ({flags}): name a new folder"
        )
    # A run that does not record its code is of a release whose results cannot be made again.
    if finished and not (settings.rebuildable and "code" in earlier):
        raise InputError(f"--out {folder} already holds this run, finished: name a new folder")


class FirstCurves(Listener):
    """Calls `announce` with the folder for TensorBoard, once, as the first curves begin."""

    def __init__(self, folder: Path, announce: Callable[[Path], None]):
        self.folder, self.waiting = folder, [announce]

    def started(self, populations: Sequence[Job]) -> None:
        if self.waiting and any(population.name for population in populations):
            holds_runs = any(self.folder.glob(f"*/{SETTINGS}"))  # as a report does
            self.waiting.pop()(self.folder if holds_runs else self.folder / EVENTS)


def save(result: Result, folder: Path, board: Board) -> None:
    tables = ({"results": result.table} if len(result.table) else {}) | result.tables
    for name, table in tables.items():
        write_csv(table, folder / f"{name}.csv")
    if result.model:
        result.model.save(folder / "model.ckpt")

    pictures = _draw(result, folder)
    pngs = {name: (folder / f"{name}.png").read_bytes() for name in result.figures}
    board.complete(pngs, result.summary.get("test_mse_median"))
    summary = {
        "format_version": FORMAT_VERSION,
        **describe(result.settings),
        "command": result.settings.command(),
        "versions": _versions(),
        **result.summary,
        **({"method": result.method} if result.method else {}),
        "findings": result.findings,
        "files": [*(f"{name}.csv" for name in tables), *pictures],
    }
    _write_json(folder / SUMMARY, summary)
    shutil.rmtree(folder / RESUME_FOLDER, ignore_errors=True)
    result.folder = folder


def _draw(result: Result, folder: Path) -> list[str]:
    """Animations and figures, shared out over the cores. Returns their files' names."""
    formats = ["png", *(result.settings.figures or ())]
    tasks = [
        *(partial(_save_gif, make, folder / f"{n}.gif") for n, make in result.animations.items()),
        *(partial(_save_figure, d, folder, n, formats) for n, d in result.figures.drawings.items()),
    ]
    jobs = getattr(result.settings, "jobs", None)
    with progress.bar("drawing", len(tasks)) as advance:
        run_short_tasks(tasks, jobs, on_result=lambda *_: advance())
    figures = (f"{name}.{kind}" for name in result.figures for kind in formats)
    return [*figures, *(f"{name}.gif" for name in result.animations)]


def _save_figure(draw: Callable[[], Picture], folder: Path, name: str, formats: list[str]) -> None:
    figure = draw()
    for kind in formats:
        write_bytes(
            figure.png() if kind == "png" else figure.vector(kind), folder / f"{name}.{kind}"
        )


def _save_gif(make: Callable[[], Animation], path: Path) -> None:
    write_bytes(make().gif(), path)


def read_json(path: Path) -> dict[str, Any]:
    """Empty if the file is absent, or is not a JSON object."""
    try:
        content = json.loads(path.read_text(encoding="utf-8"))
    except OSError, ValueError:
        return {}
    return content if isinstance(content, dict) else {}


def _write_json(path: Path, content: dict[str, Any]) -> None:
    write_bytes(json.dumps(_plain(content), indent=2, ensure_ascii=False).encode() + b"\n", path)


def _plain(value: Any) -> Any:
    """JSON has no NaN, no infinity and no NumPy types."""
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    value = value.item() if isinstance(value, np.generic) else value
    return None if isinstance(value, float) and not np.isfinite(value) else value


def _versions() -> dict[str, str]:
    versions = {"python": platform.python_version(), "perceptron-lab": __version__}
    for package in ("torch", "lightning", "numpy", "scikit-learn"):
        with suppress(PackageNotFoundError):
            versions[package] = version(package)
    return versions
