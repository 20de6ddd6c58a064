"""All of a fit that comes before any training: the blocks, the classics, and the networks to try.

Nothing here needs Lightning.
"""

import time
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from perceptron_lab.datamodules.errors import InputError
from perceptron_lab.datamodules.series import Series
from perceptron_lab.datamodules.windows import (
    BLOCKS,
    FEWEST_HELD_OUT,
    FEWEST_TRAINING,
    Problem,
    lags_from,
)

from .choices import SeriesChoices
from .classics.fit import Classics, fit_classics
from .classics.periods import values_needed
from .proposals import Proposals, propose

VALIDATION_SHARE = 0.15
MOST_WINDOWS = 10_000
"""Networks this small gain nothing from more training windows than these."""


class Groundwork(NamedTuple):
    problem: Problem
    """Before the test block, ignored values are gaps."""
    before_test: Classics
    on_everything: Classics
    proposals: Proposals | None
    """None if the training block has nothing for networks to learn from."""
    seconds: float


def lay_groundwork(series: Series, blocks: Problem, settings: SeriesChoices) -> Groundwork:
    values, calendar, started = series.values, series.clock.seasons(), time.perf_counter()
    _, val, test, end = blocks.edges
    before_test = fit_classics(values[:test], calendar, settings.season)
    problem = replace(blocks, series=np.append(before_test.values, values[test:]))
    problem = replace(problem, edges=(0, _block_start(problem, val, test), test, end))
    proposals = propose(problem, settings) if _can_train(problem) else None
    on_everything = fit_classics(values, calendar, settings.season)
    return Groundwork(problem, before_test, on_everything, proposals, time.perf_counter() - started)


def cut_into_blocks(values: np.ndarray, settings: SeriesChoices) -> Problem:
    """Refuses a series that cannot be fitted."""
    lags = lags_from(settings.lags or 1)
    problem = Problem.split(values, lags, settings.horizon, VALIDATION_SHARE, settings.test_size)
    if np.nanmin(values) == np.nanmax(values):
        raise InputError(f"the series is constant, always {values[0]:g}: nothing to learn")
    for period in settings.season or ():
        if len(values) < values_needed(period):
            raise InputError(
                f"--season {period:g} needs two cycles, and the series has {len(values):,} values"
            )
    if (windows := len(_targets(problem))) < (needed := FEWEST_TRAINING + 2 * FEWEST_HELD_OUT):
        raise InputError(f"gaps leave {windows} complete windows, and {needed} are needed")
    _, val, test, end = problem.edges
    earlier = test - _block_start(problem, test, end)
    return replace(problem, edges=(0, val - earlier, test - earlier, end), most=MOST_WINDOWS)


def _block_start(problem: Problem, start: int, end: int) -> int:
    """`start`, or earlier if gaps take more than half of this block's due of the targets."""
    targets = _targets(problem)
    targets = targets[targets < end]
    wanted = max(FEWEST_HELD_OUT, round(len(targets) * (end - start) / end / 2))
    return int(targets[-wanted:].min(initial=start))


def _targets(problem: Problem) -> np.ndarray:
    return np.concatenate([problem.times(block) for block in BLOCKS])


def _can_train(problem: Problem) -> bool:
    """Not where the training block is nearly all gaps, or ends as good as constant."""
    targets = problem.series[problem.times("train")]
    if len(targets) < FEWEST_TRAINING:
        return False
    low, high = np.quantile(targets[len(targets) // 2 :], [0.02, 0.98])
    return bool(high - low > max(1e-12 * abs(high), 1e-100))  # or its squares would vanish
