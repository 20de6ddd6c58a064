"""Figures of the bell-shaped surface."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from perceptron_lab.datamodules.patterns import BELL_AXIS, bell
from perceptron_lab.models.network import Network, outputs
from perceptron_lab.output import style
from perceptron_lab.output.labels import where
from perceptron_lab.output.statistics import median
from perceptron_lab.output.style import COLOURS, Animation, Picture

if TYPE_CHECKING:
    from perceptron_lab.engine.history import History, Study


def _space(figure: Picture, columns: int, index: int, title: str = "") -> Any:
    ax = figure.add_subplot(1, columns, index, projection="3d")
    ax.set(xlabel="x", ylabel="y", zlim=(-0.7, 0.7), title=title)
    ax.set(xticks=(-5, 0, 5), yticks=(-5, 0, 5), zticks=(-0.5, 0, 0.5))
    ax.set_zlabel("z", labelpad=0)
    ax.tick_params(pad=0, labelsize=8)
    ax.set_box_aspect(None, zoom=0.78)
    return ax


def _heights(network: Network) -> np.ndarray:
    return np.nan_to_num(outputs(network[:1], bell().inputs)[0])


def _tiles(heights: np.ndarray) -> np.ndarray:
    """The grid's squares, (400, 4 corners, xyz)."""
    side = len(BELL_AXIS)
    p = np.vstack([bell().inputs, heights]).T.reshape(side, side, 3)
    return np.stack([p[:-1, :-1], p[:-1, 1:], p[1:, 1:], p[1:, :-1]], 2).reshape(-1, 4, 3)


def _surface(ax: Any, heights: np.ndarray) -> Any:
    z = heights.reshape(len(BELL_AXIS), -1)
    return ax.plot_surface(
        *np.meshgrid(BELL_AXIS, BELL_AXIS), z, cmap="viridis", vmin=-0.5, vmax=0.5
    )


def surfaces(study: Study, widths: Sequence[int]) -> Picture:
    columns = len(widths) + 1
    figure = Picture((2.6 * columns, 3.1), dpi=100, layout="constrained")
    _surface(_space(figure, columns, 1, "the function"), bell().targets)
    for index, width in enumerate(widths, start=2):
        network = study.pick(layers=width).network
        _surface(_space(figure, columns, index, f"width {width}, first seed"), _heights(network))
    return figure


def learning(history: History, epochs: list[int]) -> Animation:
    figure = Picture((8, 4.2), dpi=100, layout="constrained")
    _surface(_space(figure, 2, 1, "the function"), bell().targets)
    ax = _space(figure, 2, 2, f"{history.table['layers'].iloc[0]} hidden units")
    surface, title = _surface(ax, bell().targets), figure.suptitle("")
    errors = dict(zip(history.epochs, history.curves["grid_mse"][:, 0], strict=True))

    def show(epoch: int) -> None:
        tiles = _tiles(_heights(history.at(epoch)))
        surface.set_verts(tiles)
        surface.set_array(tiles[:, :, 2].mean(1))
        if ax.M is not None:  # the projection exists once the figure has been drawn
            surface.do_3d_projection()
        title.set_text(f"Epoch {epoch}, MSE {errors.get(epoch, np.nan):.1e}")

    return Animation(figure, show, epochs, [surface, title])


def hidden_size(study: Study) -> Picture:
    figure, [[curves, final]] = style.panels(1, 2, (5, 3.6), sharey=True)
    widths = np.unique(study.table["layers"])
    for width, colour in zip(widths, style.shades(len(widths)), strict=True):
        band = study.pick(layers=width).band("grid_mse")
        curves.plot(band.x, band.median, color=colour, label=f"width {width}")
    band = style.band_over(study.table, "layers", "grid_mse")
    style.draw_band(final, band, COLOURS["train"], marker="o")
    curves.set(xlabel="epoch", ylabel="MSE", title="Median learning curves, on all points")
    final.set(xlabel="hidden units", title="Final error: median and quartiles")
    style.log_scale(curves)
    style.whole_ticks(final)
    style.legend(figure, 5)
    return figure


def generalisation(table: pd.DataFrame) -> Picture:
    figure, [[ax]] = style.panels(size=(11, 3.6))
    errors = table.groupby(["layers", "points"])["grid_mse"].agg(median).unstack()
    style.heat_map(ax, errors, "median MSE on the whole grid")
    ax.axvline((errors.columns <= 25).sum() - 0.5, color="white", linewidth=3)
    ax.set(xlabel="training points", ylabel="hidden units", title="Generalisation")
    return figure


def noise(table: pd.DataFrame, deviation: float) -> Picture:
    figure, [axes] = style.panels(1, 2, (5, 3.4), sharey=True)
    lines = [
        ("train_mse", COLOURS["train"], "training", "-"),
        ("test_mse", COLOURS["test"], "test, clean targets", "-"),
        ("noisy_test_mse", COLOURS["test"], "test, noisy targets", "--"),
    ]
    for ax, added, kind in zip(axes, (0.0, deviation), ("clean", "noisy"), strict=True):
        for column, colour, label, dashes in lines:
            band = style.band_over(where(table, noise=added), "layers", column)
            style.draw_band(ax, band, colour, label, linestyle=dashes, marker=".")
        ax.axhline(deviation**2, color=style.GREY, linestyle=":", label="the noise's variance")
        ax.set(xlabel="hidden units", title=f"Trained on {kind} targets, a quarter of the grid")
        style.whole_ticks(ax)
    axes[0].set_ylabel("MSE")
    style.log_scale(axes[0])
    style.legend(figure)
    return figure
