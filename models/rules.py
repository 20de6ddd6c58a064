"""The hand-derived learning rules: perceptron, delta, backprop with momentum, plain descent.

`step` is one update from all the patterns that it is given: a batch, a mini-batch or a single
pattern. `sequence` is one update for each pattern in turn. `network.py` states the layout.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, bmm

from .losses import gradient, loss_of
from .network import Network, chunks
from .replay import Recording

PerNetwork = float | Sequence[float] | np.ndarray
"""One value for all networks, or one for each."""


class Rule:
    """Trains its own copy of a population. Every tensor that it holds has a row a network."""

    def __init__(self, network: Network, lr: PerNetwork):
        self.network = network.clone()
        self.lr = self.column(lr).unsqueeze(2)  # (P, 1, 1)
        self.rows = torch.arange(len(network), device=self.lr.device)
        """Where the networks still in training stood in the original population."""

    def step(self, X: Tensor, T: Tensor) -> None:
        """Update the weights in place. To run in mini-batches it must suit `Recording`."""
        raise NotImplementedError

    def sequence(self, X: Tensor, T: Tensor) -> None:
        self._step_through(X, T, 1)

    def epoch(self, X: Tensor, T: Tensor, batch_size: int | None = None) -> None:
        """One pass over the patterns, in their given order. No batch size means all at once."""
        if batch_size == 1:
            self.sequence(X, T)
        else:
            self._step_through(X, T, batch_size or X.shape[2])

    def _step_through(self, X: Tensor, T: Tensor, size: int) -> None:
        """`step` on each batch in turn. A long run of equal batches replays the first step."""
        replayed = X.shape[2] // size * size if X.shape[2] >= 8 * size else 0
        if replayed:
            # (batches, rows, P, size): one copy loads a batch, and its bias row is contiguous.
            batches = torch.cat((X, T), 1).unfold(2, size, size).permute(2, 1, 0, 3).contiguous()
            current = batches[0].clone()
            x, t = current.transpose(0, 1).split([X.shape[1], T.shape[1]], 1)
            with Recording() as recording:
                self.step(x, t)
            for batch in batches[1:]:
                current.copy_(batch)
                recording.replay()
        for start in range(replayed, X.shape[2], size):
            self.step(X[:, :, start : start + size], T[:, :, start : start + size])

    def converged(self) -> Tensor:
        """(P,): the networks that this rule knows it cannot improve."""
        return torch.zeros_like(self.rows, dtype=torch.bool)

    def keep(self, mask: Tensor) -> None:
        """Drop the other networks and their state, so that they cost no more time."""
        for name, value in vars(self).items():
            if isinstance(value, Tensor | Network):
                setattr(self, name, value[mask])
            elif isinstance(value, list):
                setattr(self, name, [tensor[mask] for tensor in value])

    def column(self, values: PerNetwork) -> Tensor:
        """(P, 1), with the type and device of the weights."""
        column = np.broadcast_to(np.asarray(values, float), len(self.network))[:, None]
        return torch.tensor(column).to(self.network.weights[0])


class PerceptronRule(Rule):
    """One layer, targets ±1. Where t·wᵀx ≤ 0:  Δw = η·t·x."""

    def step(self, X: Tensor, T: Tensor) -> None:
        self._correct(X, T, self._wrong(X, T))

    def sequence(self, X: Tensor, T: Tensor) -> None:
        """Only a mistake changes the weights, so jump from each mistake to the next.

        A jump costs about six plain steps, so it is used only once mistakes are rare.
        """
        if self._wrong(X, T).mean(2).max() > 1 / 6:
            super().sequence(X, T)
            return
        for x, t in chunks(X, T, 32):
            # Counting down from the chunk's size makes the earliest mistake the largest.
            countdown = torch.arange(x.shape[2], 0, -1, dtype=x.dtype, device=x.device)
            ahead = countdown  # zero for the patterns that a unit has passed
            while (first := self._wrong(x, t).mul_(ahead).amax(2, keepdim=True)).any():
                gap = first - countdown  # (P, outputs, N): 0 at the mistake, ≥ 1 after it
                ahead = gap.clamp(0, 1).mul_(countdown)
                self._correct(x, t, gap.eq_(0))

    def _wrong(self, X: Tensor, T: Tensor) -> Tensor:
        (W,) = self.network.weights
        return bmm(W, X).mul_(T).le_(0)

    def _correct(self, X: Tensor, T: Tensor, wrong: Tensor) -> None:
        (W,) = self.network.weights
        W.addcmul_(self.lr, bmm(wrong.mul_(T), X.mT))


class DeltaRule(Rule):
    """One linear layer:  ΔW = −η(WX − T)Xᵀ."""

    def step(self, X: Tensor, T: Tensor) -> None:
        (W,) = self.network.weights
        W.sub_(self.lr * bmm(bmm(W, X) - T, X.mT))

    def sequence(self, X: Tensor, T: Tensor) -> None:
        """Pattern i meets the error eᵢ = Wxᵢ − tᵢ − η Σⱼ eⱼ(xⱼ·xᵢ), summed over earlier j.

        That is a unit-triangular system in the errors, so one solve replaces the loop.
        """
        (W,) = self.network.weights
        for x, t in chunks(X, T, 32):
            overlaps = bmm(self.lr * x.mT, x)  # (P, N, N)
            errors = torch.linalg.solve_triangular(
                overlaps, bmm(W, x) - t, upper=True, left=False, unitriangular=True
            )
            W.sub_(self.lr * bmm(errors, x.mT))


class Backprop(Rule):
    """Any depth, with the gradient δXᵀ summed over the patterns and smoothed by momentum."""

    def __init__(self, network: Network, lr: PerNetwork, momentum: float = 0.9):
        super().__init__(network, lr)
        self.momentum = momentum
        self.velocities = [torch.zeros_like(W) for W in network.weights]

    def step(self, X: Tensor, T: Tensor) -> None:
        slopes = gradient(self.network, X, T)
        for W, velocity, slope in zip(self.network.weights, self.velocities, slopes, strict=True):
            descend_with_momentum(W, velocity, slope, self.lr, self.momentum)


def descend_with_momentum(
    W: Tensor, velocity: Tensor, slope: Tensor, lr: Tensor, momentum: float
) -> None:
    """Θ ← αΘ − (1 − α)δXᵀ, then W ← W + ηΘ. This is not torch's default momentum."""
    velocity.lerp_(slope.neg_(), 1 - momentum)
    W.addcmul_(lr, velocity)


class GradientDescent(Rule):
    """Any depth, on the mean loss of the patterns:  W ← W − η·δXᵀ/N."""

    def step(self, X: Tensor, T: Tensor) -> None:
        network, loss = self.network, loss_of(self.network)
        activity = network.forward(X)
        # The backward pass is linear in δ, so η is applied once, at the output.
        deltas = network.backward(activity, loss.delta(network, activity, T).mul_(self.lr))
        mean = loss.to_mean(T)
        for W, delta, x in zip(network.weights, deltas, activity.inputs):  # noqa: B905
            W.baddbmm_(delta, x.mT, alpha=-mean)
