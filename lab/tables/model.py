"""The saved table model: how to read and encode the columns, and the network."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch

from perceptron_lab.datamodules.errors import InputError
from perceptron_lab.datamodules.files.encoding import Encoding
from perceptron_lab.datamodules.files.inputs import Input
from perceptron_lab.estimators.fences import Fences
from perceptron_lab.models.network import Network, outputs
from perceptron_lab.output.files import Damaged, load_tensors, save_tensors

KIND, FORMAT_VERSION = "table", 1
ROWS_AT_ONCE = 10_000
"""Encoded rows are far wider than the table's, so a long file is predicted in pieces."""


@dataclass(frozen=True)
class TableModel:
    network: Network
    """One, in float64. It takes the encoded inputs unscaled, and answers in the target's units."""
    encoding: Encoding
    inputs: Sequence[Input]
    target: str
    classes: Sequence[str]
    """Empty for a regressor."""
    missing: tuple[str, ...] | None
    """The fit's `--missing`, which new files are read with too."""
    fences: Fences | None = None

    def outputs(self, values: pd.DataFrame) -> np.ndarray:
        """(rows, classes) of probabilities, or (rows, 1) of values."""
        pieces = (values.iloc[i : i + ROWS_AT_ONCE] for i in range(0, len(values), ROWS_AT_ONCE))
        return np.vstack([outputs(self.network, self._inputs(piece).T)[0].T for piece in pieces])

    def _inputs(self, values: pd.DataFrame) -> np.ndarray:
        X = self.encoding.matrix(values)
        return self.fences.tamed(X) if self.fences else X

    def save(self, path: Path) -> None:
        state = {
            "kind": KIND,
            "format_version": FORMAT_VERSION,
            "weights": self.network.weights,
            "activation": self.network.hidden,
            "encoding": self.encoding._asdict(),
            "inputs": [each._asdict() for each in self.inputs],
            "target": self.target,
            "classes": list(self.classes),
            "missing": self.missing,
        }
        if self.fences:
            state["fences"] = torch.tensor(np.array(self.fences))
        save_tensors(state, path)

    @classmethod
    def load(cls, path: Path) -> TableModel:
        """`path` is a checkpoint or the run folder that holds one. Loading runs no code."""
        file = path / "model.ckpt" if path.is_dir() else path
        if not file.is_file():
            raise InputError(f"{file} does not exist: give a run of fit-table")
        state = load_tensors(file)
        if "series" in state:
            raise InputError(f"{file} holds a forecaster: use it with the forecast command")
        version = state.get("format_version")
        if isinstance(version, int) and version > FORMAT_VERSION:
            raise InputError(f"{file} has format version {version}: it needs a newer release")
        try:
            model = cls._from_state(state)
            if (state["kind"], version) == (KIND, FORMAT_VERSION) and model._answers():
                return model
        except Exception:  # a missing key or a wrong shape fails in many ways
            pass
        raise Damaged(f"{file} is damaged, or is not a model of fit-table")

    @classmethod
    def _from_state(cls, state: dict[str, Any]) -> TableModel:
        output = "softmax" if state["classes"] else "linear"
        return cls(
            Network(state["weights"], state["activation"], output),
            Encoding(**state["encoding"]),
            [Input(**each) for each in state["inputs"]],
            state["target"],
            state["classes"],
            state["missing"],
            Fences(*state["fences"].numpy()) if "fences" in state else None,
        )

    def _answers(self) -> bool:
        """Whether its parts fit together, tried on a row of empty cells."""
        empty = {each.name: [np.nan if each.kind == "number" else ""] for each in self.inputs}
        answer = self.outputs(pd.DataFrame(empty))
        return answer.shape == (1, len(self.classes) or 1) and bool(np.isfinite(answer).all())
