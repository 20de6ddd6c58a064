"""Part of `fit_perceptron`: what an unbalanced or unrepresentative sample does to each class."""

from functools import partial

import pandas as pd

from perceptron_lab.datamodules.patterns import TWO_LOBES, Patterns, generator, remove_from_lobes
from perceptron_lab.engine.history import Study
from perceptron_lab.engine.rule_loop import RuleJob, Sets
from perceptron_lab.output.labels import grid, where
from perceptron_lab.output.result import Result
from perceptron_lab.output.wording import compare

from . import figures as draw
from .settings import FitPerceptron
from .single_layer import single_layer_job

REMOVALS = {
    "nothing": (0.0, 0.0, 0.0),
    "25% of each class": (0.25, 0.25, 0.25),
    "50% of A": (0.5, 0.5, 0.0),
    "50% of B": (0.0, 0.0, 0.5),
    "20% of A left, 80% of A right": (0.2, 0.8, 0.0),
}
"""The shares removed from A's left lobe, from its right lobe, and from B."""
PER_CLASS, RATE = 100, 0.004


def sample(removal: str, seed: int) -> tuple[Patterns, Patterns]:
    """The points kept for training, and all of the points."""
    rng = generator(seed)
    points = TWO_LOBES.draw(PER_CLASS, rng)
    return remove_from_lobes(points, *REMOVALS[removal], rng), points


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
    return [single_layer_job(labels, _samples, settings.epochs, name=name, bias=bias)]


def _samples(labels: pd.DataFrame) -> Sets:
    kept, whole = zip(*map(sample, labels["removed"], labels["seed"]), strict=True)
    return {
        "train": kept,
        "class_a": [points.take(points.targets[0] > 0) for points in whole],
        "class_b": [points.take(points.targets[0] < 0) for points in whole],
    }


def describe(study: Study, result: Result) -> None:
    table = where(study.table, study="balance")
    table = table.assign(
        accuracy_A=1 - table["class_a_error"], accuracy_B=1 - table["class_b_error"]
    )
    means = table.groupby("removed", sort=False)[["accuracy_A", "accuracy_B"]].mean()
    result.tables["balance"] = means.reset_index()
    shown = {
        removal: (sample(removal, table["seed"].iloc[0])[0], study.pick(removed=removal).network)
        for removal in REMOVALS
    }
    result.figures.drawings["balance"] = partial(draw.balance, shown, table)
    for key, removal in ("balance", "50% of A"), ("lobes", "20% of A left, 80% of A right"):
        rows = where(table, removed=removal)
        errors = rows["class_a_error"], rows["class_b_error"]
        measure = f"the share of errors after removing {removal}"
        result.findings[key] = compare("class A", errors[0], "class B", errors[1], measure)
