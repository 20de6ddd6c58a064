"""The mean of several networks, as one predictor of a series' next value."""

from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch

from perceptron_lab.datamodules.files.clock import Clock
from perceptron_lab.datamodules.scaling import Scaling
from perceptron_lab.datamodules.series import Series
from perceptron_lab.datamodules.windows import Problem
from perceptron_lab.models.network import Network, outputs

from . import checkpoint
from .checkpoint import State, require_shape


def predictions(
    network: Network, scaling: Scaling, inputs: np.ndarray, exact: bool = True
) -> np.ndarray:
    """Windows (D, lags, N) → each network's predictions in the series' own units, (P, N)."""
    return scaling.predictions(inputs, outputs(network, scaling.inputs(inputs), exact=exact))[:, 0]


@dataclass(frozen=True)
class Ensemble:
    """Networks that saw the same data, with all that is needed to predict and to continue it."""

    network: Network
    scaling: Scaling
    problem: Problem
    """Its series is the one observed, noise included."""
    clock: Clock = field(default_factory=Clock)
    column: str | None = None

    @property
    def series(self) -> Series:
        return Series(self.problem.series, self.clock, self.column)

    @property
    def window(self) -> int:
        """How far back from its target a prediction looks."""
        return max(self.problem.lags) + self.problem.horizon

    def predict(self, windows: np.ndarray, exact: bool = True) -> np.ndarray:
        """(lags, N), in the order of `problem.lags`, → (N,)."""
        return predictions(self.network, self.scaling, windows[None], exact).mean(0)

    def save(self, path: Path) -> None:
        """As a forecaster of networks alone."""
        blocks = {"horizon": self.problem.horizon, "edges": self.problem.edges}
        checkpoint.write(
            series_state(self.series) | blocks | self.state() | {"combination": None}, path
        )

    def state(self) -> State:
        return {
            "weights": [W.numpy() for W in self.network.weights],
            "activation": self.network.hidden,
            "scaling": self.scaling,
            "lags": self.problem.lags,
        }

    @classmethod
    def from_state(cls, state: State) -> Ensemble:
        lags, weights, scaling = state["lags"], state["weights"], Scaling(**state["scaling"])
        n = len(lags)
        for array, shape in zip(scaling, [(n, n), (n, 1), (1, n), (1, 1), (1, 1)], strict=True):
            require_shape(array, 1, *shape)
        sizes = [n, *(W.shape[1] for W in weights[:-1]), 1]
        for W, (fan_in, units) in zip(weights, pairwise(sizes), strict=True):
            require_shape(W, len(weights[0]), units, fan_in + 1)
        network = Network([torch.from_numpy(W) for W in weights], state["activation"], "linear")
        series = series_from(state)
        problem = Problem(series.values, tuple(lags), state["horizon"], tuple(state["edges"]))
        return cls(network, scaling, problem, series.clock, series.name)


def series_state(series: Series) -> State:
    return {"series": series.values, "clock": series.clock.state(), "column": series.name}


def series_from(state: State) -> Series:
    _, _, _, end = state["edges"]
    require_shape(state["series"], end)
    return Series(state["series"], Clock.from_state(state["clock"]), state["column"])
