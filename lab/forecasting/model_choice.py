"""Chooses the lags, the size and the weight decay for a user's series, on its validation block.

Candidates are judged by rollouts many steps ahead from many origins, as they will be used.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from perceptron_lab.datamodules.windows import Problem
from perceptron_lab.engine.history import History
from perceptron_lab.models.initialise import parameter_count
from perceptron_lab.output.labels import diverged, layers_label

from . import lag_search
from .candidates import Candidate, optimizer_for, train_candidates
from .choices import SeriesChoices
from .classics.fit import Classics
from .ensemble import Ensemble
from .rollout import is_plausible, roll
from .settings import LM_DEFAULT_UP_TO

SHAPES, DECAYS = ((4,), (8, 6)), (1e-6, 1e-3, 3e-2)
LINEAR_ROWS, SEARCH_ROWS, SEARCH_SEEDS, SEARCH_EPOCHS = 5000, 1500, 3, 50
SEARCH_ORIGINS, SEARCH_STEPS = 60, 50
LAGGARD = 4
"""A network with this many times the best validation MSE of its fellows would spoil their mean."""


def choose(
    problem: Problem, classics: Classics, settings: SeriesChoices
) -> tuple[Candidate, pd.DataFrame]:
    """The stable configuration with the least rollout error, and a row for each that was tried."""
    candidates = _candidates(problem, settings)
    brief = replace(settings, seeds=min(settings.seeds, SEARCH_SEEDS))
    if optimizer_for([candidate.sizes for candidate in candidates], settings) == "lm":
        epochs, patience = settings.epochs or SEARCH_EPOCHS, settings.patience or 10
        brief = replace(brief, epochs=epochs, patience=patience)
    study = train_candidates(candidates, brief, "candidate {candidate}, decay {weight_decay:g}")
    test = classics.backtest_from(
        problem.edges[1], max(SEARCH_STEPS, problem.horizon), SEARCH_ORIGINS
    )
    classical = test.mean_error(classics.blend.paths(*test))

    def judge(candidate: Candidate) -> dict[str, object]:
        [decay], own = candidate.decays, candidate.problem
        row: dict[str, object] = {"lags": layers_label(own.lags), "frame": own.frame}
        row |= {"layers": layers_label(candidate.layers), "weight_decay": decay}
        history = study.pick(**candidate.labels, weight_decay=decay)
        if diverged(history.table).all():
            return row | {"val_mse": np.inf, "rollout_error": np.inf, "stable": False}
        networks, (_, inputs, targets) = ensemble_of(history, own), own.windows("val")
        paths = roll(networks, *test)
        return row | {
            "val_mse": np.mean((networks.predict(inputs[0]) - targets) ** 2),
            "rollout_error": np.exp(np.mean(np.log(test.mean_error(paths)) - np.log(classical))),
            "stable": is_plausible(paths, test.values, test.ahead, classics.blend.settled),
        }

    tried = [replace(one, decays=[decay]) for one in candidates for decay in one.decays]
    with np.errstate(over="ignore", invalid="ignore"):
        table = pd.DataFrame(map(judge, tried))
    winner = table.sort_values(["stable", "rollout_error"], ascending=[False, True]).index[0]
    best = tried[winner]
    chosen = Candidate(replace(best.problem, most=problem.most), best.layers, best.decays)
    return chosen, table.assign(chosen=table.index == winner)


def ensemble_of(history: History, problem: Problem) -> Ensemble:
    errors = history.table["val_mse"].mask(diverged(history.table))
    sound = history.take(np.flatnonzero(errors <= LAGGARD * errors.min()))
    return Ensemble(sound.network, problem.scaling(), problem)


def _candidates(problem: Problem, settings: SeriesChoices) -> list[Candidate]:
    problem = replace(problem, most=LINEAR_ROWS)
    if settings.lags:
        linear, lag_sets = lag_search.best_linear(problem, keep_lags=True), [problem.lags]
    else:
        wide = lag_search.widest(problem)
        linear = lag_search.best_linear(wide)
        lag_sets = [lag_search.sparse_lags(wide), wide.lags[-3:], wide.lags[-8:]]
    options = dict.fromkeys([*((lags, "levels") for lags in lag_sets), (linear.lags, linear.frame)])
    problems = [replace(problem, lags=lags, frame=f, most=SEARCH_ROWS) for lags, f in options]

    decays = DECAYS if settings.weight_decay is None else [settings.weight_decay]
    shapes = [settings.layers] if settings.layers else SHAPES
    candidates = [Candidate(one, shape, decays) for one in problems for shape in shapes]
    if not settings.layers:
        small = [one for one in candidates if parameter_count(one.sizes) <= LM_DEFAULT_UP_TO]
        candidates = small or candidates[:1]
    return [replace(one, labels={"candidate": index}) for index, one in enumerate(candidates)]
