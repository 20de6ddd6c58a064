"""Fits a forecaster to a user's series: once without the test block, and then on everything."""

import math
from dataclasses import dataclass, replace

from perceptron_lab.datamodules.series import Series
from perceptron_lab.datamodules.windows import Problem

from . import model_choice
from .assessment import median_best_epoch
from .candidates import train_candidates
from .choices import SeriesChoices
from .classics.fit import Classics
from .combination import Combination, Share
from .groundwork import Groundwork
from .model import Model, checked_on_test
from .model_choice import Search, ensemble_of
from .network_share import earned_share, is_outdated
from .rollout import is_stable
from .updating import band_for

REFIT_SHARE = 0.2
"""Of the epochs that validation bore out: the newest values only adjust what has been learned."""


@dataclass(frozen=True)
class Fit:
    problem: Problem
    """The blocks and the chosen lags. Before the test block, ignored values are gaps."""
    search: Search | None
    """None if the training block has nothing for networks to learn from."""
    tested: Combination
    """It has not seen the test block."""
    model: Model


def fit(series: Series, groundwork: Groundwork, settings: SeriesChoices) -> Fit:
    problem, classics = groundwork.problem, groundwork.before_test
    _, val, test, _ = problem.edges
    search, networks, share = None, None, Share.always(0)
    if groundwork.proposals:
        search = model_choice.search(problem, groundwork.proposals, classics, settings)
        problem, networks = search.chosen.problem, search.networks
        share = earned_share(networks, classics) if search.is_contender else share
    tested = Combination(classics.blend, networks, share, classics.blend.settled)
    band = band_for(tested, classics, val)
    needed = checked_on_test(tested, band, problem.series, test)

    classics = groundwork.on_everything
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
