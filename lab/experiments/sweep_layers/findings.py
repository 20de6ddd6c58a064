"""What the grid over both hidden layers shows, in words."""

from collections.abc import Sequence

import pandas as pd

from perceptron_lab.experiments.mackey_method import shape_name
from perceptron_lab.output.comparison import Comparison, compare, mse
from perceptron_lab.output.labels import where
from perceptron_lab.output.statistics import median
from perceptron_lab.output.wording import BLOCK_NAMES, answer, edge_warning, number

from .settings import SweepLayers


def best_and_worst(
    table: pd.DataFrame, order: Sequence[str], settings: SweepLayers
) -> dict[str, str]:
    """`order` has the shapes with two hidden layers, from the best on validation to the worst."""
    if len(order) < 2:
        return {}

    def against(other: str, block: str) -> Comparison:
        errors = {shape_name(s): where(table, layers=s)[f"{block}_mse"] for s in (order[0], other)}
        return compare(mse(BLOCK_NAMES[block]), errors)

    first, second = map(int, order[0].split())
    best, worst = (number(median(where(table, layers=order[end])["test_mse"])) for end in (0, -1))
    return {
        "grid": f"On validation, {shape_name(order[0])} is best and {shape_name(order[-1])} worst. "
        f"Their median test MSEs are {best} and {worst}."
        + edge_warning(first, settings.first_layer, "first layer's width", least=1)
        + edge_warning(second, settings.layers, "second layer's width", least=1),
        "tested": against(order[-1], "test").told(),
        "runner_up": against(order[1], "val").told("at the top of the ranking"),
    }


def worth_of_depth(table: pd.DataFrame, depth: pd.DataFrame, wide: str) -> dict[str, str]:
    """`depth` has the first layer alone in its first row, and the deep network in its last."""
    single, deep = depth.index[[0, -1]]
    network = f"the {shape_name(deep)} network"

    def against(other: str, block: str) -> Comparison:
        sides = {network: deep, f"a single layer of {other}": other}
        errors = {name: where(table, layers=shape)[f"{block}_mse"] for name, shape in sides.items()}
        return compare(mse(BLOCK_NAMES[block]), errors)

    gap = against(single, "test")
    size, fit = against(wide, "test"), against(single, "train")
    found = {"size": size.told("at about equal weights")}
    if gap.winner != network or any(gap.failures):
        verdict = gap.verdict("{} is better", "one hidden layer and two are about level")
        return {"depth": answer(verdict, gap.told()), **found}
    deep_error, single_error = gap.values
    cause = "but the seeds cannot tell whether by their size or their depth"
    if size.winner == network:
        cause = "because of their depth"
    elif size.winner or size.negligible:
        cause = "because of their size more than their depth"
    details = (
        f"The {shape_name(deep)} network has a median test MSE of {number(deep_error)}, against "
        f"{number(single_error)} for a single layer of {single}, and "
        f"{number(depth['test_mse'][wide])} for one of {wide} with about as many weights."
    )
    if fit.winner == network:
        details += (
            f" The layer of {single} underfits: with {depth['weights'][single]} weights to the "
            f"other's {depth['weights'][deep]}, its training MSE is already higher "
            f"({number(fit.values[1])} against {number(fit.values[0])})."
        )
    verdict = f"two hidden layers win by {1 - deep_error / single_error:.0%}, {cause}"
    return {"depth": answer(verdict, details), "lead": gap.told(), **found}
