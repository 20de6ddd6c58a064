"""Fits a forecaster to a user's series: once without the test block, and then on everything."""

import math
from dataclasses import dataclass, replace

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

from . import model_choice
from .assessment import median_best_epoch
from .candidates import train_candidates
from .choices import SeriesChoices
from .classics.fit import Classics, fit_classics
from .combination import Combination, Share
from .model import Model, checked_on_test
from .model_choice import Search, ensemble_of
from .network_share import earned_share, is_outdated
from .rollout import is_stable
from .updating import band_for

VALIDATION_SHARE = 0.15
REFIT_SHARE = 0.2
"""Of the epochs that validation bore out: the newest values only adjust what has been learned."""
MOST_WINDOWS = 10_000
"""Networks this small gain nothing from more training windows than these."""


@dataclass(frozen=True)
class Fit:
    problem: Problem
    """The blocks and the chosen lags. Before the test block, ignored values are gaps."""
    search: Search | None
    """None if the training block has nothing for networks to learn from."""
    tested: Combination
    """It has not seen the test block."""
    model: Model


def fit(series: Series, settings: SeriesChoices) -> Fit:
    values, calendar = series.values, series.clock.seasons()
    problem = _problem(values, settings)
    _, val, test, end = problem.edges
    classics = fit_classics(values[:test], calendar, settings.season)
    problem = replace(problem, series=np.append(classics.values, values[test:]))
    val = _block_start(problem, val, test)
    problem = replace(problem, edges=(0, val, test, end))

    search, networks, share = None, None, Share.always(0)
    if _can_train(problem):
        search = model_choice.search(problem, classics, settings)
        problem, networks = search.chosen.problem, search.networks
        share = earned_share(networks, classics) if search.is_contender else share
    tested = Combination(classics.blend, networks, share, classics.blend.settled)
    band = band_for(tested, classics, val)
    needed = checked_on_test(tested, band, problem.series, test)

    classics = fit_classics(values, calendar, settings.season)
    final = tested._replace(classics=classics.blend, settled=classics.blend.settled)
    if networks and final.uses_networks and is_outdated(networks, classics, test):
        final = final._replace(share=Share.always(0))
    band = band_for(final, classics, val)  # with networks that have not seen those
    if search and final.uses_networks:
        final = _refitted(final, search, classics, settings)
    blocks, options = (settings.horizon, problem.edges), {"season": settings.season}
    return Fit(
        problem,
        search,
        tested,
        Model(series, classics.values, final, band, needed, *blocks, options),
    )


def _refitted(
    combination: Combination, search: Search, classics: Classics, settings: SeriesChoices
) -> Combination:
    """With the chosen networks trained further, on everything."""
    end, start = len(classics.values), search.networks
    problem = replace(
        start.problem, series=classics.values, edges=(0, end, end, end), inherited=start.scaling
    )
    epochs = math.ceil(REFIT_SHARE * max(1, median_best_epoch(search.history.table)))
    candidate = replace(search.chosen, problem=problem, start=start.network)
    further = replace(settings, epochs=epochs, seeds=len(start.network))
    history = train_candidates([candidate], further, "refit").pick()
    for networks in ensemble_of(history, problem), combination.networks:
        if networks and is_stable(networks, classics.values, combination.settled):
            return combination._replace(networks=networks)
    return combination._replace(share=Share.always(0))


def _problem(values: np.ndarray, settings: SeriesChoices) -> Problem:
    lags = lags_from(settings.lags or 1)
    problem = Problem.split(values, lags, settings.horizon, VALIDATION_SHARE, settings.test_size)
    if np.nanmin(values) == np.nanmax(values):
        raise InputError(f"the series is constant, always {values[0]:g}: nothing to learn")
    for period in settings.season or ():
        if len(values) < 2 * int(period):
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
