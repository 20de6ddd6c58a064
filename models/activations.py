"""Transfer functions, each with its hand-derived derivative right under it.

`forward(x)` turns a unit's net input x into its output h. `backward(error, x, h)` carries an error
from the output back to the net input, which for most units means multiplying it by the slope.

A line in `ACTIVATIONS` offers a unit everywhere. This module uses only a tensor's own methods, so
that `--help` can list the units without importing torch.
"""

from __future__ import annotations  # or NamedTuple would load torch, to read them

from collections.abc import Callable
from typing import NamedTuple

lazy from torch import Tensor


class Activation(NamedTuple):
    forward: Callable[[Tensor], Tensor]
    backward: Callable[[Tensor, Tensor, Tensor], Tensor]


def phi(x: Tensor) -> Tensor:
    return 2 / (1 + (-x).exp()) - 1


def phi_backward(error: Tensor, x: Tensor, h: Tensor) -> Tensor:
    return error * (1 + h) * (1 - h) / 2


def logistic(x: Tensor) -> Tensor:
    return 1 / (1 + (-x).exp())


def logistic_backward(error: Tensor, x: Tensor, h: Tensor) -> Tensor:
    return error * h * (1 - h)


def tanh(x: Tensor) -> Tensor:
    return x.tanh()


def tanh_backward(error: Tensor, x: Tensor, h: Tensor) -> Tensor:
    return error * (1 - h * h)


def asinh(x: Tensor) -> Tensor:
    """log(x + √(1 + x²)), which bends like tanh but never saturates."""
    return x.asinh()


def asinh_backward(error: Tensor, x: Tensor, h: Tensor) -> Tensor:
    return error / (1 + x * x).sqrt()


def relu(x: Tensor) -> Tensor:
    return x.clamp(min=0)


def relu_backward(error: Tensor, x: Tensor, h: Tensor) -> Tensor:
    """The slope is 1 where the unit is active and 0 elsewhere, which is the sign of its output."""
    return error * h.sign()


def linear(x: Tensor) -> Tensor:
    return x


def linear_backward(error: Tensor, x: Tensor, h: Tensor) -> Tensor:
    return error


def softmax(x: Tensor) -> Tensor:
    """hᵢ = e^xᵢ / Σₖ e^xₖ, over a layer's units. Less the largest x, no power can overflow."""
    powers = (x - x.amax(1, keepdim=True)).exp()
    return powers / powers.sum(1, keepdim=True)


def softmax_backward(error: Tensor, x: Tensor, h: Tensor) -> Tensor:
    """∂hₖ/∂xᵢ = hₖ([k = i] − hᵢ), so δᵢ = hᵢ(eᵢ − Σₖ eₖhₖ)."""
    return h * (error - (error * h).sum(1, keepdim=True))


ACTIVATIONS = {
    "phi": Activation(phi, phi_backward),
    "logistic": Activation(logistic, logistic_backward),
    "tanh": Activation(tanh, tanh_backward),
    "asinh": Activation(asinh, asinh_backward),
    "relu": Activation(relu, relu_backward),
    "linear": Activation(linear, linear_backward),
    "softmax": Activation(softmax, softmax_backward),
}

HIDDEN_UNITS = tuple(name for name in ACTIVATIONS if name not in ("linear", "softmax"))
"""What `--activation` offers: every unit but the two that belong in an output layer."""

SLOW_IN_TORCH = ("phi", "logistic", "tanh", "asinh")
"""Units that act on each number alone, and that native code computes several times as fast."""

FORECASTING_UNIT = "asinh"
"""A forecaster's default. `docs/rules.md` compares the units over several delays."""

Unit = str | Activation
"""A name in `ACTIVATIONS`, or a pair of functions of one's own."""
