"""Runs `fit-two-layer`, from its settings to its result."""

from functools import partial

import numpy as np
import pandas as pd

from perceptron_lab.datamodules.patterns import TWO_LOBES, XOR, gaussians
from perceptron_lab.engine.history import History, Study
from perceptron_lab.engine.rule_loop import RuleJob, batch_limit, thinning
from perceptron_lab.engine.scheduler import train_all
from perceptron_lab.experiments.class_data import ClassData, class_data
from perceptron_lab.models.initialise import initialise, widen
from perceptron_lab.models.measures import CLASSIFICATION
from perceptron_lab.models.network import Network, join
from perceptron_lab.models.rules import Backprop
from perceptron_lab.output.labels import Status, grid, where
from perceptron_lab.output.result import Figures, Result
from perceptron_lab.output.statistics import median
from perceptron_lab.output.wording import compare, mode_name

from . import figures as draw
from .settings import FitTwoLayer

SETTLED = 0.05
"""A network has converged once its training MSE stays within this share of its whole fall."""


def run(settings: FitTwoLayer) -> Result:
    overlapping = gaussians(settings.overlapping_means, settings.overlapping_spread)
    data = class_data(settings, {"overlapping": overlapping, "two lobes": TWO_LOBES, "XOR": XOR})
    widths = sorted(settings.layers)
    jobs = []
    for size in sorted(settings.batch_size, key=lambda size: batch_limit(size) or np.inf):
        # An update from one pattern costs the same at any width, so all widths share it.
        for group in [widths] if size == 1 else [[width] for width in reversed(widths)]:
            jobs.append(_job(settings, data, size, group))
    study = Study([_with_convergence(h) for h in train_all(jobs, settings).histories])

    sizes = [str(size) for size in settings.batch_size]
    overview = _overview(study.table, list(data.splits))
    are_asked_for = settings.data is not None or settings.layers != FitTwoLayer.layers
    ends = overview["hidden_units"].isin([widths[0], widths[-1]])
    shown = overview if are_asked_for else overview[ends]
    figures = Figures(
        learning_curves=partial(draw.learning_curves, study, sizes, widths[-1]),
        hidden_size=partial(draw.hidden_size, study.table, sizes),
    )
    if len(data.features) == 2:
        figures.drawings["regions"] = partial(draw.regions, study, data, sizes[0])
    smallest = {name: _smallest(where(study.table, data=name)) for name in data.splits}
    return Result(
        settings,
        study.table,
        {"smallest_separating_width": smallest, "overview": shown.to_dict("records")},
        _findings(study.table, data, sizes, widths, smallest),
        {"overview": shown, "widths": overview},
        figures,
    )


def _job(settings: FitTwoLayer, data: ClassData, size: int | str, widths: list[int]) -> RuleJob:
    inputs, outputs, patterns = data.shape
    labels = grid(
        layers=widths,
        data=data.splits,
        optimizer=["backprop"],
        batch_size=[str(size)],
        lr=[settings.lr or float(f"{10 / patterns:.2g}")],
        bias=[not settings.no_bias],
        seed=settings.seed_range,
    )

    def network(labels: pd.DataFrame) -> Network:
        return join(
            [
                widen(initialise((inputs, width, outputs), rows["seed"]), max(widths))
                for width, rows in labels.groupby("layers", sort=False)
            ]
        )

    return RuleJob(
        labels=labels,
        name="width {layers}, {mode}, {data}",
        network=network,
        data=data.of,
        rule=partial(Backprop, momentum=settings.momentum),
        measures=CLASSIFICATION,
        marks=thinning(settings.epochs, 120),
        batch_size=batch_limit(size),
        bias=not settings.no_bias,
    )


def _with_convergence(history: History) -> History:
    mse = history.curves["train_mse"]
    near = np.abs(mse - mse[-1]) <= SETTLED * np.abs(mse[0] - mse[-1])
    table = history.table
    table["converged_epoch"] = history.holds_from(near)
    table.loc[table["train_error"] == 0, "status"] = Status.CONVERGED.value
    return history


def _overview(table: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    table = table.assign(mode=table["batch_size"].map(mode_name), hidden_units=table["layers"])
    overview = table.groupby(["data", "mode", "hidden_units"]).agg(
        separated=("train_error", lambda error: int((error == 0).sum())),
        diverged=("status", lambda status: int((status == Status.DIVERGED).sum())),
        train_error=("train_error", median),
        test_error=("test_error", median),
        test_mse=("test_mse", median),
        epochs=("converged_epoch", "median"),
    )
    return overview.loc[names].reset_index()


def _smallest(table: pd.DataFrame) -> int | None:
    """The narrowest hidden layer with which some network makes no training error."""
    widths = where(table, train_error=0)["layers"]
    return int(widths.min()) if len(widths) else None


def _findings(
    table: pd.DataFrame,
    data: ClassData,
    sizes: list[str],
    widths: list[int],
    smallest: dict[str, int | None],
) -> dict[str, str]:
    def separation(name: str) -> str:
        if smallest[name] is None:
            return f"{name}, none of those tried"
        errors = where(table, data=name, layers=smallest[name])["train_error"]
        return f"{name}, {smallest[name]} ({(errors == 0).sum()} of {len(errors)} networks)"

    names = list(data.splits)
    name = names[min(1, len(names) - 1)]

    def cell(size: str, width: int, name: str = name) -> pd.DataFrame:
        return where(table, data=name, batch_size=size, layers=width)

    wide, narrow = cell(sizes[0], widths[-1]), cell(sizes[0], widths[0])
    fitted = cell(sizes[0], widths[-1], names[0])
    findings = {
        "smallest": "Fewest hidden units that leave no training error: "
        f"{'; '.join(map(separation, names))}.",
        "generalisation": compare(
            *("the training set", fitted["train_mse"], "the test set", fitted["test_mse"]),
            f"MSE ({names[0]}, {widths[-1]} hidden units)",
        ),
        "epochs": f"With {widths[-1]} hidden units, {mode_name(sizes[0])} learning makes "
        f"{1 - SETTLED:.0%} of its progress in a median of {wide['converged_epoch'].median():g} "
        f"epochs ({name}).",
    }
    if len(widths) > 1:
        findings["size"] = compare(
            *(
                f"width {widths[-1]}",
                wide["test_error"],
                f"width {widths[0]}",
                narrow["test_error"],
            ),
            f"the share of test errors ({name})",
        )
    measures = {"converged_epoch": "epochs to converge", "test_mse": "test MSE"}
    for column, measure in measures.items() if len(sizes) > 1 else ():
        first, last = (f"{mode_name(size)} learning" for size in (sizes[0], sizes[-1]))
        other, what = cell(sizes[-1], widths[-1]), f"{measure} ({name}, {widths[-1]} hidden units)"
        findings[f"mode_{column}"] = compare(first, wide[column], last, other[column], what)
    if not data.has_test_set:
        del findings["generalisation"]
    return findings | data.findings(table, ["batch_size", "layers"])
