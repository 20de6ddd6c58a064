"""The loop of the forecasting networks: a Lightning Trainer, with early stopping."""

import logging
import signal
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, Self, cast

import numpy as np
import torch
from lightning.pytorch import LightningModule, Trainer
from lightning.pytorch.plugins.environments import LightningEnvironment
from lightning.pytorch.utilities.exceptions import SIGTERMException
from torch import Tensor

from perceptron_lab.datamodules.series_datamodule import SeriesDataModule
from perceptron_lab.datamodules.windows import Problem
from perceptron_lab.models.initialise import parameter_count
from perceptron_lab.models.lightning_module import MLPModule
from perceptron_lab.models.network import Network
from perceptron_lab.models.passes import CHUNK

from .early_stopping import PopulationEarlyStopping
from .history import History
from .job import Job, Size
from .monitor import Measurement
from .resources import one_core, shared

FIRST_ORDER_UPDATES = 10
"""Updates of Adam or descent between validations. One costs less than Lightning's own epoch."""

EPOCH_WORK = 4e7
"""The multiplications that take as long as the Python around one update."""

DENSE_EPOCHS = 500
"""Curves keep this many epochs in full, and then ever fewer: about 3,000 of 100,000."""


@dataclass(frozen=True, kw_only=True)
class LightningJob(Job):
    """Networks on one forecasting problem, which keep their best weights on validation.

    The labels hold at least `seed`, `noise_seed` and `weight_decay`. An epoch is one update.
    """

    problem: Problem
    layers: tuple[int, ...]
    activation: str
    optimizer: str
    lr: float | None
    epochs: int
    patience: int
    start: Network | None = None
    """Weights to go on from, a network for each label."""
    lm_updates: int = 1
    """Levenberg–Marquardt's updates between validations."""

    def take(self, rows: np.ndarray) -> Self:
        return replace(super().take(rows), start=self.start and self.start[torch.tensor(rows)])

    @property
    def updates(self) -> int:
        return self.lm_updates if self.optimizer == "lm" else FIRST_ORDER_UPDATES

    @property
    def noise_seeds(self) -> list[int]:
        """One for each network, or one for all if they see the same series."""
        seeds = self.labels["noise_seed"].tolist()
        return seeds if self.problem.noise and len(set(seeds)) > 1 else seeds[:1]

    def size(self) -> Size:
        problem = self.problem
        sizes = (len(problem.lags), *self.layers, 1)
        weights = parameter_count(sizes)
        rows = min(problem.edges[1] - problem.edges[0], problem.most or problem.edges[1])
        width = weights if self.optimizer == "lm" else sum(sizes)
        return Size(
            weights,
            patterns=rows,
            data=2 * (sizes[0] + 2) * rows,  # in float64
            shares_data=len(self.noise_seeds) == 1,
            working=width * max(width, min(rows, CHUNK)),
            record=4 * min(self.epochs, 7 * DENSE_EPOCHS) + len(self.snapshots) * weights,
            work=weights * rows * self.epochs * (weights / 8 if self.optimizer == "lm" else 3),
            overhead=EPOCH_WORK * self.epochs / (1 if self.optimizer == "lm" else self.updates),
        )

    @one_core()
    def train(self, device: str, tell: Callable[[Measurement], None]) -> History:
        module = MLPModule(
            self.layers,
            len(self.problem.lags),
            self.optimizer,
            self.lr,
            self.labels["weight_decay"].to_numpy(),
            self.labels["seed"].tolist(),
            self.activation,
            updates=self.updates,
        )
        if self.start:
            module.network[:] = self.start
        elif self.problem.frame != "plain":
            module.network.weights[-1].zero_()  # start as the linear part, and leave it for a gain
        data, place = SeriesDataModule(self.problem, seed=self.noise_seeds), torch.device(device)
        stopping = _Reporting(self, data, tell)
        with quietly(), _plain_signals():
            Trainer(
                accelerator=place.type,
                devices=[place.index or 0] if place.type == "cuda" else 1,
                plugins=[LightningEnvironment()],  # or a cluster's variables would change the run
                max_epochs=-(-self.epochs // module.updates),
                callbacks=[stopping],
                limit_val_batches=0,  # the callback validates
                barebones=True,  # our listeners draw the bar and write to TensorBoard
            ).fit(module, data)
        return stopping.watch.history(self.labels)


class _Reporting(PopulationEarlyStopping):
    """Also keeps the curves, from the untrained networks on, and tells of each measurement.

    It measures the one validation batch itself. Entering Lightning's loop for that would take
    longer than a few networks' update.
    """

    def __init__(
        self, job: LightningJob, data: SeriesDataModule, tell: Callable[[Measurement], None]
    ):
        super().__init__(job.patience)
        self.job, self.data, self.tell, self.due = job, data, tell, 0.0

    def on_train_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self.start_watching(module := cast(MLPModule, pl_module), self.job.snapshots)
        loaders = self.data.train_dataloader(), self.data.val_dataloader()
        self.sets = [module.patterns(loader.batch) for loader in loaders]
        self._measure(trainer, module, 0)

    def on_train_epoch_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        left = self.job.epochs - trainer.current_epoch * self.job.updates
        cast(MLPModule, pl_module).updates = min(self.job.updates, left)

    def on_train_batch_end(
        self, trainer: Trainer, pl_module: LightningModule, outputs: Any, batch: Any, batch_idx: int
    ) -> None:
        epoch = (trainer.current_epoch + 1) * self.job.updates
        self._measure(trainer, cast(MLPModule, pl_module), epoch)

    def _measure(self, trainer: Trainer, module: MLPModule, epoch: int) -> None:
        errors = (module.errors(X, T) for X, T in self.sets)
        self.review(min(epoch, self.job.epochs), self.job.epochs, *errors)
        trainer.should_stop |= self.watch.finished

    def review(self, epoch: int, limit: float, train: Tensor, val: Tensor) -> Measurement:
        if recorded := epoch >= self.due:
            self.due = epoch * (1 + 1 / DENSE_EPOCHS)
        now = self.watch.review(epoch, {"train_mse": train, "val_mse": val}, limit, recorded)
        self.tell(now)
        return now

    def on_train_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        """The history has the best weights. Whether any network survives is the study's matter."""


@contextmanager
def _plain_signals() -> Iterator[None]:
    """Lightning exits with 0 on SIGTERM, and on Ctrl-C ends even a notebook's kernel."""
    on_interrupt = signal.getsignal(signal.SIGINT)
    try:
        yield
    except SIGTERMException:
        raise SystemExit(128 + signal.SIGTERM) from None
    except SystemExit as error:
        if not isinstance(error.__context__, KeyboardInterrupt):
            raise
        signal.signal(signal.SIGINT, on_interrupt)
        raise KeyboardInterrupt from None


@shared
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
