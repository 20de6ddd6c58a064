"""The flags of `fit-mackey`."""

from dataclasses import dataclass
from typing import Annotated

from perceptron_lab.forecasting.settings import DECAY, Mackey, NoiseOn
from perceptron_lab.settings import Flag, Layers, Noise


@dataclass(frozen=True, kw_only=True)
class FitMackey(Mackey):
    """Fit one architecture to the Mackey–Glass series, and save the mean of its networks."""

    name = "fit_mackey"
    layers: Layers = (8, 6)
    weight_decay: Annotated[float, Flag(DECAY, 0)] = 1e-5
    noise: Noise = 0.0
    noise_on: NoiseOn = "all"
