"""A series with its time axis."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from perceptron_lab.datamodules.files.cells import LARGEST, date_readings, kind_of
from perceptron_lab.datamodules.files.clock import Clock, time_in_words
from perceptron_lab.datamodules.files.grid import MAX_LENGTH, Times, best_grid

from .errors import InputError


class Series(NamedTuple):
    values: np.ndarray
    """Oldest first, on an even grid, with NaN for each gap."""
    clock: Clock = Clock()
    name: str | None = None
    notes: tuple[str, ...] = ()
    """Sentences on how it was read: the sheet, the time columns, codes for missing values."""

    def trimmed(self) -> "Series":
        """From the first value to the last, without empty cells before or after."""
        present = np.flatnonzero(~np.isnan(self.values))
        first, last = (int(present[0]), int(present[-1])) if len(present) else (0, -1)
        values = self.values[first : last + 1]
        return self._replace(values=values, clock=self.clock.starting_at(first))

    def describe(self) -> str:
        """All that was understood, in plain sentences."""
        gaps = int(np.isnan(self.values).sum())
        text = f"Read {len(self.values) - gaps:,} values" + (
            f" of {self.name}" if self.name else ""
        )
        if self.clock != Clock():
            first, last = map(time_in_words, self.clock.at(np.array([0, len(self.values) - 1])))
            in_utc = " UTC" if self.clock.unit == "utc" and not self.clock.zone else ""
            text += f", from {first} to {last}{in_utc} in steps of {self.clock.pace()}"
        text += {0: ", with no gaps.", 1: ", with 1 gap."}.get(gaps, f", with {gaps:,} gaps.")
        if self.clock.zone_is_guessed:
            text += f" The clocks change as they do in {self.clock.zone}."
        return " ".join([text, *self.notes])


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
    return Series(*best_grid([*map(Times.of, readings)], values, np.arange(len(values)))[:2], name)


def _time_readings(index: pd.Index) -> list[pd.Index]:
    if isinstance(index, pd.PeriodIndex):
        index = index.to_timestamp()
    if isinstance(index, pd.DatetimeIndex) or index.dtype.kind in "iufm":
        if index.hasnans:
            raise InputError("the series' index has a missing time")
        return [index]
    cells = pd.Series(index.to_flat_index().map(str), name="index", dtype=str)
    return [*date_readings(cells)] if kind_of(cells.head(100)) == "date" else []
