"""The charts. Each has named layers, which a view fills with columns of numbers."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
from bokeh.core.properties import value
from bokeh.models import (
    ColumnDataSource,
    CustomJS,
    CustomJSTickFormatter,
    DataRange1d,
    FixedTicker,
    HoverTool,
    Range1d,
)
from bokeh.palettes import interp_palette
from bokeh.plotting import figure
from bokeh.transform import linear_cmap
from matplotlib.ticker import LogLocator, MaxNLocator

from perceptron_lab.datamodules.windows import BLOCKS
from perceptron_lab.output.style import CLASS_COLOURS, COLOURS, GREY, INK
from perceptron_lab.playground.pictures import EDGE, WIDTH, Columns

POSITIVE, NEGATIVE = CLASS_COLOURS[:2]
SIGNED = interp_palette([NEGATIVE, "#FFFFFF", POSITIVE], 101)
FAINT, MUTED, FONT = "#ECEEF1", "#5D6672", "system-ui, sans-serif"


class Chart:
    def __init__(self, axes: bool = True, **options: Any):
        self.figure: Any = figure(
            sizing_mode="stretch_both", toolbar_location=None, tools="", min_border=6, **options
        )
        self.sources: dict[str, ColumnDataSource] = {}
        self.figure.outline_line_color = None
        grid, axis = self.figure.grid, self.figure.axis
        grid.visible, grid.grid_line_color = axes, FAINT
        axis.visible, axis.major_tick_out = axes, 0
        axis.axis_line_color = axis.major_tick_line_color = axis.minor_tick_line_color = None
        axis.major_label_text_color, axis.major_label_text_font = MUTED, FONT
        axis.formatter = CustomJSTickFormatter(code="return `${+tick.toPrecision(7)}`")

    def layer(self, name: str, columns: str) -> ColumnDataSource:
        self.sources[name] = ColumnDataSource({column: [] for column in columns.split()})
        return self.sources[name]

    def line(self, name: str, **style: Any) -> None:
        self.figure.line(source=self.layer(name, "x y"), line_join="round", **style)

    def show(self, layers: Mapping[str, Columns]) -> None:
        """Only the columns that have changed are sent. A layer that is not given is emptied."""
        for name, source in self.sources.items():
            columns = layers.get(name) or {column: [] for column in source.data}
            changed = {k: v for k, v in columns.items() if not _same(v, source.data[k])}
            if changed:
                source.data.update(changed)


def _same(new: Any, old: Any) -> bool:
    """A list of images always counts as new."""
    is_images = len(new) > 0 and np.ndim(new[0]) > 0
    return not is_images and np.array_equal(new, old)


class Plane(Chart):
    """Shading, under the first network's lines and, thinner, those of the other seeds."""

    def __init__(self) -> None:
        super().__init__(axes=False, x_range=Range1d(), y_range=Range1d())
        self.figure.image_rgba(source=self.layer("shading", "image x y dw dh"))
        for through_the_origin in self.figure.hspan, self.figure.vspan:
            through_the_origin([0], color=INK, alpha=0.12)
        self.line("others", color=INK, alpha=0.3, width=0.8)
        self.line("first", color=INK, width=2)
        self.add_data()
        ring = {"size": 24, "fill_color": None, "line_color": COLOURS["prediction"]}
        self.figure.scatter(source=self.layer("lit", "x y"), line_width=3.5, **ring)

    def add_data(self) -> None:
        source = self.layer("points", "x y marker fill edge")
        style = {"marker": "marker", "fill_color": "fill", "line_color": "edge"}
        self.figure.scatter(source=source, size=8.5, line_width=1.2, **style)
        for event in "tap", "panstart", "pan":
            self.figure.js_on_event(event, CustomJS(code="playground.touch(cb_obj)"))

    def show(self, layers: Mapping[str, Columns]) -> None:
        [x], [y], [width], [height] = (layers["shading"][k] for k in ("x", "y", "dw", "dh"))
        self.figure.x_range.update(start=x, end=x + width)
        self.figure.y_range.update(start=y, end=y + height)
        super().show(layers)


class Surface(Plane):
    def add_data(self) -> None:
        self.line("truth", color=COLOURS["test"], width=2, line_dash=[6, 5])
        fill, source = linear_cmap("height", SIGNED, -0.5, 0.5), self.layer("samples", "x y height")
        self.figure.scatter(source=source, size=7, fill_color=fill, line_color=EDGE)


def network() -> Chart:
    ranges = {f"{axis}_range": DataRange1d(range_padding=0) for axis in "xy"}
    chart = Chart(axes=False, match_aspect=True, **ranges)
    chart.figure.rect([WIDTH / 2], [0], WIDTH + 0.28, 1.02, color=None)  # holds the view still
    weights = chart.figure.segment(
        source=chart.layer("weights", "x0 y0 x1 y1 weight width"),
        line_color=linear_cmap("weight", [NEGATIVE, POSITIVE], -1, 1),
        line_width="width",
        line_alpha=0.85,
    )
    chart.figure.add_tools(
        HoverTool(renderers=[weights], tooltips="@weight{0.000}", line_policy="interp")
    )
    chart.figure.image_rgba(source=chart.layer("layers", "image x y dw dh"), anchor="center")
    frames = chart.layer("units", "x y side")
    chart.figure.rect(source=frames, width="side", height="side", fill_color=None, line_color=GREY)
    return chart


class Curves(Chart):
    def __init__(self, scale: str):
        x_range = DataRange1d(start=0, range_padding=0.03, min_interval=10)
        super().__init__(
            y_axis_type=scale,
            x_range=x_range,
            y_range=Range1d(0.1, 1),
            min_border_left=52,
            min_border_right=16,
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
        if self.is_log:
            plot.yaxis.ticker = FixedTicker()

    def show(self, layers: Mapping[str, Columns]) -> None:
        super().show(layers)
        errors = np.concatenate([layers[block][end] for block in BLOCKS for end in ("low", "high")])
        if not len(errors):
            return
        if not self.is_log:
            self.figure.y_range.update(start=-0.01, end=errors.max() + 0.03)
            return
        low, high = errors.min() / 1.15, errors.max() * 1.15
        self.figure.y_range.update(start=low, end=high)
        # Within a decade or two Bokeh's own ticks are evenly spaced numbers, which crowd together.
        steps = (1,) if high > 300 * low else (1, 3) if high > 30 * low else (1, 2, 5)
        locator = LogLocator(subs=steps, numticks=7) if high > 5 * low else MaxNLocator(4)
        self.figure.yaxis.ticker.ticks = [t for t in locator.tick_values(low, high) if t > 0]


def codes() -> Chart:
    chart = Chart(axes=False, x_range=Range1d(-0.15, 14.15), y_range=Range1d(-7.6, 1))
    text = {"text_align": "center", "text_baseline": "middle", "text_font": value(FONT)}
    cells, fill = chart.layer("cells", "x y width value"), linear_cmap("value", SIGNED, -1, 1)
    chart.figure.rect(source=cells, height=0.86, fill_color=fill, line_color="white", line_width=2)
    chart.figure.text(source=chart.layer("numbers", "x y text"), text_font_size="13px", **text)
    headings = ["input", "hidden code", "output"]
    chart.figure.text([2, 7, 12], 0.72, headings, text_font_size="12px", **text)
    outline = {"fill_color": None, "line_color": COLOURS["prediction"], "line_width": 3}
    chart.figure.rect(7, "y", 14.15, 0.96, source=chart.layer("lit", "y"), **outline)
    return chart


def series() -> Chart:
    chart = Chart(x_range=DataRange1d(range_padding=0.01), min_border_left=52)
    chart.line("others", color=COLOURS["prediction"], alpha=0.25, width=0.8)
    chart.line("truth", color=COLOURS["target"], width=1.3)
    chart.line("first", color=COLOURS["prediction"], width=2.2)
    return chart


def histogram() -> Chart:
    chart = Chart(y_range=DataRange1d(start=0), min_border_left=52)
    bars, fill = (
        chart.layer("bars", "left right top"),
        linear_cmap("right", [NEGATIVE, POSITIVE], -1, 1),
    )
    chart.figure.quad(source=bars, bottom=0, fill_color=fill, line_color="white")
    return chart


CHARTS: dict[str, Callable[[], Chart]] = {
    **{"plane": Plane, "surface": Surface, "codes": codes, "series": series},
    **{"network": network, "histogram": histogram},
    **{"losses": partial(Curves, "log"), "shares": partial(Curves, "linear")},
}
