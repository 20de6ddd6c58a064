"""Lightning's `EarlyStopping`, with patience and best weights for each network."""

import math
from collections.abc import Container
from itertools import islice
from typing import Any, cast

import torch
from lightning.pytorch import LightningModule, Trainer
from lightning.pytorch.callbacks import EarlyStopping
from lightning.pytorch.utilities import CombinedLoader
from torch import Tensor

from perceptron_lab.models.lightning_module import Batch, MLPModule
from perceptron_lab.models.lightning_optimizer import as_one_batch
from perceptron_lab.output.labels import Status

from .monitor import MIN_DELTA, Measurement, Monitor, Stopping


class PopulationEarlyStopping(EarlyStopping):
    """Stops each network of an `MLPModule` on its own error, and the Trainer when none is left.

    Unlike its parent it restores the best weights however training ends, counts patience in
    epochs, starts afresh on each fit, and takes `min_delta` as a share of the error, because
    errors span orders of magnitude. It leaves a diverged network out of the module's mean.
    """

    watch: Monitor

    def __init__(self, patience: int = 30, min_delta: float = MIN_DELTA):
        super().__init__("val/mse", min_delta, patience, check_on_train_epoch_end=False)
        self._resumed: dict[str, Any] = {}
        self._totals: dict[str, Tensor] = {}
        """Of "train" and "val" since the last review: each network's squares, and their count."""

    def setup(self, trainer: Trainer, pl_module: LightningModule, stage: str) -> None:
        if stage == "fit":
            if not isinstance(pl_module, MLPModule):
                raise TypeError("PopulationEarlyStopping needs an MLPModule: use EarlyStopping")
            self._resumed = {}
            vars(self).pop("watch", None)

    def on_train_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        if not trainer.enable_validation:
            raise ValueError("PopulationEarlyStopping needs validation data")
        module = cast(MLPModule, pl_module)
        self.start_watching(module)
        if self._resumed:
            self.watch.load_state(self._resumed)
            # They go on from their last weights, and the checkpoint may have their best.
            module.network[module.rule.rows] = module.rule.network
            trainer.should_stop |= self.watch.finished
        else:
            module.sound.fill_(True)
            self._review_start(trainer, module)

    def _review_start(self, trainer: Trainer, module: MLPModule) -> None:
        """Weights that an earlier fit left may stay the best. And divergence is judged against
        the first loss, which is cheap to get from one batch.
        """
        val = torch.full([len(module.sound)], math.inf, dtype=torch.float64)
        if module.trained:
            loader = CombinedLoader(trainer.val_dataloaders).flattened[0]
            count = trainer.num_val_batches[0]
            batches = islice(loader, None if count == math.inf else int(count))
            val = module.errors(
                *map(as_one_batch, zip(*map(module.patterns, batches), strict=True))
            )
        if trainer.num_training_batches == 1:
            loss = module.errors(*module.patterns(next(iter(trainer.train_dataloader or ()))))
            self.review(trainer.current_epoch, math.inf, loss, val)
        elif val.isfinite().any():
            self.review(trainer.current_epoch, math.inf, val, val)
        trainer.should_stop |= self.watch.finished

    def start_watching(self, module: MLPModule, snapshots: Container[int] = ()) -> None:
        module.on_train_start()  # Lightning would call it after us, and it settles the units
        stopping = Stopping("val_mse", self.patience, self._tolerance)
        unit = module.standardiser.target_scale.numpy() ** 2
        self.watch = Monitor(module.rule, stopping, snapshots, unit)
        self.stopped_epoch, self._totals = 0, {}

    def _tolerance(self, error: Any) -> Any:
        return abs(self.min_delta) * error

    def on_train_batch_end(
        self, trainer: Trainer, pl_module: LightningModule, outputs: Any, batch: Any, batch_idx: int
    ) -> None:
        self._add("train", cast(MLPModule, pl_module), batch)

    def on_validation_batch_end(
        self,
        trainer: Trainer,
        pl_module: LightningModule,
        outputs: Any,
        batch: Any,
        batch_idx: int,
        dataloader_idx: int = 0,
    ) -> None:
        if dataloader_idx == 0 and not self._should_skip_check(trainer):
            self._add("val", cast(MLPModule, pl_module), batch)

    def _add(self, block: str, module: MLPModule, batch: Batch) -> None:
        if not self.watch.finished:
            module.rule.network[:] = module.network[module.rule.rows]  # as callbacks left them
            X, T = module.patterns(batch)
            errors = module.errors(X, T)
            totals = X.shape[2] * torch.stack((errors, torch.ones_like(errors)))
            self._totals[block] = self._totals.get(block, 0) + totals

    def on_train_epoch_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self._totals = {}

    def on_validation_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        if self._should_skip_check(trainer) or self.watch.finished:
            return
        module = cast(MLPModule, pl_module)
        endless = trainer.max_epochs in (None, -1)
        limit = math.inf if endless else cast(int, trainer.max_epochs)
        epoch = trainer.current_epoch + 1
        means = {block: squares / count for block, (squares, count) in self._totals.items()}
        self._totals = {}
        # A fit that resumes at a validation has not trained yet.
        now = self.review(epoch, limit, means.get("train", means["val"]), means["val"])
        if not now.running.all():  # before a checkpoint of this epoch is saved
            self._settle(module, torch.from_numpy(~now.running))
        if self.watch.finished:
            self.stopped_epoch, trainer.should_stop = trainer.current_epoch, True

    def review(self, epoch: int, limit: float, train: Tensor, val: Tensor) -> Measurement:
        return self.watch.review(epoch, {"train_mse": train, "val_mse": val}, limit, recorded=False)

    def _settle(self, module: MLPModule, mask: Tensor) -> None:
        """Give these networks their best weights."""
        module.network[mask] = self.watch.kept[mask]
        module.sound &= torch.from_numpy(self.watch.status != Status.DIVERGED)

    def on_train_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        module = cast(MLPModule, pl_module)
        self._restore(module)
        if not module.sound.any():
            raise FloatingPointError("training diverged in every network: lower lr or weight_decay")

    def on_exception(
        self, trainer: Trainer, pl_module: LightningModule, exception: BaseException
    ) -> None:
        if trainer.state.fn == "fit" and hasattr(self, "watch"):
            self._restore(cast(MLPModule, pl_module))

    def _restore(self, module: MLPModule) -> None:
        """A network that was never validated keeps the weights that it has."""
        self._settle(module, torch.from_numpy(self.watch.lowest).isfinite())

    def state_dict(self) -> dict[str, Any]:
        return self.watch.state() if hasattr(self, "watch") else {}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self._resumed = state_dict

    @property
    def state_key(self) -> str:
        return type(self).__qualname__
