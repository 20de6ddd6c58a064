"""The flags of `sweep-noise`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from perceptron_lab.forecasting.settings import Decays, NoiseOn, Sweep
from perceptron_lab.settings import Flag


@dataclass(frozen=True, kw_only=True)
class SweepNoise(Sweep):
    """Study how noise bears on depth, weight decay and the cost of training."""

    name = "sweep_noise"
    layers: Annotated[
        tuple[int, ...], Flag("widths of the second hidden layer to compare", 1, 256, grid=True)
    ] = (1, 2, 3, 4, 5, 6, 7, 8)
    first_layer: Annotated[
        int | None, Flag("the first hidden layer's width (default: run the clean sweep)", 1, 256)
    ] = None
    clean_run: Annotated[
        Path | None, Flag("a finished sweep-mackey run to take that width from")
    ] = None
    noise: Annotated[
        tuple[float, ...], Flag("standard deviations of the noise to compare", 0, 1e6, grid=True)
    ] = (0.03, 0.09, 0.18)
    noise_on: NoiseOn = "all"
    weight_decay: Decays = (0.0, 3e-4, 1e-3, 3e-3, 1e-2, 3e-2, 0.1)
