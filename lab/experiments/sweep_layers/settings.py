"""The flags of `sweep-layers`."""

from dataclasses import dataclass
from typing import Annotated

from perceptron_lab.forecasting.settings import DECAY, Sweep
from perceptron_lab.settings import Flag


@dataclass(frozen=True, kw_only=True)
class SweepLayers(Sweep):
    """Search a grid over both hidden layers on the clean series, and test its best and worst."""

    name = "sweep_layers"
    first_layer: Annotated[
        tuple[int, ...], Flag("widths of the first hidden layer to compare", 1, 256, grid=True)
    ] = (2, 4, 6, 8)
    layers: Annotated[
        tuple[int, ...], Flag("widths of the second hidden layer to compare", 1, 256, grid=True)
    ] = (2, 4, 6, 8)
    weight_decay: Annotated[float, Flag(DECAY, 0)] = 1e-5
