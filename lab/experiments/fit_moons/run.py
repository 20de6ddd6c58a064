"""Runs `fit-moons`, from its settings to its result."""

from functools import partial

import pandas as pd

from perceptron_lab.datamodules.patterns import Patterns, generator, moons, split
from perceptron_lab.engine.rule_loop import RuleJob, batch_limit, every
from perceptron_lab.engine.scheduler import train_all
from perceptron_lab.models.initialise import initialise
from perceptron_lab.models.measures import PROBABILITIES
from perceptron_lab.models.network import Network
from perceptron_lab.models.rules import GradientDescent
from perceptron_lab.output.labels import diverged, grid, layers_label, where
from perceptron_lab.output.result import Figures, Result
from perceptron_lab.output.statistics import mean, share_interval
from perceptron_lab.output.wording import compare, mode_name

from . import figures as draw
from .settings import FitMoons

TEST_SHARE = 0.3


def points(settings: FitMoons, labels: pd.DataFrame) -> dict[str, list[Patterns]]:
    """A seed has its own points and its own split."""
    splits = [
        split(moons(settings.points, settings.noise, seed), TEST_SHARE, generator(seed))
        for seed in labels["seed"]
    ]
    return {"train": [pair[0] for pair in splits], "test": [pair[1] for pair in splits]}


def jobs(settings: FitMoons) -> list[RuleJob]:
    """One for each batch size. A seed has the same points and weights in each."""

    def network(labels: pd.DataFrame) -> Network:
        sizes = (2, *settings.layers, 2)
        return initialise(sizes, labels["seed"], "relu", "softmax", settings.init_std, bias_std=0)

    return [
        RuleJob(
            labels=grid(
                layers=[layers_label(settings.layers)],
                optimizer=["descent"],
                batch_size=[str(size)],
                lr=[settings.lr],
                noise=[settings.noise],
                seed=settings.seed_range,
            ),
            name=f"{descent_name(size)} descent",
            network=network,
            data=partial(points, settings),
            rule=GradientDescent,
            measures=PROBABILITIES,
            marks=every(settings.eval_every, settings.epochs),
            batch_size=batch_limit(size),
        )
        for size in settings.batch_size
    ]


def descent_name(size: int | str) -> str:
    return "stochastic" if str(size) == "1" else mode_name(size)


def run(settings: FitMoons) -> Result:
    study = train_all(jobs(settings), settings)
    table = study.table
    table[["train_accuracy", "test_accuracy"]] = 1 - table[["train_error", "test_error"]]
    names = {str(size): descent_name(size) for size in settings.batch_size}
    histories = {name: study.pick(batch_size=size) for size, name in names.items()}
    rows = {name: where(table, batch_size=size) for size, name in names.items()}

    findings = {}
    for name, networks in rows.items():
        accuracy = share_interval(networks["test_accuracy"]).text(".2%")
        lost = diverged(networks).sum()
        findings[name] = (
            f"With {name} descent {lost} of {len(networks)} networks diverged: lower --lr."
            if lost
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
    ].agg(mean)
    return Result(
        settings,
        table,
        {"test_accuracy": means["test_accuracy"].to_dict()},
        findings,
        {"accuracy": means.reset_index()},
        Figures(
            accuracy=partial(draw.accuracy, histories),
            regions=partial(draw.regions, histories, points(settings, table[:1])["test"][0]),
        ),
    )
