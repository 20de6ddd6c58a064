"""The settings of the experiments that use the hand-derived rules."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from perceptron_lab.datamodules.errors import InputError

from .flags import Epochs, Flag, Layers, Momentum, Noise, Rate, Seeds, Settings, Widths

Means = Annotated[
    tuple[float, ...], Flag("x and y of class A's mean, then of B's", -1e6, 1e6, count=(4, 4))
]
Spread = Annotated[float, Flag("the standard deviation of both clouds", 0, 1e6)]
BatchSizes = Annotated[
    tuple[int | Literal["full"], ...],
    Flag(
        "patterns an update, to compare: 1 is sequential, full is batch", 1, count=(1, 5), grid=True
    ),
]


@dataclass(frozen=True, kw_only=True)
class Classification(Settings):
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


@dataclass(frozen=True, kw_only=True)
class FitPerceptron(Classification):
    """Compare the perceptron and delta rules, batch and sequential, on a single layer."""

    name = "fit_perceptron"
    lr: Annotated[
        tuple[float, ...] | None,
        Flag(
            "learning rates to compare (default: 0.0001 0.001 0.005, scaled to the size of --data)",
            0,
            above=True,
            count=(1, 8),
            grid=True,
        ),
    ] = None
    epochs: Epochs = 100
    separable_means: Means = (1.8, 1.8, 0.4, 0.4)
    separable_spread: Spread = 0.2


@dataclass(frozen=True, kw_only=True)
class FitTwoLayer(Classification):
    """Train two-layer networks by backprop on classes that no line separates."""

    name = "fit_two_layer"
    seeds: Seeds = 10
    layers: Widths = (1, 2, 3, 4, 8, 16)
    lr: Annotated[
        float | None, Flag("the learning rate η (default: 10 ÷ training points)", 0, above=True)
    ] = None
    momentum: Momentum = 0.9
    epochs: Epochs = 300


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
    noise: Noise = 0.1


@dataclass(frozen=True, kw_only=True)
class FitMoons(Settings):
    """Classify the two moons with ReLU layers and a softmax, by batch and stochastic descent."""

    name = "fit_moons"
    seeds: Seeds = 10
    layers: Layers = (20,)
    lr: Rate = 0.01
    epochs: Epochs = 1500
    eval_every: Annotated[int, Flag("epochs between evaluations", 1)] = 10
    batch_size: BatchSizes = ("full", 1)
    init_std: Annotated[
        float | None, Flag("the initial weights' standard deviation (default: He's rule)", 0, 1e6)
    ] = None
    points: Annotated[int, Flag("points in all, split 70:30", 10, 1_000_000)] = 2000
    noise: Noise = 0.1
