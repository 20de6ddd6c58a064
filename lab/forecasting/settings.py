"""The flags that the forecasting commands share."""

from dataclasses import dataclass
from typing import Annotated, Literal

from perceptron_lab.models.activations import FORECASTING_UNIT
from perceptron_lab.settings import Activation, Flag, Settings

LAGS = Flag(
    "the inputs, as steps back from the newest value (0); one number N means the last N values",
    0,
    10_000,
    count=(1, 400),
    grid=True,
)
DECAY = "λ in MSE + (λ/2)‖W‖² on standardised data, biases left out"
WIDTHS, DECAYS = (1, 2, 3, 4, 5, 6, 7, 8), (0.0, 1e-5, 3e-5, 1e-4, 1e-3)
"""The grid that is searched on the clean series."""
LM_DEFAULT_UP_TO = 500
"""With more weights than this, Adam is quicker than Levenberg–Marquardt."""
EPOCHS_AND_PATIENCE = {"lm": (150, 20), "adam": (5000, 500), "sgd": (25_000, 100)}
"""The defaults of each optimiser. Adam's error jitters, and needs patience; plain descent's falls
smoothly but ever more slowly, so that with more patience it would never stop."""
NoiseOn = Annotated[Literal["all", "train"], Flag("the blocks that get the noise")]
Horizon = Annotated[int, Flag("how many steps ahead to predict", 1, 10_000)]
Decays = Annotated[tuple[float, ...], Flag(f"values to compare of {DECAY}", 0, grid=True)]


@dataclass(frozen=True, kw_only=True)
class Training(Settings):
    """How time-series networks are trained. All optimisers are full-batch."""

    optimizer: Annotated[
        Literal["lm", "adam", "sgd"] | None,
        Flag("default: Levenberg–Marquardt (lm), or adam for a network too large for it"),
    ] = None
    lr: Annotated[
        float | None, Flag("the learning rate of adam or sgd (default: suits each)", 0, above=True)
    ] = None
    epochs: Annotated[
        int | None, Flag("updates, at most (default: suits the optimiser)", 1, 100_000)
    ] = None
    patience: Annotated[
        int | None,
        Flag("epochs without progress before a network stops (default: suits the optimiser)", 1),
    ] = None
    activation: Activation = FORECASTING_UNIT


@dataclass(frozen=True, kw_only=True)
class Mackey(Training):
    """The Mackey–Glass series and its embedding."""

    lags: Annotated[tuple[int, ...], LAGS] = (20, 15, 10, 5, 0)
    horizon: Horizon = 5
    rows: Annotated[
        int, Flag("patterns, split 4:1:1 into training, validation and test", 30, 1_000_000)
    ] = 1200
    tau: Annotated[int, Flag("the series' delay τ", 1, 10_000)] = 25
    beta: Annotated[float, Flag("the series' gain β", 0, 100)] = 0.2
    gamma: Annotated[float, Flag("the series' decay γ", 0, 1)] = 0.1
    power: Annotated[float, Flag("the series' exponent n", 0, 100)] = 10.0
    start: Annotated[float, Flag("the series' first value", 0, 100)] = 1.5

    def subject(self) -> dict[str, str]:
        return {"data": "Mackey-Glass"}


@dataclass(frozen=True, kw_only=True)
class Sweep(Mackey):
    resumable = True
