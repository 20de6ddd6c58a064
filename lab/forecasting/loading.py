"""Opens a checkpoint of either format version as a `Model`."""

from pathlib import Path

import numpy as np

from . import checkpoint
from .backtest import Backtest, bridged
from .bands import NORMAL, SHARES, Band, measure_band
from .checkpoint import State, require_shape
from .classics.adjustment import Adjustment
from .classics.blend import Blend, Member
from .classics.methods import Autoregression, LastSeason, Smoothing
from .classics.seasons import Season
from .combination import Combination, Share
from .ensemble import Ensemble, series_from
from .limits import is_settled
from .model import CHECKED_STEPS, NO_NETWORKS, Model, checked_on_test
from .rollout import roll

METHODS = {kind._fields: kind for kind in (Smoothing, Autoregression, LastSeason)}
"""A stored method is known by its keys."""


def load(path: Path) -> Model:
    return checkpoint.read(path, _model)


def _model(state: State) -> Model:
    if state["format_version"] == 1:
        return _from_version_1(Ensemble.from_state(state))
    if (parts := state["combination"]) is None:
        return _of_networks(Ensemble.from_state(state))
    series, share, band = series_from(state), Share(**parts["share"]), Band(**parts["band"])
    values = series.values.copy()
    values[parts["ignored"]] = np.nan
    require_shape(share.weight, len(share.ahead))
    require_shape(band.spread, len(band.ahead))
    require_shape(band.shape, len(SHARES))
    _, _ = parts["needed"].shape
    has_networks = any(state[key] is not None for key in NO_NETWORKS)
    combination = Combination(
        None if parts["classics"] is None else _blend(parts["classics"], len(values)),
        Ensemble.from_state(state) if has_networks else None,
        share,
        parts["settled"],
        parts["guarded"],
    )
    blocks = state["horizon"], tuple(state["edges"])
    return Model(series, values, combination, band, parts["needed"], *blocks, parts["options"])


def _blend(state: State, length: int) -> Blend:
    adjustments = [
        Adjustment(**one | {"seasons": tuple(Season(**season) for season in one["seasons"])})
        for one in state["adjustments"]
    ]
    members = [
        Member(**one | {"method": METHODS[tuple(one["method"])](**one["method"])})
        for one in state["members"]
    ]
    blend = Blend(**state)._replace(adjustments=tuple(adjustments), members=tuple(members))
    require_shape(blend.weights, len(members), len(blend.ahead))
    (_,) = blend.closed.shape
    for adjustment in adjustments:
        require_shape(adjustment.seasonal, length - blend.start)
        require_shape(adjustment.shifts, length - blend.start)
        for season in adjustment.seasons:
            require_shape(season.profile, round(season.period))
    return blend


def _of_networks(networks: Ensemble) -> Model:
    """As `fit-mackey` and the sweeps save them. The band comes from the validation block."""
    values, (_, val, test, _) = networks.problem.series, networks.problem.edges
    combination = Combination(None, networks, Share.always(1), is_settled(values[val:]))
    backtest = Backtest.of(values[:test], val, min(CHECKED_STEPS, (test - val) // 2))
    band = measure_band(backtest, combination.paths(*backtest), combination.settled)
    return _checked(networks, combination, band)


def _from_version_1(networks: Ensemble) -> Model:
    """With that version's forecasts: gaps bridged by straight lines, no limits, and a symmetric
    band that at 90% holds that share of the validation block's errors."""
    values, (_, val, test, _) = networks.problem.series, networks.problem.edges
    origins = np.arange(max(val, networks.window), test)
    origins = origins[~np.isnan(values[origins - 1])]
    ahead = np.arange(1, min(500, max(1, (test - val) // 2)) + 1)
    backtest = Backtest(values[:test], origins[:: len(origins) // 400 + 1], ahead)
    widths = []
    for column in np.abs(
        backtest.targets() - roll(networks, bridged(values), *backtest[1:], None)
    ).T:
        errors = np.append(0, np.sort(column[~np.isnan(column)]))
        widths.append(errors[min(int(np.ceil(0.9 * len(errors))), len(errors) - 1)])
    shape = NORMAL / np.interp(0.95, SHARES, NORMAL)
    band = Band(ahead, np.maximum.accumulate(widths), 0.5, 0.0, 0.0, shape)
    combination = Combination(None, networks, Share.always(1), settled=False, guarded=False)
    return _checked(networks, combination, band)


def _checked(networks: Ensemble, combination: Combination, band: Band) -> Model:
    problem = networks.problem
    values, horizon, edges = problem.series, problem.horizon, problem.edges
    needed = checked_on_test(combination, band, values, edges[2])
    return Model(networks.series, values, combination, band, needed, horizon, edges)
