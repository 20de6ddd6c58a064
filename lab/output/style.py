"""The one look of all figures, and the pieces that they share. Nothing here touches pyplot."""

import io
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps, ticker
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import LogNorm, Normalize
from matplotlib.figure import Figure
from PIL import Image

from .statistics import Band

# Okabe and Ito's colour-blind-safe palette, one colour a concept.
BLUE, ORANGE, GREEN, RED = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PURPLE, SKY, INK, GREY = "#CC79A7", "#56B4E9", "#222222", "#888888"
COLOURS = {
    "train": BLUE,
    "val": ORANGE,
    "test": GREEN,
    "target": INK,
    "prediction": RED,
    "perceptron": RED,
    "delta": INK,
}
CLASS_COLOURS = [PURPLE, SKY, ORANGE, GREEN, BLUE, RED, INK, GREY]
LINE_STYLES: list[Any] = ["-", "--", ":", "-.", (0, (5, 1, 1, 1, 1, 1))]
MOST_POINTS = 4000
WORST_SHADE = 2.5
"""The colours of a map of errors end at this multiple of the lowest."""


class Picture(Figure):
    """A matplotlib figure that notebooks show inline."""

    def png(self) -> bytes:
        canvas, buffer = FigureCanvasAgg(self), io.BytesIO()
        canvas.draw()
        _pixels(canvas).save(buffer, "png")
        return buffer.getvalue()

    def vector(self, kind: str) -> bytes:
        """As `pdf` or `svg`."""
        buffer = io.BytesIO()
        self.savefig(buffer, format=kind)
        return buffer.getvalue()

    def _repr_png_(self) -> bytes:
        return self.png()


@dataclass
class Animation:
    figure: Picture
    show: Callable[[int], None]
    """Changes the figure to the given epoch."""
    epochs: Sequence[int]
    moving: Sequence[Artist]
    """All that `show` changes. The rest is drawn once."""

    def gif(self) -> bytes:
        self.show(self.epochs[0])
        canvas = FigureCanvasAgg(self.figure)
        self.figure.draw_without_rendering()
        self.figure.set_layout_engine("none")
        for artist in self.moving:
            artist.set_visible(False)
        canvas.draw()
        background, frames = canvas.copy_from_bbox(self.figure.bbox), []
        for epoch in self.epochs:
            self.show(epoch)
            canvas.restore_region(background)
            for artist in self.moving:
                artist.set_visible(True)
                self.figure.draw_artist(artist)
            frames.append(_with_palette(_pixels(canvas)))
        buffer, durations = io.BytesIO(), [180] * (len(frames) - 1) + [1500]
        frames[0].save(
            buffer, "gif", save_all=True, append_images=frames[1:], duration=durations, loop=0
        )
        return buffer.getvalue()


def _with_palette(image: Image.Image) -> Image.Image:
    """The quick method averages white with its neighbours, which would show as a grey box."""
    frame = image.quantize(255, Image.Quantize.FASTOCTREE)
    colours = np.array(frame.getpalette(), np.uint8).reshape(-1, 3)
    colours[colours.min(1) >= 250] = 255
    frame.putpalette(colours.tobytes())
    return frame


def _pixels(canvas: FigureCanvasAgg) -> Image.Image:
    return Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")


def panels(
    rows: int = 1, columns: int = 1, size: tuple[float, float] = (4.0, 3.1), **shared: Any
) -> tuple[Picture, np.ndarray]:
    """A figure and its (rows, columns) of axes, each of about `size` inches."""
    inches = max(6.5, columns * size[0]), rows * size[1] + 0.5
    figure = Picture(inches, dpi=100, layout="constrained")
    axes = figure.subplots(rows, columns, squeeze=False, **shared)
    for ax in axes.flat:
        ax.spines[["top", "right"]].set_visible(False)
        ax.grid(color="#EBEBEB")
        ax.set_axisbelow(True)
    return figure, axes


def plain(text: object) -> str:
    """A user's text, which matplotlib must not read as a formula."""
    return str(text).replace("$", r"\$")


def legend(figure: Picture, columns: int = 6) -> None:
    """One legend under all panels, where it hides no data."""
    entries: dict[str, Any] = {}
    for ax in figure.axes:
        for handle, label in zip(*ax.get_legend_handles_labels(), strict=True):
            entries.setdefault(label, handle)
    if entries:
        place: Any = "outside lower center"
        figure.legend(entries.values(), entries, loc=place, ncols=columns, frameon=False)


def log_scale(ax: Axes) -> None:
    """A log axis for errors, where there is a positive value to show."""
    curves = [line.get_ydata() for line in ax.lines if line.get_transform() is ax.transData]
    values = np.concatenate([np.zeros(1), *map(np.ravel, curves)])
    values = values[np.isfinite(values) & (values > 0)]
    if len(values):
        ax.set_yscale("log")
        span = values.max() / values.min()  # whatever it is, two ticks must fall within it
        steps = (1,) if span > 100 else (1, 2, 5) if span > 5 else (1, 1.5, 2, 3, 5, 7)
        locator = ticker.LogLocator(subs=steps) if span > 2.5 else ticker.MaxNLocator(5)
        ax.yaxis.set_major_locator(locator)
        ax.yaxis.set_major_formatter(lambda value, _: f"{value:g}")
        ax.yaxis.set_minor_locator(ticker.NullLocator())


def log_epochs(ax: Axes) -> None:
    """An epoch axis that gives the quick start room, and still shows epoch 0."""
    ax.set_xscale("symlog", linthresh=1, linscale=0.3)
    ax.xaxis.set_major_formatter("{x:g}")
    ax.xaxis.set_minor_locator(ticker.NullLocator())
    ax.autoscale(axis="x")  # a shared axis was fixed before this panel had its curves
    ax.set_xlim(left=0)
    ax.set_xlabel("epoch")


def draw_band(ax: Axes, band: Band, colour: Any, label: str | None = None, **line: Any) -> None:
    """The median as a line, and the quartiles over seeds as a band."""
    ax.fill_between(band.x, band.low, band.high, color=colour, alpha=0.18, linewidth=0)
    if len(band.x) == 1:
        line.setdefault("marker", "o")
    ax.plot(band.x, band.median, color=colour, label=label, **line)


def band_over(table: pd.DataFrame, x: str, y: str) -> Band:
    """Column y against column x, over the seeds."""
    grid = table.pivot(index=x, columns="seed", values=y)
    return Band.of(grid.index.to_numpy(), grid.to_numpy(float))


def shades(count: int) -> list[Any]:
    """Colours for the values of an ordered setting, dark for the smallest."""
    return list(colormaps["viridis"](np.linspace(0, 0.85, count)))


def log_ticks(ax: Axes, values: Iterable[float], label: str) -> None:
    """A logarithmic x axis with a tick at each value that was tried."""
    ticks = sorted(set(values))
    ax.set(xlim=(ticks[0] / 1.3, ticks[-1] * 1.3), xscale="log", xlabel=label)
    ax.set_xticks(ticks, _labels(ticks))
    ax.xaxis.set_minor_locator(ticker.NullLocator())


def percent_axis(ax: Axes) -> None:
    ax.yaxis.set_major_formatter(lambda share, _: f"{100 * share:.4g}%")


def whole_ticks(ax: Axes) -> None:
    ax.xaxis.set_major_locator(ticker.MaxNLocator(8, steps=(1, 2, 5), integer=True, min_n_ticks=1))


def heat_map(ax: Axes, grid: pd.DataFrame, label: str, log: bool = True, notes: Any = None) -> None:
    """A table as colours, dark for the best: the lowest error, or else the highest share."""
    values = np.ma.masked_invalid(grid.to_numpy(float))
    log = log and bool((values > 0).filled(False).any())
    colours = colormaps["viridis" if log else "viridis_r"].with_extremes(bad="#DDDDDD")
    norm = Normalize() if values.count() else Normalize(0, 1)
    if log:  # a few far worse cells would otherwise leave all the rest one colour
        norm = LogNorm(vmax=min(values.max(), WORST_SHADE * values[values > 0].min()))
    image = ax.imshow(values, cmap=colours, norm=norm, aspect="auto", origin="lower")
    bar = ax.figure.colorbar(
        image,
        ax=ax,
        label=label,
        ticks=ticker.MaxNLocator(5),
        format="{x:g}" if log else ticker.PercentFormatter(1, 0),
        extend="max" if log and values.max() > norm.vmax else "neither",
    )
    bar.minorticks_off()
    ax.set_xticks(range(grid.shape[1]), _labels(grid.columns))
    ax.set_yticks(range(grid.shape[0]), _labels(grid.index))
    ax.grid(False)
    if notes is not None and values.size <= 150:
        dark = np.ma.filled(norm(values) < 0.55 if log else norm(values) > 0.45, False)
        for (row, column), note in np.ndenumerate(notes):
            colour = "white" if dark[row, column] else "black"
            ax.text(column, row, note, ha="center", va="center", fontsize=9, color=colour)


def frame(ax: Axes, grid: pd.DataFrame, row: float, column: float, colour: str, label: str) -> None:
    """Mark one cell of a heat map."""
    centre = np.array([[grid.columns.get_loc(column)], [grid.index.get_loc(row)]])
    corners = centre + 0.47 * np.array([[-1, 1, 1, -1, -1], [-1, -1, 1, 1, -1]])
    ax.plot(*corners, color=colour, linewidth=2.5, label=label)


def _labels(values: Iterable[float]) -> list[str]:
    return [f"{value:g}" for value in values]


def thinned(values: np.ndarray) -> np.ndarray:
    """Positions that draw like all of a long series: the lowest and highest of each stretch."""
    if len(values) <= MOST_POINTS:
        return np.arange(len(values))
    present = pd.Series(values).dropna()
    stretches = present.groupby(present.index * (MOST_POINTS // 2) // len(values))
    return np.union1d(stretches.idxmin(), stretches.idxmax())
