"""The flags of `predict`."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from perceptron_lab.reading import Reading
from perceptron_lab.settings import Command, Flag


@dataclass(frozen=True, kw_only=True)
class Predict(Command, Reading):
    """Predict each row of a table with a model that fit-table saved."""

    name = "predict"
    run: Annotated[Path, Flag("a run of fit-table")] = field(kw_only=False)
    file: Annotated[Path, Flag("a table with the model's input columns")] = field(kw_only=False)
