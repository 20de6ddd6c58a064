"""The training sets of `fit_bell`: how many of the grid's points, and with what noise."""

import numpy as np

from perceptron_lab.datamodules.patterns import BELL_AXIS, Patterns, generator

from .surface import Surface

WHOLE = len(BELL_AXIS) ** 2
FEW = range(1, 26)
SHARES = {round(share * WHOLE): share for share in (0.1, 0.2, 0.25, 0.5, 0.8)}
"""Numbers of points that leave enough others for a test."""
NOISY_POINTS = round(WHOLE / 4)


def sample(
    surface: Surface, seed: int, points: int, train_noise: float, test_noise: float
) -> dict[str, Patterns]:
    """A seed shuffles the grid once, so its smaller training sets lie inside its larger ones."""
    rng, (inputs, targets) = generator(seed), surface.scaled
    order, noise = rng.permutation(WHOLE), rng.standard_normal(WHOLE) / surface.scale

    def part(columns: np.ndarray, deviation: float) -> Patterns:
        return Patterns(inputs, targets + deviation * noise).take(columns)

    sets = {"train": part(order[:points], train_noise)}
    if points in SHARES:
        sets["test"] = part(order[points:], 0)
    if points == NOISY_POINTS:
        sets["noisy_test"] = part(order[points:], test_noise)
    return sets
