"""Figures of the two Mackey–Glass sweeps."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from perceptron_lab.history import Band, Study, where

from . import style
from .style import COLOURS, GREY, INK, Picture


def _band(rows: pd.DataFrame, x: np.ndarray) -> Band:
    return Band(x, *(rows[column].to_numpy() for column in ("val_q1", "val_mse", "val_q3")))


def validation_map(ranking: pd.DataFrame) -> Picture:
    figure, [[cells, lines]] = style.panels(1, 2, (6, 4.4), width_ratios=(3, 2))
    spread = (ranking["val_q3"] - ranking["val_q1"]) / 2 / ranking["val_mse"]
    notes = ranking["val_mse"].map("{:.1e}".format) + spread.map("\n±{:.0%}".format)
    ranking = ranking.assign(note=notes.where(np.isfinite(ranking["val_mse"]), "diverged"))
    errors, notes = (
        ranking.pivot(index="width", columns="weight_decay", values=v) for v in ("val_mse", "note")
    )
    style.heat_map(cells, errors, "median validation MSE", notes=notes.to_numpy())
    chosen = ranking.iloc[0]
    corner = errors.columns.get_loc(chosen["weight_decay"]), errors.index.get_loc(chosen["width"])
    frame = np.array([[-1, 1, 1, -1, -1], [-1, -1, 1, 1, -1]]) * 0.47 + np.array(corner)[:, None]
    cells.plot(*frame, color=COLOURS["val"], linewidth=2.5, label="chosen")
    cells.set(xlabel="weight decay", ylabel="hidden units")
    cells.set_title("Median, ± half the interquartile range")
    for decay, colour in zip(errors.columns, style.shades(errors.shape[1]), strict=True):
        rows = where(ranking, weight_decay=decay).sort_values("width")
        style.draw_band(lines, _band(rows, rows["width"].to_numpy()), colour, f"decay {decay:g}")
    lines.set(xlabel="hidden units", ylabel="validation MSE", title="Median and quartiles")
    style.log_scale(lines)
    style.whole_ticks(lines)
    style.legend(figure)
    return figure


def decay_histograms(study: Study, width: int) -> Picture:
    decays = np.unique(study.table["weight_decay"])
    decays = decays[np.unique(np.linspace(0, len(decays) - 1, 6).round().astype(int))]
    figure, [axes] = style.panels(1, len(decays), (2.3, 2.7), sharex=True, sharey=True)
    networks = [study.pick(width=width, weight_decay=decay).network for decay in decays]
    weights = [n.without_biases().numpy() for n in networks]
    reach = max(np.quantile(np.abs(w), 0.98) for w in weights)
    for ax, decay, w, colour in zip(axes, decays, weights, style.shades(len(decays)), strict=True):
        ax.stairs(
            *np.histogram(w.clip(-reach, reach), 41, (-reach, reach)), fill=True, color=colour
        )
        ax.set(xlabel="weight", title=f"decay {decay:g}")
    axes[0].set_ylabel("count over all seeds")
    figure.suptitle(f"Weights of networks with {width} hidden units; the end bins hold all beyond")
    return figure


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
        band, label = _band(deep, deep["second_layer"].to_numpy()), "three layers, best decay"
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
        style.draw_band(ax, _band(rows, x), COLOURS["val"], "validation", marker="o")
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
