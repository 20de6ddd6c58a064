"""Runs `sweep-mackey`, from its settings to its result."""

import time
from functools import partial

import pandas as pd

from perceptron_lab.engine.history import History
from perceptron_lab.experiments.mackey_method import series_method, training_method
from perceptron_lab.experiments.unlearnt import cut_short, unlearnt
from perceptron_lab.forecasting.assessment import assess
from perceptron_lab.forecasting.mackey import mackey_problem
from perceptron_lab.forecasting.presentation import optimizer_finding, present
from perceptron_lab.forecasting.sweeps import clean_sweep, with_tests
from perceptron_lab.output.result import Figures, Result
from perceptron_lab.output.wording import listed

from . import figures as draw
from .findings import findings
from .settings import SweepMackey


def run(settings: SweepMackey) -> Result:
    started = time.perf_counter()
    study, ranking = clean_sweep(settings, settings.layers, settings.weight_decay)
    seconds = time.perf_counter() - started
    width, decay = int(ranking["width"][0]), float(ranking["weight_decay"][0])
    fit = assess(study.pick(width=width, weight_decay=decay), mackey_problem(settings))
    final = present(fit, settings)

    table = with_tests(study.table, final.table, ["width", "weight_decay"])
    table["weight_rms"] = pd.concat(map(_weight_rms, study.histories)).to_numpy()
    network = f"One hidden layer of {listed(sorted(settings.layers), 'or')}"
    optimizer, lr = table.iloc[0][["optimizer", "lr"]]
    return Result(
        settings,
        table,
        {"best_width": width, "best_weight_decay": decay, **final.summary, "fit_seconds": seconds},
        (unlearnt(study) or findings(table, width, decay, final.summary) | cut_short(table))
        | optimizer_finding(table, settings),
        {"best": ranking.head(5), "configurations": ranking, **final.tables},
        Figures(
            validation=partial(draw.validation_map, ranking),
            weight_decay=partial(draw.decay_histograms, study, width),
            predictions=final.figures.drawings["predictions"],
        ),
        model=final.model,
        method=series_method(settings, network)
        | training_method(settings, optimizer, lr, listed(sorted(settings.weight_decay), "or")),
    )


def _weight_rms(history: History) -> pd.Series:
    return pd.Series(history.network.without_biases().square().mean(1).sqrt().numpy())
