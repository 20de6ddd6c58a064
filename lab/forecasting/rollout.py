"""Forecasts many steps ahead by feeding predictions back, with a band from held-out errors."""

import numpy as np
import pandas as pd

from perceptron_lab.datamodules.errors import InputError
from perceptron_lab.datamodules.series import Series
from perceptron_lab.datamodules.windows import Block

from .ensemble import Ensemble

LEVEL, MOST_ORIGINS, MOST_MEASURED = 0.9, 400, 500
LAST_YEAR = 9000


def window_length(model: Ensemble) -> int:
    return max(model.problem.lags) + model.problem.horizon


def roll(model: Ensemble, series: np.ndarray, origins: np.ndarray, steps: int) -> np.ndarray:
    """(origins, steps): the values from each origin on, forecast from those before it alone.

    A gap before an origin is bridged by a straight line between the values around it.
    """
    length, problem = window_length(model), model.problem
    present = np.flatnonzero(~np.isnan(series))
    paths = np.empty((length + steps, len(origins)))
    paths[:length] = np.interp(origins + np.arange(-length, 0)[:, None], present, series[present])
    back = problem.horizon + np.array(problem.lags)
    with np.errstate(over="ignore", invalid="ignore"):
        for now in range(length, length + steps):
            paths[now] = model.predict(paths[now - back])
    return paths[length:].T


def held_out_errors(model: Ensemble, block: Block, steps: int) -> np.ndarray:
    """(origins, steps) of absolute errors in a block; NaN at a gap or past the block's end."""
    series, span = model.problem.series, model.problem.span(block)
    origins = np.arange(max(span.start, window_length(model)), span.stop)
    origins = origins[~np.isnan(series[origins - 1])]  # or bridging would see the future
    origins = origins[:: len(origins) // MOST_ORIGINS + 1]
    known = np.append(series[: span.stop], np.nan)
    targets = known[np.minimum(origins[:, None] + np.arange(steps), span.stop)]
    return np.abs(roll(model, series, origins, steps) - targets)


def half_widths(model: Ensemble, steps: int) -> np.ndarray:
    """For each step ahead, the error that 90% of the validation block's forecasts stay within.

    The quantile is raised for a small sample, and never narrows with distance. Beyond half of the
    block too few errors remain, and it grows with the square root of the distance.
    """
    span = model.problem.span("val")
    measured = min(steps, MOST_MEASURED, max(1, (span.stop - span.start) // 2))
    widths = []
    for column in held_out_errors(model, "val", measured).T:
        errors = np.sort(column[~np.isnan(column)])
        rank = min(int(np.ceil(LEVEL * (len(errors) + 1))), len(errors))
        widths.append(errors[rank - 1] if rank else 0.0)
    rising, ahead = np.maximum.accumulate(widths), np.arange(1, steps + 1)
    return rising[np.minimum(ahead, measured) - 1] * np.sqrt(np.maximum(1, ahead / measured))


def coverage(model: Ensemble, widths: np.ndarray) -> pd.DataFrame:
    """For each step ahead, the test block's forecasts and how many of them the band covers."""
    span = model.problem.span("test")
    widths = widths[: min(MOST_MEASURED, span.stop - span.start)]
    errors = held_out_errors(model, "test", len(widths))
    counts = {"forecasts": (~np.isnan(errors)).sum(0), "covered": (errors <= widths).sum(0)}
    return pd.DataFrame({"step": np.arange(1, len(widths) + 1), **counts})


def future(model: Ensemble, series: Series, steps: int) -> pd.DataFrame:
    """`time, prediction, lower, upper` for the steps after the end of the series."""
    end, needed = len(series.values), window_length(model)
    if end < needed:
        raise InputError(f"the series has {end} values, and this model needs at least {needed}")
    times = series.clock.at(end + np.arange(steps))
    if isinstance(times, pd.DatetimeIndex) and times.year[-1] > LAST_YEAR:
        raise InputError(f"{steps:,} steps run past the year {LAST_YEAR}: ask for fewer")
    [path] = roll(model, series.values, np.array([end]), steps)
    if not (finite := np.abs(path) < 1e150).all():
        raise FloatingPointError(
            f"the forecast diverges at step {finite.argmin() + 1}: ask for fewer"
        )
    widths = half_widths(model, steps)
    return pd.DataFrame(
        {"time": times, "prediction": path, "lower": path - widths, "upper": path + widths}
    )
