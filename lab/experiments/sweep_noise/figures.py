"""Figures of the sweep over noise and depth."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from perceptron_lab.forecasting.figures import ranking_band
from perceptron_lab.output import style
from perceptron_lab.output.comparison import mse
from perceptron_lab.output.labels import where
from perceptron_lab.output.statistics import Band, mean
from perceptron_lab.output.style import COLOURS, GREY, INK, Picture

from .findings import AGAINST, distinct_errors


def _by_noise(table: pd.DataFrame) -> tuple[Picture, list[tuple[Axes, pd.DataFrame]]]:
    groups = list(table.groupby("noise"))
    figure, [axes] = style.panels(1, len(groups), (min(3.2, 20 / len(groups)), 2.9))
    for ax, (noise, _) in zip(axes, groups, strict=True):
        ax.set_title(f"σ = {noise:g}")
    return figure, [(ax, rows) for ax, (_, rows) in zip(axes, groups, strict=True)]


def growth(tested: pd.DataFrame) -> Picture:
    figure, [[ax]] = style.panels(size=(6.5, 3.0))
    errors = tested[tested["second_layer"] > 0].pivot(index="noise", columns="seed")
    kinds = distinct_errors(tested).items()
    for (column, against), dashes in zip(kinds, ("-", "--"), strict=False):
        band = Band.around_mean(errors.index, errors[column].to_numpy(float))
        label = f"against {against} targets"
        style.draw_band(ax, band, COLOURS["test"], label, linestyle=dashes, marker="o")
    noise = np.linspace(0, errors.index.max())
    ax.plot(noise, noise**2, ":", color=GREY, label="the noise's variance")
    ax.set(xlabel="the noise's deviation σ", ylabel="test MSE")
    if np.diff([0, *errors.index]).min() > errors.index.max() / 12:  # or their labels would collide
        ax.set_xticks([0, *errors.index])
    style.legend(figure)
    return figure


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
        ax.set(xlabel="units in the second layer", ylabel="validation MSE")
        style.whole_ticks(ax)
    style.legend(figure)
    return figure


def decay_by_noise(means: pd.DataFrame) -> Picture:
    figure, parts = _by_noise(means)
    for ax, rows in parts:
        x, errors = np.arange(len(rows)), rows["val_mse"].to_numpy()
        ax.plot(x, errors, "o-", color=COLOURS["val"], label="validation")
        ax.plot(x, rows["train_mse"], ".-", color=COLOURS["train"], label="training")
        ax.plot(errors.argmin(), errors.min(), "k*", markersize=11, label="best on validation")
        ax.set_xticks(x, [f"{decay:g}" for decay in rows["weight_decay"]], rotation=60)
        ax.set(xlabel="weight decay λ", ylabel="MSE")
    style.legend(figure)
    return figure


def depth(differences: pd.DataFrame, tested: pd.DataFrame) -> Picture:
    figure, [[ax]] = style.panels(size=(6.5, 3.0))
    two_layers = where(tested, second_layer=0).groupby("noise")[list(AGAINST)].agg(mean)
    places, least = np.arange(len(two_layers)), mse("test").least_share
    ax.axhspan(-least, least, color=GREY, alpha=0.15, linewidth=0, label="too small to matter")
    ax.axhline(0, color=GREY)
    kinds = distinct_errors(tested).items()
    for (column, targets), shift, marker in zip(kinds, (-0.1, 0.1), "os", strict=False):
        rows = where(differences, against=targets).set_index("noise").filter(like="mse_")
        shares = rows.div(two_layers[column], axis=0).replace([np.inf, -np.inf], np.nan)
        gap, look = shares["mse_difference"], {"color": COLOURS["test"], "capsize": 5}
        label = f"against {targets} targets"
        ax.errorbar(places + shift, gap, shares["mse_high"] - gap, fmt=marker, label=label, **look)
    ax.set_xticks(places, [f"{noise:g}" for noise in two_layers.index])
    ax.set(xlim=(-0.5, len(places) - 0.5), xlabel="the noise's deviation σ")
    ax.set_ylabel("test MSE of three layers,\nrelative to two")
    style.percent_axis(ax)
    style.legend(figure)
    return figure


def cost(table: pd.DataFrame) -> Picture:
    figure, [axes] = style.panels(1, 3, (3.2, 3.0))
    titles = {
        "backprop_ms_per_epoch": "An epoch of plain backprop",
        "ms_per_epoch": "An epoch as trained here",
        "ms_per_fit": "A whole fit",
    }
    for ax, (column, title) in zip(axes, titles.items(), strict=True):
        ax.bar(table["layers"].str.replace(" ", "-"), table[column], color=COLOURS["train"])
        ax.set(xlabel="hidden layers", ylabel="milliseconds a network", title=title)
        ax.tick_params("x", rotation=90)
    return figure
