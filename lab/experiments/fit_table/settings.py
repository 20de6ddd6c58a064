"""The flags of `fit-table`."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal

from perceptron_lab.reading import TableReading
from perceptron_lab.settings import Activation, Command, Epochs, Flag, Jobs, Layers, Seed


@dataclass(frozen=True, kw_only=True)
class FitTable(Command, TableReading):
    """Fit a classifier or a regressor to a table, test it on held-out rows, and save it."""

    name = "fit_table"
    file: Annotated[Path, Flag("a CSV, TSV, text or xlsx file")] = field(kw_only=False)
    target: Annotated[str | None, Flag("the column to predict, by name or by number from 1")] = None
    task: Annotated[
        Literal["classification", "regression"] | None, Flag("(default: by the target's values)")
    ] = None
    layers: Layers = (100,)
    activation: Activation = "relu"
    weight_decay: Annotated[
        float | None, Flag("the weight decay λ (default: chosen on validation)", 0)
    ] = None
    lr: Annotated[
        float | None, Flag("the learning rate η (default: by the number of inputs)", 0, above=True)
    ] = None
    epochs: Epochs = 200
    seed: Seed = 0
    jobs: Jobs = field(default=None, compare=False)
