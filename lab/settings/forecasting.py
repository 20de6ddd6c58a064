"""The settings of the forecasting commands."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal

from .flags import Column, Command, Flag, Layers, Noise, Seeds, Settings, Widths

LAGS = Flag(
    "the inputs, as steps back from the newest value (0); one number N means the last N values",
    0,
    10_000,
    count=(1, 400),
    grid=True,
)
DECAY = "λ in MSE + (λ/2)‖W‖² on standardised data, biases left out"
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
    activation: Annotated[Literal["phi", "tanh", "relu"], Flag("the hidden units")] = "phi"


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


@dataclass(frozen=True, kw_only=True)
class FitMackey(Mackey):
    """Fit one architecture to the Mackey–Glass series, and save the mean of its networks."""

    name = "fit_mackey"
    layers: Layers = (8, 6)
    weight_decay: Annotated[float, Flag(DECAY, 0)] = 1e-5
    noise: Noise = 0.0
    noise_on: NoiseOn = "all"


@dataclass(frozen=True, kw_only=True)
class Sweep(Mackey):
    resumable = True
    scheduler: Annotated[str | None, Flag("the address of a Dask scheduler to run on")] = field(
        default=None, compare=False
    )


@dataclass(frozen=True, kw_only=True)
class SweepMackey(Sweep):
    """Select the hidden layer's width and the weight decay on the clean series."""

    name = "sweep_mackey"
    layers: Widths = (1, 2, 3, 4, 5, 6, 7, 8)
    weight_decay: Decays = (0.0, 1e-5, 3e-5, 1e-4, 1e-3)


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
    weight_decay: Decays = (0.0, 1e-4, 3e-4, 1e-3, 3e-3, 1e-2)


@dataclass(frozen=True, kw_only=True)
class SeriesChoices(Training):
    """What is left at None is chosen on the validation block."""

    seeds: Seeds = 10
    lags: Annotated[tuple[int, ...] | None, LAGS] = None
    horizon: Horizon = 1
    layers: Annotated[
        tuple[int, ...] | None, Flag("the hidden layers' widths", 1, 1024, count=(1, 10))
    ] = None
    weight_decay: Annotated[float | None, Flag(DECAY, 0)] = None
    test_size: Annotated[
        float, Flag("the share of the series, at its end, kept for the test", 0.01, 0.5)
    ] = 0.15


@dataclass(frozen=True, kw_only=True)
class FitSeries(SeriesChoices):
    """Fit a forecaster to a series from a file, choosing lags, size and decay on validation."""

    name = "fit_series"
    file: Annotated[Path, Flag("a CSV, TSV, text or xlsx file")] = field(kw_only=False)
    column: Column = None


@dataclass(frozen=True, kw_only=True)
class Forecast(Command):
    """Continue a fitted series past the end of its data, with a 90% band."""

    name = "forecast"
    run: Annotated[Path, Flag("a run of fit-series or fit-mackey")] = field(kw_only=False)
    steps: Annotated[int, Flag("how many steps to forecast", 1, 100_000)] = 20
    data: Annotated[Path | None, Flag("a newer file of the same series to continue")] = None
    column: Column = None
