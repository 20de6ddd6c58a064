"""The function to approximate: the bell or a user's own, and its scaling for the output unit."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from perceptron_lab.datamodules.errors import InputError
from perceptron_lab.datamodules.patterns import Patterns, bell

WIDEST_RANGE = 1e15
"""Squared errors in the function's own units must fit float32, as must those of 1 / this."""


@dataclass(frozen=True)
class Surface:
    """Networks learn `scaled`. A height is `centre` + `scale` times a network's output."""

    scaled: Patterns
    centre: float = 0.0
    scale: float = 1.0

    def heights(self, outputs: np.ndarray | float) -> np.ndarray:
        return self.centre + self.scale * np.asarray(outputs)

    @property
    def constant_mse(self) -> float:
        """The error of answering the mean height everywhere."""
        return float(self.scaled.targets.var()) * self.scale**2


def surface_of(function: Callable[[float, float], float] | None) -> Surface:
    """A user's function is given the bell's range, −0.5 to 0.5, which φ reaches with ease."""
    if function is None:
        return Surface(bell())
    points = bell().inputs
    heights = np.array([[_height(function, x, y) for x, y in points.T]])
    low, high = heights.min(), heights.max()
    if not 1 / WIDEST_RANGE <= high - low <= WIDEST_RANGE:
        raise InputError(
            f"the function ranges from {low:g} to {high:g} on the grid: the two must be between "
            f"{1 / WIDEST_RANGE:g} and {WIDEST_RANGE:g} apart"
        )
    centre, scale = float(low + high) / 2, float(high - low)
    return Surface(Patterns(points, (heights - centre) / scale), centre, scale)


def _height(function: Callable[[float, float], float], x: float, y: float) -> float:
    """One point at a time, so that `math` and `if` serve as well as NumPy."""
    try:
        with np.errstate(all="ignore"):
            height = np.asarray(function(x, y))
    except (ArithmeticError, TypeError, ValueError) as error:
        raise InputError(f"function(x, y) fails at ({x:g}, {y:g}): {error}") from error
    if height.size != 1 or height.dtype.kind not in "biuf" or not np.isfinite(height).all():
        raise InputError(
            f"function(x, y) must give one finite number, not {height} at ({x:g}, {y:g})"
        )
    return float(height.item())
