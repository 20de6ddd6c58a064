"""Figures of the two moons."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from perceptron_lab.datamodules.patterns import Patterns
from perceptron_lab.output import plane, style
from perceptron_lab.output.statistics import Band
from perceptron_lab.output.style import COLOURS, Picture
from perceptron_lab.output.wording import BLOCK_NAMES

if TYPE_CHECKING:
    from perceptron_lab.engine.history import History, Study


def _band(history: History, curve: str) -> Band:
    return Band.around_mean(history.epochs, history.curves[curve])


def accuracy(histories: Mapping[str, History]) -> Picture:
    figure, axes = style.panels(2, len(histories), (4.8, 2.4), sharex=True, sharey="row")
    for (top, bottom), (name, history) in zip(axes.T, histories.items(), strict=True):
        for block, dashes in ("train", "-"), ("test", "--"):
            look = {"colour": COLOURS[block], "linestyle": dashes}
            wrong, loss = (_band(history, f"{block}_{m}") for m in ("error", "cross_entropy"))
            style.draw_band(top, wrong.complement(), label=BLOCK_NAMES[block], **look)
            style.draw_band(bottom, loss, **look)
        top.set_title(f"{name} descent")
        style.log_epochs(bottom)
    style.percent_axis(axes[0, 0])
    axes[0, 0].set_ylabel("accuracy")
    axes[1, 0].set_ylabel("cross-entropy")
    style.log_scale(axes[1, -1])
    style.legend(figure)
    return figure


def rates(study: Study) -> Picture:
    figure, [[curves, final]] = style.panels(1, 2, (4.8, 3.0), sharey=True)
    errors = study.table.pivot(index="lr", columns="seed", values="test_error")
    for rate, colour in zip(errors.index, style.shades(len(errors)), strict=True):
        band = _band(study.pick(lr=rate), "test_error").complement()
        label = f"η = {rate:g}" + ("" if np.isfinite(band.median[-1]) else " (diverged)")
        curves.plot(band.x, band.median, color=colour, label=label)
    band = Band.around_mean(errors.index, errors.to_numpy()).complement()
    style.draw_band(final, band, COLOURS["test"], marker="o")
    curves.set(ylabel="test accuracy", title="Batch descent")
    final.set_title("After the last epoch")
    style.percent_axis(curves)
    style.log_epochs(curves)
    style.log_ticks(final, errors.index, "learning rate η")
    style.legend(figure)
    return figure


def regions(histories: Mapping[str, History], test: Patterns) -> Picture:
    figure, [axes] = style.panels(1, len(histories), (4.8, 3.0))
    for ax, (name, history) in zip(axes, histories.items(), strict=True):
        plane.points(ax, test)
        plane.regions(ax, history.network)
        ax.set_title(f"{name} descent: the first seed's test points")
    style.legend(figure)
    return figure
