"""Fits every classical method, and weighs them by their errors at each distance ahead."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from perceptron_lab.forecasting.backtest import Backtest, between, bridged
from perceptron_lab.forecasting.limits import is_settled, limits

from . import methods, regimes
from .adjustment import Adjustment, fit_adjustment
from .closed import NEVER_CLOSED, carried, closed_places, only_open
from .oddities import LONGEST_OUTAGE

FEWEST_USED, CYCLES_USED, MOST_USED = 5000, 10, 250_000
"""Only the newest values are used: so many cycles of the longest season, within these bounds."""
FURTHEST = 256
"""The distance up to which methods are judged, unless a season is longer or the series short."""
SHARPNESS, MOST_EVIDENCE, NEARER = 1.3, 30, 8
"""Of the weights, as `_weights` explains. Chosen on half of the benchmark's series."""
FEWEST_FOR_TREND = 16
"""A few values after a launch tell the level, but not how long their rise will last."""
RARE_SPAN = 60
TRUSTED_AFTER = 9
"""A new level with fewer values than these may be a promotion or a closure."""

Entries = Iterator[tuple[str, float, methods.Method]]
"""Each method's name, its weight before its errors are known, and the fitted method."""


class Member(NamedTuple):
    name: str
    adjustment: int
    """Which of the blend's adjustments it works under."""
    method: methods.Method


class Blend(NamedTuple):
    start: int
    """The first position in the series that it uses."""
    adjustments: tuple[Adjustment, ...]
    members: tuple[Member, ...]
    settled: bool
    ahead: np.ndarray
    weights: np.ndarray  # (members, ahead)
    closed: np.ndarray = NEVER_CLOSED
    """Over a cycle from the series' start: the places that are always zero, as Sundays may be."""

    @property
    def periods(self) -> list[float]:
        return [season.period for season in self.adjustments[0].seasons]

    def has_ceased(self, values: np.ndarray) -> bool:
        return self.start > 0 and not np.nan_to_num(values[self.start :]).any()

    def at_former_level(self, values: np.ndarray) -> Blend | None:
        """As if a change of level that is too young to trust were to end; None without one."""
        before, used = np.split(values, [self.start])
        young = np.flatnonzero(~np.isnan(used))[-TRUSTED_AFTER:]
        shifts = [adjustment.shifts[young[0]] for adjustment in self.adjustments]
        may_resume = len(young) < TRUSTED_AFTER or len(used) < LONGEST_OUTAGE * len(values)
        if self.has_ceased(values) and may_resume:
            lately = before[~np.isnan(before)][-max(TRUSTED_AFTER, len(before) // 5) :]
            shifts = [max(lately, key=abs)] * len(shifts)
        pairs = zip(self.adjustments, shifts, strict=True)
        adjustments = tuple(a._replace(coming_shift=shift) for a, shift in pairs)
        return self._replace(adjustments=adjustments) if any(shifts) else None

    def paths(self, values: np.ndarray, origins: np.ndarray, ahead: np.ndarray) -> np.ndarray:
        total = np.zeros((len(origins), len(ahead)))
        for weights, paths in zip(
            self.weights, self.member_paths(values, origins, ahead), strict=True
        ):
            total += between(ahead, self.ahead, weights) * paths
        return total

    def member_paths(
        self, values: np.ndarray, origins: np.ndarray, ahead: np.ndarray
    ) -> Iterator[np.ndarray]:
        values, closed = values[self.start : origins.max()], np.roll(self.closed, -self.start)
        values = self.adjustments[0].filled(only_open(values, closed))
        origins = origins - self.start
        coming = origins[:, None] + ahead - 1
        for index, adjustment in enumerate(self.adjustments):
            adjusted = carried(adjustment.removed(values), closed)
            plausible = limits(adjusted, origins, ahead, self.settled)
            for member in self.members:
                if member.adjustment == index:
                    paths = member.method.paths(adjusted, origins, ahead).clip(*plausible)
                    yield adjustment.restored(paths, coming) * ~closed[coming % len(closed)]


def newest(values: np.ndarray, periods: Sequence[float]) -> int:
    """The position from which the values are worth using."""
    wanted = np.clip(CYCLES_USED * max(periods, default=0), FEWEST_USED, MOST_USED)
    return max(0, len(values) - int(wanted))


def fit_blend(values: np.ndarray, periods: Sequence[float], start: int) -> tuple[Blend, Backtest]:
    """From the values from `start` on. Also the backtest that set its weights."""
    closed, longest = closed_places(values[start:], periods), round(max(periods, default=0))
    used, closed = only_open(values[start:], closed), np.roll(closed, start)
    seasonal = [fit_adjustment(used, periods, multiplies=False)]
    if (periods or seasonal[0].shifts.any()) and np.nanmin(used) > 0:
        seasonal.append(fit_adjustment(used, periods, multiplies=True))
    filled = seasonal[0].filled(used)
    # Growth that has ended still tells of the seasons, but would mislead the methods.
    course, least = seasonal[0].removed(filled), max(2 * longest, FEWEST_FOR_TREND)
    course = course[: np.flatnonzero(~np.isnan(used))[-1] + 1]  # a gap at the end is no plateau
    flat = regimes.plateau(course, 2 * longest)
    slowed = 0 if flat else regimes.inflection(course)
    grown = flat or min(slowed, max(0, len(course) - least))
    start, filled, seasonal = start + grown, filled[grown:], [a.since(grown) for a in seasonal]
    plain = seasonal[0].without_seasons()
    settled = len(filled) >= FEWEST_FOR_TREND and is_settled(seasonal[0].removed(filled))

    members, priors = [], []
    for index, adjustment in enumerate(seasonal):
        adjusted = adjustment.removed(filled)
        entries = (
            _on_slowing(adjusted[slowed - grown :])
            if slowed
            else _on_adjusted(adjusted, periods, settled)
        )
        for name, prior, method in entries:
            members.append(Member(name, index, method))
            priors.append(prior / len(seasonal))
    for name, prior, method in _on_unadjusted(plain.removed(filled), periods):
        members.append(Member(name, len(seasonal), method))
        priors.append(prior)

    furthest = min(len(filled) // 3, max(FURTHEST, longest))
    first = start + max(longest, min(3, len(filled) // 2))
    values = np.where(np.resize(closed, len(values)), 0 * values, values)  # days once open too
    test = Backtest.of(values, first, furthest)
    if not len(test.ahead):  # the few values that are used have gaps between them
        test = Backtest.of(bridged(values), first, furthest)
    blend = Blend(
        start, (*seasonal, plain), tuple(members), settled, test.ahead, np.empty(0), closed
    )
    errors = test.mean_error(np.array([*blend.member_paths(*test)]))
    return blend._replace(weights=_weights(np.array(priors), errors, test)), test


def _weights(priors: np.ndarray, errors: np.ndarray, test: Backtest) -> np.ndarray:
    """(members, ahead): each prior, divided by a power of the member's error.

    The power grows with the evidence: the forecasts of that length that do not overlap.
    Far ahead only old origins can be checked, so the somewhat nearer distances have a say too.
    """
    ahead, span = test.ahead, np.ptp(test.origins) + 1
    power = SHARPNESS * np.sqrt(span / ahead).clip(max=MOST_EVIDENCE)
    has_say = (ahead[:, None] <= ahead) & (ahead[:, None] >= ahead / NEARER)
    penalties = (power * np.log(errors)) @ has_say / has_say.sum(0)
    return softmax(np.log(priors)[:, None] - penalties, axis=0)


def _on_adjusted(values: np.ndarray, periods: Sequence[float], settled: bool) -> Entries:
    """The priors favour what does well on real series. The rest has to earn its weight."""
    yield "last value", 1, methods.LastSeason(1)
    if len(values) < FEWEST_FOR_TREND:
        yield "simple smoothing", 3, methods.level(values)
        return
    yield "Theta", 3, methods.in_logs(methods.theta, values)
    yield "drift", 3, methods.drift(values)
    yield "damped trend", 1, methods.damped_trend(values)
    yield "autoregression of changes", 0.3, methods.autoregression(values, of_changes=True)
    for period in periods:  # the longer the season, the less one moment's level says of it
        prior = min(period / 40 * (1 + period / 150), 30)
        yield "recent mean", prior, methods.recent_mean(values, period)
    if np.mean(values == 0) > 0.5:  # rare sales say little one by one
        yield "recent mean", 30, methods.recent_mean(values, RARE_SPAN)
    if settled:
        trust = min(len(values) / 100, 10)  # a short series may seem settled by luck
        yield "autoregression", trust, methods.autoregression(values, of_changes=False)
    else:
        yield "straight line", 0.03, methods.line(values)
        if regimes.compounds(values):
            yield "steady growth", 10, methods.in_logs(methods.line, values)


def _on_slowing(values: np.ndarray) -> Entries:
    """The other methods would take up the average pace again."""
    yield "last value", 1, methods.LastSeason(1)
    most = regimes.damping(values)
    yield "damped trend", 10, methods.damped_trend(values, dampings=(most**2, most))


def _on_unadjusted(values: np.ndarray, periods: Sequence[float]) -> Entries:
    for period in periods:
        yield "last season", 0.5, methods.LastSeason(round(period))
    if periods and is_settled(values):  # for a cycle whose length wanders
        yield "autoregression", 1, methods.autoregression(values, of_changes=False)
