"""What the two kinds of descent show, in words."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from perceptron_lab.engine.history import History
from perceptron_lab.output.comparison import compare, errors
from perceptron_lab.output.labels import diverged, where
from perceptron_lab.output.statistics import mean
from perceptron_lab.output.wording import (
    answer,
    count,
    edge_warning,
    listed,
    percent,
    sentence,
    some_of,
)


def _accuracy(runs: pd.DataFrame) -> str:
    return percent(1 - mean(runs["test_error"]))


def descents(histories: Mapping[str, History], patterns: int) -> dict[str, str]:
    """`patterns` is the number of training points."""
    tables = {f"{name} descent": history.table for name, history in histories.items()}
    table = pd.concat(tables.values())
    lost = {name: diverged(runs).sum() for name, runs in tables.items()}
    reached = [f"{_accuracy(runs)} with {name}" for name, runs in tables.items() if not lost[name]]
    parts = [f"the mean test accuracy is {listed(reached)}"] if reached else []
    for name, runs in tables.items():
        if lost[name]:
            parts.append(f"{name} diverged in {some_of(lost[name], len(runs), 'run')}")
    epochs = count(table["epochs"].max(), "epoch")
    parts.append(f"training ran for {epochs} at η = {table['lr'].max():g}")
    found = {"accuracies": " ".join(map(sentence, parts))}
    if len(tables) > 1:
        first, *_, last = tables
        sides = {name: tables[name]["test_error"] for name in (first, last)}
        found["comparison"] = compare(errors("test"), sides, mean).told()
    if "stochastic" in histories and not diverged(table).any():
        history = histories["stochastic"]
        early = (
            f"{percent(1 - mean(history.curves['test_error'][row]))} after {count(epoch, 'epoch')}"
            for row, epoch in enumerate(history.epochs)
            if epoch in (1, 3, 10)
        )
        found["updates"] = (
            f"Stochastic descent makes {patterns:,} updates in an epoch. Its mean test accuracy is "
            f"{listed(early)}."
        )
    return found


def batch_rates(table: pd.DataFrame, usual: float, rival: str, rivals: pd.DataFrame) -> str:
    """The rate is chosen on the training loss. `rivals` are the networks of the other descent."""
    losses = table.groupby("lr")["train_cross_entropy"].agg(mean)
    if np.isinf(losses.min()):
        return "Batch descent diverged in some runs at every learning rate."
    best = where(table, lr=losses.idxmin())
    sides = {"batch": best["test_error"], rival: rivals["test_error"]}
    catches_up = compare(errors("test"), sides, mean).winner != rival
    rates = {"best": best["test_error"], "usual": where(table, lr=usual)["test_error"]}
    gains = losses.idxmin() > usual and compare(errors("test"), rates, mean).winner == "best"
    tried = listed(
        f"{_accuracy(runs)} at η = {rate:g}"
        if np.isfinite(losses[rate])
        else f"lost to divergence at η = {rate:g}"
        for rate, runs in table.groupby("lr")
    )
    return answer(
        "batch descent is undertrained, not unable" if catches_up and gains else None,
        f"The mean test accuracy of batch descent is {tried}. Its training loss is lowest at "
        f"η = {losses.idxmin():g}. For comparison, {rival} descent has {_accuracy(rivals)} at "
        f"η = {usual:g}.{edge_warning(losses.idxmin(), losses.index, 'rate')}",
    )
