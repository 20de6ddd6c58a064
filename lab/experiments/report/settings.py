"""The flags of `report`."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from perceptron_lab.settings import Command, Device, Flag, Jobs, Quick, Seed


@dataclass(frozen=True, kw_only=True)
class Report(Command):
    """Run every experiment, or reuse its finished run, and write one HTML page."""

    name = "report"
    in_python = False
    resumable = True
    quick: Quick = False
    zip: Annotated[bool, Flag("also pack the page, tables, notebook and code")] = False
    seed: Seed = 0
    device: Device = "cpu"
    runs: Annotated[Path, Flag("where to look for finished runs")] = field(
        default=Path("runs"), compare=False
    )
    jobs: Jobs = field(default=None, compare=False)
