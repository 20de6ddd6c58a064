"""Figures of the grid over both hidden layers."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from perceptron_lab.experiments.mackey_method import shape_name
from perceptron_lab.output import style
from perceptron_lab.output.labels import where
from perceptron_lab.output.statistics import median
from perceptron_lab.output.style import COLOURS, Picture
from perceptron_lab.output.wording import BLOCK_NAMES


def validation_map(ranking: pd.DataFrame) -> Picture:
    figure, [[ax]] = style.panels(size=(6.5, 3.0))
    errors = ranking.pivot(index="first_layer", columns="second_layer", values="val_mse")
    notes = errors.map(lambda error: f"{error:.2e}" if np.isfinite(error) else "diverged")
    style.heat_map(ax, errors, "median validation MSE", notes=notes.to_numpy())
    deep = ranking[ranking["second_layer"] > 0]
    for place, colour, label in (0, COLOURS["val"], "best"), (-1, style.INK, "worst"):
        row, column = deep.iloc[place][["first_layer", "second_layer"]]
        style.frame(ax, errors, row, column, colour, f"{label} with two hidden layers")
    ax.set(xlabel="units in the second layer (0: none)", ylabel="units in the first layer")
    style.legend(figure)
    return figure


def depth(table: pd.DataFrame, shapes: Sequence[str]) -> Picture:
    figure, [[ax]] = style.panels(size=(6.5, 2.8))
    names = []
    for place, shape in enumerate(shapes):
        runs = where(table, layers=shape)
        names.append(f"{shape_name(shape)} ({runs['weights'].iloc[0]} weights)")
        for block, x in ("train", place - 0.25), ("val", place), ("test", place + 0.25):
            errors, colour = runs[f"{block}_mse"], COLOURS[block]
            ax.plot(np.full(len(errors), x), errors, ".", color=colour, alpha=0.4)
            ends, label = [x - 0.1, x + 0.1], BLOCK_NAMES[block]
            ax.plot(ends, [median(errors)] * 2, color=colour, linewidth=3, label=label)
    ax.set_xticks(range(len(shapes)), names)
    ax.set(xlabel="hidden layers", ylabel="MSE")
    style.log_scale(ax)
    style.legend(figure)
    return figure
