"""The flags of `report`."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from perceptron_lab.settings import Command, Device, Flag, Jobs, Quick, Seed

Only = Annotated[
    tuple[str, ...] | None,
    Flag(
        "the chapters to include: commands such as fit-bell, or first-handout (from the delta rule "
        "to time series), or second-handout (two Gaussians and the moons)"
    ),
]
Use = Annotated[
    tuple[Path, ...] | None, Flag("your own runs, with any settings, to show in their chapters")
]
Notes = Annotated[
    Path | None, Flag("Markdown to place under the questions (default: notes.md in --out)")
]
Zip = Annotated[bool, Flag("also pack the page, figures, tables and code")]


@dataclass(frozen=True, kw_only=True)
class Report(Command):
    """Run the handouts' experiments, or reuse their finished runs, and write one HTML page."""

    name = "report"
    resumable = True
    rebuildable = True
    only: Only = field(default=None, compare=False)
    author: Annotated[str | None, Flag("the name under the title")] = field(
        default=None, compare=False
    )
    notes: Notes = field(default=None, compare=False)
    use: Use = field(default=None, compare=False)
    quick: Quick = False
    zip: Zip = field(default=False, compare=False)
    seed: Seed = 0
    device: Device = "cpu"
    runs: Annotated[Path, Flag("where to look for finished runs")] = field(
        default=Path("runs"), compare=False
    )
    jobs: Jobs = field(default=None, compare=False)
