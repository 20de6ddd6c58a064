"""Puts values on an even grid of time: oldest first, with NaN for each missing step."""

import shlex
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from perceptron_lab.datamodules.errors import InputError

from .clock import DAY, Clock, time_in_words
from .spacing import Fit, even, off_grid, on_the_wall_clock, usual
from .zones import summer_time_readings, zone_name

MAX_LENGTH = 5_000_000
SWAPPED = "swapped"
ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
ORDERS[SWAPPED] = "with day and month swapped back"


class Times(NamedTuple):
    """One way to read the time of each row."""

    local: pd.Index
    """Numbers, durations, or dates as the wall clock shows them."""
    utc: pd.DatetimeIndex | None = None
    """The same moments in UTC, if their offsets are known."""
    zone: str | None = None
    order: str = ""
    """Such as "dmy", if the dates could be read in another order."""

    @classmethod
    def of(cls, index: pd.Index) -> Times:
        if getattr(index, "tz", None) is None:
            return cls(index)
        return cls(index.tz_localize(None), index.tz_convert(None), zone_name(index))

    def take(self, rows: np.ndarray | slice) -> Times:
        return self._replace(
            local=self.local[rows], utc=None if self.utc is None else self.utc[rows]
        )


class Grid(NamedTuple):
    values: np.ndarray
    clock: Clock
    times: Times


class RepeatedTimeError(InputError):
    """Two rows have the same time, as in a file of several series."""


def best_grid(
    readings: list[Times], values: np.ndarray, rows: np.ndarray, column: str = "COLUMN"
) -> Grid:
    """The reading that leaves clearly the fewest steps missing.

    `rows` and `column` are for error messages.
    """
    grids, errors = [], []
    for times in readings:
        try:
            grids.append(_grid(times, values, rows))
        except InputError as error:
            errors.append(error)
    if not grids:
        raise errors[0]
    shortest = min(len(grid.values) for grid in grids)
    plausible = [grid for grid in grids if len(grid.values) <= 1.1 * shortest]
    if len(plausible) > 1:
        named = " or ".join(_reading_in_words(grid.times) for grid in plausible)
        raise InputError(
            f"the dates can be read {named}: write them as 2024-01-31, or give their order, "
            f"as in --time {shlex.quote(f'{column}={plausible[0].times.order}')}"
        )
    return plausible[0]


def _reading_in_words(times: Times) -> str:
    first, last = (time_in_words(time) for time in (times.local.min(), times.local.max()))
    return f"{ORDERS[times.order]} ({times.order}: {first} to {last})"


def _grid(times: Times, values: np.ndarray, rows: np.ndarray) -> Grid:
    if len(values) < 2:
        return Grid(values, _clock_of_one(times) if len(values) else Clock(), times)
    if times.local[0] > times.local[-1]:
        times, values, rows = times.take(slice(None, None, -1)), values[::-1], rows[::-1]
    fits = list(_fits(times, values))
    present = ~np.isnan(values)
    if 1 < present.sum() < len(values):
        # A Sunday that is always empty is as closed as one that is always left out.
        without_empty = _fits(times.take(present), values[present])
        fits += [(fit, ordered) for fit, ordered in without_empty if fit.clock.slots]
    if not fits:
        raise _irregular(times, rows)
    fit, ordered = min(fits, key=lambda pair: (not pair[0].exact, pair[0].length))
    _check_span(fit, times, rows)
    series = np.full(fit.length, np.nan)
    series[fit.positions] = ordered
    return Grid(series, fit.clock, times)


def _clock_of_one(times: Times) -> Clock:
    """One time tells no step, but it does tell where a known series goes on."""
    tick = _sorted(times.local if times.utc is None else times.utc, np.zeros(1))[0].item()
    if isinstance(times.local, pd.DatetimeIndex):
        return Clock("local" if times.utc is None else "utc", tick, DAY, zone=times.zone)
    return Clock("duration" if isinstance(times.local, pd.TimedeltaIndex) else "number", tick)


def _fits(times: Times, values: np.ndarray) -> Iterator[tuple[Fit, np.ndarray]]:
    """Each clock that the times fit, with the values in its order."""
    ticks, ordered = _sorted(times.local, values)
    distinct, is_dated = np.diff(ticks).all(), isinstance(times.local, pd.DatetimeIndex)
    if not is_dated:
        is_duration = isinstance(times.local, pd.TimedeltaIndex)
        if distinct and (fit := even(ticks, "duration" if is_duration else "number")):
            yield fit, ordered
        return
    # Hours run on through a change of the clocks; days follow the wall clock.
    within_a_day = usual(np.diff(ticks)) < DAY
    if within_a_day and times.utc is not None:
        yield from _in_utc(times.utc, values, zone=times.zone)
    for fit in on_the_wall_clock(ticks) if distinct else ():
        yield fit._replace(clock=replace(fit.clock, zone=times.zone)), ordered
    if within_a_day and times.utc is None:
        for zone, utc in summer_time_readings(times.local):
            yield from _in_utc(utc, values, zone=zone, guessed=True)
    elif not within_a_day and times.utc is not None:
        yield from _in_utc(times.utc, values, zone=times.zone)


def _in_utc(
    utc: pd.DatetimeIndex, values: np.ndarray, zone: str | None, guessed: bool = False
) -> Iterator[tuple[Fit, np.ndarray]]:
    ticks, ordered = _sorted(utc, values)
    if np.diff(ticks).all() and (fit := even(ticks, "utc")):
        yield fit._replace(clock=replace(fit.clock, zone=zone, zone_is_guessed=guessed)), ordered


def _sorted(times: pd.Index, carried: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The times as rising numbers or microseconds, and `carried` in the same order."""
    if isinstance(times, pd.DatetimeIndex | pd.TimedeltaIndex):
        ticks = times.as_unit("us").asi8
    else:
        ticks = times.to_numpy()
        whole = (ticks == np.floor(ticks)).all() and np.abs(ticks).max() < 2**62
        ticks = ticks.astype(np.int64 if whole else float)
    order = np.argsort(ticks, kind="stable")
    return ticks[order], carried[order]


def _irregular(times: Times, rows: np.ndarray) -> InputError:
    ticks, order = _sorted(times.local if times.utc is None else times.utc, np.arange(len(rows)))
    gaps = np.diff(ticks)
    repeated = not gaps.all()
    at = np.argmax(gaps == 0 if repeated else off_grid(gaps, usual(gaps)))
    (before, after), (row_before, row) = times.local[order[at : at + 2]], rows[order[at : at + 2]]
    if repeated:
        return RepeatedTimeError(
            f"the time {time_in_words(after)} is repeated, in rows {row_before} and {row}"
        )
    return InputError(
        f"the times are unevenly spaced: {time_in_words(after)} in row {row} follows "
        f"{time_in_words(before)}, which is not a whole number of the usual steps. "
        "To take the rows as equal steps, give --time none"
    )


def _check_span(fit: Fit, times: Times, rows: np.ndarray) -> None:
    """A mistyped year would start the forecast decades away."""
    gaps = np.diff(fit.positions)
    for end, index in (0, times.local.argmin()), (-1, times.local.argmax()):
        if len(gaps) > 10 and gaps[end] > 2 * (fit.length - gaps[end]):
            raise InputError(
                f"the time {time_in_words(times.local[index])} in row {rows[index]} lies far "
                "from all the others: correct it, or delete the row"
            )
    if fit.length > MAX_LENGTH:
        raise InputError(f"the times span more than the limit of {MAX_LENGTH:,} steps")
