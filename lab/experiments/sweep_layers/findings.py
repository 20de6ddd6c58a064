"""What the grid over both hidden layers shows, in words."""

import pandas as pd

from perceptron_lab.experiments.mackey_method import shape_name
from perceptron_lab.output.comparison import Comparison, compare, mse
from perceptron_lab.output.labels import where
from perceptron_lab.output.wording import BLOCK_NAMES, edge_warning, number

from .settings import SweepLayers


def best_and_worst(
    table: pd.DataFrame, ends: pd.DataFrame, settings: SweepLayers
) -> dict[str, str]:
    if len(ends) < 2:
        return {}
    best, worst = ends.itertuples()
    first, second = map(int, best.layers.split())
    sides = {shape_name(s): where(table, layers=s)["test_mse"] for s in ends["layers"]}
    return {
        "grid": f"On validation, {shape_name(best.layers)} is best and {shape_name(worst.layers)} "
        f"worst. Their median test MSEs are {number(best.test_mse)} and {number(worst.test_mse)}."
        + edge_warning(first, settings.first_layer, "first layer's width", least=1)
        + edge_warning(second, settings.layers, "second layer's width", least=1),
        "tested": compare(mse("test"), sides).told(),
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
    answer = gap.told()
    if gap.winner == network:
        answer = (
            f"Yes: {network} has a median test MSE of {number(gap.values[0])}, against "
            f"{number(gap.values[1])} for a single layer of {single}."
        )
    if (fit := against(single, "train")).winner == network:
        answer += (
            f" The single layer underfits: with {depth['weights'][single]} weights to the other's "
            f"{depth['weights'][deep]}, its training MSE is already higher "
            f"({number(fit.values[1])} against {number(fit.values[0])})."
        )
    size = against(wide, "test")
    if gap.winner == network:
        cause = "depth itself" if size.winner == network else "size more than from depth"
        answer += (
            f" One layer of {wide}, with about as many weights, scores "
            f"{number(depth['test_mse'][wide])}, so the gain comes from {cause}."
        )
    return {"depth": answer, "size": size.told("at about equal weights")}
