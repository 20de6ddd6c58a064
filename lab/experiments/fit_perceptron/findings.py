"""What the comparison of the two rules shows, in words."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from perceptron_lab.experiments.class_data import ClassData
from perceptron_lab.experiments.class_wording import learning, on
from perceptron_lab.output.comparison import EPOCHS, compare, errors
from perceptron_lab.output.labels import diverged, where
from perceptron_lab.output.statistics import median
from perceptron_lab.output.wording import count, divergences, listed, percent, sentence, some_of

from .settings import FitPerceptron
from .single_layer import SINGLE_LAYER_RULES

RESTLESS = 1.0
"""Degrees an epoch: a boundary that turns by more is seen to jump."""


@dataclass(frozen=True)
class Runs:
    """Picks networks by how they differ from the usual ones."""

    table: pd.DataFrame
    usual: Mapping[str, object]

    def __call__(self, **labels: object) -> pd.DataFrame:
        return where(self.table, **{**self.usual, **labels})

    def by_rule(self, **labels: object) -> dict[str, pd.DataFrame]:
        return {f"the {rule} rule": self(optimizer=rule, **labels) for rule in SINGLE_LAYER_RULES}


def findings(
    settings: FitPerceptron, data: ClassData, table: pd.DataFrame, rate: float
) -> dict[str, str]:
    names, sizes = list(data.splits), [str(size) for size in settings.batch_size]
    easy, hard, rates = names[0], names[min(1, len(names) - 1)], sorted(table["lr"].unique())
    runs = Runs(
        table, {"data": easy, "batch_size": sizes[-1], "lr": rate, "bias": not settings.no_bias}
    )
    usual = f"with {learning(sizes[-1])} at η = {rate:g}"

    def modes(rule: str, lr: float) -> str:
        ends = {
            learning(s): runs(optimizer=rule, batch_size=s, lr=lr) for s in (sizes[0], sizes[-1])
        }
        return _race(ends, f"with the {rule} rule at η = {lr:g}")

    found = {"speed": _race(runs.by_rule(), f"to make no errors {on(easy)}, {usual}")}
    for place, rule in enumerate(SINGLE_LAYER_RULES if len(rates) > 1 else (), start=1):
        fates = {lr: _outcome(runs(optimizer=rule, lr=lr), "") for lr in rates}
        steps = listed(f"{fate} at η = {lr:g}" for lr, fate in fates.items())
        found[f"rate_{place}"] = f"With {learning(sizes[-1])} the median {rule} run {steps}."
    if len(sizes) > 1:
        found["mode"] = modes("delta", rates[-1])
        if rate != rates[-1]:
            found["mode_delta"] = modes("delta", rate)
        found["mode_perceptron"] = modes("perceptron", rate)

    found["settling"] = _settling(runs.by_rule(data=hard), hard)
    if data.has_test_set:
        sides = {rule: rows["test_error"] for rule, rows in runs.by_rule(data=hard).items()}
        found["overlap"] = compare(errors("test"), sides).told(f"{on(hard)}, {usual}")
    if "XOR" in names:
        shares = where(table, data="XOR")["train_error"]
        found["xor"] = (
            f"On XOR, {some_of((shares == 0).sum(), len(shares), 'network')} ended without errors. "
            f"The median share of training errors is {percent(median(shares))}."
        )
    if not settings.no_bias:
        networks = {"a network with a bias": True, "one without": False}
        sides = {n: runs(optimizer="delta", bias=b)["train_error"] for n, b in networks.items()}
        found["bias"] = compare(errors("training"), sides).told(f"with the delta rule {on(easy)}")
    by = ["optimizer", "batch_size", "lr", "bias"]
    return found | divergences(table) | data.findings(table, by)


def _race(sides: Mapping[str, pd.DataFrame], setting: str) -> str:
    """Epochs are compared only if every network on both sides got there."""
    epochs = {name: runs["converged_epoch"] for name, runs in sides.items()}
    if all(values.notna().all() for values in epochs.values()):
        return compare(EPOCHS, epochs).told(setting)
    fates = (f"{name} {_outcome(runs)}" for name, runs in sides.items())
    return sentence(f"{setting}, {', while '.join(fates)}")


def _outcome(runs: pd.DataFrame, average: str = "a median of ") -> str:
    epochs, lost = median(runs["converged_epoch"]), diverged(runs).sum()
    failed = some_of(runs["converged_epoch"].isna().sum(), len(runs), "run")
    if np.isfinite(epochs):
        exceptions = f" (though {failed} did not converge)" * bool(runs["converged_epoch"].hasnans)
        return f"needed {average}{count(epochs, 'epoch')}{exceptions}"
    if lost >= len(runs) / 2:
        return f"diverged in {some_of(lost, len(runs), 'run')}"
    return f"had not converged after {count(runs['epochs'].max(), 'epoch')} in {failed}"


def _settling(rules: Mapping[str, pd.DataFrame], name: str) -> str:
    def ending(runs: pd.DataFrame) -> str:
        degrees = median(runs["movement"])
        if not np.isfinite(degrees):
            return _outcome(runs)
        verdict = "has not settled" if degrees > RESTLESS else "hardly moves"
        return f"{verdict} (its weights turn by a median of {round(degrees, 2):.3g}° an epoch)"

    fates = (f"{rule} {ending(runs)}" for rule, runs in rules.items())
    return sentence(f"at the end of training {on(name)}, {', while '.join(fates)}")
