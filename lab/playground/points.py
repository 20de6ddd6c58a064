"""Labelled points in the plane: generated, or added, moved and removed by hand."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from perceptron_lab.datamodules import patterns
from perceptron_lab.datamodules.errors import InputError
from perceptron_lab.datamodules.patterns import Classes, Cloud

MOST_POINTS, TEST_POINTS = 1000, 100
DECIMALS = 3
"""Finer than a pixel, and short in an address or a program."""
REACH = 0.025
"""How near a click must be to mean a point, as a share of the picture's width."""


def _along(path: np.ndarray, spread: float) -> list[Cloud]:
    """Clouds on a path of complex numbers."""
    return [((z.real, z.imag), spread) for z in path]


# Steps of the golden ratio cover the path evenly, however few of them are taken.
_EVEN = np.arange(MOST_POINTS) * (5**0.5 - 1) / 2 % 1
_ARM = (0.3 + 1.6 * _EVEN**0.75) * np.exp(2.3j * np.pi * _EVEN**0.75)
_MOON = np.exp(1j * np.pi * _EVEN) - (0.5 + 0.25j)

SHAPES = {
    "clouds": patterns.gaussians((1.8, 1.8, 0.4, 0.4), 0.2),
    "overlap": patterns.gaussians((0.5, 0.5, -0.5, -0.5), 0.6),
    "lobes": patterns.TWO_LOBES,
    "xor": patterns.XOR,
    "moons": Classes(_along(_MOON, 0.1), _along(-_MOON, 0.1)),
    "spiral": Classes(_along(_ARM, 0.07), _along(-_ARM, 0.07)),
}


@dataclass
class Points:
    xy: np.ndarray = field(default_factory=lambda: np.empty((2, 0)))  # (2, N)
    labels: np.ndarray = field(default_factory=lambda: np.empty(0, int))  # places in `classes`
    held_out: np.ndarray = field(default_factory=lambda: np.empty(0, bool))
    classes: Sequence[str] = ("A", "B")
    scaling: tuple[np.ndarray, np.ndarray] | None = None
    """The mean and the spread, each (2, 1), by which a file's columns were standardised."""

    def __post_init__(self) -> None:
        self.xy = self.xy.round(DECIMALS)
        framed = np.hstack([self.xy, [[0], [0]]]) if self.xy.size else np.array([[-2, 2], [-2, 2]])
        half = 0.56 * np.ptp(framed, axis=1).max()
        self.box = (framed.min(1) + framed.max(1))[:, None] / 2 + [-half, half]
        """(2, 2): the picture's ends in x and in y. It holds the origin, and edits leave it."""

    @classmethod
    def generated(cls, shape: str, count: int, noise: float, seed: int) -> Points:
        rng = patterns.generator(seed)
        sets = [SHAPES[shape].draw(size // 2, rng) for size in (count, TEST_POINTS)]
        xy, targets = (np.hstack(parts) for parts in zip(*sets, strict=True))
        held_out = np.arange(xy.shape[1]) >= xy.shape[1] - TEST_POINTS
        return cls(xy + noise * rng.standard_normal(xy.shape), 1 * (targets[0] < 0), held_out)

    @classmethod
    def from_text(cls, text: str) -> Points:
        """The inverse of `text`, on the empty picture in which they were drawn."""
        points = cls()
        try:
            for x, y, label in (map(float, point.split("_")) for point in text.split("~") if point):
                points.add(x, y, (0, 1).index(label))
        except ValueError:
            raise InputError("the drawn points cannot be read") from None
        return points

    def text(self) -> str:
        return "~".join(f"{x:g}_{y:g}_{c}" for x, y, c in zip(*self.xy, self.labels, strict=True))

    def near(self, x: float, y: float) -> int | None:
        distances = np.hypot(*(self.xy - self._inside(x, y)[:, None]))
        is_in_reach = distances.min(initial=np.inf) < REACH * np.ptp(self.box[0])
        return int(distances.argmin()) if is_in_reach else None

    def add(self, x: float, y: float, label: int) -> None:
        if len(self.labels) >= MOST_POINTS:
            raise InputError(f"the picture holds at most {MOST_POINTS:,} points: erase some first")
        self.xy = np.column_stack([self.xy, self._inside(x, y)])
        self.labels, self.held_out = np.append(self.labels, label), np.append(self.held_out, False)

    def move(self, index: int, x: float, y: float) -> None:
        self.xy[:, index] = self._inside(x, y)

    def remove(self, index: int) -> None:
        self.xy, self.labels, self.held_out = (
            np.delete(values, index, -1) for values in (self.xy, self.labels, self.held_out)
        )

    def _inside(self, x: float, y: float) -> np.ndarray:
        return np.nan_to_num([x, y]).clip(*self.box.T).round(DECIMALS)
