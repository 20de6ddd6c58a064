"""Figures of the two moons."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from perceptron_lab.datamodules.patterns import Patterns
from perceptron_lab.output import plane, style
from perceptron_lab.output.statistics import Band
from perceptron_lab.output.style import COLOURS, Picture
from perceptron_lab.output.wording import BLOCK_NAMES

if TYPE_CHECKING:
    from perceptron_lab.engine.history import History


def accuracy(histories: Mapping[str, History]) -> Picture:
    figure, axes = style.panels(2, len(histories), (4.8, 2.6), sharex=True, sharey="row")
    for (top, bottom), (name, history) in zip(axes.T, histories.items(), strict=True):
        for block, dashes in ("train", "-"), ("test", "--"):
            epochs, low, median, high = history.band(f"{block}_error")
            correct, colour = Band(epochs, 1 - high, 1 - median, 1 - low), COLOURS[block]
            style.draw_band(top, correct, colour, BLOCK_NAMES[block], linestyle=dashes)
            style.draw_band(
                bottom, history.band(f"{block}_cross_entropy"), colour, linestyle=dashes
            )
        top.set_title(f"{name} descent")
        bottom.set_xlabel("epoch")
    axes[0, 0].set_ylabel("accuracy")
    axes[1, 0].set_ylabel("cross-entropy")
    style.log_scale(axes[1, -1])
    style.legend(figure)
    return figure


def regions(histories: Mapping[str, History], test: Patterns) -> Picture:
    figure, [axes] = style.panels(1, len(histories), (4.8, 3.4))
    for ax, (name, history) in zip(axes, histories.items(), strict=True):
        plane.points(ax, test)
        plane.regions(ax, history.network)
        ax.set_title(f"{name} descent: the first seed's test points")
    style.legend(figure)
    return figure
