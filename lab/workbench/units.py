"""A unit as the user gives it: by name, or as their own function and its derivative."""

from collections.abc import Callable, Sequence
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
    if of_output and not of_net_input:
        return Activation(f, lambda error, x, h: error * derivative(h))
    return Activation(f, lambda error, x, h: error * derivative(x))


def _on_tensors(function: Callable[[Any], Any]) -> Callable[[Tensor], Tensor]:
    """It is given a copy of one network's matrix: NumPy's, unless it is written for torch."""
    try:
        with np.errstate(all="ignore"):
            function(PROBE.numpy().copy())
        takes_tensors = False
    except (TypeError, AttributeError):
        takes_tensors = True

    def call(x: Tensor) -> Tensor:
        matrix = x[0].clone()
        with np.errstate(all="ignore"):
            result = function(matrix if takes_tensors else matrix.numpy())
        return torch.as_tensor(result, dtype=x.dtype).expand_as(x)

    return call
