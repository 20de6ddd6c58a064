"""A unit as the user gives it: by name, or as their own function and its derivative."""

import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import torch
from torch import Tensor

from perceptron_lab.datamodules.errors import InputError
from perceptron_lab.models.activations import ACTIVATIONS, Activation, Unit

GivenUnit = str | Sequence[Callable[[Any], Any]]

PROBE = torch.tensor([[-1.3, -0.4, 0.7, 1.9]], dtype=torch.float64)
"""Net inputs at which to try a user's functions, away from the usual kinks."""


def unit_from(given: GivenUnit, name: str) -> Unit:
    """The derivative may take the net input or, as the handout's φ′ does, the output."""
    if isinstance(given, Activation) or (isinstance(given, str) and given in ACTIVATIONS):
        return given
    if not (isinstance(given, tuple | list) and len(given) == 2 and all(map(callable, given))):
        raise InputError(
            f"{name} must be {', '.join(ACTIVATIONS)} or a pair (function, derivative), "
            f"not {given!r}"
        )
    f, derivative = map(_on_tensors, given)
    slope = (f(PROBE + 1e-5) - f(PROBE - 1e-5)) / 2e-5
    of_net_input, of_output = (derivative(x).allclose(slope, 1e-4) for x in (PROBE, f(PROBE)))
    if not (of_net_input or of_output):  # it may be meant, as with a step function
        warnings.warn(f"{name}: the derivative is not the function's slope", RuntimeWarning, 3)
    if of_output and not of_net_input:
        return Activation(f, lambda error, x, h: error * derivative(h))
    return Activation(f, lambda error, x, h: error * derivative(x))


def _on_tensors(function: Callable[[Any], Any]) -> Callable[[Tensor], Tensor]:
    """It gets a copy of one network's matrix: NumPy's, torch's, or else one number at a time."""

    def calling(way: Callable[[Tensor], Any]) -> Callable[[Tensor], Tensor]:
        @np.errstate(all="ignore")
        def call(x: Tensor) -> Tensor:
            return torch.as_tensor(way(x[0].clone()), dtype=x.dtype).expand_as(x)

        return call

    for call in calling(lambda x: function(x.numpy())), calling(function):
        with suppress(TypeError, AttributeError, ValueError, RuntimeError):
            call(PROBE)
            return call
    return calling(lambda x: np.vectorize(function, [float])(x.numpy()))
