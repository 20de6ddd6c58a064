"""Runs `sweep-noise`, from its settings to its result."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from perceptron_lab.datamodules.errors import InputError
from perceptron_lab.datamodules.windows import Problem
from perceptron_lab.engine.history import Study
from perceptron_lab.forecasting.assessment import with_test_errors
from perceptron_lab.forecasting.candidates import Candidate, train_candidates
from perceptron_lab.forecasting.mackey import mackey_problem
from perceptron_lab.forecasting.presentation import optimizer_finding
from perceptron_lab.forecasting.sweeps import clean_sweep, ranked
from perceptron_lab.output.labels import where
from perceptron_lab.output.result import Figures, Result
from perceptron_lab.output.run_folder import SUMMARY, read_json
from perceptron_lab.output.statistics import mean, mean_interval
from perceptron_lab.output.wording import compare, divergences

from . import figures as draw
from .settings import SweepNoise
from .training_cost import cost_finding, costs

CONFIGURATION = ["noise", "second_layer", "weight_decay"]
"""A `second_layer` of 0 is the two-layer network, retrained on the same noisy data."""
AGAINST = {"test_mse": "noisy", "clean_test_mse": "clean"}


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

    ranking = ranked(study.table, CONFIGURATION)
    deep = ranking["second_layer"] > 0
    chosen = ranking.groupby([ranking["noise"], deep]).head(1).sort_values(CONFIGURATION)
    tested = _tested(study, chosen, problems)
    keys = [*CONFIGURATION, "seed"]
    table = study.table.merge(tested[[*keys, *AGAINST]], "left", keys)
    means = tested.groupby(["noise", "layers", "weight_decay"])[["val_mse", *AGAINST]].agg(mean)
    differences = _differences(tested)
    cost = costs(clean, shapes, study.table, settings)
    best = ranking.groupby(["noise", "second_layer"]).head(1)  # each width at its best decay

    return Result(
        settings,
        table,
        {
            "first_layer": first,
            "chosen": means.reset_index().to_dict("records"),
            "differences": differences.to_dict("records"),
        },
        {**_findings(table, ranking, tested), "cost": cost_finding(cost), **divergences(table)}
        | optimizer_finding(table, settings),
        {
            "chosen": means.reset_index(),
            "differences": differences,
            "cost": cost,
            "configurations": ranking,
        },
        Figures(
            second_layer=partial(draw.second_layer, best),
            weight_decay=partial(draw.decay_by_noise, ranking, chosen[chosen["second_layer"] > 0]),
            depth=partial(draw.depth, differences),
            cost=partial(draw.cost, cost),
        ),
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


def _tested(study: Study, chosen: pd.DataFrame, problems: dict[float, Problem]) -> pd.DataFrame:
    """The chosen networks, each on its own draw: a mean over draws would cancel the noise."""
    tested = pd.concat(
        with_test_errors(study.pick(**labels), problems[labels["noise"]])
        for labels in chosen[CONFIGURATION].to_dict("records")
    ).reset_index(drop=True)
    noisy = tested["noise"] > 0
    tested["clean_test_mse"] = tested["test_mse"].mask(noisy, tested.get("clean_test_mse"))
    return tested


def _depths(tested: pd.DataFrame, noise: float) -> tuple[pd.DataFrame, pd.DataFrame]:
    rows = where(tested, noise=noise)
    return rows[rows["second_layer"] > 0], rows[rows["second_layer"] == 0]


def _differences(tested: pd.DataFrame) -> pd.DataFrame:
    """Three layers minus two, seed by seed, with the 95% interval."""
    rows = []
    for noise in tested["noise"].unique():
        three, two = _depths(tested, noise)
        for column, against in AGAINST.items():
            gap = mean_interval(np.asarray(three[column]) - np.asarray(two[column]))
            rows.append((noise, against, *gap))
    return pd.DataFrame(rows, columns=["noise", "against", "mse_difference", "mse_low", "mse_high"])


def _findings(table: pd.DataFrame, ranking: pd.DataFrame, tested: pd.DataFrame) -> dict[str, str]:
    def errors(row: pd.Series) -> pd.Series:
        return where(table, **row[CONFIGURATION])["val_mse"]

    widths, decays, depths = [], [], []
    for noise in sorted(ranking["noise"].unique()):
        deep = where(ranking[ranking["second_layer"] > 0], noise=noise)
        best, at = deep.iloc[0], f"validation MSE at σ = {noise:g}"
        by_width = deep.drop_duplicates("second_layer").set_index("second_layer", drop=False)
        narrow, wide = by_width.loc[by_width.index.min()], by_width.loc[by_width.index.max()]
        if len(by_width) > 1:
            names = [f"a second layer of {row['second_layer']:g}" for row in (wide, narrow)]
            widths.append(compare(names[0], errors(wide), names[1], errors(narrow), at))
        same_width = where(deep, second_layer=best["second_layer"]).sort_values("weight_decay")
        weakest = same_width.iloc[0]
        names = [f"weight decay {row['weight_decay']:g}" for row in (best, weakest)]
        decays.append(
            f"At σ = {noise:g} the median validation MSE is best at {names[0]}, the weakest tried."
            if names[0] == names[1]
            else compare(
                f"{names[0]}, the chosen one,", errors(best), names[1], errors(weakest), at
            )
        )
        three, two = _depths(tested, noise)
        for column, against in AGAINST.items():
            depths.append(
                compare(
                    *("the three-layer network", three[column], "the two-layer one", two[column]),
                    f"test MSE against the {against} series at σ = {noise:g}",
                )
            )
    firsts = ranking[ranking["second_layer"] > 0].groupby("noise")["weight_decay"].first()
    steps = ", ".join(f"{decay:g} at σ = {noise:g}" for noise, decay in firsts.items())
    trend = [f"The weight decay chosen for three layers is {steps}."]
    groups = {"width": widths, "trend": trend, "decay": decays, "depth": depths}
    return {f"{key}_{i}": text for key, texts in groups.items() for i, text in enumerate(texts, 1)}
