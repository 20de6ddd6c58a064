"""The hand-derived learning rules. `network.py` states the layout of X, T and W."""

import torch
from torch import Tensor

from .losses import loss_of
from .network import Network
from .rule import GradientRule, PerNetwork, Rule


class PerceptronRule(Rule):
    """One layer, targets ±1. Where t·wᵀx ≤ 0:  Δw = η·t·x."""

    def step(self, X: Tensor, T: Tensor) -> None:
        (W,) = self.network.weights
        wrong = T * (W @ X) <= 0
        W += self.lr * (wrong * T) @ X.mT


class DeltaRule(GradientRule):
    """One linear layer:  ΔW = −η(WX − T)Xᵀ."""

    def step(self, X: Tensor, T: Tensor) -> None:
        (W,) = self.network.weights
        slope = (W @ X - T) @ X.mT
        W -= self.lr * self.with_decay(slope, W, T)


class Backprop(GradientRule):
    """Any depth, on the summed loss, with momentum:  Θ ← αΘ − (1 − α)δXᵀ,  W ← W + ηΘ."""

    def __init__(
        self,
        network: Network,
        lr: PerNetwork,
        momentum: float = 0.9,
        weight_decay: PerNetwork = 0.0,
    ):
        super().__init__(network, lr, weight_decay)
        self.momentum = momentum
        self.velocities = [torch.zeros_like(W) for W in network.weights]

    def step(self, X: Tensor, T: Tensor) -> None:
        slopes = self.slopes(X, T)
        for W, velocity, slope in zip(self.network.weights, self.velocities, slopes, strict=True):
            velocity[:] = self.smoothed(velocity, self.with_decay(slope, W, T))
            W += self.lr * velocity

    def smoothed(self, velocity: Tensor, slope: Tensor) -> Tensor:
        """This is not torch's default momentum, which lacks the factor 1 − α."""
        return self.momentum * velocity - (1 - self.momentum) * slope


class GradientDescent(GradientRule):
    """Any depth, on the mean loss:  W ← W − η·δXᵀ/N, times 2/K for the MSE of K outputs."""

    def step(self, X: Tensor, T: Tensor) -> None:
        mean = loss_of(self.network).to_mean(T)
        for W, slope in zip(self.network.weights, self.slopes(X, T), strict=True):
            W -= self.lr * mean * self.with_decay(slope, W, T)


RULES: dict[str, type[Rule]] = {
    "perceptron": PerceptronRule,
    "delta": DeltaRule,
    "backprop": Backprop,
    "descent": GradientDescent,
}
