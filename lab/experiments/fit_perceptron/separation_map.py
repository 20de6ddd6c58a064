"""Part of `fit_perceptron`: training and test as two Gaussians move closer and spread wider."""

from functools import partial
from typing import Any

import pandas as pd
from scipy.special import ndtr

from perceptron_lab.datamodules.patterns import Patterns, gaussians, generator
from perceptron_lab.engine.history import History, Study
from perceptron_lab.engine.rule_loop import RuleJob
from perceptron_lab.output.labels import grid, where
from perceptron_lab.output.result import Result
from perceptron_lab.output.statistics import mean
from perceptron_lab.output.wording import (
    answer,
    count,
    listed,
    percent,
    seeds_used,
    sentence,
    some_of,
)

from . import figures as draw
from .settings import FitPerceptron
from .single_layer import single_layer_job

DISTANCES, VARIANCES = (0.5, 1.0, 2.0, 4.0, 8.0), (0.1, 0.3, 1.0, 3.0, 10.0)
TRAIN_PER_CLASS, TEST_PER_CLASS, RATE = 160, 40, 0.01
CASES = {"well apart": (4.0, 0.3), "close": (1.0, 0.3), "wide": (4.0, 10.0)}
"""The distances and variances whose training is shown. Each of the last two changes one."""


def jobs(settings: FitPerceptron) -> list[RuleJob]:
    """The classic perceptron: zero weights, one pattern at a time, reshuffled."""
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


def describe(settings: FitPerceptron, study: Study, result: Result) -> None:
    table = where(study.table, study="separation")
    cells = table.groupby(["distance", "variance"]).agg(
        test_accuracy=("test_error", lambda errors: 1 - mean(errors)),
        converged=("train_error", lambda errors: (errors == 0).mean()),
    )
    cases = {name: study.pick(distance=d, variance=v) for name, (d, v) in CASES.items()}
    shown = {
        f"{name}: distance {CASES[name][0]:g}, variance {CASES[name][1]:g}": (
            _clouds(history.table[:1])["train"][0],
            history,
        )
        for name, history in cases.items()
    }
    result.tables["separation"] = cells.reset_index()
    result.figures.drawings |= {
        "separation": partial(draw.separation, cells),
        "separation_training": partial(draw.separation_training, shown, settings.epochs),
    }
    fails = all(cells["converged"][CASES[name]] < 0.5 for name in ("close", "wide"))
    epochs = count(settings.epochs, "epoch")
    verdict = f"on close or wide clouds, training does not converge in {epochs}" if fails else None
    result.findings |= {
        "separation": _accuracy(cases, "well apart"),
        "training": answer(verdict, f"{_training(cases, 'close')} {_training(cases, 'wide')}"),
        "training_apart": _training(cases, "well apart"),
        "close": _accuracy(cases, "close"),
        "wide": _accuracy(cases, "wide"),
    }
    result.method["Two Gaussians"] = (
        f"Two round clouds whose means lie {listed(DISTANCES, 'or')} apart, with a variance of "
        f"{listed(VARIANCES, 'or')}. Each gives {TRAIN_PER_CLASS} training and {TEST_PER_CLASS} "
        f"test points. One unit{' without a bias' * settings.no_bias} starts from zero weights, "
        f"and follows the perceptron rule at η = {RATE:g}, one pattern at a time, reshuffled in "
        f"each epoch. It stops when no training error is left, or after "
        f"{count(settings.epochs, 'epoch')}. "
        + seeds_used(settings.seed_range, "its own points and their order")
    )


def _accuracy(cases: dict[str, History], name: str) -> str:
    (distance, variance), table = CASES[name], cases[name].table
    bound = ndtr(distance / 2 / variance**0.5)  # the share of a cloud on its side of the middle
    return (
        f"With the clouds {name} (distance {distance:g}, variance {variance:g}), the mean test "
        f"accuracy is {percent(1 - mean(table['test_error']))}. The best possible classifier "
        f"would average {percent(bound)}."
    )


def _training(cases: dict[str, History], name: str) -> str:
    table, errors = cases[name].table, cases[name].curves["train_error"]
    done = table["train_error"] == 0
    opening = f"with the clouds {name}, {some_of(done.sum(), len(table), 'perceptron')} converged"
    if done.all():
        epochs = count(round(table["epochs"].mean(), 1), "epoch")
        return sentence(f"{opening}, in a mean of {epochs}")
    late = 1 - errors[len(errors) // 2 :, ~done]
    low, high = late.min(0).mean(), late.max(0).mean()
    if not low < high:
        return sentence(f"{opening} by the last epoch")
    whose = "the others'" if done.any() else "the"
    return sentence(
        f"{opening}, and in the second half of the epochs {whose} training accuracy still swings, "
        f"on average between {percent(low)} and {percent(high)}"
    )
