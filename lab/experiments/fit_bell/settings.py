"""The flags of `fit-bell`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

from perceptron_lab.settings import (
    Activation,
    Epochs,
    Flag,
    Momentum,
    Seeds,
    Settings,
    WeightDecay,
    Widths,
)


@dataclass(frozen=True, kw_only=True)
class FitBell(Settings):
    """Approximate a bell-shaped surface, from all of its grid and from a few points."""

    name = "fit_bell"
    seeds: Seeds = 10
    layers: Widths = (1, 2, 3, 4, 5, 7, 10, 15, 20, 25)
    lr: Annotated[
        float,
        Flag("the learning rate η on the whole grid; it grows on fewer points", 0, above=True),
    ] = 0.02
    momentum: Momentum = 0.9
    epochs: Epochs = 1500
    activation: Activation = "phi"
    weight_decay: WeightDecay = 0.0
    noise: Annotated[
        float | None,
        Flag("the deviation of the noise on targets (default: 0.1, a tenth of their range)", 0),
    ] = None
    function: Annotated[
        Callable[[float, float], float] | None,
        Flag("f(x, y), to approximate in place of the bell", python_only=True),
    ] = None
