"""The flags of `fit-perceptron`."""

from dataclasses import dataclass
from typing import Annotated

from perceptron_lab.experiments.classification import Classification, Means, Spread
from perceptron_lab.settings import (
    Epochs,
    Flag,
)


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
