"""Decides how much of a forecast the networks get, at each distance ahead."""

import numpy as np
from scipy.special import expit

from perceptron_lab.output.statistics import Interval, mean_interval, stretches

from .backtest import Backtest
from .classics.fit import Classics
from .classics.methods import LastSeason
from .combination import Share
from .ensemble import Ensemble
from .rollout import roll

SHARE_STEPS = 128
"""The distance up to which the two sides are compared."""
DECISIVENESS = 6
"""The odds of the networks' share are the two sides' ratio of errors to this power."""
COMMANDING = 0.99
"""A share this high at the furthest measured distance lasts beyond it. A lower one fades."""


def earned_share(networks: Ensemble, classics: Classics) -> Share:
    """Nothing, unless the networks clearly beat both the classics and persistence."""
    test = classics.backtest_from(networks.problem.edges[1], SHARE_STEPS)
    classical, neural = classics.blend.paths(*test), roll(networks, *test)
    for rival in classical, LastSeason(1).paths(*test):
        gain = _gain(test, neural, rival)
        # Of many candidates one wins by luck, so a gain needs twice its usual margin.
        if not gain.value > 2 * (gain.value - gain.low):
            return Share.always(0)
    odds = np.log(test.mean_error(classical)) - np.log(test.mean_error(neural))
    weight = expit(DECISIVENESS * odds)
    beyond = weight[-1] if weight[-1] > COMMANDING else 0
    return Share(np.append(test.ahead, 2 * test.ahead[-1]), np.append(weight, beyond))


def is_outdated(networks: Ensemble, classics: Classics, newer: int) -> bool:
    """Whether the series has changed: on the values from `newer` on, the networks now lose."""
    test = classics.backtest_from(newer, networks.problem.horizon)
    return not _gain(test, roll(networks, *test), classics.blend.paths(*test)).value > 0


def _gain(test: Backtest, own: np.ndarray, rival: np.ndarray) -> Interval:
    """Over the origins. The nearer distances count for more, as far errors are much alike."""
    with np.errstate(over="ignore", invalid="ignore"):
        gains = np.abs(test.targets() - rival) - np.abs(test.targets() - own)
        gains /= test.ahead * (test.mean_error(rival) + test.mean_error(own))
    return mean_interval(stretches(np.nansum(gains, 1), 15))
