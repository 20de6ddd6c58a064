"""The flags of `fit-two-layer`."""

from dataclasses import dataclass
from typing import Annotated

from perceptron_lab.experiments.classification import Classification
from perceptron_lab.settings import (
    Activation,
    Epochs,
    Flag,
    Momentum,
    Seeds,
    WeightDecay,
    Widths,
)


@dataclass(frozen=True, kw_only=True)
class FitTwoLayer(Classification):
    """Train two-layer networks by backprop on classes that no line separates."""

    name = "fit_two_layer"
    seeds: Seeds = 10
    layers: Widths = (1, 2, 3, 4, 8, 16)
    lr: Annotated[
        float | None,
        Flag("the learning rate η (default: 10 ÷ training points, up to 0.5)", 0, above=True),
    ] = None
    activation: Activation = "phi"
    weight_decay: WeightDecay = 0.0
    momentum: Momentum = 0.9
    epochs: Epochs = 300
