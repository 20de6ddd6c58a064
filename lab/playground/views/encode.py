"""The 8-3-8 encoder, with its hidden codes forming."""

import numpy as np

from perceptron_lab.datamodules.patterns import one_of_n
from perceptron_lab.models.network import Network
from perceptron_lab.playground import pictures
from perceptron_lab.playground.training import Mark

from .view import Charts, View, spread

PATTERNS = 8
MOST_NUMBERED = 5
"""A wider code leaves no room for numbers in its cells."""


class Encode(View):
    INTRODUCTION = (
        "Eight patterns must come out as they went in. "
        "To pass through three hidden units, each needs a code of its own."
    )
    TITLES = "Input, hidden code and output of each pattern", "Each unit over the eight patterns"
    STD = 0.01  # from larger weights a hidden unit often saturates, and takes no part in the code

    def make_data(self) -> None:
        self.data = {"train": one_of_n(PATTERNS)}

    @property
    def layers(self) -> tuple[int, ...]:
        """Without a hidden layer there would be no code."""
        return self.scene.layers or (1,)

    def reading(self, network: Network, mark: Mark) -> str:
        X, T = self.training.sets["train"]
        right = (network.predict(X) * T > 0).all(1).sum(1).numpy()
        codes = np.unique(self._code(self._units(network)) > 0, axis=1).shape[1]
        return (
            f"{right[0]} of {PATTERNS} patterns come out right. "
            f"Rounded to ±1, {codes} codes differ.{spread(right, 'd', 'right')}"
        )

    def charts(self, network: Network, mark: Mark) -> Charts:
        units = self._units(network)
        code = self._code(units)
        # Three blocks, with a row a pattern: (values, left edge, width).
        blocks = [(units[0], 0, 4), (code, 4.5, 5), (units[-1], 10, 4)]
        cells = []
        for values, left, width in blocks:
            columns, rows = np.indices(values.shape).reshape(2, -1)
            step = np.full(values.size, width / len(values))
            cells.append([left + (columns + 0.5) * step, -rows, step, values.ravel()])
        x, y, width, value = np.nan_to_num(np.hstack(cells))
        numbered = slice(PATTERNS**2, PATTERNS**2 + code.size * (len(code) <= MOST_NUMBERED))
        texts = [f"{number:+z.2f}".replace("-", "−") for number in value[numbered]]
        return {
            "codes": {
                "cells": {"x": x, "y": y, "width": width, "value": value},
                "numbers": {"x": x[numbered], "y": y[numbered], "text": texts},
                "lit": {"y": [] if self.lit is None else [-self.lit]},
            },
            "network": pictures.diagram(
                network, [layer[:, None] for layer in units], self.scene.bias
            ),
        }

    def _units(self, network: Network) -> list[np.ndarray]:
        """For each layer from the inputs on, the first network's (units, patterns)."""
        X = self.training.sets["train"][0][:1]
        return [A[0].numpy() for A in (X[:, :-1], *network[:1].forward(X).outputs)]

    def _code(self, units: list[np.ndarray]) -> np.ndarray:
        """The narrowest hidden layer."""
        return min(units[1:-1], key=len)
