"""How sorted times can be regular: even steps, opening hours, or days of the month."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from .clock import DAY, SECOND, SPANS, WEEK, YEAR, Clock, Unit
from .closed import open_slots
from .month_days import commonest_rules, dates_in

JITTER = 0.25
"""Of a step. A logger's times, or years written with few decimals, are a little off the grid."""
FULL = 0.75
"""The share of its slots that an uneven timetable must fill: any times fit a fine enough grid."""


class Fit(NamedTuple):
    clock: Clock
    positions: np.ndarray
    """Of each time, rising from 0."""
    exact: bool

    @property
    def length(self) -> int:
        return int(self.positions[-1]) + 1


def usual(gaps: np.ndarray) -> float:
    return np.quantile(gaps, 0.5, method="lower").item()


def off_grid(gaps: np.ndarray, step: float) -> np.ndarray:
    steps = np.rint(gaps / step)
    return (steps < 1) | (np.abs(gaps - steps * step) > JITTER * step)


def even(ticks: np.ndarray, unit: Unit) -> Fit | None:
    """Equal steps, some of them missing."""
    gaps = np.diff(ticks)
    step = usual(gaps)
    if off_grid(gaps, step).any():  # where most steps are missing, the usual gap is several steps
        step = pd.Series(gaps).mode()[0].item()
    if off_grid(gaps, step).any():
        return None
    steps = np.rint(gaps / step).astype(int)
    positions = np.concatenate([[0], np.cumsum(steps)])
    start, exact = ticks[0].item(), bool((gaps == steps * step).all())
    if not exact:
        step = (ticks[-1] - start).item() / positions[-1].item()
        if unit != "number":
            start, step = _rounded(ticks, positions, step)
    return Fit(Clock(unit, start, step), positions, exact)


def _rounded(ticks: np.ndarray, positions: np.ndarray, step: float) -> tuple[int, int]:
    """The start and the step that a jittery clock aims at: 60 seconds, not 59.998."""
    for span in (*SPANS.values(), 1000, 1):
        aim = round(step / span) * span
        if abs(aim - step) * positions[-1] <= JITTER * step or span == 1:
            break
    start = int(np.median(ticks - positions * aim))
    return round(start / SECOND) * SECOND if span > SECOND else start, aim


def on_the_wall_clock(ticks: np.ndarray) -> Iterator[Fit]:
    """Every calendar rule that these microseconds fit. Of equally good ones, the first is best."""
    gaps = np.diff(ticks)
    days, time_of_day = np.divmod(ticks, DAY)
    shift = int(usual(time_of_day))
    one_a_day = (np.diff(days) > 0).all()
    if one_a_day and usual(gaps) > 8 * DAY and (fit := _monthly(days, shift)):
        yield fit
    if fit := even(ticks, "local"):
        yield _without_closed_slots(fit, WEEK)
    if not (fit and fit.exact):
        # Uneven, but the same each week: Monday, Wednesday and Friday; or 8:00, 12:00 and 18:00.
        step = int(np.gcd.reduce(gaps, initial=DAY))
        finest = Fit(Clock("local", ticks[0].item(), step), (ticks - ticks[0]) // step, True)
        timetable = _without_closed_slots(finest, WEEK)
        repeats = len(ticks) >= 2 * len({slot % DAY for slot in timetable.clock.slots})
        if timetable.clock.slots and repeats and len(ticks) >= FULL * timetable.length:
            yield timetable
    # Once a day, at whatever hour.
    if one_a_day and (time_of_day != shift).any() and (fit := even(days * DAY + shift, "local")):
        yield _without_closed_slots(fit, WEEK)._replace(exact=False)


def _monthly(days: np.ndarray, shift: int) -> Fit | None:
    """Up to three days in each month, or one in every few months."""
    dates = days.astype("M8[D]")
    months = dates.astype("M8[M]").astype(int)
    rules = commonest_rules(dates, max(1, round(YEAR / 12 / DAY / usual(np.diff(days)))))
    if len(rules) == 1 and (np.diff(months) > 0).all():
        ticks = months
    else:  # a holiday may have moved a date, even into the next month
        span = np.arange((months[0] - 1) * len(rules), (months[-1] + 2) * len(rules))
        due = pd.Series(span, dates_in(span, rules)).sort_index()
        ticks = due[~due.index.duplicated()].reindex(dates, method="nearest").to_numpy()
    on_time = dates_in(ticks, rules) == dates
    if (np.diff(ticks) < 1).any() or (len(rules) > 1 and on_time.mean() <= 0.5):
        return None
    step = int(np.gcd.reduce(np.diff(ticks)))
    clock = Clock("month", ticks[0].item(), step, shift, days=rules)
    fit = Fit(clock, (ticks - ticks[0]) // step, bool(on_time.all()))
    fit = _without_closed_slots(fit, 12) if len(rules) == 1 else fit
    if step == usual(np.diff(ticks)) or len(ticks) >= FULL * fit.length:
        return fit
    # Quarters or years, of which some were reported a month late.
    rough = even(ticks, "number")
    if not rough:
        return None
    step = round(rough.clock.step)
    start = int(usual(ticks - rough.positions * step))
    return Fit(replace(clock, start=start, step=step), rough.positions, False)


def _without_closed_slots(fit: Fit, cycle: int) -> Fit:
    start, step = int(fit.clock.start), int(fit.clock.step)
    has_gaps = fit.length > len(fit.positions)
    # Finer steps than a second would make millions of slots.
    divides = DAY % step == 0 and step >= SECOND if cycle == WEEK else cycle % step == 0
    if not (has_gaps and divides):
        return fit
    ticks = start + fit.positions * step
    slots = open_slots(ticks, step, cycle)
    if len(slots) == cycle // step:
        return fit
    counts = ticks // cycle * len(slots) + np.searchsorted(slots, ticks % cycle)
    clock = replace(fit.clock, start=counts[0].item(), step=1, slots=tuple(slots.tolist()))
    return Fit(clock, counts - counts[0], fit.exact)
