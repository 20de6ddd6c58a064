"""Dates that a spreadsheet has misread, and stored as other dates."""

import numpy as np
import pandas as pd

from perceptron_lab.datamodules.errors import InputError

from .grid import SWAPPED, Times


def unscrambled(times: Times, name: str) -> Times:
    """A spreadsheet of another country swaps day and month wherever it can, and leaves the rest."""
    local = times.local
    if len(local) <= 12 or times.utc is not None:
        return times
    if _in_sequence(local) and not _are_months_in_january(local):
        return times
    if _in_sequence(swapped := _swapped(local)) and _has_few_gaps(swapped):
        return Times(swapped, order=SWAPPED)
    if _are_years_as_days(local):
        raise InputError(
            f"the dates in column {name} run by month, within one year: a spreadsheet seems to "
            f"have taken {local[0]:%b-%d} for a day. Write the years in full"
        )
    return times


def _swapped(local: pd.DatetimeIndex) -> pd.DatetimeIndex:
    can_swap = local.day <= 12
    parts = {"year": local.year, "month": local.day.where(can_swap), "day": local.month}
    days = pd.DatetimeIndex(pd.to_datetime(pd.DataFrame(parts), errors="coerce"))
    return (days + (local - local.normalize())).where(can_swap, local)


def _in_sequence(local: pd.DatetimeIndex) -> bool:
    return local.is_monotonic_increasing or local.is_monotonic_decreasing


def _has_few_gaps(local: pd.DatetimeIndex) -> bool:
    steps = np.abs(np.diff(local.normalize().unique().asi8))
    return bool(steps.mean() <= 2 * np.median(steps))


def _are_months_in_january(local: pd.DatetimeIndex) -> bool:
    """The firsts of the months or of the quarters, swapped, still run in sequence."""
    is_january = (local.month == 1).all() and np.ptp(local.year) > 0
    return bool(is_january and set(local.day) in ({*range(1, 13)}, {1, 4, 7, 10}))


def _are_years_as_days(local: pd.DatetimeIndex) -> bool:
    return np.ptp(local.year) == 0 and set(np.diff(12 * local.day + local.month)) in ({1}, {-1})
