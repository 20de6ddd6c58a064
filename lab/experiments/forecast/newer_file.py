"""`forecast --data`: reads the file as the fit's was read, and joins it to the fit's series."""

import shlex
from dataclasses import fields, replace
from pathlib import Path

import numpy as np

from perceptron_lab.datamodules.errors import InputError
from perceptron_lab.datamodules.files.cells import folded
from perceptron_lab.datamodules.series import Series
from perceptron_lab.forecasting.model import RECENT, Model
from perceptron_lab.forecasting.updating import joined, on_clock_of
from perceptron_lab.reading import SeriesReading

from .settings import Forecast

READING_FLAGS = [item.name for item in fields(SeriesReading)]
OTHER_UNIT = 50
"""Units differ by a hundred or a thousand, and a series may halve or double besides."""


def with_newer_file(model: Model, file: Path, settings: Forecast) -> tuple[Series, str]:
    """The series to continue, and what was understood."""
    old, new = model.series, _read(model, file, settings)
    if not (_same_name(old, new) and _same_rows(model, settings)):
        return new, new.describe()
    if (whole := joined(old, new)) is not new:
        _check_unit(old, new, file)
    return whole, new.describe() + _kept(old, new, whole)


def _check_offsets(old: Series, new: Series, file: Path) -> None:
    """Local times would be taken for UTC, and every season would shift by some hours."""
    if old.clock.unit != "utc" or old.clock.zone or new.clock.unit != "local":
        return
    axis = old.clock.at(np.arange(len(old.values) + 1))
    at = axis.get_indexer(new.clock.at(np.arange(len(new.values))))
    shared = np.flatnonzero((at >= 0) & (at < len(old.values)))
    agrees = len(shared) and np.mean(old.values[at[shared]] == new.values[shared]) > 0.5
    if not agrees and at[0] != len(old.values):
        raise InputError(
            f"the fit's times are in UTC, and those of {file} have no offset: add it, as in "
            "13:00+02:00, or 13:00Z for UTC"
        )


def _check_unit(old: Series, new: Series, file: Path) -> None:
    """Joined to the old values, a fraction for a percentage would pass for a collapse."""
    before, now = (np.abs(s.values[np.abs(s.values) > 0]) for s in (old, new))
    if min(len(before), len(now)) < 3:  # a day or two may be an outage
        return
    ratio = np.median(now[:RECENT]) / np.median(before[-RECENT:])
    is_steady = before[-RECENT:].max() < 10 * before[-RECENT:].min()
    is_unheard_of = now.max() < before.min() or now.min() > before.max()
    if is_steady and is_unheard_of and max(ratio, 1 / ratio) > OTHER_UNIT:
        raise InputError(
            f"{file} seems to be in another unit: its values are about {np.median(now):,.4g}, and "
            f"the fit's last about {np.median(before[-RECENT:]):,.4g}. If they are right, "
            "run fit-series on the whole series"
        )


def _kept(old: Series, new: Series, whole: Series) -> str:
    """What the fit's series adds to the file, and what of it is left out."""
    others, unused = len(whole.values) - len(new.values), len(old.values) - len(whole.values)
    text = f" The fit's series gives the other {others:,} steps." if others else ""
    if unused > 0 and whole is not new:
        text += f" The forecast begins after the file, without the fit's last {unused:,} steps."
    return text


def _read(model: Model, file: Path, settings: Forecast) -> Series:
    """As the fit's file was read, wherever no flag says otherwise."""
    stored = {name: value for name, value in model.options.items() if name in READING_FLAGS}
    reading = replace(settings, **{k: v for k, v in stored.items() if getattr(settings, k) is None})
    old = model.series
    new = reading.read_series(file, old._replace(order=model.options.get("date_order", "")))
    new = new.trimmed()
    if not len(new.values):
        raise InputError(f"{file} holds 0 values: its column {new.name or 'of values'} is empty")
    _check_offsets(old, new, file)
    if len(new.values) == 1 or not old.clock.same_step(new.clock):
        new = on_clock_of(old, new)
    if len(new.values) > 1 and not old.clock.same_step(new.clock):
        raise InputError(
            f"{file} has a step of {new.clock.pace()}, "
            f"and the model was fitted to {old.clock.pace()}"
        )
    if settings.column is None and not _same_name(old, new):
        raise InputError(
            f"{file} holds {new.name}, and the model was fitted to {old.name}: "
            f"to forecast it all the same, add --column {shlex.quote(str(new.name))}"
        )
    return new._replace(name=new.name or old.name)


def _same_name(old: Series, new: Series) -> bool:
    return not (old.name and new.name) or folded(old.name) == folded(new.name)


def _same_rows(model: Model, settings: Forecast) -> bool:
    return settings.where is None or list(settings.where) == model.options.get("where")
