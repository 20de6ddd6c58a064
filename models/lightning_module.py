"""The LightningModule: a population of regression MLPs with weight decay."""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np
import torch
from lightning.pytorch import LightningModule, Trainer
from lightning.pytorch.utilities import CombinedLoader
from torch import Tensor, nn
from torchmetrics.functional import mean_squared_error

from .activations import FORECASTING_UNIT, HIDDEN_UNITS
from .initialise import initialise
from .lightning_optimizer import RuleOptimizer
from .measures import REGRESSION, measure
from .network import Network, rows_of
from .optimisers import Optimiser
from .rates import rate_for
from .rule import PerNetwork
from .solvers import make_optimiser
from .standardiser import Standardiser

Batch = Sequence[Tensor]
"""Rows of inputs (N, inputs) and of targets (N, 1) or (N,). If each network has data of its own,
both have an axis of networks in front."""


class MLPModule(LightningModule):
    """Networks with the hidden `layers` and one linear output, one for each seed.

    They minimise MSE + (λ/2)‖W‖² with the hand-derived `optimizer`: "lm", "adam" or "sgd".
    `seeds` is how many, or a list of them, and `weight_decay` one λ for all, or one for each.
    Each batch gets `updates` updates, which spares cheap ones most of Lightning's own cost.

    It logs `train/mse`, `val/mse` and `test/mse`: the errors of the networks' mean, which is what
    it predicts. With our data modules the networks see standardised numbers, while inputs, errors
    and predictions keep the series' own units. The rows of other loaders are used as they are.
    """

    rule: Optimiser
    """Holds the networks that are still in training."""

    def __init__(
        self,
        layers: int | Sequence[int] = (8, 6),
        inputs: int = 5,
        optimizer: str = "lm",
        lr: float | None = None,
        weight_decay: PerNetwork = 1e-5,
        seeds: int | Sequence[int] = 1,
        activation: str = FORECASTING_UNIT,
        updates: int = 1,
    ):
        super().__init__()
        layers, weight_decay = np.ravel(layers).tolist(), np.asarray(weight_decay, float).tolist()
        seeds = np.ravel(range(seeds) if isinstance(seeds, int | np.integer) else seeds).tolist()
        self.inputs, self.updates = inputs, updates = int(inputs), int(updates)
        sizes = (inputs, *np.ravel(layers).tolist(), 1)
        if min(*sizes, updates, np.size(seeds)) < 1:
            raise ValueError("layers, inputs, seeds and updates must each be at least 1")
        if not np.min(weight_decay) >= 0 or np.size(weight_decay) not in (1, np.size(seeds)):
            raise ValueError("weight_decay must be at least 0: one number, or one for each seed")
        if activation not in HIDDEN_UNITS:
            raise ValueError(f"activation must be {' or '.join(HIDDEN_UNITS)}, not {activation!r}")
        self.lr = rate_for(optimizer, sizes, lr)
        self.optimizer, self.weight_decay, self.activation = optimizer, weight_decay, activation
        self.save_hyperparameters()
        for name, value in self.hparams.items():  # a checkpoint holds no pickled code
            if isinstance(value, np.ndarray | np.generic | range):
                self.hparams[name] = np.asarray(value).tolist()
        start = initialise(sizes, np.ravel(seeds), activation, "linear")
        self.weights = nn.ParameterList(start.weights)
        self.trained = False
        self.sound = torch.ones(len(start), dtype=torch.bool)
        """False for each network that has diverged."""
        self.standardiser = Standardiser.identity(self.inputs)
        self._prepared: list[tuple[Batch, tuple[Tensor, Tensor]]] = []

    @property
    def network(self) -> Network:
        """The whole population, as a view of the parameters."""
        return Network([W.detach() for W in self.weights], self.activation, "linear")

    def forward(self, x: Tensor) -> Tensor:
        """(N, inputs) → the networks' mean, (N, 1)."""
        x = torch.as_tensor(x)
        each = self.standardiser.predictions(self.network, x)
        mean = each.where(self.sound[:, None], torch.nan).nanmean(0)
        return mean[:, None].to(x.device, x.dtype if x.is_floating_point() else torch.float32)

    def configure_optimizers(self) -> RuleOptimizer:
        if self.weights[0].dtype not in (torch.float32, torch.float64):
            raise ValueError(f"these networks cannot learn in {self.dtype}: use precision=32 or 64")
        self.rule = make_optimiser(self.optimizer, self.network, self.lr or 1.0, self.weight_decay)
        return RuleOptimizer(list(self.weights), self.rule, self.lr or 1.0)

    def training_step(self, batch: Batch, batch_idx: int = 0) -> Tensor | None:
        """Hands the batch to the optimiser, and returns its error before the update."""
        optimizer = cast(RuleOptimizer, self.trainer.optimizers[0])
        optimizer.gather(*self.patterns(batch), self.updates, self.trainer.num_training_batches)
        self.trained = True
        return self._logged("train", batch)

    def backward(self, loss: Tensor, *args: Any, **kwargs: Any) -> None:
        """The optimiser makes its own backward pass."""
        if loss.requires_grad:
            raise ValueError(
                "the updates are derived by hand for the MSE, and follow no other loss"
            )

    def validation_step(self, batch: Batch, batch_idx: int = 0, dataloader_idx: int = 0) -> None:
        self._logged("val", batch)

    def test_step(self, batch: Batch, batch_idx: int = 0, dataloader_idx: int = 0) -> None:
        self._logged("test", batch)

    def predict_step(
        self, batch: Batch | Tensor, batch_idx: int = 0, dataloader_idx: int = 0
    ) -> Tensor:
        return self(batch if isinstance(batch, Tensor) else batch[0])

    def patterns(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """X and T, standardised, in the layout of `network.py`."""
        for known, patterns in self._prepared:
            if batch is known:
                return patterns
        columns = self.standardiser.columns(*batch).to(self.weights[0])
        if len(columns) not in (1, len(self.sound)):
            raise ValueError(f"the data is for {len(columns)} networks: set as many `seeds`")
        if not columns.isfinite().all():
            raise ValueError("a batch holds NaN or infinity: leave those rows out, or fill them in")
        return columns[:, :-1], columns[:, -1:]

    def errors(self, X: Tensor, T: Tensor) -> Tensor:
        """The MSE of each network that is still in training."""
        rows, scale = self.rule.rows, self.standardiser.target_scale
        mse = measure(self.rule.network, rows_of(X, rows), rows_of(T, rows), REGRESSION)["mse"]
        return mse.cpu() * (scale if len(scale) == 1 else scale[rows.cpu()]) ** 2

    def _logged(self, block: str, batch: Batch) -> Tensor | None:
        if self.trainer.barebones:
            return None
        (x, y), (X, _) = batch, self.patterns(batch)
        # Where each network has its own draw of the noise, a mean over them would cancel it.
        predicted = self(x) if len(X) == 1 else self.standardiser.predictions(self.network, x)
        targets = y.cpu().double().reshape(-1, X.shape[2]).expand(len(X), -1).flatten()
        mse = mean_squared_error(predicted.cpu().double().flatten(), targets).float()
        self.log(
            f"{block}/mse", mse, prog_bar=True, on_step=False, on_epoch=True, batch_size=X.shape[2]
        )
        return mse

    def _adopt_scaling(self, *loaders: Any) -> None:
        """Our loaders bring their training block's scaling. Trained weights keep their own."""
        if not self.trained:
            ours = [Standardiser(loader.standardiser) for loader in _our(loaders)]
            self.standardiser = ours[0] if ours else Standardiser.identity(self.inputs)

    def on_train_start(self) -> None:
        """The one batch of each of our loaders never changes, so it is standardised only once."""
        trainer = self.trainer
        _check_fit(trainer, self.lr)
        if trainer.enable_validation and trainer.val_dataloaders is None:  # not asked for yet
            trainer.validating = True
            trainer.fit_loop.epoch_loop.val_loop.setup_data()
            trainer.training = True
        self._adopt_scaling(*(loaders := (trainer.train_dataloader, trainer.val_dataloaders)))
        self._prepared = [(one.batch, self.patterns(one.batch)) for one in _our(loaders)]

    def teardown(self, stage: str) -> None:
        self._prepared = []

    def on_validation_start(self) -> None:
        self._adopt_scaling(self.trainer.val_dataloaders)

    def on_test_start(self) -> None:
        self._adopt_scaling(self.trainer.test_dataloaders)

    def on_predict_start(self) -> None:
        self._adopt_scaling(self.trainer.predict_dataloaders)

    def get_extra_state(self) -> Tensor:
        """`trained`, `sound` and the scaling, which as buffers would be cast, moved and averaged.

        They are one tensor, since people clone and compare the values of a `state_dict`.
        """
        flags = torch.tensor([self.trained, *self.sound], dtype=torch.float64)
        return torch.cat((flags, self.standardiser.matrix.flatten()))

    def set_extra_state(self, state: Any) -> None:
        flags, scaling = state.to("cpu", copy=True).tensor_split([1 + len(self.sound)])
        self.trained, self.sound = bool(flags[0]), flags[1:].bool()
        self.standardiser = Standardiser(scaling.view(-1, self.inputs + 2, self.inputs + 2))

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        """Weight averaging saves a copy of the module that it made before the scaling was known."""
        checkpoint["state_dict"]["_extra_state"] = self.get_extra_state()


def _our(loaders: Sequence[Any]) -> list[Any]:
    """Those of our data modules, among loaders that may come in lists and dicts."""
    return [one for one in CombinedLoader(loaders).flattened if hasattr(one, "standardiser")]


def _check_fit(trainer: Trainer, lr: float | None) -> None:
    """Refuse what would otherwise have no effect."""
    if not isinstance(trainer.optimizers[0], RuleOptimizer):
        raise ValueError(
            "the updates are derived by hand, and leave no gradients for torch's optimisers: "
            'set optimizer="adam" or "sgd", and return super().configure_optimizers()'
        )
    if trainer.gradient_clip_val:
        raise ValueError("the updates are derived by hand, and leave no gradients to clip")
    if trainer.lr_scheduler_configs and lr is None:
        raise ValueError('Levenberg–Marquardt has no lr to schedule: set optimizer="adam" or "sgd"')
