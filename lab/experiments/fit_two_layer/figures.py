"""Figures of two-layer classifiers."""

from collections.abc import Sequence
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from perceptron_lab.experiments.class_data import ClassData
from perceptron_lab.output import plane, style
from perceptron_lab.output.labels import where
from perceptron_lab.output.style import COLOURS, LINE_STYLES, Picture
from perceptron_lab.output.wording import BLOCK_NAMES, mode_name

if TYPE_CHECKING:
    from perceptron_lab.engine.history import History, Study

MEASURES = {"mse": "MSE", "error": "misclassified"}
REGIONS_IN_A_ROW = 4


def _label_measures(mse: Axes, share: Axes) -> None:
    mse.set_ylabel(MEASURES["mse"])
    share.set_ylabel(MEASURES["error"])
    style.log_scale(mse)
    style.percent_axis(share)


def _curves(
    column: Sequence[Axes], history: History, blocks: Sequence[str], suffix: str = "", **look: Any
) -> None:
    for ax, measure in zip(column, MEASURES, strict=True):
        for block in blocks:
            band = history.band(f"{block}_{measure}")
            style.draw_band(ax, band, COLOURS[block], BLOCK_NAMES[block] + suffix, **look)


def learning_curves(
    study: Study, sizes: Sequence[str], width: int, blocks: Sequence[str]
) -> Picture:
    names = study.table["data"].unique()
    figure, axes = style.panels(2, len(names), (3.2, 2.4), sharex=True)
    for name, column in zip(names, axes.T, strict=True):
        for size, dashes in zip(sizes, LINE_STYLES, strict=False):
            history = study.pick(data=name, batch_size=size, layers=width)
            _curves(column, history, blocks, f", {mode_name(size)}", linestyle=dashes)
        column[0].set_title(f"{name}, width {width}")
        _label_measures(*column)
        style.log_epochs(column[1])
    style.legend(figure, 4)
    return figure


def overfitting(study: Study, size: str) -> Picture:
    name, widths = study.table["data"].iloc[0], np.unique(study.table["layers"])
    widths = np.unique(widths[[0, len(widths) // 2, -1]])
    figure, axes = style.panels(2, len(widths), (3.2, 2.4), sharex=True, sharey="row")
    for width, column in zip(widths, axes.T, strict=True):
        _curves(column, study.pick(data=name, batch_size=size, layers=width), ("train", "test"))
        column[0].set_title(f"{name}, width {width}")
        style.log_epochs(column[1])
    _label_measures(*axes[:, 0])
    # The errors of the untrained networks would squeeze the late parting into a sliver.
    worst = (
        where(study.table, data=name, batch_size=size)[["train_error", "test_error"]].max().max()
    )
    axes[1, 0].set_ylim(0, max(0.05, 1.1 * np.nan_to_num(worst)))
    style.legend(figure)
    return figure


def hidden_size(table: pd.DataFrame, sizes: Sequence[str], blocks: Sequence[str]) -> Picture:
    names = table["data"].unique()
    figure, axes = style.panels(2, len(names), (3.2, 2.4), sharex=True)
    for name, column in zip(names, axes.T, strict=True):
        for size, dashes in zip(sizes, LINE_STYLES, strict=False):
            rows = where(table, data=name, batch_size=size)
            for (ax, measure), block in product(zip(column, MEASURES, strict=True), blocks):
                band = style.band_over(rows, "layers", f"{block}_{measure}")
                label = f"{BLOCK_NAMES[block]}, {mode_name(size)}"
                style.draw_band(ax, band, COLOURS[block], label, linestyle=dashes, marker=".")
        column[0].set_title(name)
        _label_measures(*column)
        style.log_ticks(column[1], table["layers"], "hidden units")
    style.legend(figure, 4)
    return figure


def regions(study: Study, data: ClassData, size: str, widths: Sequence[int]) -> Picture:
    columns = min(len(widths), REGIONS_IN_A_ROW)
    rows = -(-len(widths) // columns)
    figure, axes = style.panels(len(data.splits) * rows, columns, (2.4, 2.1))
    for name, places in zip(data.splits, axes.reshape(len(data.splits), -1), strict=True):
        for ax, width in zip(places, widths, strict=False):
            history = study.pick(data=name, batch_size=size, layers=width)
            bias = history.table["bias"].iloc[0]
            plane.points(ax, data.first(name), data.features, data.classes)
            plane.regions(ax, data.in_own_units(history.network, bias), bias)
            ax.set_title(f"{name}, width {width}", fontsize=10)
        for ax in places[len(widths) :]:
            ax.set_visible(False)
    figure.suptitle(f"Decision regions of the first seed, {mode_name(size)} learning")
    style.legend(figure)
    return figure


def unbalanced(study: Study) -> Picture:
    removals, widest = study.table["removed"].unique(), study.table["layers"].max()
    figure, axes = style.panels(2, len(removals), (2.4, 2.4), sharey="row")
    for removal, (top, bottom) in zip(removals, axes.T, strict=True):
        history, rows = (
            study.pick(removed=removal, layers=widest),
            where(study.table, removed=removal),
        )
        for block in "train", "val":
            style.draw_band(top, history.band(f"{block}_mse"), COLOURS[block], BLOCK_NAMES[block])
            band = style.band_over(rows, "layers", f"{block}_error")
            style.draw_band(bottom, band, COLOURS[block], marker=".")
        top.set_title(removal.replace(", ", ",\n") + "\nremoved", fontsize=10)
        style.log_epochs(top)
        style.log_ticks(bottom, rows["layers"], "hidden units")
    _label_measures(*axes[:, 0])
    axes[0, 0].set_ylabel(f"MSE at width {widest}")
    style.legend(figure)
    return figure
