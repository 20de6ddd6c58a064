"""What the comparison of widths and of modes shows, in words."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np
import pandas as pd

from perceptron_lab.engine.history import History, Study
from perceptron_lab.experiments.class_data import ClassData
from perceptron_lab.experiments.class_wording import learning, on
from perceptron_lab.output.comparison import EPOCHS, compare, errors, mse
from perceptron_lab.output.labels import diverged, where
from perceptron_lab.output.statistics import median
from perceptron_lab.output.wording import (
    answer,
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

    found = {"smallest": _widths_needed({n: where(main, data=n) for n in reversed(names)})}
    if (
        long_epochs > epochs
        and narrow < wide
        and _most_have_learnt(lobes := where(long, data=bent))
    ):
        enough = sufficient_width(lobes)
        found["longer"] = (
            f"Those widths are for {count(epochs, 'epoch')}. Given {long_epochs:,}, a width of "
            f"{enough} does as well as any {on(bent)}: a median of "
            f"{percent(_train_errors(lobes)[enough])} training errors."
        )
    if data.has_test_set:
        if narrow < wide:
            found |= _size(main, narrow, wide)
        for key, width in ("generalisation", wide), ("narrow", narrow):
            history = longest.pick(data=names[0], batch_size=long_size, layers=width)
            if (curves := _curves(history, names[0])) not in found.values():
                found[key] = curves

    widest = {name: where(long, data=name, layers=wide) for name in names}
    found["epochs"] = _epochs(widest, f"with {count(wide, 'hidden unit')}, {learning(long_size)}")
    if len(sizes) > 1:
        modes = {
            learning(size): where(table, data=bent, layers=wide, batch_size=size)
            for size in (sizes[0], sizes[-1])
        }
        found |= _modes(modes, f"{on(bent)}, with {count(wide, 'hidden unit')}", data.has_test_set)
    return found | divergences(table)


def _most_have_learnt(runs: pd.DataFrame) -> bool:
    return runs["converged_epoch"].notna().mean() >= 0.5


def _widths_needed(sets: Mapping[str, pd.DataFrame]) -> str:
    widths: dict[str, int] = {}
    details, warnings = [], {}
    for name, runs in sets.items():
        if not (separating_width(runs) or _most_have_learnt(runs)):
            details.append(f"{on(name)}, most networks have not learnt, so no width can be named")
            continue
        widths[name] = width = separating_width(runs) or sufficient_width(runs)
        shares, solved = _train_errors(runs), where(runs, layers=width)["train_error"] == 0
        warnings[width] = edge_warning(width, shares.index, "width", least=1)
        details.append(
            f"{on(name)}, that leaves no training error in "
            f"{some_of(solved.sum(), len(solved), 'run')}"
            if shares[width] == 0
            else f"{on(name)}, a median of {percent(shares[width])} training errors remain, and no "
            "width removes them all in most runs"
        )
    needs = [f"{count(width, 'hidden unit')} {on(name)}" for name, width in widths.items()]
    verdict = f"to do as well as any width, it takes {listed(needs)}" if needs else None
    return answer(verdict, " ".join(map(sentence, details))) + "".join(warnings.values())


def _size(runs: pd.DataFrame, narrow: int, wide: int) -> dict[str, str]:
    ends = {
        name: {f"width {width}": where(rows, layers=width) for width in (narrow, wide)}
        for name, rows in runs.groupby("data", sort=False)
    }
    gaps = {
        name: compare(errors("test"), {width: rows["test_error"] for width, rows in pair.items()})
        for name, pair in ends.items()
    }
    verdicts = defaultdict(list)
    for name, gap in gaps.items():
        effect = "more units help" if gap.winner == f"width {wide}" else "more units do harm"
        verdicts[gap.verdict(effect, "width hardly matters")].append(on(name))

    def course(block: str) -> str:
        return listed(
            "from {} to {} {}".format(
                *(percent(median(rows[f"{block}_error"])) for rows in pair.values()), on(name)
            )
            for name, pair in ends.items()
        )

    return {
        "size": answer(
            "; ".join(f"{verdict} {listed(places)}" for verdict, places in verdicts.items()),
            f"From {narrow} to {wide} hidden units the median test errors go {course('test')}.",
        ),
        "size_training": f"The median training errors go {course('train')}.",
        **{f"size_gap_{n}": gap.told(on(name)) for n, (name, gap) in enumerate(gaps.items(), 1)},
    }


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


def _epochs(sets: Mapping[str, pd.DataFrame], setting: str) -> str:
    medians = {name: median(settled_epochs(runs)) for name, runs in sets.items()}
    needs = [f"{count(n, 'epoch')} {on(name)}" for name, n in medians.items() if np.isfinite(n)]
    verdict = f"converges in a median of {listed(needs)}" if needs else "does not converge"
    rest = (f"{on(name)} it {_convergence(sets[name])}" for name in sets if np.isinf(medians[name]))
    return " ".join(map(sentence, [f"{setting} {verdict}", *rest]))


def _convergence(runs: pd.DataFrame) -> str:
    if np.isfinite(epochs := median(settled_epochs(runs))):
        return f"converged in a median of {count(epochs, 'epoch')}"
    if (lost := diverged(runs).sum()) >= len(runs) / 2:
        return f"diverged in {some_of(lost, len(runs), 'run')}"
    if not _most_have_learnt(runs):
        return f"had not learnt after {count(runs['epochs'].max(), 'epoch')}"
    return f"had not clearly converged after {count(runs['epochs'].max(), 'epoch')}"


def _modes(modes: dict[str, pd.DataFrame], setting: str, has_test_set: bool) -> dict[str, str]:
    epochs = {mode: settled_epochs(runs) for mode, runs in modes.items()}
    fates = ", while ".join(f"{mode} {_convergence(runs)}" for mode, runs in modes.items())
    found = {"mode_converged_epoch": sentence(f"{setting}, {fates}")}
    if all(values.notna().all() for values in epochs.values()):
        gap = compare(EPOCHS, epochs)
        verdict = gap.verdict("{} converges sooner", "the modes converge about equally soon")
        found["mode_converged_epoch"] = answer(verdict, gap.told(setting))
    if has_test_set:
        sides = {mode: runs["test_mse"] for mode, runs in modes.items()}
        found["mode_test_mse"] = compare(mse("test"), sides).told("after the last epoch")
    return found
