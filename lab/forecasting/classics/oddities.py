"""What a forecast should not learn from: spikes, an outage, a burst, and a stuck sensor."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy.ndimage import distance_transform_cdt, median_filter

from perceptron_lab.forecasting.backtest import bridged

JUMP = 2.5
"""A jump is this many times the change that 9 in 10 steps stay within: 6σ of white noise."""
NEARBY = 61
"""The steps over which the usual change is taken, as it may grow with the level."""
ALIKE = 0.4
"""Two peaks are alike if they differ by less than this share of their sum."""
SHORTEST_STUCK, LONGER = 8, 3
"""A stuck run has this many values, and is so many times as long as the series' ordinary runs."""
USUAL_REST = 0.1
"""A series that spends this share of its other time at its least or largest value rests there."""
LONGEST_OUTAGE = 0.2
"""As a share of the series."""
FEW = 3
"""More shifts or stuck runs than this are the series' nature, and are left in."""
MOST_SPACINGS = 10
FADED, FADING = 0.03, 0.1
"""Shares of a burst's height: at the first it is over, and below the second it clearly will be."""
RARE_ZEROS = 0.04


def spikes(values: np.ndarray, periods: Iterable[float], original: np.ndarray) -> np.ndarray:
    """Marks the values that jump away from their neighbours, for one step or two.

    A peak that the `original` series repeats a period earlier or later belongs to its season.
    """
    at, bumps = np.flatnonzero(_stands_out(values)), _bumps(original)
    for period in periods:
        for other in np.floor(period), np.ceil(period), -np.floor(period), -np.ceil(period):
            partners = at + int(other)
            inside = (partners >= 0) & (partners < len(values))
            own, echo = bumps[at], bumps.take(partners, mode="clip")
            is_alike = np.abs(own - echo) < ALIKE * np.abs(own + echo)
            at = at[~(inside & is_alike)]
    if len(at) and at[-1] == len(values) - 1 and _lasting_like(bumps[-1], values) > FEW:
        at = at[:-1]  # such as a tank's refill
    marks = np.isin(np.arange(len(values)), at)
    are_rare_sales = len(at) > 1 and len(run_lengths(values[~marks])) == 1
    return marks & (not are_rare_sales)


def spacings(values: np.ndarray) -> list[int]:
    """The distances at which spikes follow each other twice in a row: they may be a season's."""
    bumps = _stands_out(values)
    distances = np.diff(np.flatnonzero(bumps & ~np.roll(bumps, 1)))
    return np.unique(distances[1:][np.abs(np.diff(distances)) <= 1])[:MOST_SPACINGS].tolist()


def stuck(values: np.ndarray) -> np.ndarray:
    """Marks a few long runs of one value within a series that otherwise keeps moving."""
    present, marks, lengths = ~np.isnan(values), np.zeros(len(values), bool), run_lengths(values)
    if len(lengths) <= FEW or np.median(lengths) > 1:
        return marks
    is_long = lengths >= max(SHORTEST_STUCK, LONGER * np.sort(lengths)[-FEW - 1])
    is_long[[0, -1]] = False  # at the ends it may be the time before a launch, or a new level
    held = values[present][np.cumsum(lengths) - 1]
    for extreme in held.min(), held.max():  # as solar power does at night
        elsewhere = lengths[held == extreme].sum() - lengths
        is_long &= (held != extreme) | (elsewhere < USUAL_REST * lengths.sum())
    marks[present] = np.repeat(is_long, lengths)
    return marks


def outage(values: np.ndarray) -> np.ndarray:
    """Marks the stretch between a series' only two jumps, if the second undoes the first."""
    marks, found = np.zeros(len(values), bool), jumps(values)
    if len(found) == 2 and 2 < np.ptp(found) <= LONGEST_OUTAGE * len(values):
        away, back = np.diff(bridged(values))[found - 1]
        marks[slice(*found)] = abs(away + back) < ALIKE * abs(away - back)
    return marks


def recurs(marks: np.ndarray, periods: Iterable[float], values: np.ndarray) -> bool:
    """Whether a period earlier or later the values stray the same way, and nearly half as far."""
    if not marks.any():
        return False
    away = bridged(values) - np.nanmedian(values)
    own = away[marks].mean()
    for lag in (sign * round(period) for period in periods for sign in (1, -1)):
        partners = np.intersect1d(np.flatnonzero(marks) + lag, np.flatnonzero(~marks))
        if 2 * len(partners) > marks.sum() and away[partners].mean() * own > ALIKE * own**2:
            return True
    return False


def burst(values: np.ndarray) -> np.ndarray:
    """Marks a series' only excursion, if it begins with a jump and soon fades."""
    marks, found = np.zeros(len(values), bool), jumps(values)
    if not len(found):
        return marks
    start, filled = found[0], bridged(values)
    away = filled[start:] - np.median(filled[:start][-NEARBY // 4 :])
    left = away / np.maximum.accumulate(np.abs(away)).clip(1e-300) * np.sign(away[0])
    end = start + np.append(left < FADED, left[-1] < FADING).argmax()
    if found[-1] <= end and 2 < end - start <= LONGEST_OUTAGE * len(values):
        others = np.delete(filled, slice(start, end))
        marks[start:end] = np.abs(away).max() > 2 * np.ptp(others)  # or it may be a season's
    return marks


def closure(values: np.ndarray) -> np.ndarray:
    """Marks a few zeros near the end of a series that is hardly ever near zero: a shop was shut.

    So close to the end they could not show themselves as spikes, and would pass for a new level.
    """
    is_recent = np.arange(len(values)) >= len(values) - 2 * SHORTEST_STUCK
    marks, before, others = is_recent & (values == 0), values[~is_recent], values[is_recent]
    if not 0 < marks.sum() < SHORTEST_STUCK or not (before > 0).any() or not (others > 0).any():
        return np.zeros(len(values), bool)
    is_sudden = others[others > 0].min() > np.nanmedian(before) / 4
    return marks & is_sudden & (np.mean(before <= 0) < RARE_ZEROS)


def run_lengths(values: np.ndarray) -> np.ndarray:
    """Of the runs of equal values, across any gaps."""
    return np.bincount(np.cumsum(np.diff(values[~np.isnan(values)], prepend=np.nan) != 0) - 1)


def jumps(values: np.ndarray) -> np.ndarray:
    """The positions of the values that lie a jump away from the one before."""
    present = np.flatnonzero(~np.isnan(values))
    changes = np.abs(np.diff(values[present])) / np.diff(present)
    return present[1:][changes > _jump_size(values)[present[1:]]]


def _lasting_like(jump: float, values: np.ndarray) -> int:
    """How many steps of the level are like this one."""
    steps = np.diff(_level(values))
    return int(np.count_nonzero(np.abs(steps - jump) < ALIKE / 2 * np.abs(steps + jump)))


def _level(values: np.ndarray) -> np.ndarray:
    """Over the values that are present, since a bridge across a gap would lead up to a spike."""
    level, present = values.copy(), ~np.isnan(values)
    level[present] = median_filter(values[present], 5, mode="mirror")
    return bridged(level)


def _bumps(values: np.ndarray) -> np.ndarray:
    return values - _level(values)


def _stands_out(values: np.ndarray) -> np.ndarray:
    """Far from the level. A value that a gap cuts off from the others may have drifted there."""
    height, size = np.abs(_bumps(values)), _jump_size(values)
    if not (is_ordinary := height <= size).any():
        return is_ordinary
    drift = size * (distance_transform_cdt(~is_ordinary) - 1).clip(0)
    return height > size + drift.clip(max=np.ptp(values[is_ordinary]))


def _jump_size(values: np.ndarray) -> np.ndarray:
    """For each position: large beside the changes overall, nearby, and in proportion to the level.

    Steps without change are left out, so that rare sales are no spikes.
    """

    def usual(changes: pd.Series) -> float:
        return changes.drop(changes.nlargest(2).index).quantile(0.9)  # a spike makes two changes

    changes = pd.Series(np.abs(np.diff(values, prepend=np.nan))).where(lambda change: change > 0)
    window = changes.rolling(NEARBY, min_periods=NEARBY // 2, center=True)
    nearby = np.fmin(window.quantile(0.9), 3 * window.quantile(0.75))  # or spikes hide each other
    size = np.fmax(nearby.to_numpy(), usual(changes))
    if (level := _level(values)).min() > 0:
        before = np.append(level[0], level[:-1])
        size = np.fmax(size, before * usual(changes / level))
    return np.fmax(JUMP * size, 1e-9 * np.abs(level).max())  # rounding is no jump
