"""Generated data sets for classification, encoding and function approximation."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
lazy from sklearn.datasets import make_moons

DATA_STREAM = 3

Cloud = tuple[Sequence[float], float]
"""A Gaussian's mean and standard deviation."""


class Patterns(NamedTuple):
    """One data set, with patterns as columns. Two classes have targets +1 (A) and −1 (B)."""

    inputs: np.ndarray  # (inputs, N)
    targets: np.ndarray  # (outputs, N)

    def take(self, columns: np.ndarray | slice) -> Patterns:
        return Patterns(self.inputs[:, columns], self.targets[:, columns])


class Classes(NamedTuple):
    """Two classes in the plane, each an even mixture of Gaussian clouds."""

    a: Sequence[Cloud]
    b: Sequence[Cloud]

    def draw(self, per_class: int, rng: np.random.Generator) -> Patterns:
        """Shuffled, with the same number of points in each class."""
        points = []
        for clouds in self:
            turns = np.arange(per_class) % len(clouds)
            means, spreads = (np.array(values)[turns] for values in zip(*clouds, strict=True))
            points.append(means.T + spreads * rng.standard_normal((2, per_class)))
        targets = np.repeat([1.0, -1.0], per_class)[None]
        return Patterns(np.hstack(points), targets).take(rng.permutation(2 * per_class))


XOR = Classes(a=[((-1, 1), 0.2), ((1, -1), 0.2)], b=[((-1, -1), 0.2), ((1, 1), 0.2)])
TWO_LOBES = Classes(a=[((-1, 0.3), 0.2), ((1, 0.3), 0.2)], b=[((0, -0.1), 0.3)])
EVEN, HALF_OF_A, ONE_LOBE = "25% of each class", "50% of A", "20% of A left, 80% of A right"
REMOVALS = {
    "nothing": (0.0, 0.0, 0.0),
    EVEN: (0.25, 0.25, 0.25),
    HALF_OF_A: (0.5, 0.5, 0.0),
    "50% of B": (0.0, 0.0, 0.5),
    ONE_LOBE: (0.2, 0.8, 0.0),
}
"""The shares removed from A's left lobe, from its right lobe, and from B."""
BELL_AXIS = np.linspace(-5, 5, 21)


def generator(seed: int) -> np.random.Generator:
    return np.random.default_rng([DATA_STREAM, seed])


def gaussians(means: Sequence[float], spread: float) -> Classes:
    """One cloud a class; `means` is x and y of class A, then of class B."""
    return Classes([(means[:2], spread)], [(means[2:], spread)])


def unbalanced(data: Patterns, removal: str, rng: np.random.Generator) -> tuple[Patterns, Patterns]:
    """The points of the two lobes that one of the `REMOVALS` keeps, and those that it removes."""
    is_a, is_left = data.targets[0] > 0, data.inputs[0] < 0
    keep = np.ones(len(is_a), bool)
    groups = is_a & is_left, is_a & ~is_left, ~is_a
    for group, share in zip(groups, REMOVALS[removal], strict=True):
        members = np.flatnonzero(group)
        keep[rng.choice(members, round(share * len(members)), replace=False)] = False
    return data.take(keep), data.take(~keep)


def split(data: Patterns, test_share: float, rng: np.random.Generator) -> tuple[Patterns, Patterns]:
    """A random training set and test set, of the same sizes for every generator."""
    order = rng.permutation(data.inputs.shape[1])
    held_out = max(1, round(test_share * len(order)))
    return data.take(order[held_out:]), data.take(order[:held_out])


def one_of_n(n: int) -> Patterns:
    """The encoder's patterns: one +1 among n − 1 values of −1, each its own target."""
    patterns = 2 * np.eye(n) - 1
    return Patterns(patterns, patterns)


def bell() -> Patterns:
    """f(x, y) = exp(−(x² + y²)/10) − 0.5 on the grid, row by row."""
    points = np.stack(np.meshgrid(BELL_AXIS, BELL_AXIS)).reshape(2, -1)
    return Patterns(points, np.exp(-(points**2).sum(0, keepdims=True) / 10) - 0.5)


def moons(points: int, noise: float, seed: int) -> Patterns:
    """Scikit-learn's two moons, with one-hot targets."""
    inputs, labels = make_moons(points, noise=noise, random_state=seed)
    return Patterns(inputs.T, np.eye(2)[:, labels])
