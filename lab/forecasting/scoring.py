"""Scores a user's forecaster beside its parts and two baselines, as far ahead as `--horizon`."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from perceptron_lab.datamodules.scaling import least_squares
from perceptron_lab.datamodules.windows import BLOCKS, Problem
from perceptron_lab.output.labels import diverged
from perceptron_lab.output.statistics import median

from .assessment import beats, network_summary
from .backtest import bridged
from .ensemble import predictions
from .fitting import Fit
from .groundwork import MOST_WINDOWS
from .network_share import Contribution, contribution

MOST_NUMBERS = 2_000_000
"""In the windows that are held at a time."""
BASELINES = ["persistence", "least squares"]
NETWORK_KEYS = ["test_mse_median", "test_mse_quartiles", "best_epoch_median", "optimizer"]


class Scores(NamedTuple):
    errors: pd.DataFrame
    """A row for the forecaster, each of its parts and each baseline; a column for each block."""
    test: pd.DataFrame
    """`target` and each row's prediction, indexed by the position in the series."""
    networks: pd.DataFrame
    """A row for each network, with its test error."""
    added: Contribution | None
    """By the networks on the test block, if they are used."""
    summary: dict[str, Any]


def score(fit: Fit) -> Scores:
    problem = linear = _as_observed(fit)
    if fit.search and not fit.tested.uses_networks:  # the baseline need not share useless lags
        linear = replace(problem, lags=fit.search.linear_lags)
    times = {block: np.intersect1d(problem.times(block), linear.times(block)) for block in BLOCKS}
    possible = len(problem.series) - max(*problem.lags, *linear.lags) - problem.horizon
    left_out = possible - sum(map(len, times.values()))

    columns = {}
    for block in BLOCKS:  # of a long series' earlier blocks, the newest values are enough
        scored = times[block] if block == "test" else times[block][-MOST_WINDOWS:]
        rows = _predictions(fit, problem, linear, scored)
        columns[f"{block}_mse"] = (
            rows.drop(columns="target").sub(rows["target"], axis=0) ** 2
        ).mean()
    errors, test = pd.DataFrame(columns), rows
    networks = _each_network(fit, problem, times["test"])
    uses_networks = fit.model.combination.uses_networks
    added = contribution(fit.tested, problem.series, problem.edges[2]) if uses_networks else None

    baseline = errors["test_mse"][BASELINES].idxmin()
    summary = {
        **errors.bfill().loc["forecaster"],  # the classics use only the end of a long series
        **(network_summary(networks) if fit.search else dict.fromkeys(NETWORK_KEYS)),
        "classics_test_mse": errors["test_mse"]["classics"],
        "persistence_test_mse": errors["test_mse"]["persistence"],
        "linear_test_mse": errors["test_mse"]["least squares"],
        "better_baseline": baseline,
        "beats_baseline": beats(test["forecaster"], test[baseline], test["target"]),
        "network_helps": bool(added and added.is_clear),
        "windows_left_out": left_out,
    }
    if fit.search:
        errors.loc["median network"] = [median(networks[column]) for column in errors]
        errors = errors.loc[[*errors.index.drop(BASELINES), *BASELINES]]
    return Scores(errors.reset_index(names="model"), test, networks, added, summary)


def _as_observed(fit: Fit) -> Problem:
    """Ignored values are bridged, so that a spike before the test block costs it no windows."""
    observed, test = fit.model.series.values, fit.problem.edges[2]
    values = np.append(bridged(fit.problem.series[:test]), observed[test:])
    return replace(fit.problem, series=np.where(np.isnan(observed), np.nan, values))


def _predictions(fit: Fit, problem: Problem, linear: Problem, times: np.ndarray) -> pd.DataFrame:
    classics, networks, values = fit.tested.classics, fit.tested.networks, problem.series
    origins, ahead = times - problem.horizon + 1, np.array([problem.horizon])
    classical, neural = np.full((len(times), 1), np.nan), np.zeros((len(times), 1))
    if classics and (reached := origins > classics.start).any():
        classical[reached] = classics.paths(values, origins[reached], ahead)
    parts = {"classics": classical[:, 0]}
    if networks:
        neural[:, 0] = _predicted(networks.predict, problem, times)
        parts[f"networks (mean of {len(networks.network)})"] = neural[:, 0]
    slopes, intercept = least_squares(*linear.windows("train")[1:])
    columns = {
        "target": values[times],
        "forecaster": fit.tested.mixed(classical, neural, values, origins, ahead)[:, 0],
        **parts,
        "persistence": values[origins - 1],
        "least squares": _predicted(lambda x: (slopes @ x + intercept)[0, 0], linear, times),
    }
    return pd.DataFrame(columns, times)


def _each_network(fit: Fit, problem: Problem, times: np.ndarray) -> pd.DataFrame:
    if not fit.search:
        return pd.DataFrame()
    network, table = fit.search.history.network, fit.search.history.table
    total = np.zeros(len(network))
    for targets, inputs in _windows(problem, times, len(network)):
        predicted = predictions(network, fit.search.networks.scaling, inputs[None])
        total += ((predicted - targets) ** 2).sum(1)
    return table.assign(test_mse=np.where(diverged(table), np.nan, total / len(times)))


def _predicted(
    predict: Callable[[np.ndarray], np.ndarray], problem: Problem, times: np.ndarray
) -> np.ndarray:
    return np.concatenate([predict(inputs) for _, inputs in _windows(problem, times)])


def _windows(
    problem: Problem, times: np.ndarray, networks: int = 1
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Targets (N,) and inputs (lags, N), a part at a time, which bounds the memory."""
    back = problem.horizon + np.array(problem.lags)[:, None]
    for part in np.array_split(times, 1 + len(times) * max(len(back), networks) // MOST_NUMBERS):
        yield problem.series[part], problem.series[part - back]
