"""What the sweep over width and weight decay shows, in words."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from perceptron_lab.output.comparison import compare, mse
from perceptron_lab.output.labels import where
from perceptron_lab.output.statistics import median
from perceptron_lab.output.wording import count, divergences, edge_warning, listed, number


def findings(
    table: pd.DataFrame, width: int, decay: float, tested: Mapping[str, Any]
) -> dict[str, str]:
    """`tested` is the summary of the chosen networks."""
    found = {
        "chosen": f"Validation chooses {count(width, 'hidden unit')} and a weight decay of "
        f"{decay:g}. The median test MSE of those networks is {number(tested['test_mse_median'])}, "
        f"and that of their mean prediction {number(tested['test_mse'])}; least squares scores "
        f"{number(tested['linear_test_mse'])}."
    }
    by_width, by_decay = where(table, weight_decay=decay), where(table, width=width)
    if by_width["width"].nunique() > 1:
        errors = by_width.groupby("width")["val_mse"].agg(median)
        shown = sorted({*errors.index[[0, 1, (len(errors) - 1) // 2, -1]], width})
        steps = listed(f"{number(errors[w])} with {count(w, 'unit')}" for w in shown)
        found["width"] = (
            f"The error is lowest with {count(width, 'hidden unit')}. "
            f"At weight decay {decay:g}, the median validation MSE is "
            f"{steps}.{edge_warning(width, errors.index, 'width', least=1)}"
        )
        found["runner_up"] = _against(by_width, "width", width, errors.drop(width).idxmin())
    if by_decay["weight_decay"].nunique() > 1:
        errors = by_decay.groupby("weight_decay")["val_mse"].agg(median)
        ends = [end for end in errors.index[[0, -1]] if end != decay]
        steps = listed(f"{number(errors[end])} at {end:g}" for end in ends)
        found["decay"] = (
            f"The best weight decay is {decay:g}. With {count(width, 'unit')}, its median "
            f"validation MSE is {number(errors[decay])}, against {steps}."
            + edge_warning(decay, errors.index, "weight decay")
        )
        for place, end in enumerate(ends, start=1):
            found[f"other_decay_{place}"] = _against(by_decay, "weight_decay", decay, end)
        sizes = by_decay.groupby("weight_decay")["weight_rms"].agg(median).iloc[[0, -1]]
        steps = listed(f"{number(size)} at a decay of {end:g}" for end, size in sizes.items())
        found["weights"] = f"The median network's root-mean-square weight is {steps}."
    return found | divergences(table)


def _against(runs: pd.DataFrame, column: str, *values: float) -> str:
    name = column.replace("_", " ")
    sides = {f"{name} {value:g}": where(runs, **{column: value})["val_mse"] for value in values}
    return compare(mse("validation"), sides).told()
