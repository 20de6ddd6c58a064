"""A series with its time axis."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from perceptron_lab.datamodules.files.cells import LARGEST, date_readings, kind_of
from perceptron_lab.datamodules.files.clock import MAX_LENGTH, Clock, best_grid

from .errors import InputError


class Series(NamedTuple):
    values: np.ndarray
    """Oldest first, on an even grid, with NaN for each gap."""
    clock: Clock = Clock()
    name: str | None = None

    def trimmed(self) -> "Series":
        """From the first value to the last, without empty cells before or after."""
        present = np.flatnonzero(~np.isnan(self.values))
        first, last = (int(present[0]), int(present[-1])) if len(present) else (0, -1)
        clock = replace(self.clock, start=self.clock.start + first * self.clock.step)
        return Series(self.values[first : last + 1], clock, self.name)


def from_values(given: ArrayLike | pd.Series) -> Series:
    """From an array, or from a pandas Series whose index holds dates or numbers."""
    if isinstance(given, pd.DataFrame) and given.shape[1] == 1:
        given = given.iloc[:, 0]
    try:
        values: np.ndarray = np.ma.array(given, float, copy=True).filled(np.nan)
    except (TypeError, ValueError) as error:
        raise InputError(f"the series must hold numbers: {error}") from None
    if values.ndim not in (1, 2) or values.size != len(values):
        raise InputError(f"the series must be one column of values, not of shape {values.shape}")
    if len(values) > MAX_LENGTH:
        raise InputError(f"the series is longer than the limit of {MAX_LENGTH:,} values")
    if (huge := np.abs(values := values.ravel()) > LARGEST).any():
        raise InputError(f"value {huge.argmax()} of the series is infinite or too large")
    if not isinstance(given, pd.Series):
        return Series(values)
    name = None if given.name is None else str(given.name)
    readings = _time_readings(given.index)
    if not readings:
        return Series(values, name=name)
    return Series(*best_grid(readings, values, range(len(values))), name)


def _time_readings(index: pd.Index) -> list[pd.Index]:
    if isinstance(index, pd.PeriodIndex):
        index = index.to_timestamp()
    if isinstance(index, pd.DatetimeIndex) or index.dtype.kind in "iuf":
        if index.hasnans:
            raise InputError("the series' index has a missing time")
        return [index]
    cells = pd.Series(index.to_flat_index().map(str), name="index", dtype=str)
    return [*date_readings(cells)] if kind_of(cells.head(100)) == "date" else []
