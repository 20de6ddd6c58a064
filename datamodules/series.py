"""A series from Python: an array, a pandas Series or a DataFrame."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .errors import InputError
from .files.cells import kind_of
from .files.columns import ROW_NAMES, words_of
from .files.dates import date_readings
from .files.grid import MAX_LENGTH, Times, best_grid
from .files.numbers import LARGEST, without_codes
from .files.series_file import Series as Series
from .files.series_file import read_series

YEARS = (1500, 2200)


def from_values(
    given: ArrayLike | pd.Series | pd.DataFrame, missing: Sequence[str] | None = None
) -> Series:
    """A Series' index may give the times, as may a DataFrame's other columns."""
    if isinstance(given, pd.DataFrame):
        return _from_frame(given, missing)
    if isinstance(given, pd.Series) and isinstance(given.index, pd.MultiIndex):
        levels = [name or f"column {i}" for i, name in enumerate(given.index.names, start=1)]
        return _from_frame(
            given.rename_axis(levels).reset_index(name=given.name or "value"), missing
        )
    name = str(given.name) if isinstance(given, pd.Series) and given.name is not None else None
    values, notes = without_codes(_numbers(given), missing, name or "the series")
    readings = _time_readings(given.index) if isinstance(given, pd.Series) else []
    if not readings:
        return Series(values, name=name, notes=tuple(notes))
    grid = best_grid(readings, values, np.arange(len(values)))
    return Series(grid.values, grid.clock, name, tuple(notes))


def _numbers(given: ArrayLike | pd.Series) -> np.ndarray:
    if isinstance(given, pd.Series) and given.dtype.kind in "mM":
        raise InputError("the series must hold numbers, not times")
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
    return values


def _from_frame(frame: pd.DataFrame, missing: Sequence[str] | None) -> Series:
    """Typed times keep their zone by becoming the index. Any other frame is read as a file is."""
    typed = [d.kind in "mM" or isinstance(d, pd.PeriodDtype) for d in frame.dtypes]
    if len(typed) == 2 and sum(typed) == 1:
        times, values = (frame.iloc[:, typed.index(is_time)] for is_time in (True, False))
        return from_values(values.set_axis(pd.Index(times)), missing)
    if len(typed) == 1:
        return from_values(frame.iloc[:, 0], missing)
    is_indexed_by_time = frame.index.dtype.kind in "mM" or isinstance(frame.index, pd.PeriodIndex)
    return read_series(frame.reset_index() if is_indexed_by_time else frame, missing=missing)


def _time_readings(index: pd.Index) -> list[Times]:
    if isinstance(index, pd.PeriodIndex):
        index = index.to_timestamp()
    if index.dtype.kind in "iu" and _are_row_labels(index):
        return []
    if index.dtype.kind in "iufmM":
        if index.hasnans:
            raise InputError("the series' index has a missing time")
        return [Times.of(index)]
    cells = pd.Series([str(label) for label in index], name="index", dtype=object)
    if kind_of(cells) != "date":
        return []
    if len({getattr(label, "tzinfo", None) is None for label in index}) > 1:
        raise InputError("only some times of the series' index have a time zone")
    return date_readings(cells)


def _are_row_labels(index: pd.Index) -> bool:
    """What sorting or filtering a DataFrame leaves. Years, and even steps upwards, are times."""
    if len(index) < 2:
        return True
    steps = np.diff(index.to_numpy(float))
    is_even = steps[0] > 0 and (steps == steps[0]).all()
    are_years = YEARS[0] <= index.min() and index.max() <= YEARS[1]
    is_named = index.name and not re.fullmatch(ROW_NAMES, words_of(str(index.name)))
    return not (is_even or are_years or is_named or index.name == "t")
