"""Chooses the lags, the size and the weight decay for a user's series, on its validation block.

Candidates are judged by rollouts many steps ahead from many origins, as they will be used.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.stats import gmean

from perceptron_lab.datamodules.scaling import Frame
from perceptron_lab.datamodules.windows import Problem
from perceptron_lab.engine.history import History
from perceptron_lab.models.initialise import parameter_count
from perceptron_lab.output.labels import diverged, layers_label

from . import lag_search
from .candidates import Candidate, optimizer_for, train_candidates
from .choices import SeriesChoices
from .classics.fit import Classics
from .ensemble import Ensemble
from .rollout import is_stable, keeps_clear, roll
from .settings import LM_DEFAULT_UP_TO

SMALL, LARGE, DECAYS = (4,), (8, 6), (1e-6, 1e-3)
LINEAR_ROWS, SEARCH_ROWS, SEARCH_SEEDS, SEARCH_EPOCHS = 5000, 1500, 3, 50
SEARCH_PATIENCE, SEARCH_ORIGINS, SEARCH_STEPS = 10, 150, 40
MOST_TRIALS = 4
"""The best candidates whose stability is also tried on long rollouts."""
COLUMNS = ["lags", "frame", "layers", "weight_decay", "val_mse", "rollout_error", "stable"]
LAGGARD = 4
"""A network with this many times the best validation MSE of its fellows would spoil their mean."""


@dataclass(frozen=True)
class Search:
    candidates: pd.DataFrame
    """A row for each configuration that was tried."""
    chosen: Candidate
    history: History
    networks: Ensemble
    stable: bool
    linear_lags: tuple[int, ...]
    """Those of the best linear model."""


def search(problem: Problem, classics: Classics, settings: SeriesChoices) -> Search:
    """Trains many configurations briefly, and then in full the stable one that rolls out best."""
    (candidates, linear), settled = _candidates(problem, settings), classics.blend.settled
    brief = replace(settings, seeds=min(settings.seeds, SEARCH_SEEDS))
    if optimizer_for([candidate.sizes for candidate in candidates], settings) == "lm":
        epochs, patience = settings.epochs or SEARCH_EPOCHS, settings.patience or SEARCH_PATIENCE
        brief = replace(brief, epochs=epochs, patience=patience)
    study = train_candidates(candidates, brief, "candidate {candidate}, decay {weight_decay:g}")
    tried = [replace(one, decays=[decay]) for one in candidates for decay in one.decays]
    histories = [study.pick(**one.labels, weight_decay=one.decays[0]) for one in tried]
    table = _judged(tried, histories, classics)

    def lasts(history: History, problem: Problem) -> bool:
        return is_stable(ensemble_of(history, problem), classics.values, settled)

    for row in _ranking(table)[:MOST_TRIALS]:
        if table["stable"][row] and lasts(histories[row], tried[row].problem):
            break
        table.loc[row, "stable"] = False
    winner = _ranking(table)[0]
    own, stable = tried[winner].problem, bool(table["stable"][winner])
    chosen = Candidate(replace(own, most=problem.most), tried[winner].layers, tried[winner].decays)
    history = train_candidates([chosen], settings, "fit", headline=True).pick()
    if stable and not lasts(history, chosen.problem):  # longer training spoilt it
        history, chosen = histories[winner], replace(chosen, problem=own)
        stable = lasts(history, own)
    table["chosen"] = table.index == winner
    return Search(table, chosen, history, ensemble_of(history, chosen.problem), stable, linear.lags)


def _ranking(table: pd.DataFrame) -> pd.Index:
    return table.sort_values(["stable", "rollout_error"], ascending=[False, True]).index


def _judged(tried: list[Candidate], histories: list[History], classics: Classics) -> pd.DataFrame:
    problem, settled = tried[0].problem, classics.blend.settled
    furthest = max(SEARCH_STEPS, problem.horizon)
    test = classics.backtest_from(problem.edges[1], furthest, SEARCH_ORIGINS)
    classical = test.mean_error(classics.blend.paths(*test))

    def scores(problem: Problem, history: History) -> tuple[float, float, bool]:
        if diverged(history.table).all():
            return np.inf, np.inf, False
        networks, (_, inputs, targets) = ensemble_of(history, problem), problem.windows("val")
        paths = roll(networks, *test, settled)
        errors = test.mean_error(paths)
        return (
            np.mean((networks.predict(inputs[0]) - targets) ** 2),
            gmean(errors / np.hypot(errors, classical)),  # of an ideal mix with the classics
            keeps_clear(paths, test, settled),
        )

    rows = [
        (
            layers_label(one.problem.lags),
            one.problem.frame,
            layers_label(one.layers),
            *one.decays,
            *scores(one.problem, history),
        )
        for one, history in zip(tried, histories, strict=True)
    ]
    return pd.DataFrame(rows, columns=COLUMNS)


def ensemble_of(history: History, problem: Problem) -> Ensemble:
    errors = history.table["val_mse"].mask(diverged(history.table))
    sound = history.take(np.flatnonzero(errors <= LAGGARD * errors.min()))
    return Ensemble(sound.network, problem.scaling(), problem)


def _candidates(problem: Problem, settings: SeriesChoices) -> tuple[list[Candidate], Problem]:
    """A few lags that act nonlinearly, the last few values, and the best linear model's lags.

    Also that model's problem.
    """
    problem = replace(problem, most=LINEAR_ROWS)
    if settings.lags:
        linear = lag_search.best_linear(problem, keep_lags=True)
        shapes = [(problem.lags, SMALL), (problem.lags, LARGE)]
    else:
        wide = lag_search.widest(problem)
        linear, sparse = lag_search.best_linear(wide), lag_search.sparse_lags(wide)
        shapes = [
            (sparse, SMALL),
            *((lags, LARGE) for lags in (sparse, wide.lags[-3:], wide.lags[-8:])),
        ]
    options: list[tuple[tuple[int, ...], Frame, tuple[int, ...]]] = [
        (lags, "levels", settings.layers or layers) for lags, layers in shapes
    ]
    options.append((linear.lags, linear.frame, settings.layers or SMALL))
    decays = DECAYS if settings.weight_decay is None else [settings.weight_decay]
    candidates = [
        Candidate(
            replace(problem, lags=lags, frame=frame, most=SEARCH_ROWS),
            layers,
            decays,
            {"candidate": index},
        )
        for index, (lags, frame, layers) in enumerate(dict.fromkeys(options))
    ]
    # One large candidate would force a slower optimiser on all.
    small = [one for one in candidates if parameter_count(one.sizes) <= LM_DEFAULT_UP_TO]
    return small or candidates, linear
