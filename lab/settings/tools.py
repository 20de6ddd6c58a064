"""The settings of the commands that run other commands: the report and the benchmark."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal

from .flags import Command, Device, Flag, Jobs, Seed

Quick = Annotated[bool, Flag("few seeds and short runs, for a first look")]


@dataclass(frozen=True, kw_only=True)
class Report(Command):
    """Run every experiment, or reuse its finished run, and write one HTML page."""

    name = "report"
    resumable = True
    quick: Quick = False
    zip: Annotated[bool, Flag("also pack the page, tables, notebook and code")] = False
    seed: Seed = 0
    device: Device = "cpu"
    runs: Annotated[Path, Flag("where to look for finished runs")] = field(
        default=Path("runs"), compare=False
    )
    jobs: Jobs = field(default=None, compare=False)


@dataclass(frozen=True, kw_only=True)
class Benchmark(Command):
    """Time this library and its peers side by side, with the error beside each time."""

    name = "benchmark"
    only: Annotated[
        tuple[Literal["mackey", "sweep", "rules", "moons", "estimators"], ...],
        Flag("the contests to run", grid=True),
    ] = ("mackey", "sweep", "rules", "moons", "estimators")
    repeats: Annotated[int, Flag("interleaved rounds; the median time counts", 1, 20)] = 3
    quick: Quick = False
