"""The places in a season that are always zero, as a shop's Sundays and a solar panel's nights are.

They are gaps to the seasons and the methods, and zeros again in the forecast. A `closed` array
marks them over one cycle, from the first of the values.
"""

from collections.abc import Sequence

import numpy as np

NEVER_CLOSED = np.zeros(1, bool)
FEWEST_CYCLES, FEWEST_LATELY = 4, 3
"""The zeros that close a place: one that never opened, and one that was SELDOM zero before."""
SELDOM = 0.05
MORE = 0.05
"""A longer season must close this much more of the time, as weekends do besides nights."""


def closed_places(values: np.ndarray, periods: Sequence[float], alone: bool = False) -> np.ndarray:
    """Unless open places may stand `alone`, two must be neighbours, for a season to be fitted."""
    best = NEVER_CLOSED
    for period in sorted(int(p) for p in periods if p % 1 == 0):
        cycles = np.append(values, np.full(-len(values) % period, np.nan)).reshape(-1, period)
        closed = ((cycles == 0).sum(0) >= FEWEST_CYCLES) & ~(np.abs(cycles) > 0).any(0)
        closed |= _lately_closed(cycles, values)
        are_rare_sales = 2 * (cycles[:, ~closed] == 0).sum() >= cycles[:, ~closed].size
        stays_open = (~closed & (alone | np.roll(~closed, 1))).any()
        if closed.mean() > best.mean() + MORE * best.any() and stays_open and not are_rare_sales:
            best = closed
    return best


def _lately_closed(cycles: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The places that used to be open, and were zero in the last few cycles while most were not."""
    is_since = np.logical_and.accumulate(~(np.abs(cycles[::-1]) > 0))[::-1]
    zeros, earlier = cycles == 0, (~is_since).sum(0)
    used_to_open = (earlier >= FEWEST_CYCLES) & ((zeros & ~is_since).sum(0) <= SELDOM * earlier)
    goes_on = np.mean(values[-cycles.shape[1] :] == 0) < 0.5
    return used_to_open & ((zeros & is_since).sum(0) >= FEWEST_LATELY) & goes_on


def only_open(values: np.ndarray, closed: np.ndarray) -> np.ndarray:
    return np.where(np.resize(closed, len(values)), np.nan, values)


def carried(values: np.ndarray, closed: np.ndarray) -> np.ndarray:
    """With the last open place's value in each closed one. A bridge would see what follows."""
    return values[np.maximum.accumulate(np.arange(len(values)) * ~np.resize(closed, len(values)))]
