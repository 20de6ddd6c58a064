"""The regular time axis of a series: which step each row falls on, and the dates that follow."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from perceptron_lab.datamodules.errors import InputError

MAX_LENGTH = 5_000_000
DAY = 86_400_000_000  # microseconds
Unit = Literal["number", "microsecond", "weekday", "month", "month_end"]


@dataclass(frozen=True)
class Clock:
    """Position p of a series stands at `start + p · step`, counted in `unit`s since 1970."""

    unit: Unit = "number"
    start: float = 0
    step: float = 1
    shift: int = 0
    """Microseconds from the start of the weekday, the month or its last day."""
    zone: str | None = None

    def at(self, positions: np.ndarray) -> pd.Index:
        ticks = self.start + positions * self.step
        if self.unit == "number":
            return pd.Index(ticks.round(10), name="time")
        if self.unit == "microsecond":
            dates = ticks.astype("M8[us]")
        elif self.unit == "weekday":
            dates = np.busday_offset(np.datetime64(0, "D"), ticks)
        elif self.unit == "month":
            dates = ticks.astype("M8[M]")
        else:
            dates = (ticks + 1).astype("M8[M]") - np.timedelta64(1, "D")
        index = pd.DatetimeIndex(dates + np.timedelta64(self.shift, "us"), name="time")
        if not self.zone:
            return index
        if self.unit == "microsecond" and self.step < DAY:
            return index.tz_localize("UTC").tz_convert(self.zone)
        summer = np.ones(len(index), bool)
        return index.tz_localize(self.zone, ambiguous=summer, nonexistent="shift_forward")

    def pace(self) -> str:
        """The step, in words."""
        if self.unit == "microsecond":
            return str(pd.Timedelta(microseconds=self.step)).removesuffix(" 00:00:00")
        noun = {"number": "", "weekday": " weekday"}.get(self.unit, " months")
        return f"{self.step:.3g}{noun}"


def best_grid(
    readings: list[pd.Index], values: np.ndarray, rows: Sequence[int]
) -> tuple[np.ndarray, Clock]:
    """Of day-first and month-first, the reading that leaves the fewest steps missing."""
    grids, errors = [], []
    for times in readings:
        try:
            grids.append(regular(times, values, rows))
        except InputError as error:
            errors.append(error)
    if not grids:
        raise errors[0]
    grids.sort(key=lambda grid: len(grid[0]))
    if len(grids) > 1 and len(grids[0][0]) == len(grids[1][0]):
        raise InputError("the dates can be read day first or month first: write them as 2024-01-31")
    return grids[0]


def regular(times: pd.Index, values: np.ndarray, rows: Sequence[int]) -> tuple[np.ndarray, Clock]:
    """The values oldest first on an even grid, with NaN for each missing step, and its clock.

    `rows` numbers the entries for error messages.
    """
    order = np.argsort(times, kind="stable")
    times, values, numbers = times[order], values[order], np.asarray(rows)[order]
    if len(repeats := np.flatnonzero(times.duplicated())):
        i = repeats[0]
        raise InputError(
            f"the time {_show(times[i])} is repeated, in rows {numbers[i - 1]} and {numbers[i]}"
        )
    if len(times) < 2:
        return values, Clock()
    unit, ticks, shift, zone = _ticks(times)
    gaps = np.diff(ticks)
    step = np.quantile(gaps, 0.5, method="lower")
    steps = np.rint(gaps / step) if step else gaps
    # A logger's jitter, or years written with few decimals, may be a little off the grid.
    if len(uneven := np.flatnonzero((steps < 1) | (np.abs(gaps - steps * step) > step / 4))):
        i = uneven[0] + 1
        raise InputError(
            f"the times are unevenly spaced: {_show(times[i])} in row {numbers[i]} "
            f"follows {_show(times[i - 1])}, which is not a whole number of the usual steps"
        )
    if steps.sum() >= MAX_LENGTH:
        raise InputError(f"the times span more than the limit of {MAX_LENGTH:,} steps")
    positions = np.concatenate([[0], np.cumsum(steps)]).astype(int)
    if (gaps != steps * step).any():
        step = (ticks[-1] - ticks[0]) / positions[-1]
        step = step if unit == "number" else np.int64(round(step))
    series = np.full(positions[-1] + 1, np.nan)
    series[positions] = values
    return series, Clock(unit, ticks[0].item(), step.item(), shift, zone)


def _ticks(times: pd.Index) -> tuple[Unit, np.ndarray, int, str | None]:
    """The times as counts of the calendar unit in which they are evenly spaced."""
    if not isinstance(times, pd.DatetimeIndex):
        numbers = times.to_numpy()
        whole = (numbers == np.floor(numbers)).all() and np.abs(numbers).max() < 2**62
        return "number", numbers.astype(np.int64 if whole else float), 0, None
    zone = str(times.tz) if times.tz else None
    local = times.tz_localize(None).as_unit("us")
    gaps = np.diff(local.asi8)
    usual = np.quantile(gaps, 0.5, method="lower")
    if usual < DAY:  # hours run on through a change of the clocks; days follow the wall clock
        return "microsecond", times.as_unit("us").asi8, 0, zone

    def counted_in(unit: str) -> tuple[np.ndarray, int]:
        floors = local.to_numpy().astype(f"M8[{unit}]")
        return floors, int(np.median((local.to_numpy() - floors).astype(np.int64)))

    days, time_of_day = counted_in("D")
    if usual >= 28 * DAY and ((gaps % usual).any() or local.day.nunique() == 1):
        months, time_of_month = counted_in("M")
        if local.is_month_end.mean() > 0.5:
            return "month_end", months.astype(np.int64), time_of_day, zone
        return "month", months.astype(np.int64), time_of_month, zone
    if usual == DAY and len(times) > 10 and (local.day_of_week < 5).all():
        return "weekday", np.busday_count("1970-01-01", days), time_of_day, zone
    return "microsecond", local.asi8, 0, zone


def _show(time: object) -> str:
    return f"{time:.12g}" if isinstance(time, float) else str(time).removesuffix(" 00:00:00")
