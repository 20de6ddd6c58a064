"""The saved forecaster: the mean of several networks, and the checkpoint that holds it."""

from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import torch

from perceptron_lab.datamodules.errors import InputError
from perceptron_lab.datamodules.files.clock import Clock
from perceptron_lab.datamodules.scaling import Scaling
from perceptron_lab.datamodules.series import Series
from perceptron_lab.datamodules.windows import Problem
from perceptron_lab.models.network import Network, outputs
from perceptron_lab.output.files import atomically

FORMAT_VERSION = 1


def predictions(network: Network, scaling: Scaling, inputs: np.ndarray) -> np.ndarray:
    """Windows (D, lags, N) → each network's predictions in the series' own units, (P, N)."""
    return scaling.predictions(inputs, outputs(network, scaling.inputs(inputs)))[:, 0]


@dataclass(frozen=True)
class Ensemble:
    """Networks that saw the same data, with all that is needed to predict and to continue it."""

    network: Network
    scaling: Scaling
    problem: Problem
    """Its series is the one observed, noise included."""
    clock: Clock
    column: str | None = None

    @property
    def series(self) -> Series:
        return Series(self.problem.series, self.clock, self.column)

    def predict(self, windows: np.ndarray) -> np.ndarray:
        """(lags, N), in the order of `problem.lags`, → (N,)."""
        return predictions(self.network, self.scaling, windows[None]).mean(0)

    def save(self, path: Path) -> None:
        problem = self.problem
        state = {
            "format_version": FORMAT_VERSION,
            "weights": [W.clone() for W in self.network.weights],
            "activation": self.network.hidden,
            "scaling": {name: torch.tensor(a) for name, a in self.scaling._asdict().items()},
            "series": torch.tensor(problem.series),
            "lags": list(problem.lags),
            "horizon": problem.horizon,
            "edges": list(problem.edges),
            "clock": asdict(self.clock),
            "column": self.column,
        }
        with atomically(path) as file:
            torch.save(state, file)

    @classmethod
    def load(cls, path: Path) -> "Ensemble":
        """`path` is a checkpoint or the run folder that holds one. Loading runs no code."""
        file = path / "model.ckpt" if path.is_dir() else path
        if not file.is_file():
            raise InputError(f"{file} does not exist: give a run of fit-series or fit-mackey")
        try:
            state = torch.load(file, weights_only=True, map_location="cpu")
            version = state["format_version"]
        except Exception:  # torch raises many kinds, with pages of advice
            raise InputError(f"{file} is damaged, or is not a perceptron-lab checkpoint") from None
        if version != FORMAT_VERSION:
            raise InputError(f"{file} has format version {version}: it needs a newer release")
        series, lags, edges = state["series"].numpy(), state["lags"], state["edges"]
        return cls(
            Network(state["weights"], state["activation"], "linear"),
            Scaling(**{name: tensor.numpy() for name, tensor in state["scaling"].items()}),
            Problem(series, tuple(lags), state["horizon"], tuple(edges)),
            Clock(**state["clock"]),
            state["column"],
        )
