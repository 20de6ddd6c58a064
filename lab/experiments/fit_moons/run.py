"""Runs `fit-moons`, from its settings to its result."""

from functools import partial

import pandas as pd

from perceptron_lab.datamodules.patterns import generator, moons, split
from perceptron_lab.engine.resources import check_data, check_size
from perceptron_lab.engine.rule_loop import FEWEST_TO_SHARE, Job, batch_limit, every, train_all
from perceptron_lab.models.initialise import initialise, parameter_count
from perceptron_lab.models.measures import PROBABILITIES
from perceptron_lab.models.rules import GradientDescent
from perceptron_lab.output import board
from perceptron_lab.output.labels import grid, layers_label, where
from perceptron_lab.output.result import Figures, Result
from perceptron_lab.output.statistics import share_interval
from perceptron_lab.output.wording import compare, mode_name

from . import figures as draw
from .settings import FitMoons

TEST_SHARE = 0.3


def jobs(settings: FitMoons) -> list[Job]:
    """One for each batch size. A seed has its own points, split and weights, the same in each."""
    sizes, seeds = (2, *settings.layers, 2), settings.seed_range
    check_size(settings.seeds, parameter_count(sizes))
    check_data(settings.seeds * settings.points * 4)
    splits = [
        split(moons(settings.points, settings.noise, s), TEST_SHARE, generator(s)) for s in seeds
    ]
    data = {"train": [pair[0] for pair in splits], "test": [pair[1] for pair in splits]}
    network = initialise(sizes, seeds, "relu", "softmax", settings.init_std, bias_std=0)
    marks = every(settings.eval_every, settings.epochs)

    def labels(size: int | str) -> pd.DataFrame:
        return grid(
            layers=[layers_label(settings.layers)],
            optimizer=["descent"],
            batch_size=[str(size)],
            lr=[settings.lr],
            noise=[settings.noise],
            seed=seeds,
        )

    return [
        Job(labels(size), network, GradientDescent, data, PROBABILITIES, marks, batch_limit(size))
        for size in settings.batch_size
    ]


def descent_name(size: int | str) -> str:
    return "stochastic" if str(size) == "1" else mode_name(size)


def run(settings: FitMoons) -> Result:
    planned = jobs(settings)
    # Stochastic descent is nearly all of the work. In this process its epochs can move the bar.
    study = train_all(planned, settings, workers=1 if settings.seeds <= FEWEST_TO_SHARE else None)
    table = study.table
    table[["train_accuracy", "test_accuracy"]] = 1 - table[["train_error", "test_error"]]
    names = {str(size): descent_name(size) for size in settings.batch_size}
    histories = {name: study.pick(batch_size=size) for size, name in names.items()}
    rows = {name: where(table, batch_size=size) for size, name in names.items()}

    findings = {}
    for name, networks in rows.items():
        accuracy = share_interval(networks["test_accuracy"]).text(".2%")
        diverged = (networks["status"] == "diverged").sum()
        findings[name] = (
            f"With {name} descent {diverged} of {len(networks)} networks diverged: lower --lr."
            if diverged
            else f"With {name} descent the mean test accuracy is {accuracy}."
        )
    first, last = next(iter(rows)), next(reversed(rows))
    if first != last:
        findings["comparison"] = compare(
            *(f"{first} descent", rows[first]["test_error"]),
            *(f"{last} descent", rows[last]["test_error"]),
            f"the share of test errors after {settings.epochs} epochs",
        )
    columns = ["train_accuracy", "test_accuracy", "train_cross_entropy", "test_cross_entropy"]
    means = table.groupby(table["batch_size"].map(names).rename("descent"), sort=False)[
        columns
    ].mean()
    return Result(
        settings,
        table,
        {"test_accuracy": means["test_accuracy"].to_dict()},
        findings,
        {"accuracy": means.reset_index()},
        Figures(
            accuracy=partial(draw.accuracy, histories),
            regions=partial(draw.regions, histories, planned[0].data["test"][0]),
        ),
        traces=board.traces(study, ["batch_size"]),
    )
