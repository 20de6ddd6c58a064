"""The flags of `fit-encoder`."""

from dataclasses import dataclass
from typing import Annotated

from perceptron_lab.settings import (
    Epochs,
    Flag,
    Momentum,
    Rate,
    Seeds,
    Settings,
)


@dataclass(frozen=True, kw_only=True)
class FitEncoder(Settings):
    """Train the n-h-n encoder until its rounded outputs match, and read its hidden code."""

    name = "fit_encoder"
    seeds: Seeds = 200
    inputs: Annotated[int, Flag("n, the number of inputs and of patterns", 2, 128)] = 8
    layers: Annotated[tuple[int, ...], Flag("the hidden layer's width", 1, 128, count=(1, 1))] = (
        3,
    )
    lr: Rate = 0.1
    momentum: Momentum = 0.9
    epochs: Epochs = 5000
