"""How far a forecast may plausibly stray from the values so far."""

import numpy as np

SWEEP = 0.5
"""A settled series sweeps this share of its range in each quarter; a random walk seldom does."""
MARGIN, PACE = 0.2, 5
"""Beyond its range, in ranges: at once, and for an unsettled series within its own length."""
VISITS, OFTEN = 4, 0.05
"""A bound has been met so many times, and by this share of the values in each half."""


def is_settled(values: np.ndarray) -> bool:
    """Whether it keeps returning to the same values, as noise and chaos do but no trend."""
    present = values[~np.isnan(values)]
    low, high = np.quantile(present, [0.05, 0.95])
    lows, highs = np.transpose([np.quantile(q, [0.05, 0.95]) for q in np.array_split(present, 4)])
    return bool(highs.min() - lows.max() > SWEEP * (high - low))


def limits(
    values: np.ndarray, origins: np.ndarray, ahead: np.ndarray, settled: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The lowest and highest plausible forecasts, (origins, ahead), by the values before each."""
    low, high = (extreme.accumulate(values)[origins - 1, None] for extreme in (np.fmin, np.fmax))
    room = (high - low) * (MARGIN + (0 if settled else PACE) * ahead / origins[:, None])
    return low - room, high + room


def widest(values: np.ndarray, path: np.ndarray, settled: bool) -> tuple[np.ndarray, np.ndarray]:
    """How far a band may widen below and above a forecast: to the series' extremes, and if it is
    unsettled twice as far as a random walk, or in the long run a line, of the same range goes."""
    low, high, share = np.nanmin(values), np.nanmax(values), np.arange(len(path)) / len(values)
    reach = 0 if settled else 2 * (high - low) * np.maximum(share, np.sqrt(share))
    return np.maximum(path - low, reach), np.maximum(high - path, reach)


def floors(values: np.ndarray, origins: np.ndarray) -> np.ndarray:
    """(origins, 1): zero as long as the series has never been negative."""
    return np.where(np.fmin.accumulate(values)[origins - 1, None] < 0, -np.inf, 0.0)


def bounds(values: np.ndarray) -> tuple[float, float]:
    """Values that the series often meets and never passes, as a percentage does 100; or ∓∞."""
    present = values[~np.isnan(values)]

    def is_bound(extreme: float) -> bool:
        halves = np.array_split(present == extreme, 2)
        visits = np.count_nonzero(np.diff(present == extreme)) / 2
        is_often = visits >= VISITS and min(half.mean() for half in halves) > OFTEN
        is_full = extreme == present.max() == 100 and np.count_nonzero(present == extreme) >= VISITS
        return bool(is_often or is_full)

    low, high = present.min(), present.max()
    return low if is_bound(low) else -np.inf if low < 0 else 0, high if is_bound(high) else np.inf
