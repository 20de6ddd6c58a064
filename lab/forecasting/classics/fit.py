"""From a series as it was read to the blend of classical methods that continues it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from perceptron_lab.forecasting.backtest import MOST_ORIGINS, Backtest

from . import oddities, regimes
from .adjustment import fit_adjustment
from .blend import Blend, fit_blend, newest
from .closed import closed_places, only_open
from .periods import COMMON, find_periods, fits

ANY_PERIOD = 10_000
"""The length of season that is allowed for where the calendar names none."""
MOSTLY_IDLE = 0.7
"""A season blurs a series that rests for this share of the time, and each sale would stand out."""


class Classics(NamedTuple):
    values: np.ndarray
    """With gaps in place of the spikes and the stuck readings."""
    blend: Blend
    backtest: Backtest

    def backtest_from(self, first: int, furthest: int, most: int = MOST_ORIGINS) -> Backtest:
        """Over the values from `first` on, or as many of them as the blend uses."""
        first = max(first, self.backtest.origins[0])
        return Backtest.of(self.values, first, min(furthest, (len(self.values) - first) // 2), most)


def fit_classics(
    values: np.ndarray, calendar: Sequence[float], given: Sequence[float] | None
) -> Classics:
    """Periods that are `given` are taken without a test, as far as two cycles of them fit."""
    values = np.where(oddities.stuck(values), np.nan, values)
    candidates = calendar if given is None else given
    if ceased := regimes.ceased(values, calendar, candidates or COMMON):
        return Classics(values, *fit_blend(values, [], ceased))
    is_open = ~np.resize(closed_places(values, candidates or COMMON), len(values))
    for oddity in oddities.outage, oddities.burst, oddities.closure:
        values[oddity(values) & is_open] = np.nan
    launch = regimes.launch(values)
    candidates = [p for p in candidates if fits(p, values[max(launch, newest(values, [p])) :])]
    start = max(launch, newest(values, candidates or [ANY_PERIOD]))
    recurring = [*candidates, *COMMON, *oddities.spacings(values)]
    tidy = np.where(oddities.spikes(values, recurring, values), np.nan, values)
    if np.isfinite(tidy[start:]).sum() < oddities.FEW:  # the values since a launch are no spikes
        tidy = values.copy()
    used, original = tidy[start:], values[start:]
    periods = candidates
    if given is None:
        if candidates:  # or two holidays would pass for a season of their own
            used[_spikes_beside(candidates[:1], used, original, candidates)] = np.nan
        closed = closed_places(used, candidates)
        seen = only_open(used, closed)
        periods = find_periods(np.log(seen) if np.nanmin(seen) > 0 else seen, candidates)
        periods = sorted({*periods, len(closed)} - {1})
    used[_spikes_beside(periods, used, original, periods)] = np.nan
    return Classics(tidy, *fit_blend(tidy, periods, max(start, newest(tidy, periods))))


def _spikes_beside(
    periods: Sequence[float], values: np.ndarray, original: np.ndarray, recurring: Sequence[float]
) -> np.ndarray:
    """A spike or a promotion no higher than a season's peaks shows only once the seasons are out.

    A spike has to show whether they add or multiply: the wrong kind leaves peaks of its own.
    """
    if np.mean(values == np.nanmin(values)) > MOSTLY_IDLE:
        return np.zeros(len(values), bool)
    rest = values - fit_adjustment(values, periods, multiplies=False).seasonal
    ratios = None
    if periods and np.nanmin(values) > 0:
        ratios = values / np.exp(fit_adjustment(values, periods, multiplies=True).seasonal)
    recurring = [*recurring, *oddities.spacings(rest)]
    promotion = oddities.outage(rest if ratios is None else ratios)
    promotion &= not oddities.recurs(promotion, recurring, original)
    marks = oddities.spikes(np.where(promotion, np.nan, rest), recurring, original)
    if marks.any() and ratios is not None:
        marks &= oddities.spikes(np.where(promotion, np.nan, ratios), recurring, original)
    marks |= promotion
    return marks & (np.isfinite(values[~marks]).sum() >= oddities.FEW)
