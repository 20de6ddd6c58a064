"""The flags of `fit-moons`."""

from dataclasses import dataclass
from typing import Annotated

from perceptron_lab.settings import (
    BatchSizes,
    Epochs,
    Flag,
    Layers,
    Noise,
    Rate,
    Seeds,
    Settings,
)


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
