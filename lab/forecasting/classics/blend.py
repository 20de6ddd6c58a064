"""Fits every classical method, and weighs them by their errors at each distance ahead."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from perceptron_lab.forecasting.backtest import Backtest, between
from perceptron_lab.forecasting.limits import is_settled, limits

from . import methods
from .adjustment import Adjustment, fit_adjustment

FEWEST_USED, CYCLES_USED, MOST_USED = 5000, 10, 250_000
"""Only the newest values are used: so many cycles of the longest season, within these bounds."""
FURTHEST = 256
"""The distance up to which methods are judged, unless a season is longer or the series short."""
PRIORS = {
    "Theta": 3.0,
    "drift": 3.0,
    "damped trend": 1.0,
    "last value": 1.0,
    "autoregression": 1.0,
    "last season": 0.5,
    "autoregression of changes": 0.3,
    "recent mean": 0.1,
    "straight line": 0.03,
    "steady growth": 0.01,
}
"""Each method's weight before its errors are known."""
OWN, NEAR = 0.5, 0.1
SHARPNESS = 0.4
"""A weight falls with the method's mean error to the power of this times √(the series' length)."""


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

    @property
    def periods(self) -> list[float]:
        return [season.period for season in self.adjustments[0].seasons]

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
        values = self.adjustments[0].filled(values[self.start : origins.max()])
        origins = origins - self.start
        for index, adjustment in enumerate(self.adjustments):
            adjusted = adjustment.removed(values)
            plausible = limits(adjusted, origins, ahead, self.settled)
            for member in self.members:
                if member.adjustment == index:
                    paths = member.method.paths(adjusted, origins, ahead).clip(*plausible)
                    yield adjustment.restored(paths, origins[:, None] + ahead - 1)


def newest(values: np.ndarray, periods: Sequence[float]) -> int:
    """The position from which the values are worth using."""
    wanted = np.clip(CYCLES_USED * max(periods, default=0), FEWEST_USED, MOST_USED)
    return max(0, len(values) - int(wanted))


def fit_blend(values: np.ndarray, periods: Sequence[float]) -> tuple[Blend, Backtest]:
    """Also the backtest that set its weights."""
    start = newest(values, periods)
    used = values[start:]
    adjustments = [fit_adjustment(used, periods, multiplies=False)]
    if periods and np.nanmin(used) > 0:
        adjustments.append(fit_adjustment(used, periods, multiplies=True))
    filled = adjustments[0].filled(used)
    settled = is_settled(adjustments[0].removed(filled))
    members = [
        Member(name, index, method)
        for index, adjustment in enumerate(adjustments)
        for name, method in _on_adjusted(adjustment.removed(filled), periods, settled)
    ]
    priors = [PRIORS[member.name] / len(adjustments) for member in members]
    adjustments.append(adjustments[0].without_seasons())
    for name, method in _on_unadjusted(adjustments[-1].removed(filled), periods):
        members.append(Member(name, len(adjustments) - 1, method))
        priors.append(PRIORS[name])

    longest = round(max(periods, default=0))
    furthest = min(len(used) // 3, max(FURTHEST, longest))
    test = Backtest.of(values, start + max(longest, 3), furthest)
    blend = Blend(start, tuple(adjustments), tuple(members), settled, test.ahead, np.empty(0))
    errors = np.log(test.mean_error(np.array([*blend.member_paths(*test)])))
    # Far ahead only old origins can be checked, so the nearer distances have a say too.
    errors = OWN * errors + (1 - OWN) * errors.cumsum(1) / np.arange(1, len(test.ahead) + 1)
    power = SHARPNESS * np.sqrt(min(len(used), 1000)) + NEAR * len(test.origins) / test.ahead
    weights = softmax(np.log(priors)[:, None] - power * errors, axis=0)
    return blend._replace(weights=weights), test


def _on_adjusted(
    values: np.ndarray, periods: Sequence[float], settled: bool
) -> Iterator[tuple[str, methods.Method]]:
    yield "Theta", methods.in_logs(methods.theta, values)
    yield "drift", methods.drift(values)
    yield "damped trend", methods.damped_trend(values)
    yield "last value", methods.LastSeason(1)
    yield "autoregression of changes", methods.autoregression(values, of_changes=True)
    for period in periods:
        yield "recent mean", methods.recent_mean(values, period)
    if settled:
        yield "autoregression", methods.autoregression(values, of_changes=False)
    else:
        yield "straight line", methods.line(values)
        yield "steady growth", methods.in_logs(methods.line, values)


def _on_unadjusted(
    values: np.ndarray, periods: Sequence[float]
) -> Iterator[tuple[str, methods.Method]]:
    for period in periods:
        yield "last season", methods.LastSeason(round(period))
    if periods and is_settled(values):  # a cycle of wandering length is better left to it
        yield "autoregression", methods.autoregression(values, of_changes=False)
