"""The LightningModule: a population of regression MLPs, trained full-batch with weight decay."""

import torch
from lightning.pytorch import LightningModule
from torch import Tensor, nn
from torchmetrics.functional import mean_squared_error

from .network import Network, rows_of, with_bias
from .rules import PerNetwork, Rule
from .solvers import make_optimiser

Batch = tuple[Tensor, Tensor]
"""Standardised inputs (D, inputs, N) and targets (D, 1, N). D is P, or 1 for shared data."""


class PopulationModule(LightningModule):
    """Steps the hand-derived optimiser itself, so Lightning needs neither autograd nor torch.optim.

    Lightning's epoch 0 only measures the untrained networks. Each later one makes `stride`
    full-batch updates, which spares cheap updates most of Lightning's own cost.
    """

    rule: Rule

    def __init__(
        self,
        network: Network,
        optimizer: str = "lm",
        lr: PerNetwork = 0.03,
        weight_decay: PerNetwork = 0.0,
        epochs: int = 100,
    ):
        super().__init__()
        self.automatic_optimization = False
        self.weights = nn.ParameterList(nn.Parameter(W.clone(), False) for W in network.weights)
        self.activations = network.hidden, network.output
        self.optimizer, self.lr, self.weight_decay = optimizer, lr, weight_decay
        self.epochs, self.stride = epochs, 1 if optimizer == "lm" else 10
        self.epoch = 0
        """Full-batch updates made so far."""
        self.errors: dict[str, Tensor] = {}
        """The latest `train_mse` and `val_mse` of each network still in training."""

    @property
    def network(self) -> Network:
        """The whole population, as a view of the parameters."""
        return Network([W.data for W in self.weights], *self.activations)

    @property
    def trainer_epochs(self) -> int:
        """The Trainer's `max_epochs` that makes `epochs` updates."""
        return 1 + -(-self.epochs // self.stride)

    def forward(self, inputs: Tensor) -> Tensor:
        return self.network.predict(with_bias(inputs))

    def configure_optimizers(self) -> None:
        self.epoch = 0
        self.rule = make_optimiser(self.optimizer, self.network, self.lr, self.weight_decay)

    @torch.inference_mode()
    def training_step(self, batch: Batch) -> None:
        X, T = self._patterns(batch)
        while self.epoch < min(self.current_epoch * self.stride, self.epochs):
            self.rule.step(X, T)
            self.epoch += 1
        self.network[self.rule.rows] = self.rule.network
        self._measure("train", X, T)

    def validation_step(self, batch: Batch) -> None:
        self._measure("val", *self._patterns(batch))

    def _patterns(self, batch: Batch) -> tuple[Tensor, Tensor]:
        inputs, targets = batch
        return rows_of(with_bias(inputs), self.rule.rows), rows_of(targets, self.rule.rows)

    def _measure(self, block: str, X: Tensor, T: Tensor) -> None:
        # To torchmetrics the networks are the outputs of one model: (N, P).
        outputs, targets = self.rule.network.predict(X)[:, 0].T, T[:, 0].T
        errors = mean_squared_error(outputs, targets, num_outputs=len(X)).reshape(-1)
        self.errors[f"{block}_mse"] = errors
        if self.logger:
            self.log(f"{block}/mse", errors.median(), on_step=False, on_epoch=True, batch_size=1)
