"""A run's folder: claiming it before any work, and filling it, with `summary.json` last."""

import json
import platform
import shutil
import time
from collections.abc import Callable, Iterator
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
from perceptron_lab.engine.workers import CAN_FORK, run_tasks
from perceptron_lab.settings import Command, option

from . import board
from .files import atomically, write_csv
from .result import Result
from .style import Animation, Picture

FORMAT_VERSION = 1
SETTINGS, SUMMARY, LOCK, POPULATIONS = "settings.json", "summary.json", ".lock", "populations"


def new_folder(parent: Path, name: str) -> Path:
    """Creating a folder is atomic, so runs started together each get their own."""
    stem = f"{name.replace('_', '-')}-{time.strftime('%Y%m%d-%H%M%S')}"
    parent.mkdir(parents=True, exist_ok=True)
    for attempt in count(1):
        folder = parent / (stem if attempt == 1 else f"{stem}-{attempt}")
        with suppress(FileExistsError):
            folder.mkdir()
            break
    return folder


def describe(settings: Command) -> dict[str, Any]:
    """Two runs with equal descriptions have equal results."""
    return {"experiment": settings.name, "release": __version__, "settings": settings.identity()}


@contextmanager
def claim(folder: Path, settings: Command) -> Iterator[None]:
    """Hold a folder that is new, empty, or an unfinished resumable run with the same settings.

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
    earlier, wanted = read_json(folder / SETTINGS), describe(settings)
    if not settings.resumable or earlier.get("experiment") != settings.name:
        raise InputError(f"--out {folder} is already used: name a new folder")
    if earlier != wanted:
        changed = [k for k, v in wanted["settings"].items() if earlier["settings"].get(k) != v]
        cause = (
            f"other settings ({', '.join(map(option, changed))})" if changed else "another release"
        )
        raise InputError(f"--out {folder} holds a run with {cause}: name a new folder")
    if (folder / SUMMARY).exists():
        raise InputError(f"--out {folder} already holds this run, finished: name a new folder")


def save(result: Result, folder: Path) -> None:
    if len(result.table):
        write_csv(result.table, folder / "results.csv")
    for name, table in result.tables.items():
        write_csv(table, folder / f"{name}.csv")
    if result.model:
        result.model.save(folder / "model.ckpt")

    _save_views(result, folder)
    summary = {
        "format_version": FORMAT_VERSION,
        **describe(result.settings),
        "command": result.settings.command(),
        "versions": _versions(),
        **result.summary,
        "findings": result.findings,
    }
    _write_json(folder / SUMMARY, summary)
    shutil.rmtree(folder / POPULATIONS, ignore_errors=True)
    result.folder = folder


def _save_views(result: Result, folder: Path) -> None:
    """Animations, TensorBoard events and figures, shared out over the cores."""
    events = folder / "tensorboard"
    shutil.rmtree(events, ignore_errors=True)  # from an attempt that was killed while saving
    tasks = [
        *(partial(_save_gif, make, folder / f"{n}.gif") for n, make in result.animations.items()),
        partial(board.write_traces, events, result.traces),
        *(partial(_save_png, d, folder / f"{n}.png") for n, d in result.figures.drawings.items()),
    ]
    run_tasks(tasks, "drawing", getattr(result.settings, "jobs", None) if CAN_FORK else 1)
    if result.figures:
        board.write_figures(events, {n: (folder / f"{n}.png").read_bytes() for n in result.figures})


def _save_png(draw: Callable[[], Picture], path: Path) -> None:
    path.write_bytes(draw().png())


def _save_gif(make: Callable[[], Animation], path: Path) -> None:
    path.write_bytes(make().gif())


def read_json(path: Path) -> dict[str, Any]:
    """Empty if the file is absent, or is not a JSON object."""
    try:
        content = json.loads(path.read_text(encoding="utf-8"))
    except (OSError, ValueError):
        return {}
    return content if isinstance(content, dict) else {}


def _write_json(path: Path, content: dict[str, Any]) -> None:
    with atomically(path) as file:
        file.write(json.dumps(_plain(content), indent=2, ensure_ascii=False).encode() + b"\n")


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
