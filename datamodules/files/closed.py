"""Slots that never occur, such as Sundays, nights or the winter months, told from chance gaps."""

import math

import numpy as np

from .clock import DAY, THURSDAY, WEEK

# A slot is closed if gaps at the rate seen elsewhere would leave it so empty this rarely.
SIGNIFICANCE = 0.01


def open_slots(ticks: np.ndarray, step: int, cycle: int) -> np.ndarray:
    """The ticks of a week or a year that occur. `ticks` are sorted, whole steps apart."""
    slots = np.arange(ticks[0] % step, cycle, step)
    counts = ticks // step
    seen = np.bincount(counts % len(slots), minlength=len(slots))
    cycles, rest = divmod(counts[-1] - counts[0] + 1, len(slots))
    chances = cycles + ((np.arange(len(slots)) - counts[0]) % len(slots) < rest)

    # A few days show the nights, and a few weeks the closed days and then Saturday's short hours.
    weekday = (slots // DAY + THURSDAY) % 7
    groupings = [slots % DAY // step, weekday] if cycle == WEEK else []
    is_open = np.ones(len(slots), bool)
    for group in [*groupings, np.arange(len(slots))]:
        is_open &= ~_never(group, seen, chances * is_open)
    is_weekend = weekday >= 5
    # One empty weekend is enough: nothing is more usual.
    if cycle == WEEK and step < DAY and not seen[is_weekend].any():
        both_days_passed = chances[is_weekend].all()
        is_open &= ~(is_weekend & both_days_passed)
    return slots[is_open]


def _never(group: np.ndarray, seen: np.ndarray, chances: np.ndarray) -> np.ndarray:
    """Whether each slot is in a group that stayed empty more often than chance explains."""
    most_chances = np.zeros(group.max() + 1)
    np.maximum.at(most_chances, group, chances)
    # Neighbouring slots fail together, so the hours of one Sunday count as one chance.
    hours_of_one_day = (np.diff(group) == 0).any()
    tries = most_chances if hours_of_one_day else np.bincount(group, chances)
    empty = (np.bincount(group, seen) == 0) & (tries >= 2)

    elsewhere = ~empty[group]
    gap_rate = 1 - seen[elsewhere].sum() / (chances[elsewhere].sum() + 1)
    groups, closed = len(empty), empty.sum()
    log_choices = (
        math.lgamma(groups + 1) - math.lgamma(closed + 1) - math.lgamma(groups - closed + 1)
    )
    log_chance = log_choices + tries[empty].sum() * math.log(gap_rate)
    return empty[group] & (log_chance < math.log(SIGNIFICANCE))
