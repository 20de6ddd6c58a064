"""The flags of `sweep-optimizers`."""

from dataclasses import dataclass
from typing import Annotated, Literal

from perceptron_lab.forecasting.settings import DECAY, Mackey
from perceptron_lab.settings import Flag, Layers, Seeds

Optimizers = Annotated[
    tuple[Literal["sgd", "adam", "lm"], ...],
    Flag("those to compare: plain backprop (sgd), Adam, Levenberg–Marquardt (lm)", grid=True),
]
Rates = Annotated[
    tuple[float, ...],
    Flag("learning rates to compare, for sgd and adam", 0, above=True, count=(1, 12), grid=True),
]


@dataclass(frozen=True, kw_only=True)
class SweepOptimizers(Mackey):
    """Compare plain backprop at several rates, Adam and Levenberg–Marquardt, by error and time."""

    name = "sweep_optimizers"
    optimizer: Optimizers = ("sgd", "adam", "lm")  # type: ignore[assignment]
    lr: Rates = (0.01, 0.03, 0.1, 0.3, 1.0, 3.0)  # type: ignore[assignment]
    layers: Layers = (8, 6)
    weight_decay: Annotated[float, Flag(DECAY, 0)] = 1e-5
    seeds: Seeds = 8
