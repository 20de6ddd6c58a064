"""What a forecast should not learn from: spikes, a stuck sensor, and the step to a new level."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy.ndimage import median_filter

from perceptron_lab.forecasting.backtest import bridged

JUMP = 2.5
"""A jump is this many times the change that 9 in 10 steps stay within: 6σ of white noise."""
NEARBY = 61
"""The steps over which the usual change is taken, as it may grow with the level."""
ALIKE = 0.4
"""Two peaks are alike if they differ by less than this share of their sum."""
SHORTEST_STUCK, RARE_REPEATS = 8, 0.05
FEW = 3
"""More shifts or stuck runs than this are the series' nature, and are left in."""
MOST_SPACINGS = 10
AROUND_SHIFT = 20
"""The values on each side from which the size of a shift is taken."""


def spikes(values: np.ndarray, periods: Iterable[float], original: np.ndarray) -> np.ndarray:
    """Marks the values that jump away from their neighbours, for one step or two.

    A peak that the `original` series repeats a period earlier or later belongs to its season.
    """
    at, bumps = np.flatnonzero(np.abs(_bumps(values)) > _jump_size(values)), _bumps(original)
    for period in periods:
        for other in np.floor(period), np.ceil(period), -np.floor(period), -np.ceil(period):
            partners = at + int(other)
            inside = (partners >= 0) & (partners < len(values))
            own, echo = bumps[at], bumps.take(partners, mode="clip")
            is_alike = np.abs(own - echo) < ALIKE * np.abs(own + echo)
            at = at[~(inside & is_alike)]
    return np.isin(np.arange(len(values)), at)


def spacings(values: np.ndarray) -> list[int]:
    """The distances at which spikes follow each other twice in a row: they may be a season's."""
    bumps = np.abs(_bumps(values)) > _jump_size(values)
    distances = np.diff(np.flatnonzero(bumps & ~np.roll(bumps, 1)))
    return np.unique(distances[1:][np.abs(np.diff(distances)) <= 1])[:MOST_SPACINGS].tolist()


def stuck(values: np.ndarray) -> np.ndarray:
    """Marks long runs of one value within a series that otherwise hardly ever repeats one."""
    present, marks = ~np.isnan(values), np.zeros(len(values), bool)
    runs = np.cumsum(np.diff(values[present], prepend=np.nan) != 0) - 1
    lengths = np.bincount(runs)
    is_long = lengths >= SHORTEST_STUCK
    is_long[[0, -1]] = False  # at the ends it may be the time before a launch, or a new level
    if np.mean(lengths > 1) < RARE_REPEATS and is_long.sum() <= FEW:
        marks[present] = is_long[runs]
    return marks


def shifts(values: np.ndarray) -> np.ndarray:
    """How far each value's level lies from the newest level, owing to sudden lasting shifts."""
    present = np.flatnonzero(~np.isnan(values))
    changes = np.abs(np.diff(values[present])) / np.diff(present)
    jumps = 1 + np.flatnonzero(changes > _jump_size(values)[present[1:]])
    offsets = np.zeros(len(values))
    for jump in jumps if len(jumps) <= FEW else []:
        near = present[max(0, jump - AROUND_SHIFT) : jump + AROUND_SHIFT]
        is_new = near >= present[jump]
        terms = np.column_stack([is_new, np.ones(len(near)), near - present[jump]])
        size = np.linalg.lstsq(terms, values[near] - offsets[near])[0][0]
        lasts = abs(size) > changes[jump - 1] / 2 and is_new.sum() > 1
        offsets[: present[jump]] -= size * lasts
    return offsets


def _level(values: np.ndarray) -> np.ndarray:
    return median_filter(bridged(values), 5, mode="mirror")


def _bumps(values: np.ndarray) -> np.ndarray:
    return values - _level(values)


def _jump_size(values: np.ndarray) -> np.ndarray:
    """For each position: large beside the changes overall, nearby, and in proportion to the level.

    Steps without change are left out, so that rare sales are no spikes.
    """

    def usual(changes: pd.Series) -> float:
        return changes.drop(changes.nlargest(2).index).quantile(0.9)  # a spike makes two changes

    changes = pd.Series(np.abs(np.diff(values, prepend=np.nan))).where(lambda change: change > 0)
    nearby = changes.rolling(NEARBY, min_periods=NEARBY // 2, center=True).quantile(0.9)
    size = np.fmax(nearby.to_numpy(), usual(changes))
    if (level := _level(values)).min() > 0:
        before = np.append(level[0], level[:-1])
        size = np.fmax(size, before * usual(changes / level))
    return np.fmax(JUMP * size, 1e-9 * np.abs(level).max())  # rounding is no jump
