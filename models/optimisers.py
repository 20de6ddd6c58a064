"""First-order optimisers of the penalised loss: the mean loss + (λ/2)‖W‖², biases left out."""

import torch
from torch import Tensor

from .losses import mean_loss_and_gradient
from .network import Network
from .rule import PerNetwork, Rule


class Optimiser(Rule):
    """A rule that sees each network's weights as one row of `flat`, which `network` views."""

    def __init__(self, network: Network, lr: PerNetwork, weight_decay: PerNetwork = 0.0):
        super().__init__(network, lr)
        self.lr = self.column(lr)  # (P, 1)
        self.flat = network.flat()  # (P, parameters)
        self.network = network.with_flat(self.flat)
        self.decay = self.column(weight_decay) * network.decayed()  # λ, or 0 for a bias

    def slope(self, X: Tensor, T: Tensor) -> Tensor:
        """g = ∇(mean loss) + λw"""
        _, gradient = mean_loss_and_gradient(self.network, X, T)
        return gradient + self.decay * self.flat

    def keep(self, mask: Tensor) -> None:
        super().keep(mask)
        self.network = self.network.with_flat(self.flat)


class Momentum(Optimiser):
    """Θ ← αΘ − (1 − α)g,  w ← w + ηΘ: the same momentum as `Backprop`."""

    def __init__(
        self,
        network: Network,
        lr: PerNetwork,
        weight_decay: PerNetwork = 0.0,
        momentum: float = 0.9,
    ):
        super().__init__(network, lr, weight_decay)
        self.momentum = momentum
        self.velocity = torch.zeros_like(self.flat)

    def step(self, X: Tensor, T: Tensor) -> None:
        self.velocity[:] = self.momentum * self.velocity - (1 - self.momentum) * self.slope(X, T)
        self.flat += self.lr * self.velocity


class Adam(Optimiser):
    """m ← β₁m + (1 − β₁)g,  v ← β₂v + (1 − β₂)g²,  w ← w − η·m̂ / (√v̂ + ε).

    The hats divide by 1 − βᵗ, which undoes the pull of the zero start. Torch's Adam has one
    learning rate for a whole tensor and cannot drop rows, so a population needs its own.
    """

    BETA1, BETA2, EPSILON = 0.9, 0.999, 1e-8

    def __init__(self, network: Network, lr: PerNetwork, weight_decay: PerNetwork = 0.0):
        super().__init__(network, lr, weight_decay)
        self.m, self.v = torch.zeros_like(self.flat), torch.zeros_like(self.flat)
        self.beta1_t, self.beta2_t = self.column(1), self.column(1)  # β₁ᵗ and β₂ᵗ

    def step(self, X: Tensor, T: Tensor) -> None:
        g = self.slope(X, T)
        self.m[:] = self.BETA1 * self.m + (1 - self.BETA1) * g
        self.v[:] = self.BETA2 * self.v + (1 - self.BETA2) * g * g
        self.beta1_t *= self.BETA1
        self.beta2_t *= self.BETA2
        m_hat, v_hat = self.m / (1 - self.beta1_t), self.v / (1 - self.beta2_t)
        self.flat -= self.lr * m_hat / (v_hat.sqrt() + self.EPSILON)
