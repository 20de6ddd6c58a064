"""What the comparison of widths and of modes shows, in words."""

import numpy as np
import pandas as pd

from perceptron_lab.engine.history import History, Study
from perceptron_lab.experiments.class_data import ClassData
from perceptron_lab.experiments.class_wording import learning, on
from perceptron_lab.output.comparison import EPOCHS, compare, errors, mse
from perceptron_lab.output.labels import diverged, where
from perceptron_lab.output.statistics import median
from perceptron_lab.output.wording import (
    count,
    divergences,
    edge_warning,
    listed,
    number,
    percent,
    sentence,
    some_of,
)

from .two_layer import settled_epochs

NEAR_BEST = 0.0101
"""A width suffices if its share of training errors is within a point of the best width's."""


def separating_width(runs: pd.DataFrame) -> int | None:
    """The narrowest hidden layer with which most seeds make no training error."""
    shares = _train_errors(runs)
    return int(shares.index[shares == 0][0]) if (shares == 0).any() else None


def sufficient_width(runs: pd.DataFrame) -> int:
    shares = _train_errors(runs)
    return int(shares.index[shares <= shares.min() + NEAR_BEST][0])


def _train_errors(runs: pd.DataFrame) -> pd.Series:
    return runs.groupby("layers")["train_error"].agg(median)


def findings(
    data: ClassData, table: pd.DataFrame, sizes: list[str], longest: Study, long_size: str
) -> dict[str, str]:
    """`longest` is the study that trained longest, and `long_size` the mode to read in it."""
    names, main = list(data.splits), where(table, batch_size=sizes[0])
    long = where(longest.table, batch_size=long_size)
    narrow, wide = table["layers"].min(), table["layers"].max()
    bent = names[min(1, len(names) - 1)]  # the set on which hidden units have most to show
    epochs, long_epochs = table["epochs"].max(), long["epochs"].max()

    found = {"smallest": " ".join(_width_needed(where(main, data=n), n) for n in reversed(names))}
    if long_epochs > epochs and _has_learnt(where(long, data=bent)):
        found["longer"] = (
            f"Those figures are for {count(epochs, 'epoch')}. Given {long_epochs:,}, the two lobes "
            f"take {count(sufficient_width(where(long, data=bent)), 'hidden unit')}."
        )
    if data.has_test_set:
        for place, name in enumerate(names if narrow < wide else (), start=1):
            sides = {
                f"width {width}": where(main, data=name, layers=width)["test_error"]
                for width in (narrow, wide)
            }
            found[f"size_{place}"] = compare(errors("test"), sides).told(on(name))
        for key, width in ("generalisation", wide), ("narrow", narrow):
            history = longest.pick(data=names[0], batch_size=long_size, layers=width)
            if (curves := _curves(history, names[0])) not in found.values():
                found[key] = curves

    fates = (f"{_convergence(where(long, data=name, layers=wide))} {on(name)}" for name in names)
    found["epochs"] = f"With {count(wide, 'hidden unit')}, {learning(long_size)} {listed(fates)}."
    if len(sizes) > 1:
        modes = {
            learning(size): where(table, data=bent, layers=wide, batch_size=size)
            for size in (sizes[0], sizes[-1])
        }
        found |= _modes(modes, f"{on(bent)}, with {count(wide, 'hidden unit')}", data.has_test_set)
    return found | divergences(table) | data.findings(table, ["batch_size", "layers"])


def _has_learnt(runs: pd.DataFrame) -> bool:
    return runs["converged_epoch"].notna().mean() >= 0.5


def _width_needed(runs: pd.DataFrame, name: str) -> str:
    shares = _train_errors(runs)
    if width := separating_width(runs):
        solved = where(runs, layers=width)["train_error"] == 0
        return sentence(
            f"{on(name)}, it takes {count(width, 'hidden unit')} to leave no training error "
            f"({some_of(solved.sum(), len(solved), 'seed')})"
        )
    if not _has_learnt(runs):
        return sentence(f"{on(name)}, most networks have not learnt, so no width can be named")
    width = sufficient_width(runs)
    return sentence(
        f"{on(name)}, no width separates most seeds' points, and none does much better than "
        f"{count(width, 'hidden unit')} (a median of {percent(shares[width])} training errors)"
    ) + edge_warning(width, shares.index, "width", least=1)


def _curves(history: History, name: str) -> str:
    """Overfitting is a test error that rises clearly from its lowest while training gains."""
    table, curves = history.table, history.curves
    network = f"{on(name)}, a network with {count(table['layers'][0], 'hidden unit')}"
    if diverged(table).any():
        return sentence(
            f"{network} diverged in {some_of(diverged(table).sum(), len(table), 'run')}"
        )
    best = median(curves["test_mse"], 1).argmin()
    rise = compare(mse("test"), {"then": curves["test_mse"][best], "now": curves["test_mse"][-1]})
    then, now = ({curve: median(v[row]) for curve, v in curves.items()} for row in (best, -1))
    last = f"{history.epochs[-1]:,}"
    if rise.winner == "then" and now["train_mse"] < then["train_mse"]:
        return sentence(
            f"{network} overfits. From epoch {history.epochs[best]:,} to {last} its median "
            f"training errors go from {percent(then['train_error'])} to "
            f"{percent(now['train_error'])}, while its test errors go from "
            f"{percent(then['test_error'])} to {percent(now['test_error'])}, and its test MSE "
            f"rises from {number(then['test_mse'])} to {number(now['test_mse'])}"
        )
    return sentence(
        f"{network} shows no clear overfitting by epoch {last}: its median test MSE ends at "
        f"{number(now['test_mse'])}, against {number(then['test_mse'])} at best, and its training "
        f"MSE at {number(now['train_mse'])}"
    )


def _convergence(runs: pd.DataFrame) -> str:
    if np.isfinite(epochs := median(settled_epochs(runs))):
        return f"converged in a median of {count(epochs, 'epoch')}"
    if (lost := diverged(runs).sum()) >= len(runs) / 2:
        return f"diverged in {some_of(lost, len(runs), 'run')}"
    return f"had not converged after {count(runs['epochs'].max(), 'epoch')}"


def _modes(modes: dict[str, pd.DataFrame], setting: str, has_test_set: bool) -> dict[str, str]:
    epochs = {mode: settled_epochs(runs) for mode, runs in modes.items()}
    fates = ", while ".join(f"{mode} {_convergence(runs)}" for mode, runs in modes.items())
    all_converged = all(values.notna().all() for values in epochs.values())
    found = {
        "mode_converged_epoch": compare(EPOCHS, epochs).told(f"to converge {setting}")
        if all_converged
        else sentence(f"{setting}, {fates}")
    }
    if has_test_set:
        sides = {mode: runs["test_mse"] for mode, runs in modes.items()}
        found["mode_test_mse"] = compare(mse("test"), sides).told("after the last epoch")
    return found
