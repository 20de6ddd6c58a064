"""Runs `fit-two-layer`, from its settings to its result."""

from collections.abc import Iterator
from functools import partial
from itertools import chain

import numpy as np
import pandas as pd

from perceptron_lab.datamodules.patterns import TWO_LOBES, XOR, gaussians
from perceptron_lab.engine.history import Study
from perceptron_lab.engine.rule_loop import RuleJob
from perceptron_lab.engine.scheduler import train_all
from perceptron_lab.experiments.class_data import ClassData, class_data
from perceptron_lab.experiments.class_wording import (
    data_method,
    modes_method,
    seeds_method,
    without_absent_test,
)
from perceptron_lab.experiments.unlearnt import unlearnt
from perceptron_lab.output.labels import Status, where
from perceptron_lab.output.result import Figures, Result
from perceptron_lab.output.statistics import median
from perceptron_lab.output.wording import backprop_used, count, listed, mode_name, units_used

from . import figures as draw
from . import unbalanced
from .findings import findings, separating_width, sufficient_width
from .settings import FitTwoLayer
from .two_layer import SETTLED, jobs, settled_epochs, with_convergence

LONGER, LONGEST = 20, 6000
"""Overfitting takes many times as long as learning, and shows fully within this many epochs."""
LARGEST_RATE = 0.5
"""Of the defaults. On a handful of points, sequential learning overshoots at larger ones."""
TWINS = ["data", "layers", "seed"]


def run(settings: FitTwoLayer) -> Result:
    overlapping = gaussians(settings.overlapping_means, settings.overlapping_spread)
    generated = {"overlapping": overlapping, "two lobes": TWO_LOBES, "XOR": XOR}
    data = class_data(settings, generated)
    rate = settings.lr or _default_rate(data)
    sizes, widths = [str(size) for size in settings.batch_size], sorted(settings.layers)
    long_epochs = min(LONGER * settings.epochs, LONGEST)
    is_generated = settings.data is None
    trains_longer = is_generated and "full" in sizes and long_epochs > settings.epochs

    def planned(name: str, size: str, epochs: int) -> Iterator[RuleJob]:
        return jobs(settings, name, data.of, size, rate, epochs, data=data.splits)

    name = "width {layers}, {mode}, {data}"
    parts = {"main": [job for size in sizes for job in planned(name, size, settings.epochs)]}
    if trains_longer:
        parts["long"] = list(planned("long, width {layers}, {data}", "full", long_epochs))
    if is_generated:
        parts["unbalanced"] = unbalanced.planned(settings, rate)
    trained = iter(train_all(chain(*parts.values()), settings).histories)  # so no core waits
    studies = {
        part: Study([with_convergence(next(trained), job) for job in parts[part]]) for part in parts
    }
    study = studies["main"]
    longest = studies.get("long", study)
    long_size = "full" if trains_longer else sizes[0]
    long = longest.table if trains_longer else None

    overview = without_absent_test(_overview(study.table, long, data), data)
    are_asked_for = not is_generated or settings.layers != FitTwoLayer.layers
    ends = overview["hidden_units"].isin([widths[0], widths[-1]])
    shown = overview if are_asked_for else overview[ends]
    blocks = ("train", "test") if data.has_test_set else ("train",)
    by_data = {name: where(study.table, data=name, batch_size=sizes[0]) for name in data.splits}
    result = Result(
        settings,
        without_absent_test(study.table, data),
        {
            "smallest_separating_width": {n: separating_width(t) for n, t in by_data.items()},
            "sufficient_width": {name: sufficient_width(t) for name, t in by_data.items()},
            "overview": shown.to_dict("records"),
        },
        (unlearnt(study) or findings(data, study.table, sizes, longest, long_size))
        | data.findings(study.table, ["batch_size", "layers"]),
        {"overview": shown, "widths": overview},
        Figures(
            learning_curves=partial(draw.learning_curves, study, sizes, widths[-1], blocks),
            hidden_size=partial(draw.hidden_size, study.table, sizes, blocks),
        ),
        method=data_method(settings, data, generated)
        | _method(settings, data, rate, long_epochs if trains_longer else None),
    )
    if data.has_test_set:
        result.figures.drawings["overfitting"] = partial(draw.overfitting, longest, long_size)
    if len(data.features) == 2:
        drawn = widths if are_asked_for else [*widths[:3], widths[-1]]
        result.figures.drawings["regions"] = partial(draw.regions, study, data, sizes[0], drawn)
    if trains_longer:
        result.tables |= {
            "long": _overview(longest.table, None, data),
            "long_networks": longest.table,
        }
    if is_generated:
        unbalanced.describe(settings, studies["unbalanced"], result)
    return result


def _default_rate(data: ClassData) -> float:
    """The batch gradient is a sum over the patterns."""
    return min(float(f"{10 / data.shape[2]:.2g}"), LARGEST_RATE)


def _overview(table: pd.DataFrame, long: pd.DataFrame | None, data: ClassData) -> pd.DataFrame:
    """A network had not converged if its twin in the `long` runs went on learning after its end."""
    settled = settled_epochs(table)
    if long is not None:
        twins = table[TWINS].merge(long, "left", TWINS)
        settled = settled.mask(twins["converged_epoch"] > table["epochs"])
    table = table.assign(
        mode=table["batch_size"].map(mode_name),
        hidden_units=table["layers"],
        settled=settled,
    )
    overview = table.groupby(["data", "mode", "hidden_units"]).agg(
        separated=("train_error", lambda error: int((error == 0).sum())),
        diverged=("status", lambda status: int((status == Status.DIVERGED).sum())),
        train_error=("train_error", median),
        test_error=("test_error", median),
        test_mse=("test_mse", median),
        epochs=("settled", median),
    )
    overview["epochs"] = overview["epochs"].replace(np.inf, np.nan)  # most had not converged
    return overview.loc[list(data.splits)].reset_index()


def _method(
    settings: FitTwoLayer, data: ClassData, rate: float, long_epochs: int | None
) -> dict[str, str]:
    again = f" Batch learning is also run for {count(long_epochs, 'epoch')}." if long_epochs else ""
    return {
        "Network": f"One hidden layer of {listed(sorted(settings.layers), 'or')} units, "
        f"{'without' if settings.no_bias else 'with'} biases. "
        f"{units_used(settings.activation, 'phi')}",
        "Rule": f"{backprop_used(settings.momentum, settings.weight_decay)} "
        f"{modes_method(settings)}",
        "Rate": f"η = {rate:g} for each pattern.",
        "Stopping": f"After {count(settings.epochs, 'epoch')}.{again} A network has converged once "
        f"its training MSE has made {1 - SETTLED:.0%} of its whole fall, provided that it then "
        "stays there for twice as long again.",
        "Seeds": seeds_method(settings, data),
    }
