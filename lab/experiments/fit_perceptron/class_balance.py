"""Part of `fit_perceptron`: what an unbalanced or unrepresentative sample does to each class."""

from functools import partial

import pandas as pd

from perceptron_lab.datamodules.patterns import (
    EVEN,
    HALF_OF_A,
    ONE_LOBE,
    REMOVALS,
    TWO_LOBES,
    Patterns,
    generator,
    unbalanced,
)
from perceptron_lab.engine.history import Study
from perceptron_lab.engine.rule_loop import RuleJob, Sets
from perceptron_lab.experiments.class_wording import clouds, removals
from perceptron_lab.output.labels import grid, where
from perceptron_lab.output.result import Result
from perceptron_lab.output.statistics import mean
from perceptron_lab.output.wording import answer, percent

from . import figures as draw
from .settings import FitPerceptron
from .single_layer import single_layer_job

PER_CLASS, RATE, EPOCHS = 100, 0.004, 100
"""The study is of the line that the delta rule ends at, which it reaches with these."""


def sample(removal: str, seed: int) -> tuple[Patterns, Patterns]:
    """The points kept for training, and all of the points."""
    rng = generator(seed)
    points = TWO_LOBES.draw(PER_CLASS, rng)
    return unbalanced(points, removal, rng)[0], points


def jobs(settings: FitPerceptron) -> list[RuleJob]:
    """The batch delta rule, scored on each class as it was before the removal."""
    labels = grid(
        study=["balance"],
        optimizer=["delta"],
        batch_size=["full"],
        lr=[RATE],
        bias=[not settings.no_bias],
        removed=REMOVALS,
        seed=settings.seed_range,
    )
    name, bias = "removed {removed}", not settings.no_bias
    return [single_layer_job(labels, _samples, EPOCHS, name=name, bias=bias)]


def _samples(labels: pd.DataFrame) -> Sets:
    kept, whole = zip(*map(sample, labels["removed"], labels["seed"], strict=True), strict=True)
    return {
        "train": kept,
        "class_a": [points.take(points.targets[0] > 0) for points in whole],
        "class_b": [points.take(points.targets[0] < 0) for points in whole],
    }


def describe(settings: FitPerceptron, study: Study, result: Result) -> None:
    table = where(study.table, study="balance")
    errors = table.set_index("removed")[["class_a_error", "class_b_error"]]
    errors.columns = ["accuracy_A", "accuracy_B"]
    means = 1 - errors.groupby("removed", sort=False).agg(mean)
    result.tables["balance"] = means.reset_index()
    shown = {
        removal: (sample(removal, settings.seed)[0], study.pick(removed=removal).network)
        for removal in REMOVALS
    }
    result.figures.drawings["balance"] = partial(draw.balance, shown, 1 - errors, means)

    def effect(removal: str) -> str:
        a, b = (
            f"from {percent(means[column]['nothing'])} to {percent(means[column][removal])}"
            for column in means
        )
        return f"takes the mean accuracy on class A {a}, and that on class B {b}."

    change_of_a, change_of_b = means.loc[HALF_OF_A] - means.loc["nothing"]
    trades = change_of_a < 0 < change_of_b
    verdict = "the class that loses points loses accuracy, and the other gains" if trades else None
    result.findings |= {
        "balance": answer(verdict, f"Removing half of class A {effect(HALF_OF_A)}"),
        "even": f"Removing a quarter of each class, as many points in all, {effect(EVEN)}",
        "lobes": f"Removing a fifth of A's left lobe and most of its right one {effect(ONE_LOBE)}",
    }
    result.method["Unbalanced samples"] = (
        f"{PER_CLASS} points a class: {clouds(TWO_LOBES)}. Removed in turn: {removals()}. The "
        f"batch delta rule learns from the rest at η = {RATE:g} for {EPOCHS} epochs, and each "
        "class is scored on all of its points."
    )
