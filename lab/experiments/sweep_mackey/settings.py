"""The flags of `sweep-mackey`."""

from dataclasses import dataclass

from perceptron_lab.forecasting.settings import DECAYS, WIDTHS, Decays, Sweep
from perceptron_lab.settings import Widths


@dataclass(frozen=True, kw_only=True)
class SweepMackey(Sweep):
    """Select the hidden layer's width and the weight decay on the clean series."""

    name = "sweep_mackey"
    layers: Widths = WIDTHS
    weight_decay: Decays = DECAYS
