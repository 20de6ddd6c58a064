"""Runs `sweep-layers`, from its settings to its result."""

from functools import partial
from itertools import product

import pandas as pd

from perceptron_lab.experiments.mackey_method import series_method, training_method
from perceptron_lab.experiments.unlearnt import cut_short, unlearnt
from perceptron_lab.forecasting.assessment import with_test_errors
from perceptron_lab.forecasting.candidates import Candidate, train_candidates
from perceptron_lab.forecasting.mackey import mackey_problem
from perceptron_lab.forecasting.presentation import optimizer_finding
from perceptron_lab.forecasting.sweeps import ranked, with_tests
from perceptron_lab.models.initialise import parameter_count
from perceptron_lab.output.labels import layers_label
from perceptron_lab.output.result import Figures, Result
from perceptron_lab.output.statistics import median
from perceptron_lab.output.wording import divergences, listed

from . import figures as draw
from .findings import best_and_worst, worth_of_depth
from .settings import SweepLayers

USUAL_SECOND_LAYER = 6
"""That of `fit-mackey`. The width nearest to it stands for depth, so that no luck is selected."""


def run(settings: SweepLayers) -> Result:
    problem = mackey_problem(settings)
    firsts, seconds = sorted(settings.first_layer), sorted(settings.layers)
    inputs = len(problem.lags)
    deep = firsts[-1], min(seconds, key=lambda width: abs(width - USUAL_SECOND_LAYER))
    # One hidden layer with as many weights tells the worth of depth from that of size.
    wide = (round((parameter_count((inputs, *deep, 1)) - 1) / (inputs + 2)),)
    shapes = dict.fromkeys([*product(firsts, seconds), *((first,) for first in firsts), wide])
    candidates = [
        Candidate(problem, shape, [settings.weight_decay], _labels(inputs, shape))
        for shape in shapes
    ]
    study = train_candidates(candidates, settings, "layers {layers}")

    ranking = ranked(study.table, ["layers", "first_layer", "second_layer", "weights"])
    order = ranking[ranking["second_layer"] > 0]["layers"]
    ends = order.iloc[[0, -1]].unique()
    rivals = list(dict.fromkeys(map(layers_label, [deep[:1], wide, deep])))
    tested = pd.concat(
        with_test_errors(study.pick(layers=shape), problem)
        for shape in dict.fromkeys([*ends, *rivals])
    )
    table = with_tests(study.table, tested, ["layers"])
    scores = ranking.set_index("layers")[["weights", "train_mse", "val_mse"]]
    scores["test_mse"] = tested.groupby("layers")["test_mse"].agg(median)
    extremes, depth = scores.loc[ends].reset_index(), scores.loc[rivals]
    network = (
        f"A first hidden layer of {listed(firsts, 'or')}, alone or followed by a second of "
        f"{listed(seconds, 'or')} units; and a single layer of {wide[0]}"
    )
    optimizer, lr = table.iloc[0][["optimizer", "lr"]]
    found = worth_of_depth(table, depth, layers_label(wide))
    found |= best_and_worst(table, order.tolist(), settings)
    return Result(
        settings,
        table,
        {"best_and_worst": extremes.to_dict("records")},
        (unlearnt(study) or found | divergences(table) | cut_short(table))
        | optimizer_finding(table, settings),
        {"best_and_worst": extremes, "depth": depth.reset_index(), "configurations": ranking},
        Figures(
            validation=partial(draw.validation_map, ranking[ranking["first_layer"].isin(firsts)]),
            depth=partial(draw.depth, table, rivals),
        ),
        method=series_method(settings, network)
        | training_method(settings, optimizer, lr, f"{settings.weight_decay:g}"),
    )


def _labels(inputs: int, shape: tuple[int, ...]) -> dict[str, int]:
    """A `second_layer` of 0 is none."""
    weights = parameter_count((inputs, *shape, 1))
    return {"first_layer": shape[0], "second_layer": sum(shape[1:]), "weights": weights}
