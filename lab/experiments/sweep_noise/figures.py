"""Figures of the sweep over noise and depth."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from perceptron_lab.forecasting.figures import ranking_band
from perceptron_lab.output import style
from perceptron_lab.output.style import COLOURS, GREY, INK, Picture

if TYPE_CHECKING:
    pass


def _by_noise(table: pd.DataFrame) -> tuple[Picture, list[tuple[Axes, pd.DataFrame]]]:
    groups = list(table.groupby("noise"))
    figure, [axes] = style.panels(1, len(groups), (min(3.9, 20 / len(groups)), 3.2))
    for ax, (noise, _) in zip(axes, groups, strict=True):
        ax.set_title(f"σ = {noise:g}")
    return figure, [(ax, rows) for ax, (_, rows) in zip(axes, groups, strict=True)]


def second_layer(best: pd.DataFrame) -> Picture:
    figure, parts = _by_noise(best)
    for ax, rows in parts:
        rows = rows.sort_values("second_layer")
        shallow, deep = rows.iloc[0], rows.iloc[1:]
        band, label = (
            ranking_band(deep, deep["second_layer"].to_numpy()),
            "three layers, best decay",
        )
        style.draw_band(ax, band, COLOURS["val"], label, marker="o")
        ax.axhline(shallow["val_mse"], color=INK, linestyle="--", label="two layers, best decay")
        ax.set(xlabel="units in the second hidden layer", ylabel="validation MSE")
        style.whole_ticks(ax)
    style.legend(figure)
    return figure


def decay_by_noise(ranking: pd.DataFrame, chosen: pd.DataFrame) -> Picture:
    figure, parts = _by_noise(ranking.merge(chosen[["noise", "second_layer"]]))
    for ax, rows in parts:
        rows = rows.sort_values("weight_decay")
        x, errors = np.arange(len(rows)), rows["val_mse"].to_numpy()
        style.draw_band(ax, ranking_band(rows, x), COLOURS["val"], "validation", marker="o")
        ax.plot(x, rows["train_mse"], ".-", color=COLOURS["train"], label="training")
        ax.plot(errors.argmin(), errors.min(), "k*", markersize=11, label="chosen")
        ax.set_xticks(x, [f"{decay:g}" for decay in rows["weight_decay"]], rotation=45)
        title = f"{ax.get_title()}, second layer of {rows['second_layer'].iloc[0]}"
        ax.set(xlabel="weight decay", ylabel="MSE", title=title)
    style.legend(figure)
    return figure


def depth(differences: pd.DataFrame) -> Picture:
    figure, parts = _by_noise(differences)
    for ax, rows in parts:
        reach = (rows["mse_high"] - rows["mse_difference"]).replace(np.inf, np.nan)
        label = "mean over seeds, with its 95% interval; below zero, three layers are better"
        points = rows["against"], rows["mse_difference"]
        ax.errorbar(*points, yerr=reach, fmt="o", color=COLOURS["test"], capsize=5, label=label)
        ax.axhline(0, color=GREY)
        ax.set(xlim=(-0.5, 1.5), xlabel="targets", ylabel="test MSE, three layers − two")
    style.legend(figure)
    return figure


def cost(table: pd.DataFrame) -> Picture:
    figure, [axes] = style.panels(1, 3, (3.9, 3.1))
    titles = {
        "backprop_ms_per_epoch": "An epoch of plain backprop",
        "ms_per_epoch": "An epoch of the sweep's optimiser",
        "ms_per_fit": "A fit",
    }
    for ax, (column, title) in zip(axes, titles.items(), strict=True):
        ax.bar(table["layers"].str.replace(" ", "-"), table[column], color=COLOURS["train"])
        ax.set(xlabel="hidden layers", ylabel="milliseconds a network", title=title)
    return figure
