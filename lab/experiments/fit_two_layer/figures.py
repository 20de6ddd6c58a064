"""Figures of two-layer classifiers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from perceptron_lab.experiments.class_data import ClassData
from perceptron_lab.output import plane, style
from perceptron_lab.output.labels import where
from perceptron_lab.output.style import COLOURS, LINE_STYLES, Picture
from perceptron_lab.output.wording import BLOCK_NAMES, mode_name

if TYPE_CHECKING:
    from perceptron_lab.engine.history import Study


MEASURES = {"mse": "MSE", "error": "share misclassified"}


def learning_curves(study: Study, sizes: Sequence[str], width: int) -> Picture:
    names = study.table["data"].unique()
    figure, axes = style.panels(2, len(names), (3.8, 2.7), sharex=True)
    for name, column in zip(names, axes.T, strict=True):
        for size, dashes in zip(sizes, LINE_STYLES, strict=False):
            history = study.pick(data=name, batch_size=size, layers=width)
            for ax, measure in zip(column, MEASURES, strict=True):
                for block in ("train", "test"):
                    label = f"{BLOCK_NAMES[block]}, {mode_name(size)}"
                    band = history.band(f"{block}_{measure}")
                    style.draw_band(ax, band, COLOURS[block], label, linestyle=dashes)
                ax.set_ylabel(MEASURES[measure])
        column[0].set_title(f"{name}, {width} hidden units")
        style.log_scale(column[0])
        style.log_epochs(column[1])
    style.legend(figure, 4)
    return figure


def hidden_size(table: pd.DataFrame, sizes: Sequence[str]) -> Picture:
    names, widths = table["data"].unique(), np.unique(table["layers"])
    figure, axes = style.panels(3, len(names), (3.8, 2.4), sharex=True)
    for name, (*error_axes, epochs) in zip(names, axes.T, strict=True):
        for size, dashes in zip(sizes, LINE_STYLES, strict=False):
            rows = where(table, data=name, batch_size=size)
            look = {"linestyle": dashes, "marker": "."}
            for ax, measure in zip(error_axes, MEASURES, strict=True):
                for block in ("train", "test"):
                    band = style.band_over(rows, "layers", f"{block}_{measure}")
                    label = f"{BLOCK_NAMES[block]}, {mode_name(size)}"
                    style.draw_band(ax, band, COLOURS[block], label, **look)
                ax.set_ylabel(MEASURES[measure])
            band = style.band_over(rows, "layers", "converged_epoch")
            style.draw_band(epochs, band, COLOURS["train"], **look)
        error_axes[0].set_title(name)
        style.log_scale(error_axes[0])
        epochs.set(xscale="log", xlabel="hidden units", ylabel="epochs to converge")
        epochs.set_xticks(widths, map(str, widths))
        epochs.minorticks_off()
    style.legend(figure, 4)
    return figure


def regions(study: Study, data: ClassData, size: str) -> Picture:
    widths = np.unique(study.table["layers"])
    widths = np.unique([*widths[:3], widths[-1]])
    figure, axes = style.panels(len(data.splits), len(widths), (2.9, 2.6))
    for name, row in zip(data.splits, axes, strict=True):
        for ax, width in zip(row, widths, strict=True):
            history = study.pick(data=name, batch_size=size, layers=width)
            plane.points(ax, data.first(name), data.features, data.classes)
            bias = history.table["bias"].iloc[0]
            plane.regions(ax, data.in_own_units(history.network, bias), bias)
            ax.set_title(f"{name}, width {width}", fontsize=10)
    figure.suptitle(f"Decision regions of the first seed, {mode_name(size)} learning")
    style.legend(figure)
    return figure
