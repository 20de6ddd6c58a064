"""Initial weights. A network's weights depend on its own seed and nothing else."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
import torch
from torch.nn.functional import pad

from .activations import Unit
from .network import Network

WEIGHT_STREAM = 1
"""Keeps a seed's weights independent of the data and the noise drawn with the same seed."""


def initialise(
    sizes: Sequence[int],
    seeds: Iterable[int],
    hidden: Unit = "phi",
    output: Unit = "phi",
    std: float | None = None,
    bias_std: float = 0.5,
    dtype: torch.dtype = torch.float32,
) -> Network:
    """One network for each seed; `sizes` runs from the inputs to the outputs.

    Weights are normal with variance 2/fan-in in a ReLU network (He) and 1/fan-in otherwise.
    Hidden units get random biases, which spreads their bends over the input.
    With `std`, every weight has that deviation and every bias is zero.
    """
    generators = [np.random.default_rng([WEIGHT_STREAM, seed]) for seed in seeds]
    weights = []
    for layer, (fan_in, units) in enumerate(pairwise(sizes), start=1):
        W = np.stack([rng.standard_normal((units, fan_in + 1)) for rng in generators])
        gain = 2 if hidden == "relu" else 1
        random_bias = std is None and layer < len(sizes) - 1
        W[:, :, :-1] *= (gain / fan_in) ** 0.5 if std is None else std
        W[:, :, -1] *= bias_std if random_bias else 0
        weights.append(torch.from_numpy(W).to(dtype))
    return Network(weights, hidden, output)


def widen(network: Network, width: int) -> Network:
    """The same two-layer networks with idle hidden units added, up to `width`."""
    W, V = network.weights
    idle = width - W.shape[1]
    V = torch.cat((pad(V[:, :, :-1], (0, idle)), V[:, :, -1:]), 2)
    return network.with_weights([pad(W, (0, 0, 0, idle)), V])


def parameter_count(sizes: Sequence[int]) -> int:
    return sum((fan_in + 1) * units for fan_in, units in pairwise(sizes))
