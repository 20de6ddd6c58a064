"""Lasting changes in a series: a shift of its level, its launch, and its manner of growth."""

from collections.abc import Sequence

import numpy as np
from scipy.signal import detrend

from perceptron_lab.forecasting.backtest import bridged

from .oddities import FEW, LONGER, SHORTEST_STUCK, run_lengths

AROUND_SHIFT = 20
"""The values on each side from which the size of a shift is taken."""
FEWEST_VALUES = 12
"""That tell of a series' behaviour."""
LEAST_SHIFT, MOST_SHIFT, LEAST_T, MOST_MEMORY = 1.5, 8, 5.5, 0.5
"""A shift without a jump: its size in deviations and in standard errors, and the correlation of
neighbours around the two levels, beyond which the series merely wanders."""
FLAT, STALLED, STEEPEST = 1.3, 4, 14
"""A plateau varies at most FLAT times as much as its noise. Over its length the series used to move
by STALLED of its deviations on average, and once by STEEPEST."""
WEEKS_A_YEAR = 53
"""A calendar whose only season is shorter than this has steps of a week or more."""
OFF_SEASON = 0.25
"""Zeros are no end if a season earlier the values were below this share of their mean."""
STRETCHES = 10
"""The parts of a series whose means show how its pace has changed."""
CLEAR_PACE = 12
"""In deviations of the noise: the least that an S-curve moves in its steepest stretch."""
STIRRED = 0.02
"""A curve begins where it has first moved by this share of its range."""
SLOWED = 0.6
"""Of its highest pace, an S-curve keeps more than this share nearby, and less at its end."""


def shifts(values: np.ndarray, found: np.ndarray) -> np.ndarray:
    """How far each value's level lies from the newest, given the jumps that were `found`."""
    present = np.flatnonzero(~np.isnan(values))
    offsets = np.zeros(len(values))
    for jump in found if len(found) <= FEW else []:
        index = np.searchsorted(present, jump)
        near = present[max(0, index - AROUND_SHIFT) : index + AROUND_SHIFT]
        others = [near >= other for other in found if other != jump]
        terms = np.column_stack([near >= jump, np.ones(len(near)), near - jump, *others])
        size, before = np.linalg.lstsq(terms, values[near])[0][0], present[index - 1]
        change = abs(values[jump] - values[before]) / (jump - before)
        offsets[:jump] -= size * (abs(size) > change / 2 and jump < present[-1])
    if not offsets.any():
        at, size = _shift_within_noise(values[present])
        offsets[: present[at]] -= size
    return offsets


def _shift_within_noise(values: np.ndarray) -> tuple[int, float]:
    """The place and size of the one step between two steady levels, or no size."""
    n, centred = len(values), values - values.mean()
    before = np.arange(1, n)
    weight = before * (n - before) / n
    sizes = -np.cumsum(centred)[:-1] / weight
    best = int(np.argmax(weight * sizes**2))
    at, size = best + 1, sizes[best]
    rest = centred - size * ((np.arange(n) >= at) - (n - at) / n)
    rounding = 1e-9 * np.abs(values).max() + 1e-100
    spread, memory = rest.std() + rounding, _memory(rest, rounding)
    t = abs(size) / spread * np.sqrt(weight[best] * (1 - memory) / (1 + memory))
    is_clear = (
        LEAST_SHIFT < abs(size) / spread < MOST_SHIFT and t > LEAST_T and memory < MOST_MEMORY
    )
    beats_a_line = detrend(values).var() > spread**2 * np.exp(LEAST_T**2 / 2 / n)
    return at, float(size) if is_clear and beats_a_line and min(at, n - at) > FEW else 0.0


def launch(values: np.ndarray) -> int:
    """The end of a long constant start, such as the time before a product was sold; or 0."""
    (first, *later), present = run_lengths(values), np.flatnonzero(~np.isnan(values))
    is_long = first >= max(SHORTEST_STUCK, LONGER * max(later[:-1], default=0))
    moved = values[present[first:]] != values[present[0]]
    return int(present[first]) if is_long and moved.sum() > max(FEW, len(moved) / 2) else 0


def ceased(values: np.ndarray, calendar: Sequence[float], periods: Sequence[float]) -> int:
    """Where the last zeros begin, if they outlast a closure and all earlier ones by far; or 0."""
    lengths, present = run_lengths(values), np.flatnonzero(~np.isnan(values))
    *earlier, last = lengths * (values[present[np.cumsum(lengths) - 1]] == 0)
    are_weeks_or_longer = len(calendar) == 1 and calendar[0] < WEEKS_A_YEAR
    closure = 2 if are_weeks_or_longer else max([SHORTEST_STUCK - 1, *calendar[:1]])
    pauses = earlier[1:]  # not the time before a launch
    was_busy = len(pauses) >= FEW and 2 * sum(pauses) < sum(lengths[1:-1])
    if not (was_busy and last > max(closure, LONGER * max(pauses))):
        return 0
    sizes, start = np.abs(bridged(values)), int(present[-last])
    lags = [round(period) for period in periods if 2 * (len(values) - start) <= period < start]
    lowest = min((sizes[start - lag : -lag].mean() for lag in lags), default=np.inf)
    return start if lowest > OFF_SEASON * sizes[:start].mean() else 0


def plateau(values: np.ndarray, least: int) -> int:
    """Where a series without gaps stopped climbing or falling, `least` values ago or more; or 0."""
    *runs, held = run_lengths(values)
    if runs and held >= max(least, SHORTEST_STUCK, LONGER * max(runs)):  # it has met a ceiling
        return len(values) - int(held)
    least = max(least, FEWEST_VALUES)
    lengths = np.geomspace(least, max(least, 0.8 * len(values)), 40).astype(int)
    for length in np.unique(lengths[lengths < len(values) - least])[::-1]:
        earlier, tail = values[:-length], values[-length:]
        spread = tail.std()
        if spread > FLAT * np.diff(tail).std() / np.sqrt(2) + 1e-9 * np.abs(tail).max():
            continue
        moves = np.abs(values[length:] - earlier)
        usual = abs(tail.mean() - earlier[0]) * length / len(earlier)
        is_new = np.mean(np.abs(earlier - tail.mean()) <= 2 * spread) < 0.2
        glided = np.mean(np.diff(earlier) != 0) > 0.5  # a staircase rests between its steps
        left = length * np.polyfit(np.arange(length), tail, 1)[0]
        stalled = usual > STALLED * max(spread, abs(left)) and moves.max() > STEEPEST * spread
        if is_new and glided and stalled:
            return len(earlier)
    return 0


def inflection(values: np.ndarray) -> int:
    """Where a smooth S-curve was steepest, if it has slowed ever since; or 0."""
    begins = int(np.argmax(np.abs(values - values[0]) > STIRRED * np.ptp(values)))
    edges = np.linspace(begins, len(values), STRETCHES + 1)
    if (size := edges[1] - begins) < FEW:
        return 0
    sums = np.interp(edges, np.arange(len(values) + 1), np.append(0, np.cumsum(values - values[0])))
    paces = np.diff(sums, 2) / size  # from the mean of one stretch to that of the next
    paces *= np.sign(paces.sum())
    peak, noise = int(paces.argmax()), np.diff(values, 2).std() / np.sqrt(6)
    until, since = paces[: peak + 1], paces[peak:]
    if len(until) < 2 or len(since) < FEW or since[0] < CLEAR_PACE * noise:
        return 0
    has_one_peak = min(*np.diff(until), *-np.diff(since), *paces) > -noise
    is_round = min(until[-2], since[1]) > SLOWED * since[0] > since[-1] and until[0] < since[0] / 2
    return round(edges[peak + 1]) if has_one_peak and is_round else 0


def damping(values: np.ndarray) -> float:
    """The factor by which the pace has lately fallen in each step."""
    size = len(values) // 4
    earlier, later = np.diff(values[-3 * size :].reshape(3, size).mean(1))
    return float(np.clip(later / (earlier or np.inf), 0.1, 0.9) ** (1 / size))


def compounds(values: np.ndarray) -> bool:
    """Whether it grows at a fixed rate but for noise. Real growth mostly wanders and slows."""
    if not 0 < values.min() <= values[0] < values[-1]:
        return False
    noise = detrend(np.log(values))
    off_line = detrend(values) * np.exp(noise) / values  # as a share of the level
    return bool(2 * noise.std() < off_line.std() and _memory(noise, 1e-3) < MOST_MEMORY)


def _memory(noise: np.ndarray, negligible: float) -> float:
    """The correlation of neighbours, if it is positive."""
    return max(0, np.mean(noise[1:] * noise[:-1]) / (noise.var() + negligible**2))
