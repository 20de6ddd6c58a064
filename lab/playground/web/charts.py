"""The charts. Each has named layers, which a view fills with columns of numbers."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np
from bokeh.core.properties import value
from bokeh.model import Model
from bokeh.models import (
    ColumnDataSource,
    CustomJSTickFormatter,
    DataRange1d,
    FixedTicker,
    HoverTool,
)
from bokeh.palettes import interp_palette
from bokeh.plotting import figure
from bokeh.transform import linear_cmap
from matplotlib.ticker import LogLocator, MaxNLocator

from perceptron_lab.datamodules.windows import BLOCKS
from perceptron_lab.output.style import CLASS_COLOURS, COLOURS, GREY, INK
from perceptron_lab.playground.pictures import EDGE, WIDTH, Columns

POSITIVE, NEGATIVE = CLASS_COLOURS[:2]
BY_SIGN = [NEGATIVE, POSITIVE]
SIGNED = interp_palette((NEGATIVE, "#FFFFFF", POSITIVE), 101)
FAINT, MUTED, FONT = "#ECEEF1", "#5D6672", "system-ui, sans-serif"
CENTRED = {"text_align": "center", "text_baseline": "middle", "text_font": value(FONT)}
TICK_TEXT = """const n = +tick.toPrecision(7), size = Math.abs(n);
return n && (size < 1e-4 || size >= 1e6) ? n.toExponential() : `${n}`;"""
STILL = {"level": "overlay"}
"""For layers that seldom change. They get a canvas of their own, which a frame leaves alone."""

Framing = Iterator[tuple[Model, dict[str, Any]]]
Change = tuple[str, dict[str, Any]]
"""The id of one of Bokeh's models, and its new properties or columns. The page applies it."""


class Chart:
    def __init__(self, axes: bool = True, **options: Any):
        options = {"min_border": 6, "x_range": (0, 1), "y_range": (0, 1), **options}
        self.figure: Any = figure(
            sizing_mode="stretch_both", toolbar_location=None, tools="", **options
        )
        self.sources: dict[str, ColumnDataSource] = {}
        self.sent: dict[str, dict[str, Any]] = {}
        self.figure.outline_line_color = None
        self.figure.frame_align = False  # or it would take the margins of the charts under it
        grid, axis = self.figure.grid, self.figure.axis
        grid.visible, grid.grid_line_color = axes, FAINT
        axis.visible, axis.major_tick_out = axes, 0
        axis.axis_line_color = axis.major_tick_line_color = axis.minor_tick_line_color = None
        axis.major_label_text_color, axis.major_label_text_font = MUTED, FONT
        axis.formatter = CustomJSTickFormatter(code=TICK_TEXT)

    def layer(self, name: str, columns: str) -> ColumnDataSource:
        self.sources[name] = ColumnDataSource({column: [] for column in columns.split()})
        return self.sources[name]

    def line(self, name: str, **style: Any) -> None:
        self.figure.line(source=self.layer(name, "x y"), line_join="round", **style)

    def labels(self, name: str, **style: Any) -> None:
        self.figure.text(source=self.layer(name, "x y text"), **(CENTRED | style))

    def framing(self, layers: Mapping[str, Columns]) -> Framing:
        """The ranges and ticks that suit these layers."""
        yield from ()

    def changes(self, layers: Mapping[str, Columns]) -> Iterator[Change]:
        """Only what differs from the last time. A layer that is not given is emptied."""
        wanted: dict[Model, dict[str, Any]] = dict(self.framing(layers))
        for name, source in self.sources.items():
            wanted[source] = layers.get(name) or {column: [] for column in source.data}
        for model, values in wanted.items():
            sent, self.sent[model.id] = self.sent.get(model.id, {}), values
            if changed := {k: v for k, v in values.items() if not _same(v, sent.get(k))}:
                yield model.id, changed


def _same(new: Any, old: Any) -> bool:
    """A list of images always counts as new."""
    is_images = isinstance(new, list) and len(new) > 0 and np.ndim(new[0]) > 0
    return not is_images and np.array_equal(new, old)


class Plane(Chart):
    """Shading, under the first network's lines and, thinner, those of the other seeds.

    It has no border, so a place on the page is the same share of the picture.
    """

    def __init__(self) -> None:
        super().__init__(axes=False, min_border=0)
        self.figure.image_rgba(source=self.layer("shading", "image x y dw dh"))
        for through_the_origin in self.figure.hspan, self.figure.vspan:
            through_the_origin([0], color=INK, alpha=0.18)
        self.labels("ticks", text_font_size="10px", color=MUTED, x_offset=-9, y_offset=8, **STILL)
        self.line("others", color=INK, alpha=0.3, width=0.8)
        self.line("first", color=INK, width=2)
        self.add_data()
        ring = {"size": 24, "fill_color": None, "line_color": COLOURS["prediction"]}
        self.figure.scatter(source=self.layer("lit", "x y"), line_width=3.5, **ring, **STILL)

    def add_data(self) -> None:
        source = self.layer("points", "x y marker fill edge")
        style = {"marker": "marker", "fill_color": "fill", "line_color": "edge"}
        self.figure.scatter(source=source, size=8.5, line_width=1.2, **style, **STILL)

    def framing(self, layers: Mapping[str, Columns]) -> Framing:
        [x], [y], [width], [height] = (layers["shading"][k] for k in ("x", "y", "dw", "dh"))
        yield self.figure.x_range, {"start": x, "end": x + width}
        yield self.figure.y_range, {"start": y, "end": y + height}


class Surface(Plane):
    def add_data(self) -> None:
        self.line("truth", color=COLOURS["test"], width=2, line_dash=[6, 5], **STILL)
        fill, source = linear_cmap("height", SIGNED, -0.5, 0.5), self.layer("samples", "x y height")
        self.figure.scatter(source=source, size=7, fill_color=fill, line_color=EDGE, **STILL)


def network() -> Chart:
    ranges = {f"{axis}_range": DataRange1d(range_padding=0) for axis in "xy"}
    chart = Chart(axes=False, match_aspect=True, **ranges)
    chart.figure.rect([WIDTH / 2], [-0.05], WIDTH + 0.36, 1.12, color=None)  # holds the view still
    weights = chart.figure.segment(
        source=chart.layer("weights", "x0 y0 x1 y1 weight width"),
        line_color=linear_cmap("weight", BY_SIGN, -1, 1),
        line_width="width",
        line_alpha=0.85,
    )
    chart.figure.add_tools(
        HoverTool(renderers=[weights], tooltips="@weight{0.000}", line_policy="interp")
    )
    chart.figure.image_rgba(source=chart.layer("layers", "image x y dw dh"), anchor="center")
    frames, outline = chart.layer("units", "x y side"), {"fill_color": None, "line_color": GREY}
    chart.figure.rect(source=frames, width="side", height="side", **outline, **STILL)
    chart.labels("names", text_font_size="11px", color=MUTED, **STILL)
    return chart


class Curves(Chart):
    def __init__(self, scale: str):
        super().__init__(
            y_axis_type=scale, y_range=(0.1, 1), min_border_left=52, min_border_right=16
        )
        plot, self.is_log = self.figure, scale == "log"
        for block in BLOCKS:
            source, colour = self.layer(block, "epoch first low high"), COLOURS[block]
            plot.varea("epoch", "low", "high", source=source, color=colour, alpha=0.15)
            plot.line("epoch", "first", source=source, color=colour, width=2)
        plot.vspan("epoch", source=self.layer("cursor", "epoch"), color=INK, line_dash=[3, 3])
        dot = {"size": 11, "fill_color": COLOURS["val"], "line_color": INK, "line_width": 1.5}
        plot.scatter("epoch", "error", source=self.layer("kept", "epoch error"), **dot)
        plot.axis.ticker.desired_num_ticks = 5
        plot.xaxis.major_label_overrides = {0: "epoch 0"}
        if self.is_log:
            plot.yaxis.ticker = FixedTicker()

    def framing(self, layers: Mapping[str, Columns]) -> Framing:
        """The axes grow in jumps, which is calmer to watch and cheaper to draw."""
        plot = self.figure
        yield plot.x_range, {"end": _round_up(max([10, *layers["train"]["epoch"][-1:]]))}
        errors = np.concatenate([layers[block][end] for block in BLOCKS for end in ("low", "high")])
        if len(errors) and not self.is_log:
            yield plot.y_range, {"start": -0.01, "end": _round_up(errors.max() + 0.01)}
        elif len(errors):
            low, high = 1 / _round_up(1.1 / errors.min()), _round_up(1.1 * errors.max())
            yield plot.y_range, {"start": low, "end": high}
            # Within a decade or two Bokeh's own ticks are evenly spaced, and crowd together.
            steps = (1,) if high > 300 * low else (1, 3) if high > 30 * low else (1, 2, 5)
            locator = LogLocator(subs=steps, numticks=7) if high > 5 * low else MaxNLocator(4)
            yield plot.yaxis.ticker, {"ticks": [t for t in locator.tick_values(low, high) if t > 0]}


def _round_up(number: float) -> float:
    decade = 10 ** np.floor(np.log10(number))
    return decade * next(step for step in (1, 1.5, 2, 3, 5, 7, 10, 15) if step * decade >= number)


def codes() -> Chart:
    chart = Chart(axes=False, x_range=(-0.15, 14.15), y_range=(-7.6, 1))
    cells, fill = chart.layer("cells", "x y width value"), linear_cmap("value", SIGNED, -1, 1)
    chart.figure.rect(source=cells, height=0.86, fill_color=fill, line_color="white", line_width=2)
    chart.labels("numbers", text_font_size="12px")
    headings = ["input", "hidden code", "output"]
    chart.figure.text([2, 7, 12], 0.72, headings, text_font_size="12px", **CENTRED)
    outline = {"fill_color": None, "line_color": COLOURS["prediction"], "line_width": 3}
    chart.figure.rect(7, "y", 14.15, 0.96, source=chart.layer("lit", "y"), **outline)
    return chart


class Series(Chart):
    def __init__(self) -> None:
        super().__init__(min_border_left=52)
        self.line("others", color=COLOURS["prediction"], alpha=0.25, width=0.8)
        self.line("truth", color=COLOURS["target"], width=1.3)
        self.line("first", color=COLOURS["prediction"], width=2.2)

    def framing(self, layers: Mapping[str, Columns]) -> Framing:
        """Around the series alone, which an untrained network would flatten."""
        x, y = layers["truth"]["x"], layers["truth"]["y"]
        margin = 0.15 * np.ptp(y) or 1
        yield self.figure.x_range, {"start": x[0], "end": x[-1]}
        yield self.figure.y_range, {"start": min(y) - margin, "end": max(y) + margin}


class Histogram(Chart):
    def __init__(self) -> None:
        super().__init__(min_border_left=52)
        bars, fill = self.layer("bars", "left right top"), linear_cmap("right", BY_SIGN, -1, 1)
        self.figure.quad(source=bars, bottom=0, fill_color=fill, line_color="white")

    def framing(self, layers: Mapping[str, Columns]) -> Framing:
        reach = _round_up(layers["bars"]["right"][-1])
        yield self.figure.x_range, {"start": -reach, "end": reach}
        yield self.figure.y_range, {"end": _round_up(max(layers["bars"]["top"]))}


CHARTS: dict[str, Callable[[], Chart]] = {
    **{"plane": Plane, "surface": Surface, "codes": codes, "series": Series},
    **{"network": network, "histogram": Histogram},
    **{"losses": partial(Curves, "log"), "shares": partial(Curves, "linear")},
}
