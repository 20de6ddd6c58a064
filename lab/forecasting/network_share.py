"""Decides how much of a forecast the networks get, at each distance ahead."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from perceptron_lab.output.statistics import Interval, mean_interval, stretches

from .backtest import Backtest
from .classics.fit import Classics
from .classics.methods import LastSeason
from .combination import Combination, Share
from .ensemble import Ensemble
from .rollout import roll

SHARE_STEPS = 128
"""The distance up to which the two sides are compared."""
LEAST_GAIN = 0.01
DECISIVE = 0.4
"""A ratio of errors, over all distances, that luck does not give."""
SHARPNESS = 6
"""The odds of the networks' share are the two sides' ratio of errors to this power."""
COMMANDING = 0.99
"""A share this high at the furthest measured distance lasts beyond it. A lower one fades."""


class Contribution(NamedTuple):
    ratio: float
    """Of the errors with the networks to those without, from 1 to `furthest` steps ahead."""
    furthest: int
    is_clear: bool


def earned_share(networks: Ensemble, classics: Classics) -> Share:
    """Nothing, unless the networks clearly beat both the classics and persistence."""
    test = classics.backtest_from(networks.problem.edges[1], SHARE_STEPS)
    classical, neural = classics.blend.paths(*test), roll(networks, *test, classics.blend.settled)
    if not all(
        _clearly_beats(test, neural, rival) for rival in (classical, LastSeason(1).paths(*test))
    ):
        return Share.always(0)
    odds = np.log(test.mean_error(classical)) - np.log(test.mean_error(neural))
    weight = expit(SHARPNESS * odds)
    beyond = weight[-1] if weight[-1] > COMMANDING else 0
    return Share(np.append(test.ahead, 2 * test.ahead[-1]), np.append(weight, beyond))


def is_outdated(networks: Ensemble, classics: Classics, newer: int) -> bool:
    """Whether the series has changed: on the values from `newer` on, the networks now lose."""
    test = classics.backtest_from(newer, SHARE_STEPS)
    neural, classical = roll(networks, *test, classics.blend.settled), classics.blend.paths(*test)
    return not (test.error_ratio(neural, classical) < 1 or _gain(test, neural, classical).value > 0)


def contribution(combination: Combination, values: np.ndarray, first: int) -> Contribution:
    """What the networks add to the classics on the values from `first` on."""
    test = Backtest.of(values, first, min(SHARE_STEPS, (len(values) - first) // 2))
    both, alone = (
        c.paths(*test) for c in (combination, combination._replace(share=Share.always(0)))
    )
    ratio = test.error_ratio(both, alone)
    return Contribution(
        ratio, int(test.ahead[-1]), ratio < DECISIVE or _gain(test, both, alone).low > 0
    )


def _clearly_beats(test: Backtest, own: np.ndarray, rival: np.ndarray) -> bool:
    """Of many candidates one wins by luck, so a modest gain needs twice its usual margin."""
    gain = _gain(test, own, rival)
    return test.error_ratio(own, rival) < DECISIVE or gain.value > max(
        LEAST_GAIN, 2 * (gain.value - gain.low)
    )


def _gain(test: Backtest, own: np.ndarray, rival: np.ndarray) -> Interval:
    """Over the origins. The nearer distances count for more, as far errors are much alike."""
    gains = np.abs(test.targets() - rival) - np.abs(test.targets() - own)
    gains /= test.ahead * (test.mean_error(rival) + test.mean_error(own))
    return mean_interval(stretches(np.nansum(gains, 1), 15))
