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
from perceptron_lab.output.wording import (
    answer,
    count,
    divergences,
    listed,
    sentence,
    some_of,
)

from .settings import FitPerceptron
from .single_layer import SINGLE_LAYER_RULES

POOR = 0.25
"""A share of training errors at which the classes' needs cannot be told."""
RESTLESS = 1.0
"""Degrees an epoch: a boundary that turns by more is seen to jump."""


@dataclass(frozen=True)
class Runs:
    """Picks networks by how they differ from the usual ones. A label of None takes any value."""

    table: pd.DataFrame
    usual: Mapping[str, object]

    def __call__(self, **labels: object) -> pd.DataFrame:
        wanted = {**self.usual, **labels}
        return where(self.table, **{k: v for k, v in wanted.items() if v is not None})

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

    def modes(rule: str, lr: float) -> tuple[str | None, str]:
        ends = {
            learning(s): runs(optimizer=rule, batch_size=s, lr=lr) for s in (sizes[0], sizes[-1])
        }
        return _race(ends, f"with the {rule} rule at η = {lr:g}")

    found = {"speed": answer(*_race(runs.by_rule(), f"{on(easy)}, {usual}"))}
    for place, (rule, rows) in enumerate(runs.by_rule(lr=None).items(), start=1):
        if len(rates) > 1:
            found[f"rate_{place}"] = f"With {learning(sizes[-1])}, {rule} {_by_rate(rows)}."
    if len(sizes) > 1:
        verdict, details = modes("delta", rates[-1])
        setting = "with the delta rule" + " at the largest rate" * (len(rates) > 1)
        found["mode"] = answer(verdict and f"{setting}, {verdict}", details)
        if rate != rates[-1]:
            found["mode_delta"] = modes("delta", rate)[1]
        found["mode_perceptron"] = modes("perceptron", rate)[1]

    found["settling"] = _settling(runs.by_rule(data=hard), hard)
    if data.has_test_set:
        sides = {rule: rows["test_error"] for rule, rows in runs.by_rule(data=hard).items()}
        found["overlap"] = compare(errors("test"), sides).told(f"{on(hard)}, {usual}")
    if "XOR" in names:
        shares = where(table, data="XOR")["train_error"]
        solved = some_of((shares == 0).sum(), len(shares), "network")
        found["xor"] = f"On XOR, over all rules, modes and rates, {solved} ended without errors."
    if not settings.no_bias:
        found["bias"] = _bias(runs, easy)
    return found | divergences(table)


def _race(sides: Mapping[str, pd.DataFrame], setting: str) -> tuple[str | None, str]:
    """A verdict and its details. Epochs are compared only if every network got there."""
    epochs = {name: runs["converged_epoch"] for name, runs in sides.items()}
    if all(values.notna().all() for values in epochs.values()):
        gap = compare(EPOCHS, epochs)
        return gap.verdict("{} is quicker", "the two are about equally quick"), gap.told(setting)
    arrived = [name for name, values in epochs.items() if np.isfinite(median(values))]
    verdict = f"only {arrived[0]} converges" if arrived else "neither converges"
    (first, fate), (second, other_fate) = ((name, _outcome(runs)) for name, runs in sides.items())
    fates = f"{first} {fate}, while {second} {other_fate}"
    if fate == other_fate:
        fates = f"{first} and {second} each {fate}"
    return None if len(arrived) == 2 else verdict, sentence(f"{setting}, {fates}")


def _outcome(runs: pd.DataFrame) -> str:
    epochs, lost = median(runs["converged_epoch"]), diverged(runs).sum()
    failed = some_of(runs["converged_epoch"].isna().sum(), len(runs), "run")
    if np.isfinite(epochs):
        exceptions = f" (though {failed} did not converge)" * bool(runs["converged_epoch"].hasnans)
        return f"needed a median of {count(epochs, 'epoch')}{exceptions}"
    if lost >= len(runs) / 2:
        return f"diverged in {some_of(lost, len(runs), 'run')}"
    return f"had not converged after {count(runs['epochs'].max(), 'epoch')} in {failed}"


def _by_rate(runs: pd.DataFrame) -> str:
    epochs = runs.groupby("lr")["converged_epoch"].agg(median)
    arrived, failed = epochs[np.isfinite(epochs)], epochs.index[np.isinf(epochs)]
    parts = []
    if len(arrived):
        needs = (f"{count(needed, 'epoch')} at η = {rate:g}" for rate, needed in arrived.items())
        parts.append(f"needs a median of {listed(needs)}")
    if len(failed):
        parts.append(f"mostly fails to converge at η = {listed(failed)}")
    return ", but ".join(parts)


def _settling(rules: Mapping[str, pd.DataFrame], name: str) -> str:
    degrees = {rule: median(runs["movement"]) for rule, runs in rules.items()}
    if lost := [rule for rule in rules if np.isinf(degrees[rule])]:
        return sentence(f"{on(name)}, {listed(lost)} mostly diverged")
    calm, restless = sorted(degrees, key=degrees.__getitem__)
    verdict = f"{restless} keeps jumping, while {calm} settles"
    if degrees[calm] > RESTLESS:
        verdict = "neither settles"
    elif degrees[restless] <= RESTLESS:
        verdict = "both settle"
    turns = listed(f"{round(angle, 2):.3g}° with {rule}" for rule, angle in degrees.items())
    return answer(
        verdict, f"In each of the last epochs {on(name)}, the weights turn by a median of {turns}."
    )


def _bias(runs: Runs, name: str) -> str:
    networks = {"a network with a bias": True, "one without": False}
    sides = {n: runs(optimizer="delta", bias=bias)["train_error"] for n, bias in networks.items()}
    gap = compare(errors("training"), sides)
    helps = "the bias lets the boundary leave the origin, which these classes need"
    tie = "these classes need no bias" if gap.values[0] < POOR else "a bias does not help"
    verdict = gap.verdict(helps if networks[gap.names[0]] else "here a bias does harm", tie)
    return answer(verdict, gap.told(f"with the delta rule {on(name)}"))
