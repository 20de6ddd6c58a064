"""Losses, each with the δ that it sends into the backward pass, and the gradient that follows."""

from collections.abc import Callable
from typing import NamedTuple

from torch import Tensor

from .network import Activity, Network, flatten
from .passes import summed


class Loss(NamedTuple):
    """`total` is the loss summed over patterns, (P,); `delta` its slope at the output layer."""

    total: Callable[[Network, Activity, Tensor], Tensor]
    delta: Callable[[Network, Activity, Tensor], Tensor]
    to_mean: Callable[[Tensor], float]
    """From the targets, the factor that turns the total into the mean that people report."""


def squared_error(network: Network, activity: Activity, T: Tensor) -> Tensor:
    """E = ½ Σ (O − T)²"""
    return ((activity.outputs[-1] - T) ** 2).sum((1, 2)) / 2


def squared_error_delta(network: Network, activity: Activity, T: Tensor) -> Tensor:
    """δₒ = (O − T) ⊙ φ′"""
    return network.output_delta(activity, activity.outputs[-1] - T)


def cross_entropy(network: Network, activity: Activity, T: Tensor) -> Tensor:
    """E = −Σ T log O for softmax outputs, taken from the net inputs so that it stays finite."""
    return -(T * activity.net_inputs[-1].log_softmax(1)).sum((1, 2))


def cross_entropy_delta(network: Network, activity: Activity, T: Tensor) -> Tensor:
    """δₒ = O − T: the softmax's derivative cancels against the logarithm's."""
    return activity.outputs[-1] - T


SQUARED_ERROR = Loss(squared_error, squared_error_delta, lambda T: 2 / (T.shape[1] * T.shape[2]))
CROSS_ENTROPY = Loss(cross_entropy, cross_entropy_delta, lambda T: 1 / T.shape[2])


def loss_of(network: Network) -> Loss:
    """Cross-entropy goes with softmax outputs, and squared error with all others."""
    return CROSS_ENTROPY if network.output == "softmax" else SQUARED_ERROR


def gradient(network: Network, X: Tensor, T: Tensor) -> list[Tensor]:
    """∂E/∂W = δXᵀ for each layer: the matrix product sums over the patterns."""
    return _gradient_at(network, network.forward(X), T)


def _gradient_at(network: Network, activity: Activity, T: Tensor) -> list[Tensor]:
    deltas = network.backward(activity, loss_of(network).delta(network, activity, T))
    return [delta @ x.mT for delta, x in zip(deltas, activity.inputs, strict=True)]


def mean_loss_and_gradient(network: Network, X: Tensor, T: Tensor) -> tuple[Tensor, Tensor]:
    """The mean squared error or cross-entropy, (P,), and its gradient, (P, parameters)."""
    total, *slopes = summed(_loss_and_gradient, network, X, T)
    mean = loss_of(network).to_mean(T)
    return total * mean, flatten(slopes) * mean


def _loss_and_gradient(network: Network, X: Tensor, T: Tensor) -> list[Tensor]:
    activity = network.forward(X)
    return [loss_of(network).total(network, activity, T), *_gradient_at(network, activity, T)]
