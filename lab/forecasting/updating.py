"""Measures a forecaster's band, and carries a fitted forecaster over to newer values."""

from dataclasses import replace

import numpy as np

from perceptron_lab.datamodules.errors import InputError
from perceptron_lab.datamodules.files.clock import Clock
from perceptron_lab.datamodules.series import Series

from .bands import Band, measure_band
from .classics.blend import FURTHEST
from .classics.closed import closed_places, only_open
from .classics.fit import Classics, fit_classics
from .classics.regimes import FEWEST_VALUES
from .combination import Combination, Share
from .model import Model
from .rollout import is_stable

MOST_GAPS = 0.2
"""With more, rows have a step of their own, as weekdays have among days."""


def band_for(combination: Combination, classics: Classics, unseen: int) -> Band:
    """Networks flatter themselves where they were trained, so they are tried from `unseen` on."""
    test = (
        classics.backtest_from(unseen, FURTHEST) if combination.uses_networks else classics.backtest
    )
    forecasts, blend = combination.paths(*test), classics.blend
    # Closed days are forecast exactly, and would narrow the band of the open ones.
    closed = closed_places(classics.values[blend.start :], blend.periods, alone=True)
    test = test._replace(values=only_open(test.values, np.roll(closed, blend.start)))
    is_measured = ~np.isnan(test.targets()).all(0)
    test = test._replace(ahead=test.ahead[is_measured])
    return measure_band(test, forecasts[:, is_measured], combination.settled)


def updated(model: Model, series: Series) -> Model:
    """The classics are fitted anew, which is quick. The networks and their share stay."""
    if np.array_equal(series.values, model.series.values, equal_nan=True):
        return replace(model, series=series)
    combination = model.combination
    networks = combination.networks if combination.uses_networks else None
    needed = max(networks.window if networks else 0, FEWEST_VALUES if combination.classics else 0)
    if (present := np.count_nonzero(~np.isnan(series.values))) < needed:
        raise InputError(f"the series has {present} values, and this model needs at least {needed}")
    if not combination.classics:
        return replace(model, series=series, values=series.values)

    classics = fit_classics(series.values, series.clock.seasons(), model.options["season"])
    combination = combination._replace(classics=classics.blend, settled=classics.blend.settled)
    if networks and (
        classics.blend.has_ceased(classics.values)
        or not is_stable(networks, classics.values, combination.settled)
    ):
        combination = combination._replace(share=Share.always(0))
    band = band_for(combination, classics, len(series.values) // 2)
    return replace(model, series=series, values=classics.values, combination=combination, band=band)


def on_clock_of(old: Series, new: Series) -> Series:
    """A few new rows show too little of their clock: a week hides that Sundays never occur.

    So they take the old one, if their times follow each other on it. Otherwise they are unchanged.
    """
    present = np.flatnonzero(~np.isnan(new.values))
    axis = old.clock.at(np.arange(_reach(old) + len(present)))
    [places] = np.nonzero(axis.isin(new.clock.at(present)))
    if new.clock == Clock() or not 0 < len(places) == len(present):
        return new
    if (length := np.ptp(places) + 1) - len(places) > max(1, MOST_GAPS * length):
        return new
    values = np.full(length, np.nan)
    values[places - places[0]] = new.values[present]
    return new._replace(values=values, clock=old.clock.starting_at(int(places[0])))


def _reach(old: Series) -> int:
    """The position before which new values have to begin, to continue these."""
    return 3 * len(old.values) // 2


def joined(old: Series, new: Series) -> Series:
    """If the new values begin within the old ones or soon after, the old ones fill in the rest.

    The result ends where the new values do, unless they are only a few corrections.
    """
    if new.clock == Clock():
        return new
    times, axis = new.clock.at(np.arange(len(new.values))), old.clock.at(np.arange(_reach(old)))
    if len(old.clock.days) == len(new.clock.days) == 1:  # a month is the same on any of its days
        [starts] = np.nonzero((axis.year == times[0].year) & (axis.month == times[0].month))
    else:
        [starts] = np.nonzero(axis == times[0])
    if not len(starts):
        return new
    # An hour comes twice when the clocks go back, and the old values may not have shown that.
    agreeing = [at for at in starts if old.clock.at(at + np.arange(len(times))).equals(times)]
    start = int([*agreeing, *starts][0])
    end = start + len(new.values)
    are_corrections = bool(np.count_nonzero(~np.isnan(new.values)) < FEWEST_VALUES)
    values, known = np.full((2, max(end, len(old.values) * are_corrections)), np.nan)
    values[start:end], known[: len(old.values)] = new.values, old.values[: len(known)]
    overlap = np.isnan(values[start : min(end, len(old.values))])
    if 2 * overlap.sum() < len(overlap):  # in a full copy, a gap is a value that was struck out
        known[start:end] = np.nan
    clock = old.clock if agreeing else new.clock.starting_at(-start)
    return new._replace(values=np.where(np.isnan(values), known, values), clock=clock)
