"""Chooses the lags, the size and the weight decay for a user's series, on its validation block."""

from dataclasses import replace

import numpy as np
import pandas as pd

from perceptron_lab.datamodules.windows import Problem
from perceptron_lab.models.initialise import parameter_count

from . import lag_search
from .ensemble import predictions
from .fitting import LM_DEFAULT_UP_TO
from .history import Study, layers_label
from .settings.forecasting import SeriesChoices
from .statistics import mean_interval, stretches
from .sweep import Cell, sweep

SHAPES, DECAYS = ((4,), (8, 6)), (1e-6, 1e-3, 3e-2)
QUIET_SHAPE, QUIET_DECAY = (2,), 1.0
"""A network decayed to silence, which leaves the linear part. It is the choice to beat."""
LINEAR_ROWS, SEARCH_ROWS, SEARCH_SEEDS, SEARCH_EPOCHS = 5000, 1500, 3, 50


def choose(problem: Problem, settings: SeriesChoices) -> tuple[Cell, pd.DataFrame]:
    """The chosen configuration, and a row for each one that was tried."""
    cells = _candidates(problem, settings)
    brief = replace(settings, seeds=min(settings.seeds, SEARCH_SEEDS))
    if (
        settings.optimizer in (None, "lm")
        and max(_weights(cell) for cell in cells) <= LM_DEFAULT_UP_TO
    ):
        brief = replace(
            brief, epochs=settings.epochs or SEARCH_EPOCHS, patience=settings.patience or 10
        )
    study = sweep(cells, brief)

    # Gaps leave different windows to different lags, so all are judged on those in common.
    every_lag = tuple({lag for cell in cells for lag in cell.problem.lags})
    usable = np.zeros(len(problem.series), bool)
    usable[replace(problem, lags=every_lag).times("val")] = True
    tried = [replace(cell, decays=[decay]) for cell in cells for decay in cell.decays]
    errors = [_squared_errors(study, cell, usable) for cell in tried]

    clear = [i for i, e in enumerate(errors) if _clearly_beats(e, errors[0])]
    means = np.array([e.mean() for e in errors])
    open_choice = settings.layers is None and settings.weight_decay is None
    winner = min([0, *clear] if open_choice else range(len(tried)), key=lambda i: means[i])
    table = pd.DataFrame(
        {
            "lags": [layers_label(cell.problem.lags) for cell in tried],
            "frame": [cell.problem.frame for cell in tried],
            "layers": [layers_label(cell.layers) for cell in tried],
            "weight_decay": [cell.decays[0] for cell in tried],
            "val_mse": means,
            "chosen": np.arange(len(tried)) == winner,
        }
    )
    best = tried[winner]
    return Cell(replace(best.problem, most=problem.most), best.layers, best.decays), table


def _candidates(problem: Problem, settings: SeriesChoices) -> list[Cell]:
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
        cells = [Cell(one, settings.layers, decays) for one in problems]
    else:
        cells = [Cell(one, shape, decays) for one in problems for shape in SHAPES]
        cells = [cell for cell in cells if _weights(cell) <= LM_DEFAULT_UP_TO]
        quiet = [QUIET_DECAY] if settings.weight_decay is None else decays
        cells.insert(0, Cell(problems[0], QUIET_SHAPE, quiet))
    return [replace(cell, labels={"candidate": index}) for index, cell in enumerate(cells)]


def _clearly_beats(errors: np.ndarray, rival: np.ndarray) -> bool:
    """Of many candidates one wins by luck, so a modest gain needs twice its usual margin."""
    gain = mean_interval(stretches(rival - errors))
    margins = 1 if errors.mean() < rival.mean() / 2 else 2
    return gain.value > margins * (gain.value - gain.low)


def _weights(cell: Cell) -> int:
    return parameter_count((len(cell.problem.lags), *cell.layers, 1))


def _squared_errors(study: Study, cell: Cell, usable: np.ndarray) -> np.ndarray:
    """Those of the seeds' mean prediction, on the validation block."""
    history = study.pick(**cell.labels, weight_decay=cell.decays[0])
    _, inputs, targets = replace(cell.problem, usable=usable).windows("val")
    mean = predictions(history.network, cell.problem.scaling(), inputs).mean(0)
    return (mean - targets[0, 0]) ** 2
