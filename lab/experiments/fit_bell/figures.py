"""Figures of the bell-shaped surface."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import BoundaryNorm
from matplotlib.ticker import Formatter, MaxNLocator

from perceptron_lab.datamodules.patterns import BELL_AXIS, bell
from perceptron_lab.models.network import Network, outputs
from perceptron_lab.output import style
from perceptron_lab.output.labels import where
from perceptron_lab.output.statistics import median
from perceptron_lab.output.style import COLOURS, Animation, Picture

from .samples import FEW, SHARES
from .surface import Surface

if TYPE_CHECKING:
    from perceptron_lab.engine.history import History, Study


SURFACES_IN_A_ROW = 3
RELATIVE_ERRORS = 0.03, 0.1, 0.3, 0.6, 1, 1.3, 1.7, 2.2, 3
"""Where the colour changes, in multiples of a constant's error. None is far above it."""


def _space(figure: Picture, surface: Surface, place: tuple[int, int, int], title: str) -> Any:
    """Axes for scaled heights, whose ticks read in the function's own units."""
    ax: Any = figure.add_subplot(*place, projection="3d")
    ax.set(xlabel="x", ylabel="y", zlim=(-0.7, 0.7), title=title)
    ax.set(xticks=(-5, 0, 5), yticks=(-5, 0, 5))
    low, high = surface.heights(np.array([-0.55, 0.55]))
    ticks = np.array([z for z in MaxNLocator(3).tick_values(low, high) if low <= z <= high])
    labels = [Formatter.fix_minus(f"{z:.10g}") for z in ticks]
    ax.set_zticks((ticks - surface.centre) / surface.scale, labels)
    ax.tick_params(pad=0)
    ax.tick_params("z", pad=4)
    ax.set_box_aspect(None, zoom=0.85)
    return ax


def _heights(network: Network) -> np.ndarray:
    return np.nan_to_num(outputs(network[:1], bell().inputs)[0])


def _tiles(heights: np.ndarray) -> np.ndarray:
    """The grid's squares, (400, 4 corners, xyz)."""
    side = len(BELL_AXIS)
    p = np.vstack([bell().inputs, heights]).T.reshape(side, side, 3)
    return np.stack([p[:-1, :-1], p[:-1, 1:], p[1:, 1:], p[1:, :-1]], 2).reshape(-1, 4, 3)


def _mesh(ax: Any, heights: np.ndarray) -> Any:
    z = heights.reshape(len(BELL_AXIS), -1)
    return ax.plot_surface(
        *np.meshgrid(BELL_AXIS, BELL_AXIS), z, cmap="viridis", vmin=-0.5, vmax=0.5
    )


def surfaces(surface: Surface, study: Study, widths: Sequence[int]) -> Picture:
    shown = {"the function": surface.scaled.targets}
    shown |= {f"width {width}": _heights(study.pick(layers=width).network) for width in widths}
    columns = min(len(shown), SURFACES_IN_A_ROW)
    rows = -(-len(shown) // columns)
    figure = Picture((3.1 * columns, 2.7 * rows), dpi=100, layout="constrained")
    for index, (title, heights) in enumerate(shown.items(), start=1):
        _mesh(_space(figure, surface, (rows, columns, index), title), heights)
    return figure


def learning(surface: Surface, history: History, epochs: list[int]) -> Animation:
    figure = Picture((8, 4.2), dpi=100, layout="constrained")
    _mesh(_space(figure, surface, (1, 2, 1), "the function"), surface.scaled.targets)
    ax = _space(figure, surface, (1, 2, 2), f"width {history.table['layers'].iloc[0]}")
    mesh, title = _mesh(ax, surface.scaled.targets), figure.suptitle("")
    errors = dict(zip(history.epochs, history.curves["grid_mse"][:, 0], strict=True))

    def show(epoch: int) -> None:
        tiles = _tiles(_heights(history.at(epoch)))
        mesh.set_verts(tiles)
        mesh.set_array(tiles[:, :, 2].mean(1))
        if ax.M is not None:  # the projection exists once the figure has been drawn
            mesh.do_3d_projection()
        title.set_text(f"Epoch {epoch}, MSE {errors.get(epoch, np.nan):.1e}")

    return Animation(figure, show, epochs, [mesh, title])


def _constant(ax: Axes, error: float) -> None:
    ax.axhline(error, color=style.INK, linestyle=":", label="a constant")


def _by_width(ax: Axes, errors: pd.DataFrame) -> None:
    """A line for each row."""
    for (width, row), colour in zip(errors.iterrows(), style.shades(len(errors)), strict=True):
        ax.plot(row.index, row, ".-", color=colour, label=f"width {width}")
    style.log_scale(ax)


def hidden_size(study: Study, constant: float) -> Picture:
    figure, [[curves, final]] = style.panels(1, 2, (4.8, 3.3), sharey=True)
    widths = np.unique(study.table["layers"])
    for width, colour in zip(widths, style.shades(len(widths)), strict=True):
        band = study.pick(layers=width).band("grid_mse")
        curves.plot(band.x, band.median, color=colour, label=f"width {width}")
    band = style.band_over(study.table, "layers", "grid_mse")
    style.draw_band(final, band, COLOURS["train"], marker="o")
    curves.set(xlabel="epoch", ylabel="MSE", title="Learning from all points")
    final.set(xlabel="hidden units", title="After the last epoch")
    _constant(curves, constant)
    _constant(final, constant)
    style.log_scale(curves)
    style.whole_ticks(final)
    style.legend(figure)
    return figure


def generalisation(table: pd.DataFrame, constant: float) -> Picture:
    figure, [[cells], [lines]] = style.panels(2, size=(9.6, 2.7), sharex=True)
    errors = table.groupby(["layers", "points"])["grid_mse"].agg(median).unstack()[list(FEW)]
    norm = BoundaryNorm(RELATIVE_ERRORS, 256, extend="both")
    extent = (FEW[0] - 0.5, FEW[-1] + 0.5, -0.5, len(errors) - 0.5)
    relative = (errors / constant).clip(upper=2 * RELATIVE_ERRORS[-1])
    image = cells.imshow(relative, "PuOr_r", norm, aspect="auto", origin="lower", extent=extent)
    figure.colorbar(image, ax=cells, label="MSE ÷ a constant's", format="{x:g}", pad=0.01)
    cells.set_yticks(range(len(errors)), errors.index)
    cells.set_ylabel("hidden units")
    cells.grid(False)
    _by_width(lines, errors)
    _constant(lines, constant)
    lines.set(xlabel="training points", ylabel="MSE on the whole grid", xticks=FEW[::2])
    style.legend(figure)
    return figure


def shares(table: pd.DataFrame, shown: int) -> Picture:
    figure, [[widths, one]] = style.panels(1, 2, (4.8, 3.3), sharex=True)
    table = table.assign(percent=100 * table["points"].map(SHARES)).dropna(subset="percent")
    _by_width(widths, table.groupby(["layers", "percent"])["test_mse"].agg(median).unstack())
    for block, label in ("train", "training points"), ("test", "unseen points"):
        band = style.band_over(where(table, layers=shown), "percent", f"{block}_mse")
        style.draw_band(one, band, COLOURS[block], label, marker="o")
    style.log_scale(one)
    widths.set(xlabel="% of the grid trained on", ylabel="MSE", title="On the unseen points")
    one.set(xlabel="% of the grid trained on", ylabel="MSE", title=f"Width {shown}")
    style.legend(figure)
    return figure


def noise(table: pd.DataFrame, deviation: float) -> Picture:
    figure, [axes] = style.panels(1, 2, (4.8, 3.2), sharey=True)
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
        ax.set(xlabel="hidden units", title=f"Trained on {kind} targets")
        style.whole_ticks(ax)
    axes[0].set_ylabel("MSE")
    style.log_scale(axes[0])
    style.legend(figure)
    return figure
