"""The regular time axis of a series: the time of each position, past and future."""

import calendar
import math
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from .month_days import dates_in, day_in_words

SECOND = 1_000_000  # microseconds, as are all spans of time here
MINUTE, HOUR, DAY, WEEK = 60 * SECOND, 3600 * SECOND, 86_400 * SECOND, 604_800 * SECOND
YEAR = 365.25 * DAY
SPANS = {"week": WEEK, "day": DAY, "hour": HOUR, "minute": MINUTE, "second": SECOND}
THURSDAY = 3  # the weekday of 1 January 1970, from which ticks are counted

Unit = Literal["number", "duration", "utc", "local", "month"]


@dataclass(frozen=True)
class Clock:
    """Position p of a series stands at the tick `start + p · step`.

    A tick is a plain number, a microsecond (of a duration, of UTC or of the wall clock), or one of
    the `days` of a month. With `slots`, only the ticks in them are counted.
    """

    unit: Unit = "number"
    start: float = 0
    step: float = 1
    shift: int = 0
    """Microseconds to add to each tick: its time of day."""
    zone: str | None = None
    zone_is_guessed: bool = False
    """The data changed to summer time as `zone` does, but named no zone. Nor do our times."""
    days: tuple[str, ...] = ()
    """The days of each month, as `month_days` names them."""
    slots: tuple[int, ...] = ()
    """The ticks of a week, or the months of a year, that occur. Empty if all do."""

    def at(self, positions: np.ndarray) -> pd.Index:
        """The times: numbers, durations or dates. Positions may lie outside the series."""
        ticks = self.start + np.asarray(positions) * self.step
        if self.unit == "number":
            return pd.Index(ticks.round(10), name="time")
        if self.unit == "duration":
            return pd.TimedeltaIndex(ticks.astype("m8[us]"), name="time")
        if self.slots:
            cycles, slot = np.divmod(ticks, len(self.slots))
            ticks = cycles * (12 if self.unit == "month" else WEEK) + np.array(self.slots)[slot]
        dates = dates_in(ticks, self.days) if self.unit == "month" else ticks.astype("M8[us]")
        return self._in_zone(
            pd.DatetimeIndex(dates + np.timedelta64(self.shift, "us"), name="time")
        )

    def _in_zone(self, times: pd.DatetimeIndex) -> pd.DatetimeIndex:
        if not self.zone:
            return times
        if self.unit == "utc":
            times = times.tz_localize("UTC").tz_convert(self.zone)
            return times.tz_localize(None) if self.zone_is_guessed else times
        summer = np.ones(len(times), bool)
        return times.tz_localize(self.zone, ambiguous=summer, nonexistent="shift_forward")

    def starting_at(self, position: int) -> Clock:
        return replace(self, start=self.start + position * self.step)

    def seasons(self) -> tuple[float, ...]:
        """The steps in a day, a week and a year, where two or more. Whole ones are ints."""
        periods: list[float] = []
        if self.unit == "month":
            periods = [len(self.slots) or 12 * len(self.days) / self.step]
        elif self.slots:
            _, daily = np.unique(np.array(self.slots) // DAY, return_counts=True)
            periods = [int(daily[0])] if (daily == daily[0]).all() else []
            periods += [len(self.slots), len(self.slots) * YEAR / WEEK]
        elif self.unit != "number":
            periods = [span / self.step for span in (DAY, WEEK, YEAR)]
        return tuple(int(p) if p == int(p) else float(p) for p in periods if p >= 2)

    def same_step(self, other: Clock) -> bool:
        """Whether a step means the same on both. Plain numbers say nothing against dates."""
        if "number" in (self.unit, other.unit):
            comparable = self.unit == other.unit and Clock() not in (self, other)
            return not comparable or math.isclose(self.step, other.step, rel_tol=0.01)
        same_slots = len(self.slots) == len(other.slots)
        return same_slots and math.isclose(self._mean_step(), other._mean_step(), rel_tol=0.01)

    def _mean_step(self) -> float:
        if self.unit == "month":
            return self.step * YEAR / (len(self.slots) or 12 * len(self.days))
        return WEEK / len(self.slots) if self.slots else self.step

    def pace(self) -> str:
        """The step in words, such as "1 hour" or "1 day (not on Sun)"."""
        if self.unit == "number":
            return f"{self.step:.4g}"
        if self.unit == "month":
            return self._monthly_pace()
        return self._weekly_pace() if self.slots else _span_in_words(self.step)

    def _monthly_pace(self) -> str:
        if len(self.days) > 1:
            step = f"{self.step:g}/{len(self.days)} month"
        else:
            step = _count(self.step, "month") if self.step % 12 else _count(self.step / 12, "year")
        remarks = [f"on {' and '.join(map(day_in_words, self.days))}"] * (self.days != ("1",))
        if self.slots:
            closed = [calendar.month_abbr[m + 1] for m in range(12) if m not in self.slots]
            remarks.append(f"not in {', '.join(closed)}")
        return _with_remarks(step, remarks)

    def _weekly_pace(self) -> str:
        days, times = np.divmod(np.array(self.slots) + self.shift, DAY)
        step = np.diff(self.slots, append=self.slots[0] + WEEK).min().clip(max=DAY)
        remarks = []
        if len(set(times)) * step < DAY:
            first, last = (f"{pd.Timestamp(t, unit='us'):%H:%M}" for t in (min(times), max(times)))
            remarks.append(f"{len(set(times))} times a day, from {first} to {last}")
        if closed := sorted(set(range(7)) - set((days + THURSDAY) % 7)):
            remarks.append(f"not on {', '.join(calendar.day_abbr[day] for day in closed)}")
        return _with_remarks(_span_in_words(int(step)), remarks or [f"{len(times)} times a week"])

    def state(self) -> dict[str, Any]:
        """Plain types, for a checkpoint."""
        return {**asdict(self), "days": list(self.days), "slots": list(self.slots)}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Clock:
        """The inverse of `state`. It also opens the clock of a version-1 checkpoint."""
        if "slots" not in state:
            state = state | _version_1_unit(state)
        lists: dict[str, Any] = {name: tuple(state.get(name, ())) for name in ("days", "slots")}
        return cls(**state | lists)


def _version_1_unit(state: dict[str, Any]) -> dict[str, Any]:
    runs_through_clock_changes = state["zone"] and state["step"] < DAY
    units: dict[str, dict[str, Any]] = {
        "number": {},
        "microsecond": {"unit": "utc" if runs_through_clock_changes else "local"},
        "weekday": {"unit": "local", "slots": [day * DAY for day in (0, 1, 4, 5, 6)]},
        "month": {"days": ["1"]},
        "month_end": {"unit": "month", "days": ["31"]},
    }
    return units[state["unit"]]


def time_in_words(time: object) -> str:
    return f"{time:.12g}" if isinstance(time, float) else str(time).removesuffix(" 00:00:00")


def _span_in_words(span: float) -> str:
    name = next((name for name, length in SPANS.items() if span % length == 0), "second")
    return _count(span / SPANS[name], name)


def _count(number: float, noun: str) -> str:
    return f"{number:g} {noun}" + ("" if number == 1 else "s")


def _with_remarks(text: str, remarks: list[str]) -> str:
    return f"{text} ({'; '.join(remarks)})" if remarks else text
