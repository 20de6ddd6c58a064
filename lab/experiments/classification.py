"""The flags that the classification experiments share."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from perceptron_lab.datamodules.errors import InputError
from perceptron_lab.reading import TableReading
from perceptron_lab.settings import BatchSizes, Flag, Settings

Means = Annotated[
    tuple[float, ...], Flag("x and y of class A's mean, then of B's", -1e6, 1e6, count=(4, 4))
]
Spread = Annotated[float, Flag("the standard deviation of both clouds", 0, 1e6)]


@dataclass(frozen=True, kw_only=True)
class Classification(Settings, TableReading):
    """Generated classes, or the user's own table."""

    batch_size: BatchSizes = ("full", 1)
    points: Annotated[int, Flag("training points a class", 4, 10_000)] = 100
    overlapping_means: Means = (0.5, 0.5, -0.5, -0.5)
    overlapping_spread: Spread = 0.6
    no_bias: Annotated[bool, Flag("train every network without biases")] = False
    data: Annotated[Path | None, Flag("a table to classify in place of the generated data")] = None
    target: Annotated[str | None, Flag("the column of --data that holds the classes")] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if (self.data is None) != (self.target is None):
            raise InputError("--data and --target go together: give both")
