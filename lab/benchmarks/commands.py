"""Whole commands at their defaults, with start-up, figures and TensorBoard's events."""

import subprocess
import sys
from functools import partial
from tempfile import TemporaryDirectory

import numpy as np

from perceptron_lab.experiments.benchmark.settings import Benchmark

from .race import Contest, Entrant

COMMANDS = ("fit-moons", "sweep-noise", "fit-bell", "fit-two-layer")
YARDSTICK = "import lightning"
"""Slower and faster machines differ in this much as they do in the commands."""


def python(*arguments: object) -> str:
    line = [sys.executable, *map(str, arguments)]
    return subprocess.run(line, capture_output=True, text=True, check=True).stdout


def command(name: str, folder: str, *flags: object) -> None:
    python("-m", "perceptron_lab.scripts.main", name, "--out", folder, *flags)


def contests(settings: Benchmark) -> list[Contest]:
    flags = ["--seeds", 1, "--epochs", 2] if settings.quick else []

    def yardstick() -> float:
        python("-c", YARDSTICK)
        return np.nan

    def ours(name: str) -> float:
        with TemporaryDirectory() as folder:
            command(name, folder, *flags)
        return np.nan

    entrants = [Entrant(f'python -c "{YARDSTICK}"', yardstick)]
    entrants += [Entrant(name, partial(ours, name), ours=True) for name in COMMANDS]
    return [Contest("whole commands", "not measured", entrants, yardstick=True)]
