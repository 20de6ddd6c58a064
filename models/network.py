"""A population of feed-forward networks, with the forward pass and the one backward pass.

The tensor layout, everywhere in this project:

    P   independent networks; a single network is a population of one
    N   patterns, as columns
    X   (P, inputs + 1, N)        the last row is the bias input: ones, or zeros for no bias
    T   (P, outputs, N)           targets
    W   (P, units, fan_in + 1)    one matrix a layer; the last column holds the biases

A column of X that is zero throughout, bias input included, moves no weight. Nor does a φ, tanh
or ReLU unit whose weights are all zero ever change. So zeros can pad unequal data sets, and
unequal hidden layers, to fit one population.

No tensor here requires a gradient, so autograd records nothing.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, bmm
from torch.nn.functional import pad

from .activations import ACTIVATIONS

CHUNK = 1024
"""Patterns handled at a time by passes over a whole data set, which bounds their memory."""


class Activity(NamedTuple):
    """What a forward pass leaves for the backward pass, layer by layer."""

    inputs: list[Tensor]  # (P, fan_in + 1, N)
    outputs: list[Tensor]  # (P, units, N)


class Network:
    """P networks of one shape. Indexing selects networks: `network[:1]` is the first alone."""

    def __init__(self, weights: Sequence[Tensor], hidden: str = "phi", output: str = "phi"):
        self.weights = list(weights)
        self.hidden, self.output = hidden, output
        self.hidden_unit, self.output_unit = ACTIVATIONS[hidden], ACTIVATIONS[output]
        # Views of each Vᵀ without its bias row, last layer first. They follow in-place updates.
        self._transposed = [V[:, :, :-1].mT for V in self.weights[:0:-1]]

    def forward(self, X: Tensor) -> Activity:
        """H = φ(WX) for each layer in turn, with the bias row appended for the next."""
        inputs, outputs = [X], []
        for W in self.weights[:-1]:
            H = self.hidden_unit.forward(bmm(W, inputs[-1]))  # (P, units, N)
            outputs.append(H)
            inputs.append(torch.cat((H, X.narrow(1, -1, 1)), 1))  # (P, units + 1, N)
        outputs.append(self.output_unit.forward(bmm(self.weights[-1], inputs[-1])))
        return Activity(inputs, outputs)

    def backward(self, activity: Activity, delta: Tensor) -> list[Tensor]:
        """Every layer's δ from the output layer's: δₕ = (Vᵀδ) ⊙ φ′, without the bias row."""
        deltas = [delta]
        for V_transposed, H in zip(self._transposed, activity.outputs[-2::-1]):  # noqa: B905
            delta = self.hidden_unit.backward(bmm(V_transposed, delta), H)  # (P, units, N)
            deltas.insert(0, delta)
        return deltas

    def predict(self, X: Tensor) -> Tensor:
        """The outputs, (P, outputs, N). X may be (1, inputs + 1, N), shared by all networks."""
        parts = X.expand(len(self), -1, -1).split(CHUNK, 2)
        return torch.cat([self.forward(part).outputs[-1] for part in parts], 2)

    def flat(self) -> Tensor:
        """Each network's weights as one row, (P, parameters)."""
        return flatten(self.weights)

    def with_flat(self, flat: Tensor) -> Network:
        """Networks of this shape whose weights are views of the rows of `flat`."""
        shapes = [W.shape[1:] for W in self.weights]
        parts = flat.split([shape.numel() for shape in shapes], 1)
        weights = [part.unflatten(1, shape) for part, shape in zip(parts, shapes, strict=True)]
        return Network(weights, self.hidden, self.output)

    def decayed(self) -> Tensor:
        """(1, parameters): one for each weight that weight decay acts on, zero for each bias."""
        return flatten([pad(torch.ones_like(W[:1, :, :-1]), (0, 1)) for W in self.weights])

    def without_biases(self) -> Tensor:
        """The weights that decay acts on, one row a network."""
        return flatten([W[:, :, :-1] for W in self.weights])

    def to(self, target: torch.device | torch.dtype | str) -> Network:
        """A copy on another device or of another type."""
        return Network([W.to(target, copy=True) for W in self.weights], self.hidden, self.output)

    def clone(self) -> Network:
        return self.to(self.weights[0].device)

    def __len__(self) -> int:
        return self.weights[0].shape[0]

    def __getitem__(self, rows: Tensor | slice) -> Network:
        return Network([W[rows] for W in self.weights], self.hidden, self.output)

    def __setitem__(self, rows: Tensor | slice, other: Network) -> None:
        for W, source in zip(self.weights, other.weights, strict=True):
            W[rows] = source

    def __reduce__(self) -> tuple[type[Network], tuple[list[Tensor], str, str]]:
        # Pickling would turn the views in `_transposed` into stale copies.
        return Network, (self.weights, self.hidden, self.output)


def flatten(matrices: Sequence[Tensor]) -> Tensor:
    """One matrix a layer → one row a network."""
    return torch.cat([matrix.flatten(1) for matrix in matrices], 1)


def join(networks: Sequence[Network]) -> Network:
    """Several populations of one shape as one."""
    layers = zip(*(network.weights for network in networks), strict=True)
    return Network([torch.cat(layer) for layer in layers], networks[0].hidden, networks[0].output)


def with_bias(inputs: Tensor, bias: bool = True) -> Tensor:
    """(P, inputs, N) → X. A row of zeros in place of the ones switches every bias off."""
    return pad(inputs, (0, 0, 0, 1), value=float(bias))


def chunks(X: Tensor, T: Tensor, size: int = CHUNK) -> Iterable[tuple[Tensor, Tensor]]:
    """The patterns and their targets, `size` columns at a time."""
    if X.shape[2] <= size:
        return [(X, T)]
    return zip(X.split(size, 2), T.split(size, 2), strict=True)


def rows_of(data: Tensor, rows: Tensor) -> Tensor:
    """The data of some networks. Data that all networks share is not copied."""
    shared = len(data) == 1 or data.stride(0) == 0
    return data[:1].expand(len(rows), -1, -1) if shared else data[rows]


def outputs(network: Network, inputs: np.ndarray, bias: bool = True) -> np.ndarray:
    """(inputs, N), or one such matrix a network, → (P, outputs, N), in float64."""
    X = with_bias(torch.from_numpy(np.array(inputs, float, order="C", ndmin=3)), bias)
    return network.to(torch.float64).predict(X).numpy()
