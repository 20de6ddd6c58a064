"""Levenberg–Marquardt: Gauss–Newton steps, damped for each network until they help."""

from functools import reduce

import torch
from torch import Tensor

from .linear_algebra import cholesky_solver, product
from .losses import mean_loss_and_gradient
from .network import Network, distinct_rows, rows_of
from .optimisers import Optimiser
from .passes import chunks, side_by_side
from .rule import PerNetwork
from .thinning import may_thin, thin

MOST_WEIGHTS = 2000
"""The cost grows with the square of the number of weights, and then with the cube."""


class LevenbergMarquardt(Optimiser):
    """Solve (H + λ + μD)v = −g, where H is the Gauss–Newton curvature.

    A step that lowers the penalised loss is taken, and the damping μ falls. Otherwise μ rises and
    the network tries again, with a shorter step nearer the gradient. It has no learning rate.
    """

    START, FALL, RISE, LOWEST, HIGHEST = 1e-2, 2.0, 8.0, 1e-9, 1e4
    """The damping: its first value, the factors by which it moves, and its range."""
    SLOWEST, MEMORY = 2e-3, 0.5
    """A network has converged when no step has gained this share of its loss, with each earlier
    step's gain counted at MEMORY times the next one's. So it has some steps to cross a plateau."""
    EPSILON = 1e-3
    """Still damps the directions in which the inputs do not vary."""
    PROBE = 0.5
    """The share of the step at which the outputs' second derivative is measured."""

    def __init__(self, network: Network, weight_decay: PerNetwork = 0.0):
        super().__init__(network, 1.0, weight_decay)
        self.damping = self.column(self.START)  # (P, 1)
        self.pace = self.column(1.0)  # recent steps' gain, as a share of the loss
        self.steps = self.column(0)

    def step(self, X: Tensor, T: Tensor) -> None:
        mse, slope = mean_loss_and_gradient(self.network, X, T)
        loss, slope = mse + _penalty(self.flat, self.decay), slope + self.decay * self.flat
        sound, redundant = loss.isfinite(), may_thin(X, self.flat.shape[1])
        self.flat[~sound] = torch.nan  # overflow is divergence, not convergence
        # The curvature only steers the step, so it can do without patterns that repeat others.
        if len(rows := (sound & redundant).nonzero()[:, 0]):
            self._descend(rows, loss, slope, X, T, thin(X, turn=int(self.steps[0])))
        if len(rows := (sound & ~redundant).nonzero()[:, 0]):
            self._descend(rows, loss, slope, X, T, X)
        self.damping.clamp_(min=self.LOWEST)
        self.steps += 1

    def _descend(
        self, rows: Tensor, loss: Tensor, slope: Tensor, X: Tensor, T: Tensor, sample: Tensor
    ) -> None:
        """Try steps until each of these networks has found one that helps, or has converged."""
        H = curvature(self.network.with_flat(self.flat[rows]), rows_of(sample, rows))
        while len(rows):
            trial = self._propose(rows, H, slope[rows], rows_of(sample, rows))
            errors = self.network.with_flat(trial).predict(rows_of(X, rows)) - rows_of(T, rows)
            gain = 1 - ((errors**2).mean((1, 2)) + _penalty(trial, self.decay[rows])) / loss[rows]
            better = gain > 0
            moved = rows[better]
            self.flat[moved] = trial[better]
            self.pace[moved] = torch.maximum(gain[better, None], self.pace[moved] * self.MEMORY)
            self.damping[rows] *= torch.where(better, 1 / self.FALL, self.RISE)[:, None]
            again = ~better & ~self.converged()[rows]
            rows, H = rows[again], H[again]

    def _propose(self, rows: Tensor, H: Tensor, slope: Tensor, X: Tensor) -> Tensor:
        """w + v + a/2, where the geodesic acceleration a bends the step along a curved valley.

        a solves the same system as v, with the outputs' second derivative along v in place of the
        residuals. One more forward pass, over the patterns that gave H, measures it.
        """
        w, h = self.flat[rows], self.PROBE
        solve = cholesky_solver(self._damped(rows, H, X))
        v = solve(-slope)
        probed = self.network.with_flat(w + h * v).predict(X)
        _, pull = mean_loss_and_gradient(self.network.with_flat(w), X, probed)
        measured = -pull  # 2Jᵀ(o(w + hv) − o(w))/N
        linear = h * product(H, v[:, :, None])[:, :, 0]  # what a straight valley would give
        return w + v + solve((linear - measured) / h**2)

    def _damped(self, rows: Tensor, H: Tensor, X: Tensor) -> Tensor:
        """H + λ + μD. D is the identity, but for each first-layer unit it is XXᵀ/N + ε.

        So a unit's step is held back by how far it moves the net input. Where inputs correlate, as
        lags do, the small differences between them are then learned as early as their sum.
        """
        _, units, fan_in = self.network.weights[0].shape
        first, damping = units * fan_in, self.damping[rows]
        inputs = distinct_rows(X)[:, -fan_in:]  # without any row of sample weights in front
        system = H.clone()
        diagonal = system.diagonal(dim1=1, dim2=2)
        diagonal += self.decay[rows]
        diagonal[:, :first] += damping * self.EPSILON
        diagonal[:, first:] += damping
        if self.lr.shape[1] > 1:  # a rate for each weight, which is zero for a frozen one
            diagonal.masked_fill_(self.lr[rows] == 0, torch.inf)
        by_unit = system[:, :first, :first].view(-1, units, fan_in, units, fan_in)
        blocks = by_unit.diagonal(dim1=1, dim2=3)  # (P, fan_in, fan_in, units)
        blocks += (damping[:, :, None] * product(inputs, inputs.mT) / X.shape[2])[:, :, :, None]
        return system

    def converged(self) -> Tensor:
        """Steps have all but ceased to gain, or even a tiny one along the gradient fails."""
        return ((self.pace < self.SLOWEST) | (self.damping > self.HIGHEST))[:, 0]


def _penalty(flat: Tensor, decay: Tensor) -> Tensor:
    """(λ/2)‖W‖²"""
    return (decay * flat**2).sum(1) / 2


def jacobian(network: Network, X: Tensor) -> Tensor:
    """∂oₖ/∂w for every output and pattern: (P, parameters, outputs, N).

    This is the backward pass seeded with a one at output k, and δxᵀ left unsummed.
    """
    activity = network.forward(X)
    by_output = []
    for k in range(activity.outputs[-1].shape[1]):
        seed = torch.zeros_like(activity.outputs[-1])
        seed[:, k] = 1
        deltas = network.backward(activity, network.output_delta(activity, seed))
        layers = zip(deltas, activity.inputs, strict=True)
        products = [(delta[:, :, None] * x[:, None]).flatten(1, 2) for delta, x in layers]
        by_output.append(torch.cat(products, 1)[:, :, None])
    return torch.cat(by_output, 2)


def curvature(network: Network, X: Tensor) -> Tensor:
    """The MSE's, 2JᵀJ/N. Chunks are summed, so memory does not grow with N."""
    factor = 2 / (network.weights[-1].shape[1] * X.shape[2])
    parts = (side_by_side(jacobian, network, x).flatten(2) for x, _ in chunks(X, X))
    return reduce(Tensor.add_, (product(J, J.mT) for J in parts)).mul_(factor)
