"""Chooses the lags, the size and the weight decay for a user's series, on its validation block."""

from dataclasses import replace

import numpy as np
import pandas as pd

from perceptron_lab.datamodules.windows import Problem
from perceptron_lab.engine.history import Study
from perceptron_lab.engine.lightning_loop import LM_DEFAULT_UP_TO
from perceptron_lab.models.initialise import parameter_count
from perceptron_lab.output.labels import layers_label
from perceptron_lab.output.statistics import mean_interval, stretches

from . import lag_search
from .candidates import Candidate, train_candidates
from .choices import SeriesChoices
from .ensemble import predictions

SHAPES, DECAYS = ((4,), (8, 6)), (1e-6, 1e-3, 3e-2)
QUIET_SHAPE, QUIET_DECAY = (2,), 1.0
"""A network decayed to silence, which leaves the linear part. It is the choice to beat."""
LINEAR_ROWS, SEARCH_ROWS, SEARCH_SEEDS, SEARCH_EPOCHS = 5000, 1500, 3, 50


def choose(problem: Problem, settings: SeriesChoices) -> tuple[Candidate, pd.DataFrame]:
    """The chosen configuration, and a row for each one that was tried."""
    candidates = _candidates(problem, settings)
    brief = replace(settings, seeds=min(settings.seeds, SEARCH_SEEDS))
    if (
        settings.optimizer in (None, "lm")
        and max(_weights(candidate) for candidate in candidates) <= LM_DEFAULT_UP_TO
    ):
        brief = replace(
            brief, epochs=settings.epochs or SEARCH_EPOCHS, patience=settings.patience or 10
        )
    study = train_candidates(candidates, brief)

    # Gaps leave different windows to different lags, so all are judged on those in common.
    every_lag = tuple({lag for candidate in candidates for lag in candidate.problem.lags})
    usable = np.zeros(len(problem.series), bool)
    usable[replace(problem, lags=every_lag).times("val")] = True
    tried = [
        replace(candidate, decays=[decay]) for candidate in candidates for decay in candidate.decays
    ]
    errors = [_squared_errors(study, candidate, usable) for candidate in tried]

    clear = [i for i, e in enumerate(errors) if _clearly_beats(e, errors[0])]
    means = np.array([e.mean() for e in errors])
    open_choice = settings.layers is None and settings.weight_decay is None
    winner = min([0, *clear] if open_choice else range(len(tried)), key=lambda i: means[i])
    table = pd.DataFrame(
        {
            "lags": [layers_label(candidate.problem.lags) for candidate in tried],
            "frame": [candidate.problem.frame for candidate in tried],
            "layers": [layers_label(candidate.layers) for candidate in tried],
            "weight_decay": [candidate.decays[0] for candidate in tried],
            "val_mse": means,
            "chosen": np.arange(len(tried)) == winner,
        }
    )
    best = tried[winner]
    return Candidate(replace(best.problem, most=problem.most), best.layers, best.decays), table


def _candidates(problem: Problem, settings: SeriesChoices) -> list[Candidate]:
    problem = replace(problem, most=LINEAR_ROWS)
    if settings.lags:
        linear, lag_sets = lag_search.best_linear(problem, keep_lags=True), [problem.lags]
    else:
        wide = lag_search.widest(problem)
        linear = lag_search.best_linear(wide)
        lag_sets = [lag_search.sparse_lags(wide), wide.lags[-3:], wide.lags[-8:]]
    options = dict.fromkeys([(linear.lags, linear.frame), *((lags, "levels") for lags in lag_sets)])
    problems = [replace(problem, lags=lags, frame=f, most=SEARCH_ROWS) for lags, f in options]

    decays = DECAYS if settings.weight_decay is None else [settings.weight_decay]
    if settings.layers:
        candidates = [Candidate(one, settings.layers, decays) for one in problems]
    else:
        candidates = [Candidate(one, shape, decays) for one in problems for shape in SHAPES]
        candidates = [
            candidate for candidate in candidates if _weights(candidate) <= LM_DEFAULT_UP_TO
        ]
        quiet = [QUIET_DECAY] if settings.weight_decay is None else decays
        candidates.insert(0, Candidate(problems[0], QUIET_SHAPE, quiet))
    return [
        replace(candidate, labels={"candidate": index})
        for index, candidate in enumerate(candidates)
    ]


def _clearly_beats(errors: np.ndarray, rival: np.ndarray) -> bool:
    """Of many candidates one wins by luck, so a modest gain needs twice its usual margin."""
    gain = mean_interval(stretches(rival - errors))
    margins = 1 if errors.mean() < rival.mean() / 2 else 2
    return gain.value > margins * (gain.value - gain.low)


def _weights(candidate: Candidate) -> int:
    return parameter_count((len(candidate.problem.lags), *candidate.layers, 1))


def _squared_errors(study: Study, candidate: Candidate, usable: np.ndarray) -> np.ndarray:
    """Those of the seeds' mean prediction, on the validation block."""
    history = study.pick(**candidate.labels, weight_decay=candidate.decays[0])
    _, inputs, targets = replace(candidate.problem, usable=usable).windows("val")
    mean = predictions(history.network, candidate.problem.scaling(), inputs).mean(0)
    return (mean - targets[0, 0]) ** 2
