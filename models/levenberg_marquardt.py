"""Levenberg–Marquardt: Gauss–Newton steps, damped for each network until they help."""

from collections.abc import Callable

import torch
from torch import Tensor, bmm
from torch.nn.functional import pad

from .losses import SQUARED_ERROR, mean_gradient, mean_loss
from .network import Activity, Network, rows_of
from .optimisers import Optimiser
from .passes import chunks
from .rule import PerNetwork

MOST_WEIGHTS = 2000
"""The cost grows with the square of the number of weights, and then with the cube."""


def jacobian(network: Network, activity: Activity, out: Tensor) -> Tensor:
    """Fill `out`, (P, parameters, outputs, N), with ∂oₖ/∂w for every output and pattern.

    This is the backward pass seeded with a one at output k, and δxᵀ left unsummed.
    """
    output = activity.outputs[-1]
    for k in range(output.shape[1]):
        seed = torch.zeros_like(output)
        seed[:, k] = 1
        deltas = network.backward(activity, network.output_delta(activity, seed))
        blocks = out[:, :, k].split([W[0].numel() for W in network.weights], 1)
        for block, delta, x in zip(blocks, deltas, activity.inputs, strict=True):
            products = block.unflatten(1, (delta.shape[1], -1))  # (P, units, fan_in + 1, N)
            torch.mul(delta[:, :, None], x[:, None], out=products)
    return out


def gauss_newton(network: Network, X: Tensor, T: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The MSE's curvature 2JᵀJ/N (its upper triangle), its gradient 2Jᵀr/N, and the MSE itself.

    With the residuals r as one more column of J, a single product holds all three. It is summed
    over chunks of patterns, so memory does not grow with their number.
    """
    n = sum(W[0].numel() for W in network.weights)
    product = X.new_zeros(len(network), n + 1, n + 1)
    for x, t in chunks(X, T):
        activity = network.forward(x)
        columns = x.new_empty(len(network), n + 1, *t.shape[1:])
        jacobian(network, activity, out=columns[:, :n])
        torch.sub(activity.outputs[-1], t, out=columns[:, n])
        columns = columns.flatten(2)  # (P, parameters + 1, outputs · N)
        for start in range(0, n + 1, 32):  # JᵀJ is symmetric: skip the blocks below the diagonal
            band = slice(start, start + 32)
            product[:, band, start:] += bmm(columns[:, band], columns[:, start:].mT)
    product *= SQUARED_ERROR.to_mean(T)
    return product[:, :n, :n], product[:, :n, n], product[:, n, n] / 2


class LevenbergMarquardt(Optimiser):
    """Solve (H + λ + μ)v = −g, where H is the Gauss–Newton curvature.

    A step that lowers the penalised loss is taken, and the damping μ falls. Otherwise μ rises and
    the network tries again, with a shorter step nearer the gradient. It has no learning rate.
    """

    START, FALL, RISE, LOWEST, HIGHEST = 1e-2, 3.0, 8.0, 1e-9, 1e4
    SLOWEST = 1e-4
    PROBE = 0.5
    """The share of the step at which the outputs' second derivative is measured."""

    def __init__(self, network: Network, weight_decay: PerNetwork = 0.0):
        super().__init__(network, 1.0, weight_decay)
        self.damping = self.column(self.START)  # (P, 1)
        self.pace = self.column(1.0)  # recent steps' gain, as a share of the loss

    def step(self, X: Tensor, T: Tensor) -> None:
        curvature, slope, mse = gauss_newton(self.network, X, T)
        slope = slope + self.decay * self.flat
        loss = mse + penalty(self.flat, self.decay)
        self.flat[~loss.isfinite()] = torch.nan  # overflow is divergence, not convergence
        trying = loss.isfinite().nonzero()[:, 0]
        while len(trying):
            x, t = rows_of(X, trying), rows_of(T, trying)
            trial = self._propose(trying, curvature[trying], slope[trying], x)
            trial_mse = mean_loss(self.network.with_flat(trial), x, t)
            gain = 1 - (trial_mse + penalty(trial, self.decay[trying])) / loss[trying]
            better = gain > 0
            moved = trying[better]
            self.flat[moved] = trial[better]
            self.pace[moved] = torch.maximum(gain[better, None], self.pace[moved] / 10)
            self.damping[trying] *= torch.where(better, 1 / self.FALL, self.RISE)[:, None]
            trying = trying[~better & ~self.converged()[trying]]
        self.damping.clamp_(min=self.LOWEST)

    def _propose(self, rows: Tensor, curvature: Tensor, slope: Tensor, X: Tensor) -> Tensor:
        """w + v + a/2, where the geodesic acceleration a bends the step along a curved valley.

        a solves the same system as v, with the outputs' second derivative along v in place of the
        residuals. One more forward pass measures it.
        """
        w, h, ridge = self.flat[rows], self.PROBE, self.decay[rows] + self.damping[rows]
        solve = cholesky_solver(curvature, ridge)
        v = solve(-slope)
        probed = self.network.with_flat(w + h * v).predict(X)
        measured = -mean_gradient(self.network.with_flat(w), X, probed)  # 2Jᵀ(o(w + hv) − o(w))/N
        linear = h * (-slope - ridge * v)  # hHv: what a straight valley would give
        return w + v + solve((linear - measured) / h**2)

    def converged(self) -> Tensor:
        """Steps have all but ceased to gain, or even a tiny one along the gradient fails."""
        return ((self.pace < self.SLOWEST) | (self.damping > self.HIGHEST))[:, 0]


def penalty(flat: Tensor, decay: Tensor) -> Tensor:
    """(λ/2)‖W‖²"""
    return (decay * flat.square()).sum(1) / 2


def cholesky_solver(upper: Tensor, ridge: Tensor) -> Callable[[Tensor], Tensor]:
    """b → (A + diag(ridge))⁻¹b, from A's upper triangle; NaN where that is not positive definite.

    LAPACK's rounding depends on where a matrix starts in memory, and training amplifies rounding.
    Padding to a multiple of 16 aligns all matrices alike, so no network feels its companions.
    """
    n = ridge.shape[1]
    extra = -n % 16
    matrix = pad(upper, (0, extra, 0, extra))
    matrix.diagonal(dim1=1, dim2=2).add_(pad(ridge, (0, extra), value=1))
    factor, failed = torch.linalg.cholesky_ex(matrix, upper=True)

    def solve(b: Tensor) -> Tensor:
        solution = torch.cholesky_solve(pad(b, (0, extra))[:, :, None], factor, upper=True)
        return solution[:, :n, 0].masked_fill(failed[:, None] > 0, torch.nan)

    return solve
