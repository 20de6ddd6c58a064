"""Part of `fit_two_layer`: unbalanced samples, with the removed points as validation."""

from functools import partial

import pandas as pd

from perceptron_lab.datamodules.patterns import (
    EVEN,
    ONE_LOBE,
    REMOVALS,
    TWO_LOBES,
    generator,
    unbalanced,
)
from perceptron_lab.engine.history import Study
from perceptron_lab.engine.rule_loop import RuleJob, Sets
from perceptron_lab.experiments.class_wording import removals
from perceptron_lab.experiments.unlearnt import unlearnt
from perceptron_lab.output.comparison import compare, errors
from perceptron_lab.output.labels import where
from perceptron_lab.output.result import Result
from perceptron_lab.output.statistics import median
from perceptron_lab.output.wording import answer, count, percent

from . import figures as draw
from .settings import FitTwoLayer
from .two_layer import jobs

REMOVED = [removal for removal, shares in REMOVALS.items() if any(shares)]


def planned(settings: FitTwoLayer, rate: float) -> list[RuleJob]:
    """Each removal is a job of its own: sets of unequal size would need padding with zeros."""
    name = "width {layers}, removed {removed}"
    data = partial(_samples, settings.points)
    return [
        job
        for removal in REMOVED
        for job in jobs(settings, name, data, "full", rate, settings.epochs, removed=[removal])
    ]


def describe(settings: FitTwoLayer, study: Study, result: Result) -> None:
    table, narrow, wide = study.table, min(settings.layers), max(settings.layers)
    by_removal = table.rename(columns={"layers": "hidden_units"}).groupby(
        ["removed", "hidden_units"]
    )
    medians = by_removal[["train_error", "val_error"]].agg(median).loc[REMOVED].reset_index()
    result.tables |= {
        "unbalanced": medians[medians["hidden_units"].isin([narrow, wide])],
        "unbalanced_networks": table,
    }
    result.figures.drawings["unbalanced"] = partial(draw.unbalanced, study)
    result.method["Unbalanced samples"] = (
        f"From the two lobes are removed in turn: {removals()}. Each width learns from the rest by "
        "batch learning, and the removed points are its validation set."
    )

    def missed(removal: str, width: int, block: str = "val") -> pd.Series:
        return where(table, removed=removal, layers=width)[f"{block}_error"]

    def outcome(width: int) -> str:
        even, lobe = (percent(median(missed(removal, width))) for removal in (EVEN, ONE_LOBE))
        return (
            f"With {count(width, 'hidden unit')}, the median network misclassifies {even} of the "
            f"removed points if they come evenly from both classes, and {lobe} if they come mostly "
            "from one lobe."
        )

    if unlearnt(study):
        return
    kinds = {"points removed evenly": EVEN, "points removed from one lobe": ONE_LOBE}
    gap = compare(errors("validation"), {kind: missed(r, wide) for kind, r in kinds.items()})
    kept = percent(median(missed(ONE_LOBE, wide, "train")))
    result.findings["unbalanced"] = answer(
        gap.verdict(
            f"networks do better on {{}} than on {gap.names[1]}",
            "networks do as well on points removed evenly as on those from one lobe",
        ),
        f"{outcome(wide)} On the points that it kept, it then makes {kept} errors.",
    )
    if narrow < wide:
        result.findings["unbalanced_narrow"] = outcome(narrow)


def _samples(per_class: int, labels: pd.DataFrame) -> Sets:
    kept, removed = [], []
    for removal, seed in zip(labels["removed"], labels["seed"], strict=True):
        rng = generator(seed)
        train, val = unbalanced(TWO_LOBES.draw(per_class, rng), removal, rng)
        kept.append(train)
        removed.append(val)
    return {"train": kept, "val": removed}
