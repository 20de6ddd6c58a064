"""Transfer functions, each with its hand-derived derivative right under it.

A derivative is written in terms of the unit's output `h`, which the forward pass has already
computed. `backward(error, h)` carries an error from the unit's output back to its net input.
Both directions may overwrite their first argument.
"""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor


class Activation(NamedTuple):
    forward: Callable[[Tensor], Tensor]
    backward: Callable[[Tensor, Tensor], Tensor]


def phi(x: Tensor) -> Tensor:
    """φ(x) = 2 / (1 + e^−x) − 1"""
    return x.sigmoid_().mul_(2).sub_(1)


def phi_backward(error: Tensor, h: Tensor) -> Tensor:
    """φ′ = (1 + φ)(1 − φ) / 2, which is half of tanh's 1 − h²."""
    return tanh_backward(error, h).mul_(0.5)


def tanh(x: Tensor) -> Tensor:
    """tanh(x) = φ(2x), which on a CPU takes half the time of `torch.tanh`."""
    return phi(x.add_(x))


def tanh_backward(error: Tensor, h: Tensor) -> Tensor:
    """tanh′ = 1 − h²"""
    return error.addcmul_(error * h, h, value=-1)


def relu(x: Tensor) -> Tensor:
    """max(0, x)"""
    return x.relu_()


def relu_backward(error: Tensor, h: Tensor) -> Tensor:
    """The slope is 1 where the unit is active and 0 elsewhere."""
    return error.mul_(h.sign())


def linear(x: Tensor) -> Tensor:
    return x


def linear_backward(error: Tensor, h: Tensor) -> Tensor:
    return error


def softmax(x: Tensor) -> Tensor:
    """hᵢ = e^xᵢ / Σₖ e^xₖ, over a layer's units. Torch subtracts the largest x first."""
    return torch.softmax(x, 1)


def softmax_backward(error: Tensor, h: Tensor) -> Tensor:
    """∂hₖ/∂xᵢ = hₖ([k = i] − hᵢ), so δᵢ = hᵢ(eᵢ − Σₖ eₖhₖ)."""
    return h * (error - (error * h).sum(1, keepdim=True))


ACTIVATIONS = {
    "phi": Activation(phi, phi_backward),
    "tanh": Activation(tanh, tanh_backward),
    "relu": Activation(relu, relu_backward),
    "linear": Activation(linear, linear_backward),
    "softmax": Activation(softmax, softmax_backward),
}
