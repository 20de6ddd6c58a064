"""Figures of the perceptron and delta rules."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from perceptron_lab.datamodules.patterns import Patterns
from perceptron_lab.experiments.class_data import ClassData
from perceptron_lab.models.network import Network
from perceptron_lab.output import plane, style
from perceptron_lab.output.labels import where
from perceptron_lab.output.statistics import Band
from perceptron_lab.output.style import CLASS_COLOURS, COLOURS, LINE_STYLES, Animation, Picture
from perceptron_lab.output.wording import mode_name

if TYPE_CHECKING:
    from perceptron_lab.engine.history import History, Study


def _variants(table: pd.DataFrame) -> Iterator[tuple[dict[str, str], dict[str, Any]]]:
    """The labels of each rule and mode, and how to draw it."""
    for rule in table["optimizer"].unique():
        for size, dashes in zip(table["batch_size"].unique(), LINE_STYLES, strict=False):
            look = {"label": f"{rule}, {mode_name(size)}", "linestyle": dashes}
            yield {"optimizer": rule, "batch_size": size}, {"color": COLOURS[rule], **look}


def learning_curves(study: Study, bias: bool) -> Picture:
    table = where(study.table, bias=bias)
    names, rates = table["data"].unique(), table["lr"].unique()
    figure, axes = style.panels(len(names), len(rates), (3.7, 2.6), sharex=True, sharey="row")
    last = max(history.epochs[-1] for history in study.histories)
    for (row, column), ax in np.ndenumerate(axes):
        title = f"{names[row]}, η = {rates[column]:g}"
        for labels, look in _variants(table):
            history = study.pick(data=names[row], lr=rates[column], bias=bias, **labels)
            curve = history.curves["train_error"]
            band = Band.of([*history.epochs, last], np.vstack([curve, curve[-1]]))
            style.draw_band(ax, band, look.pop("color"), **look)
            if not np.isfinite(band.median[-1]):
                title += f"\n{look['label']}: diverged"
        ax.set_title(title, fontsize=10)
        style.log_epochs(ax)
        ax.set(xlim=(0, last), ylabel="share of training errors")
        ax.label_outer()
    style.legend(figure, 4)
    return figure


def convergence(table: pd.DataFrame, limit: int) -> Picture:
    names = table["data"].unique()
    easy, hard = names[0], names[min(1, len(names) - 1)]
    table = table.fillna({"converged_epoch": limit})
    figure, [[speed, settling]] = style.panels(1, 2, (5, 3.4))
    for ax, name, column in (speed, easy, "converged_epoch"), (settling, hard, "movement"):
        for labels, look in _variants(table):
            band = style.band_over(where(table, data=name, **labels), "lr", column)
            style.draw_band(ax, band, look.pop("color"), marker="o", **look)
        ax.set(xlim=(table["lr"].min() / 1.3, table["lr"].max() * 1.3), xlabel="learning rate η")
        ax.set_xscale("log")
    speed.axhline(limit, color=style.GREY, linewidth=0.8, label="not by the last epoch")
    speed.set(ylabel="epochs to no training errors", title=f"Convergence: {easy}")
    settling.set(ylabel="degrees turned in a late epoch", title=f"Settling: {hard}")
    settling.set_yscale("symlog", linthresh=0.01)
    settling.set_ylim(bottom=-0.002)
    settling.yaxis.set_major_formatter("{x:g}")
    style.legend(figure, 5)
    return figure


def _lines(
    axes: Sequence[Axes], study: Study, data: ClassData, rate: float, bias: bool
) -> list[tuple[Line2D, History]]:
    drawn = []
    for ax, name in zip(axes, data.splits, strict=True):
        plane.points(ax, data.first(name), data.features, data.classes)
        ax.set_title(name if bias else f"{name}, no bias")
        for labels, look in _variants(study.table):
            history = study.pick(data=name, lr=rate, bias=bias, **labels)
            ends = plane.boundary(data.in_own_units(history.network, bias), ax)
            drawn.append((ax.plot(*ends, **look)[0], history))
    return drawn


def boundaries(study: Study, data: ClassData, rate: float) -> Picture:
    biases = study.table["bias"].unique()
    figure, axes = style.panels(len(biases), len(data.splits), (3.7, 3.1))
    for row, bias in zip(axes, biases, strict=True):
        _lines(row, study, data, rate, bias)
    figure.suptitle(f"Final boundaries of the first seed, η = {rate:g}")
    style.legend(figure, 3)
    return figure


def moving(study: Study, data: ClassData, rate: float, bias: bool, epochs: list[int]) -> Animation:
    figure, [axes] = style.panels(1, len(data.splits), (3.3, 3.3))
    lines, title = _lines(axes, study, data, rate, bias), figure.suptitle("")
    style.legend(figure, 3)

    def show(epoch: int) -> None:
        title.set_text(f"Epoch {epoch}")
        for line, history in lines:
            line.set_data(*plane.boundary(data.in_own_units(history.at(epoch), bias), line.axes))

    return Animation(figure, show, epochs, [title, *(line for line, _ in lines)])


def separation(cells: pd.DataFrame) -> Picture:
    figure, [axes] = style.panels(1, 2, (5, 3.4))
    titles = "mean test accuracy", "share of perceptrons that converge"
    for ax, column, title in zip(axes, cells, titles, strict=True):
        values = cells[column].unstack("distance")
        style.heat_map(ax, values, title, log=False, notes=values.map("{:.0%}".format).to_numpy())
        ax.set(xlabel="distance between the means", ylabel="variance")
    return figure


def balance(shown: Mapping[str, tuple[Patterns, Network]], table: pd.DataFrame) -> Picture:
    figure, (tops, bottoms) = style.panels(2, len(shown), (2.4, 2.3), sharey="row")
    for top, bottom, removal in zip(tops, bottoms, shown, strict=True):
        kept, network = shown[removal]
        plane.points(top, kept)
        top.plot(
            *plane.boundary(network, top), color=COLOURS["delta"], label="delta rule, first seed"
        )
        top.set(xlim=(-1.8, 1.8), ylim=(-1.1, 1.1))
        top.set_title(f"removed:\n{removal}", fontsize=10)
        accuracy = where(table, removed=removal)[["accuracy_A", "accuracy_B"]]
        bottom.bar(["A", "B"], accuracy.mean(), color=CLASS_COLOURS[:2])
        bottom.plot(accuracy.to_numpy().T, "k.", alpha=0.3)
        bottom.set(ylim=(0, 1.03), xlabel="class")
    bottoms[0].set_ylabel("accuracy on all points:\nmean, and each seed")
    style.legend(figure)
    return figure
