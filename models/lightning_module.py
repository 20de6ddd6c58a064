"""The LightningModule: a population of regression MLPs with weight decay."""

import math
from collections.abc import Sequence
from typing import Any, cast

import numpy as np
import torch
from lightning.pytorch import LightningModule
from torch import Tensor, nn
from torchmetrics.functional import mean_squared_error

from .activations import FORECASTING_UNIT, HIDDEN_UNITS
from .initialise import initialise
from .lightning_optimizer import RuleOptimizer
from .network import Network, rows_of
from .optimisers import Optimiser
from .rates import rate_for
from .rule import PerNetwork
from .solvers import make_optimiser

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
    trained: Tensor
    sound: Tensor
    """False for each network that has diverged."""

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
        self.automatic_optimization = False
        start = initialise(sizes, np.ravel(seeds), activation, "linear")
        self.weights = nn.ParameterList(nn.Parameter(W, requires_grad=False) for W in start.weights)
        self.register_buffer("trained", torch.tensor(False))
        self.register_buffer("sound", torch.ones(len(start), dtype=torch.bool))
        self.standardiser = torch.eye(self.inputs + 2, dtype=torch.float64)[None]
        """Maps the column (x, 1, y) to what the networks see. As a buffer it would move to the
        device and type of the weights, and so lose the digits of a series far from zero."""
        self._totals: dict[str, np.ndarray] = {}
        self._prepared: list[tuple[Batch, tuple[Tensor, Tensor]]] = []

    @property
    def network(self) -> Network:
        """The whole population, as a view of the parameters."""
        return Network([W.detach() for W in self.weights], self.activation, "linear")

    @property
    def target_scale(self) -> Tensor:
        """The series' units in one unit of the networks' output: (P,), or (1,) for all."""
        return 1 / self.standardiser[:, -1, -1]

    def forward(self, x: Tensor) -> Tensor:
        """(N, inputs) → the networks' mean, (N, 1)."""
        x = torch.as_tensor(x)
        columns = self._standardised(x, x.new_zeros(x.shape[:-1]))
        X, zero = columns[:, :-1], columns[:, -1]  # where a target of zero falls
        mean = self._mean(self._outputs(self.network, X) - zero * self.target_scale[:, None])
        return mean[:, None].to(x.device, x.dtype if x.is_floating_point() else torch.float32)

    def configure_optimizers(self) -> RuleOptimizer:
        if self.weights[0].dtype not in (torch.float32, torch.float64):
            raise ValueError(f"these networks cannot learn in {self.dtype}: use precision=32 or 64")
        self.rule = make_optimiser(self.optimizer, self.network, self.lr or 1.0, self.weight_decay)
        return RuleOptimizer(self.parameters(), self.rule, self.lr or 1.0)

    def training_step(self, batch: Batch) -> None:
        X, T = self.patterns(batch)
        self.optimizers().step(  # type: ignore[union-attr]
            X=X, T=T, updates=self.updates, batches=self.trainer.num_training_batches
        )
        self.network[self.rule.rows] = self.rule.network
        self.trained.fill_(True)
        self._measure("train", X, T)

    def validation_step(self, batch: Batch) -> None:
        self._measure("val", *self.patterns(batch))

    def test_step(self, batch: Batch) -> None:
        self._measure("test", *self.patterns(batch))

    def predict_step(self, batch: Batch | Tensor) -> Tensor:
        return self(batch if isinstance(batch, Tensor) else batch[0])

    def patterns(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """X and T, standardised, in the layout of `network.py`."""
        for known, patterns in self._prepared:
            if batch is known:
                return patterns
        columns = self._standardised(*batch).to(self.weights[0])
        return columns[:, :-1], columns[:, -1:]

    def errors(self, X: Tensor, T: Tensor) -> Tensor:
        """The MSE of each network that is still in training."""
        rows = self.rule.rows
        mse = ((self.rule.network.predict(rows_of(X, rows)) - rows_of(T, rows)) ** 2).mean((1, 2))
        scale = self.target_scale
        return mse.cpu() * (scale if len(scale) == 1 else scale[rows.cpu()]) ** 2

    def epoch_errors(self, block: str) -> Tensor:
        """The same over all of this epoch's batches of "train" or "val"."""
        squares, patterns = self._totals[block][:, self.rule.rows.cpu().numpy()]
        return torch.from_numpy(squares / patterns)

    def _measure(self, block: str, X: Tensor, T: Tensor) -> None:
        count = X.shape[2]
        if self.trainer.state.fn == "fit" and len(rows := self.rule.rows.cpu().numpy()):
            totals = self._totals.setdefault(block, np.zeros((2, len(self.sound))))
            totals[0, rows] += count * self.errors(X, T).numpy()
            totals[1, rows] += count
        if not self.trainer.barebones:
            outputs, targets = self._outputs(self.network, X), self._in_own_units(T[:, 0])
            if len(X) == 1:  # a mean over different draws of the noise would cancel it
                outputs = self._mean(outputs)[None]
            mse = mean_squared_error(outputs.contiguous(), targets.contiguous()).float()
            self.log(
                f"{block}/mse", mse, prog_bar=True, on_step=False, on_epoch=True, batch_size=count
            )

    def _standardised(self, x: Tensor, y: Tensor) -> Tensor:
        """(P or 1, inputs + 2, N) in float64: the inputs, the bias row and the targets."""
        if x.shape[-1:] != (self.inputs,) or y.numel() != math.prod(x.shape[:-1]):
            raise ValueError(
                f"this module takes rows of {self.inputs} inputs with one target each, not inputs "
                f"of shape {tuple(x.shape)}: set `inputs` to the number of lags"
            )
        if x.ndim == 3 and len(x) not in (1, len(self.sound)):
            raise ValueError(f"the data is for {len(x)} networks: give the module as many `seeds`")
        x = torch.atleast_2d(x).cpu().double()
        y = y.cpu().double().reshape(*x.shape[:-1], 1)
        return self.standardiser @ torch.cat((x, torch.ones_like(y), y), -1).mT

    def _outputs(self, network: Network, X: Tensor) -> Tensor:
        return self._in_own_units(network.predict(X.to(self.weights[0]))[:, 0])

    def _in_own_units(self, values: Tensor) -> Tensor:
        return values.cpu().double() * self.target_scale[:, None]

    def _mean(self, outputs: Tensor) -> Tensor:
        return outputs.where(self.sound.cpu()[:, None], torch.nan).nanmean(0)

    def _adopt_scaling(self, loader: Any) -> None:
        """Our loaders bring their training block's scaling. Trained weights keep their own."""
        if not self.trained:
            self.standardiser = getattr(loader, "standardiser", self.standardiser)

    def on_train_start(self) -> None:
        """The one batch of each of our loaders never changes, so it is standardised only once."""
        loaders: list[Any] = [self.trainer.train_dataloader, self.trainer.val_dataloaders]
        self._adopt_scaling(loaders[0])
        batches = [loader.batch for loader in loaders if hasattr(loader, "standardiser")]
        self._prepared = [(batch, self.patterns(batch)) for batch in batches]

    def teardown(self, stage: str) -> None:
        self._prepared = []

    def on_validation_start(self) -> None:
        self._totals.pop("val", None)
        if self.trainer.state.fn != "fit" or self.trainer.sanity_checking:
            self._adopt_scaling(self.trainer.val_dataloaders)

    def on_test_start(self) -> None:
        self._adopt_scaling(self.trainer.test_dataloaders)

    def on_predict_start(self) -> None:
        self._adopt_scaling(self.trainer.predict_dataloaders)

    def on_train_epoch_start(self) -> None:
        self._totals.pop("train", None)

    def transfer_batch_to_device(
        self, batch: Any, device: torch.device, dataloader_idx: int
    ) -> Any:
        """It moves once it is standardised, because some devices lack float64."""
        return batch

    def get_extra_state(self) -> Tensor:
        return self.standardiser

    def set_extra_state(self, state: Any) -> None:
        self.standardiser = cast(Tensor, state).cpu()
