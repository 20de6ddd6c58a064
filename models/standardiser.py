"""Between rows in a series' own units, and the standardised columns that the networks see."""

import math
from typing import NamedTuple

import torch
from torch import Tensor

from .network import Network


class Standardiser(NamedTuple):
    """It stays on the CPU and in float64, or it would lose the digits of a series far from zero."""

    matrix: Tensor
    """(P or 1, inputs + 2, inputs + 2): maps the column (x, 1, y) to what the networks see."""

    @classmethod
    def identity(cls, inputs: int) -> Standardiser:
        return cls(torch.eye(inputs + 2, dtype=torch.float64)[None])

    @property
    def target_scale(self) -> Tensor:
        """The series' units in one unit of the networks' output: (P or 1,)."""
        return 1 / self.matrix[:, -1, -1]

    def columns(self, x: Tensor, y: Tensor) -> Tensor:
        """(P or 1, inputs + 2, N): the inputs, the bias row and the targets."""
        if x.shape[-1:] != ((inputs := self.matrix.shape[2] - 2),):
            raise ValueError(
                f"this module takes rows of {inputs} inputs, not inputs of shape "
                f"{tuple(x.shape)}: set `inputs` to the number of lags"
            )
        if y.numel() != math.prod(x.shape[:-1]):
            raise ValueError(
                f"this module has one output, so inputs of shape {tuple(x.shape)} need one target "
                f"a row, not targets of shape {tuple(y.shape)}; MLPRegressor takes several"
            )
        x = torch.atleast_2d(x).cpu().double()
        y = y.cpu().double().reshape(*x.shape[:-1], 1)
        return self.matrix @ torch.cat((x, torch.ones_like(y), y), -1).mT

    def predictions(self, network: Network, x: Tensor) -> Tensor:
        """Each network's, (P, N), from rows and in the series' own units."""
        columns = self.columns(x, x.new_zeros(x.shape[:-1]))
        X, zero = columns[:, :-1], columns[:, -1]  # where a target of zero falls
        outputs = network.predict(X.to(network.weights[0]))[:, 0].cpu().double()
        return (outputs - zero) * self.target_scale[:, None]
