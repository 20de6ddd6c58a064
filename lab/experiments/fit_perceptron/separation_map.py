"""Part of `fit_perceptron`: test accuracy as two Gaussians move closer and spread wider."""

from functools import partial
from typing import Any

import pandas as pd

from perceptron_lab.datamodules.patterns import Patterns, gaussians, generator
from perceptron_lab.engine.history import Study
from perceptron_lab.engine.rule_loop import RuleJob
from perceptron_lab.output.labels import grid, where
from perceptron_lab.output.result import Result
from perceptron_lab.output.statistics import share_interval

from . import figures as draw
from .settings import FitPerceptron
from .single_layer import single_layer_job

DISTANCES, VARIANCES = (0.5, 1.0, 2.0, 4.0, 8.0), (0.1, 0.3, 1.0, 3.0, 10.0)
TRAIN_PER_CLASS, TEST_PER_CLASS, RATE = 160, 40, 0.01


def jobs(settings: FitPerceptron) -> list[RuleJob]:
    """The second handout's perceptron: zero weights, one pattern at a time, reshuffled."""
    labels = grid(
        study=["separation"],
        optimizer=["perceptron"],
        batch_size=["1"],
        lr=[RATE],
        bias=[not settings.no_bias],
        distance=DISTANCES,
        variance=VARIANCES,
        seed=settings.seed_range,
    )
    options: dict[str, Any] = {"batch_size": 1, "bias": not settings.no_bias}
    name = "distance {distance:g}, variance {variance:g}"
    return [single_layer_job(labels, _clouds, settings.epochs, 0.0, name=name, **options)]


def _clouds(labels: pd.DataFrame) -> dict[str, list[Patterns]]:
    data: dict[str, list[Patterns]] = {"train": [], "test": []}
    for row in labels.itertuples():
        classes = gaussians((row.distance / 2, 0, -row.distance / 2, 0), row.variance**0.5)
        rng = generator(row.seed)
        data["train"].append(classes.draw(TRAIN_PER_CLASS, rng))
        data["test"].append(classes.draw(TEST_PER_CLASS, rng))
    return data


def describe(study: Study, result: Result) -> None:
    table = where(study.table, study="separation")
    table = table.assign(test_accuracy=1 - table["test_error"], converged=table["train_error"] == 0)
    cells = table.groupby(["distance", "variance"])[["test_accuracy", "converged"]].mean()
    result.tables["separation"] = cells.reset_index()
    result.figures.drawings["separation"] = partial(draw.separation, cells)

    def outcome(distance: float, variance: float) -> str:
        cell = where(table, distance=distance, variance=variance)
        return (
            f"at distance {distance:g} and variance {variance:g} the mean test accuracy is "
            f"{share_interval(cell['test_accuracy']).text('.1%')}, and {cell['converged'].sum()} "
            f"of {len(cell)} perceptrons converge"
        )

    result.findings["separation"] = (
        f"With {TRAIN_PER_CLASS} training and {TEST_PER_CLASS} test points a class, "
        f"{outcome(4, 0.3)}; {outcome(1, 3)}."
    )
