"""Lightning's `EarlyStopping`, with patience and best weights for each network."""

from collections.abc import Container
from typing import cast

from lightning.pytorch import LightningModule, Trainer
from lightning.pytorch.callbacks import EarlyStopping

from perceptron_lab.models.lightning_module import PopulationModule
from perceptron_lab.output import progress

from .monitor import Monitor, Stopping


class PopulationEarlyStopping(EarlyStopping):
    """Stops each network on its own, and the Trainer when none is left.

    Unlike its parent it restores the best weights however training ends, counts patience in
    epochs, starts afresh on each fit, and takes `min_delta` as a share of the error, because
    errors span orders of magnitude.
    """

    watch: Monitor

    def __init__(self, patience: int, min_delta: float = 0.0, snapshots: Container[int] = ()):
        super().__init__("val_mse", min_delta, patience, check_on_train_epoch_end=False)
        self.snapshots = snapshots

    def on_train_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        share = abs(self.min_delta)
        stopping = Stopping(self.monitor, self.patience, lambda error: share * error)
        self.watch = Monitor(cast(PopulationModule, pl_module).rule, stopping, self.snapshots)
        self.stopped_epoch = 0

    def on_validation_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        if self._should_skip_check(trainer):
            return
        module = cast(PopulationModule, pl_module)
        last = module.epoch == module.epochs
        errors = {name: module.errors[name] for name in ("train_mse", "val_mse")}
        self.watch.review(module.epoch, errors, last)
        progress.within_task(module.epoch / module.epochs)
        if self.watch.finished:
            self.stopped_epoch = module.epoch
        trainer.should_stop |= self.watch.finished or last

    def on_train_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        cast(PopulationModule, pl_module).network[:] = self.watch.kept

    def on_exception(
        self, trainer: Trainer, pl_module: LightningModule, exception: BaseException
    ) -> None:
        if hasattr(self, "watch"):
            self.on_train_end(trainer, pl_module)
