"""Runs `sweep-noise`, from its settings to its result."""

from annotationlib import get_annotations
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from perceptron_lab.datamodules.errors import InputError
from perceptron_lab.datamodules.windows import Problem
from perceptron_lab.engine.history import Study
from perceptron_lab.experiments.mackey_method import series_method, training_method
from perceptron_lab.experiments.unlearnt import cut_short, unlearnt
from perceptron_lab.forecasting.assessment import with_test_errors
from perceptron_lab.forecasting.candidates import Candidate, train_candidates
from perceptron_lab.forecasting.mackey import mackey_problem
from perceptron_lab.forecasting.presentation import optimizer_finding
from perceptron_lab.forecasting.settings import Mackey
from perceptron_lab.forecasting.sweeps import clean_sweep, ranked, with_tests
from perceptron_lab.output.result import Figures, Result
from perceptron_lab.output.run_folder import SETTINGS, SUMMARY, read_json
from perceptron_lab.output.statistics import mean, mean_interval
from perceptron_lab.output.wording import divergences, listed
from perceptron_lab.settings import option

from . import figures as draw
from .findings import AGAINST, depths, distinct_errors, findings
from .settings import SweepNoise
from .training_cost import cost_finding, costs

CONFIGURATION = ["noise", "second_layer", "weight_decay"]
"""A `second_layer` of 0 is the two-layer network, retrained on the same noisy data."""


def run(settings: SweepNoise) -> Result:
    first, clean = _first_layer(settings), mackey_problem(settings)
    problems = {
        noise: replace(clean, noise=noise, noise_on=settings.noise_on)
        for noise in sorted(settings.noise)
    }
    shapes = {0: (first,), **{width: (first, width) for width in sorted(settings.layers)}}
    candidates = [
        Candidate(problem, layers, settings.weight_decay, {"second_layer": second})
        for problem in problems.values()
        for second, layers in shapes.items()
    ]
    name = "noise {noise:g}, layers {layers}, decay {weight_decay:g}"
    study = train_candidates(candidates, settings, name)

    # The draws of the noise differ far more than the configurations. A median would rest on the
    # one or two middle draws, whereas a mean compares the configurations on all of them.
    ranking = ranked(study.table, CONFIGURATION, mean)
    deep = ranking["second_layer"] > 0
    chosen = ranking.groupby([ranking["noise"], deep]).head(1).sort_values(CONFIGURATION)
    tested = _tested(study, chosen, problems)
    table = with_tests(study.table, tested, CONFIGURATION)
    groups = tested.groupby(["noise", "layers", "weight_decay"])
    scores = groups[["val_mse", *AGAINST]].agg(mean).reset_index()
    differences = _differences(tested)
    cost = costs(clean, shapes, study.table, settings)
    best = ranking.groupby(["noise", "second_layer"]).head(1)  # each width at its best decay
    by_decay = table.groupby(["noise", "weight_decay"])[["train_mse", "val_mse"]].agg(mean)

    return Result(
        settings,
        table,
        {
            "first_layer": first,
            "chosen": scores.to_dict("records"),
            "differences": differences.to_dict("records"),
        },
        (unlearnt(study) or findings(table, tested, best, by_decay) | cut_short(table))
        | {"cost": cost_finding(cost), **divergences(table), **optimizer_finding(table, settings)}
        | _other_series(settings),
        {
            "chosen": scores,
            "differences": differences,
            "cost": cost,
            "configurations": ranking,
            "second_layer": _by_noise(best.set_index(["noise", "second_layer"])["val_mse"]),
            "weight_decay": _by_noise(by_decay["val_mse"]),
        },
        Figures(
            growth=partial(draw.growth, tested),
            second_layer=partial(draw.second_layer, best),
            weight_decay=partial(draw.decay_by_noise, by_decay.reset_index()),
            depth=partial(draw.depth, differences, tested),
            cost=partial(draw.cost, cost),
        ),
        method=_method(settings, first, *table.iloc[0][["optimizer", "lr"]]),
    )


def _by_noise(errors: pd.Series) -> pd.DataFrame:
    """A column for each noise level."""
    return errors.unstack("noise").rename(columns="val_mse_at_σ_=_{:g}".format).reset_index()


def _method(settings: SweepNoise, first: int, optimizer: str, lr: float) -> dict[str, str]:
    source = "" if settings.first_layer else " (the width chosen on the clean series)"
    network = (
        f"A first hidden layer of {first}{source}, alone or followed by a second of "
        f"{listed(sorted(settings.layers), 'or')}"
    )
    decays, noises = (
        listed(sorted(grid), "or") for grid in (settings.weight_decay, settings.noise)
    )
    drawn = "the initial weights and its own noise, the same for all configurations"
    return series_method(settings, network, f"σ = {noises}") | training_method(
        settings, optimizer, lr, decays, drawn
    )


def _first_layer(settings: SweepNoise) -> int:
    if settings.first_layer and settings.clean_run:
        raise InputError("give --first-layer or --clean-run, not both")
    if settings.first_layer:
        return settings.first_layer
    if settings.clean_run:
        if width := read_json(settings.clean_run / SUMMARY).get("best_width"):
            return int(width)
        raise InputError(f"--clean-run {settings.clean_run} is not a finished sweep-mackey run")
    return int(clean_sweep(settings)[1]["width"][0])


def _other_series(settings: SweepNoise) -> dict[str, str]:
    """A finding, if the width was chosen for another problem than this one."""
    if not settings.clean_run:
        return {}
    then, now = read_json(settings.clean_run / SETTINGS).get("settings", {}), settings.identity()
    changed = [name for name in get_annotations(Mackey) if then.get(name, now[name]) != now[name]]
    if not changed:
        return {}
    flags = listed(map(option, changed))
    return {"clean_run": f"The first layer's width was chosen on another series: {flags} differed."}


def _tested(study: Study, chosen: pd.DataFrame, problems: dict[float, Problem]) -> pd.DataFrame:
    """The chosen networks, each on its own draw: a mean over draws would cancel the noise."""
    tested = pd.concat(
        with_test_errors(study.pick(**labels), problems[labels["noise"]])
        for labels in chosen[CONFIGURATION].to_dict("records")
    ).reset_index(drop=True)
    noisy = tested["noise"] > 0
    tested["clean_test_mse"] = tested["test_mse"].mask(noisy, tested.get("clean_test_mse"))
    return tested


def _differences(tested: pd.DataFrame) -> pd.DataFrame:
    """Three layers minus two, seed by seed, with the 95% interval."""
    rows = []
    for noise in tested["noise"].unique():
        three, two = depths(tested, noise)
        for column, against in distinct_errors(tested).items():
            gap = mean_interval(np.asarray(three[column]) - np.asarray(two[column]))
            rows.append((noise, against, *gap))
    return pd.DataFrame(rows, columns=["noise", "against", "mse_difference", "mse_low", "mse_high"])
