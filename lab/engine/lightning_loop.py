"""Fits one population to a forecasting problem, with a Lightning Trainer."""

import logging
import signal
import warnings
from collections.abc import Container, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd
import torch
from lightning.pytorch import Trainer
from lightning.pytorch.plugins.environments import LightningEnvironment
from lightning.pytorch.utilities.exceptions import SIGTERMException

from perceptron_lab.datamodules.errors import InputError
from perceptron_lab.datamodules.series_datamodule import SeriesDataModule
from perceptron_lab.datamodules.windows import Problem
from perceptron_lab.forecasting.settings import Training
from perceptron_lab.models.initialise import initialise, parameter_count
from perceptron_lab.models.levenberg_marquardt import MOST_WEIGHTS
from perceptron_lab.models.lightning_module import PopulationModule

from .early_stopping import PopulationEarlyStopping
from .history import History
from .resources import one_thread

LM_DEFAULT_UP_TO = 500
"""With more weights than this, Adam is the quicker."""

MIN_GAIN = 0.001
"""The share by which the validation error must fall to renew a network's patience."""


class Schedule(NamedTuple):
    optimizer: str
    lr: float
    epochs: int
    patience: int


SCHEDULES = {
    "lm": Schedule("lm", float("nan"), 150, 30),
    "adam": Schedule("adam", 0.03, 5000, 500),
    "sgd": Schedule("sgd", 0.3, 10_000, 1000),
}


def schedule_for(settings: Training, sizes: tuple[int, ...]) -> Schedule:
    """The settings' own choices, completed with the optimiser's defaults."""
    weights = parameter_count(sizes)
    optimizer = settings.optimizer or ("lm" if weights <= LM_DEFAULT_UP_TO else "adam")
    if optimizer == "lm" and weights > MOST_WEIGHTS:
        raise InputError(
            f"--optimizer lm takes at most {MOST_WEIGHTS:,} weights, not {weights:,}: "
            "use --optimizer adam"
        )
    if optimizer == "lm" and settings.lr is not None:
        raise InputError("Levenberg–Marquardt has no --lr: add --optimizer adam or sgd to use one")
    default = SCHEDULES[optimizer]
    # Adam moves every weight by about η, so a wide layer needs a smaller one.
    lr = settings.lr or default.lr * min(1, 16 / max(sizes[1:]))
    epochs, patience = settings.epochs or default.epochs, settings.patience or default.patience
    return Schedule(optimizer, lr, epochs, patience)


@dataclass(frozen=True)
class Population:
    """Networks of one shape on one problem."""

    problem: Problem
    sizes: tuple[int, ...]
    labels: pd.DataFrame
    """A row a network, with at least `seed`, `noise_seed` and `weight_decay`."""
    schedule: Schedule
    activation: str = "phi"
    device: str = "cpu"
    snapshots: Container[int] = ()


@one_thread()
def fit(population: Population) -> History:
    """The best weights on validation, and the curves, with errors in the series' own units."""
    labels, schedule = population.labels, population.schedule
    noise_seeds = labels["noise_seed"].tolist()
    shared = not population.problem.noise or len(set(noise_seeds)) == 1
    data = SeriesDataModule(population.problem, noise_seeds[:1] if shared else noise_seeds)
    network = initialise(population.sizes, labels["seed"], population.activation, "linear")
    if population.problem.frame != "plain":
        network.weights[-1].zero_()  # start as the linear part, and leave it only for a gain
    decay = labels["weight_decay"].to_numpy()
    module = PopulationModule(network, schedule.optimizer, schedule.lr, decay, schedule.epochs)
    stopping = PopulationEarlyStopping(schedule.patience, MIN_GAIN, population.snapshots)

    with quietly():
        _run(_trainer(module, stopping, torch.device(population.device)), module, data)

    history = stopping.watch.history(labels)
    for name in history.curves:
        history.curves[name] = history.curves[name] * data.scaling.scale.ravel() ** 2
        history.table[name] *= data.scaling.scale.ravel() ** 2
    return history


def _trainer(
    module: PopulationModule, stopping: PopulationEarlyStopping, device: torch.device
) -> Trainer:
    return Trainer(
        accelerator=device.type,
        devices=[device.index or 0] if device.type == "cuda" else 1,
        plugins=[LightningEnvironment()],  # or a cluster's variables would change the run
        max_epochs=module.trainer_epochs,
        callbacks=[stopping],
        num_sanity_val_steps=0,
        logger=False,  # TensorBoard is written from the result, like every other view of it
        enable_checkpointing=False,
        enable_progress_bar=False,
        enable_model_summary=False,
    )


def _run(trainer: Trainer, module: PopulationModule, data: SeriesDataModule) -> None:
    """Lightning exits with 0 on SIGTERM, and on Ctrl-C ends even a notebook's kernel."""
    on_interrupt = signal.getsignal(signal.SIGINT)
    try:
        trainer.fit(module, datamodule=data)
    except SIGTERMException:
        raise SystemExit(128 + signal.SIGTERM) from None
    except SystemExit as error:
        if not isinstance(error.__context__, KeyboardInterrupt):
            raise
        signal.signal(signal.SIGINT, on_interrupt)
        raise KeyboardInterrupt from None


@contextmanager
def quietly() -> Iterator[None]:
    """Hide Lightning's banners, and its advice on things that are so by design."""
    loggers = [logging.getLogger(name) for name in ("lightning.pytorch", "lightning.fabric")]
    levels = [logger.level for logger in loggers]
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="lightning")
        try:
            for logger in loggers:
                logger.setLevel(logging.ERROR)
            yield
        finally:
            for logger, level in zip(loggers, levels, strict=True):
                logger.setLevel(level)
