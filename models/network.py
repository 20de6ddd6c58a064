"""A population of feed-forward networks, with the forward pass and the one backward pass.

The tensor layout, everywhere in this project:

    P   independent networks; a single network is a population of one
    N   patterns, as columns
    X   (P, inputs + 1, N)        the last row is the bias input: ones, or zeros for no bias
    T   (P, outputs, N)           targets
    W   (P, units, fan_in + 1)    one matrix a layer; the last column holds the biases

A column of X that is zero throughout, bias input included, moves no weight. Nor does a hidden
unit with all its weights zero ever change, provided that φ(0) = 0. So zeros can pad unequal data
sets, and unequal hidden layers, to fit one population.

No tensor here requires a gradient, so autograd records nothing.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from .activations import ACTIVATIONS, SLOW_IN_TORCH, Activation, Unit
from .passes import Elementwise, side_by_side


class Activity(NamedTuple):
    """What a forward pass leaves for the backward pass, layer by layer."""

    inputs: list[Tensor]  # (P, fan_in + 1, N)
    net_inputs: list[Tensor]  # (P, units, N)
    outputs: list[Tensor]  # (P, units, N)


class Network:
    """P networks of one shape. Indexing selects networks: `network[:1]` is the first alone."""

    def __init__(self, weights: Sequence[Tensor], hidden: Unit = "phi", output: Unit = "phi"):
        self.weights = list(weights)
        self.hidden, self.output = hidden, output
        self.hidden_unit, self.output_unit = activation_of(hidden), activation_of(output)

    def forward(self, X: Tensor) -> Activity:
        """H = φ(WX) for each layer in turn, with the bias row appended for the next."""
        inputs, net_inputs, outputs = [X], [], []
        for W in self.weights[:-1]:
            net_inputs.append(W @ inputs[-1])
            outputs.append(self.hidden_unit.forward(net_inputs[-1]))
            inputs.append(torch.cat((outputs[-1], X[:, -1:]), 1))
        net_inputs.append(self.weights[-1] @ inputs[-1])
        outputs.append(self.output_unit.forward(net_inputs[-1]))
        return Activity(inputs, net_inputs, outputs)

    def backward(self, activity: Activity, delta: Tensor) -> list[Tensor]:
        """Every layer's δ, first layer first, from the output layer's."""
        deltas = [delta]
        for layer in reversed(range(len(self.weights) - 1)):
            deltas.insert(0, self.hidden_delta(activity, layer, deltas[0]))
        return deltas

    def hidden_delta(self, activity: Activity, layer: int, next_delta: Tensor) -> Tensor:
        """δₕ = (Vᵀδ) ⊙ φ′, without the bias row. V and δ are those of the next layer."""
        V = self.weights[layer + 1]
        error = V[:, :, :-1].mT @ next_delta  # (P, units, N)
        return self.hidden_unit.backward(error, activity.net_inputs[layer], activity.outputs[layer])

    def output_delta(self, activity: Activity, error: Tensor) -> Tensor:
        """δₒ = error ⊙ φ′"""
        return self.output_unit.backward(error, activity.net_inputs[-1], activity.outputs[-1])

    def predict(self, X: Tensor) -> Tensor:
        """The outputs, (P, outputs, N). X may be (1, inputs + 1, N), shared by all networks."""
        return side_by_side(_last_outputs, self, X.expand(len(self), -1, -1))

    def flat(self) -> Tensor:
        """Each network's weights as one row, (P, parameters)."""
        return flatten(self.weights)

    def with_weights(self, weights: Sequence[Tensor]) -> Network:
        """Networks of this kind, with other weights."""
        return type(self)(weights, self.hidden, self.output)

    def with_flat(self, flat: Tensor) -> Network:
        """Networks of this shape whose weights are views of the rows of `flat`."""
        shapes = [W.shape[1:] for W in self.weights]
        parts = flat.split_with_sizes([shape.numel() for shape in shapes], 1)
        weights = [part.view(len(flat), *shape) for part, shape in zip(parts, shapes, strict=True)]
        return self.with_weights(weights)

    def decayed(self) -> Tensor:
        """(1, parameters): one for each weight that weight decay acts on, zero for each bias."""
        return flatten([zero_biases(torch.ones_like(W[:1])) for W in self.weights])

    def without_biases(self) -> Tensor:
        """The weights that decay acts on, one row a network."""
        return flatten([W[:, :, :-1] for W in self.weights])

    def to(self, target: torch.device | torch.dtype | str) -> Network:
        """A copy on another device or of another type."""
        return self.with_weights([W.to(target, copy=True) for W in self.weights])

    def clone(self) -> Network:
        return self.to(self.weights[0].device)

    def __len__(self) -> int:
        return self.weights[0].shape[0]

    def __getitem__(self, rows: Tensor | slice) -> Network:
        return self.with_weights([W[rows] for W in self.weights])

    def __setitem__(self, rows: Tensor | slice, other: Network) -> None:
        for W, source in zip(self.weights, other.weights, strict=True):
            W[rows] = source


def activation_of(unit: Unit) -> Activation:
    if not isinstance(unit, str):
        return unit
    forward, backward = ACTIVATIONS[unit]
    if unit in SLOW_IN_TORCH:
        forward = Elementwise(forward)  # type: ignore[assignment]
    return Activation(forward, backward)


def _last_outputs(network: Network, X: Tensor) -> Tensor:
    return network.forward(X).outputs[-1]


def zero_biases(W: Tensor) -> Tensor:
    """A copy of W with zeros in its last column."""
    return torch.cat((W[:, :, :-1], torch.zeros_like(W[:, :, -1:])), 2)


def flatten(matrices: Sequence[Tensor]) -> Tensor:
    """One matrix a layer → one row a network."""
    return torch.cat([matrix.flatten(1) for matrix in matrices], 1)


def join(networks: Sequence[Network]) -> Network:
    """Several populations of one shape as one."""
    layers = zip(*(network.weights for network in networks), strict=True)
    return networks[0].with_weights([torch.cat(layer) for layer in layers])


def with_bias(inputs: Tensor, bias: bool = True) -> Tensor:
    """(P, inputs, N) → X. A row of zeros in place of the ones switches every bias off."""
    return pad(inputs, (0, 0, 0, 1), value=float(bias))


def rows_of(data: Tensor, rows: Tensor) -> Tensor:
    """The data of some networks, in their order. It is copied only if it must be."""
    if len(rows) == len(data):
        return data
    distinct = distinct_rows(data)
    return distinct.expand(len(rows), -1, -1) if len(distinct) == 1 else data[rows]


def distinct_rows(data: Tensor) -> Tensor:
    """The first network's data alone if all share it, and otherwise all of it."""
    return data[:1] if data.stride(0) == 0 else data


def outputs(
    network: Network, inputs: np.ndarray, bias: bool = True, exact: bool = True
) -> np.ndarray:
    """(inputs, N), or one such matrix a network, → (P, outputs, N), in float64.

    Unless it must be `exact`, it is worked out in the weights' own type, which may be far quicker.
    """
    network = network.to(torch.float64) if exact else network
    X = torch.from_numpy(np.array(inputs, float, order="C", ndmin=3)).to(network.weights[0].dtype)
    return network.predict(with_bias(X, bias)).numpy().astype(float, copy=False)
