"""Figures of one forecaster: its series, its training, its errors and its forecast."""

from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import ConciseDateFormatter

from perceptron_lab.datamodules.series import Series
from perceptron_lab.datamodules.windows import BLOCKS
from perceptron_lab.output import style
from perceptron_lab.output.labels import diverged
from perceptron_lab.output.statistics import Band
from perceptron_lab.output.style import COLOURS, GREY, Picture
from perceptron_lab.output.wording import BLOCK_NAMES

if TYPE_CHECKING:
    from perceptron_lab.engine.history import History


def blocks(series: Series, edges: Sequence[int]) -> Picture:
    figure, [[ax]] = style.panels(size=(10, 2.9))
    for block, (start, end) in zip(BLOCKS, pairwise(edges), strict=True):
        shown = start + style.thinned(series.values[start:end])
        line = {"color": COLOURS[block], "label": BLOCK_NAMES[block], "linewidth": 1}
        ax.plot(_on_axis(series.clock.at(shown)), series.values[shown], **line)
    ax.set(ylabel=_quantity(series), title="The series and its three blocks")
    _label_time(ax, series)
    style.legend(figure)
    return figure


def learning_curves(history: History) -> Picture:
    figure, [[ax]] = style.panels(size=(7, 3.8))
    for block in ("train", "val"):
        style.draw_band(ax, history.band(f"{block}_mse"), COLOURS[block], BLOCK_NAMES[block])
    table = history.table[~diverged(history.table)]
    best = table["best_epoch"].median()
    ax.plot(table["best_epoch"], table["val_mse"], "k.", markersize=4, label="each network's best")
    ax.axvline(best, color=GREY, linestyle="--", label=f"median best epoch, {best:g}")
    ax.set(xlabel="epoch", ylabel="MSE", title="Learning curves: median and quartiles over seeds")
    style.log_scale(ax)
    style.whole_ticks(ax)
    style.legend(figure, 2)
    return figure


def predictions(series: Series, test: pd.DataFrame) -> Picture:
    """The response plot: targets and predictions over time, and the residuals under them."""
    figure, [[top], [bottom]] = style.panels(2, size=(10, 2.4), sharex=True, height_ratios=(2, 1))
    shown = test.tail(1000)
    times = _on_axis(pd.Index(shown["time"]))
    top.plot(times, shown["target"], color=COLOURS["target"], label="target")
    line = {"color": COLOURS["prediction"], "linewidth": 1.3}
    top.plot(times, shown["prediction"], "--", label="prediction", **line)
    part = "" if len(shown) == len(test) else f", the last {len(shown):,} of {len(test):,}"
    top.set(ylabel=_quantity(series), title=f"Predictions on the test block{part}")
    bottom.axhline(0, color=GREY, linewidth=0.8)
    bottom.plot(times, shown["target"] - shown["prediction"], **line)
    bottom.set_ylabel("target − prediction")
    _label_time(bottom, series)
    style.legend(figure)
    return figure


def weights(history: History) -> Picture:
    layers = history.network.weights
    figure, [axes] = style.panels(1, len(layers), size=(min(3.3, 14 / len(layers)), 2.8))
    for number, (ax, W) in enumerate(zip(axes, layers, strict=True), start=1):
        ax.stairs(*np.histogram(W[:, :, :-1].numpy(), 40), fill=True, color=COLOURS["train"])
        ax.set(xlabel="weight", title=f"Layer {number}")
    axes[0].set_ylabel("count over all networks")
    return figure


def diagnostics(test: pd.DataFrame, positions: np.ndarray) -> Picture:
    figure, [[spread, scatter, memory]] = style.panels(1, 3)
    errors = (test["target"] - test["prediction"]).to_numpy()
    colour = COLOURS["test"]
    bins = int(np.clip(len(errors) ** 0.5, 8, 60))
    spread.stairs(*np.histogram(errors, bins), fill=True, color=colour)
    spread.set(xlabel="target − prediction", ylabel="count", title="Test errors")
    shown = test.iloc[:: len(test) // style.MOST_POINTS + 1]
    scatter.plot(shown["target"], shown["prediction"], ".", color=colour, alpha=0.6)
    scatter.axline((test["target"].iloc[0],) * 2, slope=1, color=GREY, linewidth=0.8)
    scatter.set(xlabel="target", ylabel="prediction", title="Prediction against target")
    for ax in spread, scatter:
        ax.locator_params(axis="x", nbins=5)
    _autocorrelation(memory, pd.Series(errors, positions))
    style.legend(figure)
    return figure


def _autocorrelation(ax: Axes, errors: pd.Series) -> None:
    """Errors are paired by their position in time, so a gap shifts no lag."""
    centred = (errors - errors.mean()).reindex(range(errors.index[0], errors.index[-1] + 1))
    e, lags = centred.fillna(0).to_numpy(), np.arange(1, min(30, len(errors) // 2) + 1)
    ax.bar(lags, [e[lag:] @ e[:-lag] / (e @ e or 1) for lag in lags], color=COLOURS["test"])
    limit = 1.96 / np.sqrt(len(errors))
    ax.axhspan(-limit, limit, color=GREY, alpha=0.25, label="95% range for uncorrelated errors")
    ax.set(xlabel="lag, in steps", ylabel="correlation", title="Error autocorrelation")
    style.whole_ticks(ax)


def forecast(series: Series, future: pd.DataFrame, level: float) -> Picture:
    figure, [[ax]] = style.panels(size=(10, 3.6))
    start = max(0, len(series.values) - max(60, 4 * len(future)))
    past = start + style.thinned(series.values[start:])
    line = {"color": COLOURS["target"], "linewidth": 1.2, "label": "data"}
    ax.plot(_on_axis(series.clock.at(past)), series.values[past], **line)
    future = future.iloc[style.thinned(future["prediction"].to_numpy())]
    times, colour = _on_axis(pd.Index(future["time"])), COLOURS["prediction"]
    ax.plot(times, future["prediction"], ".-", color=colour, ms=3, label="forecast")
    band = {"color": colour, "alpha": 0.2, "label": f"{100 * level:g}% band"}
    ax.fill_between(times, future["lower"], future["upper"], **band)
    ax.set(ylabel=_quantity(series), title="Forecast past the end of the data")
    _label_time(ax, series)
    style.legend(figure)
    return figure


def _on_axis(times: pd.Index) -> pd.Index:
    """matplotlib draws no durations."""
    return times.total_seconds() if isinstance(times, pd.TimedeltaIndex) else times


def _label_time(ax: Axes, series: Series) -> None:
    times = series.clock.at(np.arange(1))
    ax.set_xlabel("time, in seconds" if isinstance(times, pd.TimedeltaIndex) else "time")
    if isinstance(times, pd.DatetimeIndex):  # whole dates would overlap
        ax.xaxis.set_major_formatter(ConciseDateFormatter(ax.xaxis.get_major_locator(), times.tz))


def _quantity(series: Series) -> str:
    return style.plain(series.name or "value")


def ranking_band(rows: pd.DataFrame, x: np.ndarray) -> Band:
    return Band(x, *(rows[column].to_numpy() for column in ("val_q1", "val_mse", "val_q3")))
