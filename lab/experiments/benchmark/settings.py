"""The flags of `benchmark`."""

from dataclasses import dataclass
from typing import Annotated, Literal

from perceptron_lab.settings import Command, Flag, Quick


@dataclass(frozen=True, kw_only=True)
class Benchmark(Command):
    """Time this library and its peers side by side, with the error beside each time."""

    name = "benchmark"
    only: Annotated[
        tuple[
            Literal["mackey", "sweep", "rules", "moons", "estimators", "commands", "forecasts"], ...
        ],
        Flag("the contests to run", grid=True),
    ] = ("mackey", "sweep", "rules", "moons", "estimators", "commands")
    repeats: Annotated[int, Flag("interleaved rounds; the median time counts", 1, 20)] = 3
    quick: Quick = False
