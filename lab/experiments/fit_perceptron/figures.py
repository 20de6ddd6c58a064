"""Figures of the perceptron and delta rules."""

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
from perceptron_lab.output.labels import diverged, where
from perceptron_lab.output.statistics import Band, mean
from perceptron_lab.output.style import CLASS_COLOURS, COLOURS, LINE_STYLES, Animation, Picture
from perceptron_lab.output.wording import BLOCK_NAMES, mode_name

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
    figure, axes = style.panels(len(names), len(rates), (3.2, 2.2), sharex=True, sharey="row")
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
        ax.set(xlim=(0, last), ylabel="training errors")
        style.percent_axis(ax)
        ax.label_outer()
    style.legend(figure, 4)
    return figure


def convergence(table: pd.DataFrame, limit: int) -> Picture:
    """Runs that never got there have no number of epochs, so they get rows above the scale."""
    names = table["data"].unique()
    easy, hard = names[0], names[min(1, len(names) - 1)]
    figure, [[speed, settling]] = style.panels(1, 2, (4.8, 3.4))
    failures = {"not converged": 1.12 * limit, "diverged": 1.24 * limit}
    for labels, look in _variants(table):
        colour, runs = look.pop("color"), where(table, data=easy, **labels)
        band = style.band_over(runs, "lr", "converged_epoch")
        style.draw_band(speed, band, colour, marker="o", **look)
        for rate in band.x[np.isinf(band.median)]:
            mostly_diverged = diverged(where(runs, lr=rate)).mean() >= 0.5
            height = failures["diverged" if mostly_diverged else "not converged"]
            speed.plot(rate, height, "x", color=colour, markersize=9, markeredgewidth=2)
            side = "right" if rate == band.x[-1] else "left"
            if mostly_diverged:
                speed.text(rate, height, f"   {look['label']}   ", ha=side, va="center")
        band = style.band_over(where(table, data=hard, **labels), "lr", "movement")
        style.draw_band(settling, band, colour, marker="o", **look)
    ticks = np.unique(np.linspace(0, limit, 5).round().astype(int))
    speed.set_yticks([*ticks, *failures.values()], [*map(str, ticks), *failures])
    speed.axhspan(1.05 * limit, 1.31 * limit, color=style.GREY, alpha=0.15, linewidth=0)
    speed.set(ylim=(-0.03 * limit, 1.31 * limit), ylabel="epochs to no training errors")
    speed.set_title(f"Convergence: {easy}")
    settling.set(ylabel="degrees turned in a late epoch", title=f"Settling: {hard}")
    settling.set_yscale("symlog", linthresh=0.01)
    settling.set_ylim(-0.002, 180)
    settling.yaxis.set_major_formatter("{x:g}")
    for ax in speed, settling:
        style.log_ticks(ax, table["lr"], "learning rate η")
    style.legend(figure, 4)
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
    figure, axes = style.panels(len(biases), len(data.splits), (3.2, 2.7))
    lines = []
    for row, bias in zip(axes, biases, strict=True):
        lines += _lines(row, study, data, rate, bias)
    lost = [line for line, history in lines if diverged(history.table)[0]]
    for line in lost:
        line.set_data([], [])
    left_out = f", without the {len(lost)} that diverged" * bool(lost)
    figure.suptitle(f"Final boundaries of the first seed, η = {rate:g}{left_out}")
    style.legend(figure, 3)
    return figure


def moving(study: Study, data: ClassData, rate: float, bias: bool, epochs: list[int]) -> Animation:
    figure, [axes] = style.panels(1, len(data.splits), (3.2, 3.3))
    lines, title = _lines(axes, study, data, rate, bias), figure.suptitle("")
    style.legend(figure, 3)

    def show(epoch: int) -> None:
        title.set_text(f"Epoch {epoch}")
        for line, history in lines:
            line.set_data(*plane.boundary(data.in_own_units(history.at(epoch), bias), line.axes))

    return Animation(figure, show, epochs, [title, *(line for line, _ in lines)])


def separation(cells: pd.DataFrame) -> Picture:
    figure, [axes] = style.panels(1, 2, (4.8, 3.2))
    titles = "mean test accuracy", "share of perceptrons that converge"
    for ax, column, title in zip(axes, cells, titles, strict=True):
        values = cells[column].unstack("distance")
        style.heat_map(ax, values, title, log=False, notes=values.map("{:.0%}".format).to_numpy())
        ax.set(xlabel="distance between the means", ylabel="variance")
    return figure


def separation_training(cases: Mapping[str, tuple[Patterns, History]], limit: int) -> Picture:
    figure, axes = style.panels(2, len(cases), (3.2, 2.4))
    for (top, bottom), (title, (points, history)) in zip(axes.T, cases.items(), strict=True):
        plane.points(top, points)
        line = {"color": COLOURS["perceptron"], "label": "the first seed's last boundary"}
        top.plot(*plane.boundary(history.network, top), **line)
        top.set_title(title, fontsize=10)
        for block, dashes in ("train", "-"), ("test", "--"):
            errors, look = history.curves[f"{block}_error"], {"linestyle": dashes}
            label = f"{BLOCK_NAMES[block]}, mean"
            bottom.plot(
                history.epochs, 1 - mean(errors, 1), color=COLOURS[block], label=label, **look
            )
        first = 1 - history.curves["train_error"][:, 0]
        bottom.plot(history.epochs, first, color=style.GREY, lw=0.7, label="training, first seed")
        style.log_epochs(bottom)
        bottom.set(xlim=(1, max(limit, 2)), ylim=(0.3, 1.02), ylabel="accuracy")
        style.percent_axis(bottom)
    style.legend(figure, 3)
    return figure


def balance(
    shown: Mapping[str, tuple[Patterns, Network]], accuracies: pd.DataFrame, means: pd.DataFrame
) -> Picture:
    figure, (tops, bottoms) = style.panels(2, len(shown), (1.95, 2.1), sharey="row")
    for top, bottom, (removal, (kept, network)) in zip(tops, bottoms, shown.items(), strict=True):
        plane.points(top, kept)
        line = {"color": COLOURS["delta"], "label": "delta rule, first seed"}
        top.plot(*plane.boundary(network, top), **line)
        top.set(xlim=(-1.8, 1.8), ylim=(-1.1, 1.1))
        top.set_title(removal.replace(", ", ",\n") + "\nremoved", fontsize=10)
        bottom.bar(["A", "B"], means.loc[removal].clip(0), color=CLASS_COLOURS[:2])
        bottom.plot(accuracies.loc[[removal]].to_numpy().T, "k.", alpha=0.3)
        bottom.set(ylim=(0, 1.03), xlabel="class")
    bottoms[0].set_ylabel("accuracy")
    style.percent_axis(bottoms[0])
    style.legend(figure)
    return figure
