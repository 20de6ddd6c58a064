"""Scores a user's forecaster beside its parts and two baselines, as far ahead as `--horizon`."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from perceptron_lab.datamodules.scaling import least_squares
from perceptron_lab.datamodules.windows import BLOCKS, Block, Problem
from perceptron_lab.output.labels import diverged
from perceptron_lab.output.statistics import median

from .assessment import beats, network_summary
from .backtest import bridged
from .ensemble import predictions
from .fitting import MOST_WINDOWS, Fit
from .network_share import Contribution, contribution

MOST_NUMBERS = 2_000_000
"""In the windows that are held at a time."""
BASELINES = ["persistence", "least squares"]
NO_NETWORK_SUMMARY = dict.fromkeys(
    ["test_mse_median", "test_mse_quartiles", "best_epoch_median", "optimizer"]
)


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
    problem = _as_observed(fit)
    blocks = {block: _predictions(fit, problem, block) for block in BLOCKS}
    errors = pd.DataFrame(
        {
            f"{block}_mse": (rows.drop(columns="target").sub(rows["target"], axis=0) ** 2).mean()
            for block, rows in blocks.items()
        }
    )
    test, networks = blocks["test"], _each_network(fit, problem)
    baseline = errors["test_mse"][BASELINES].idxmin()
    possible = len(problem.series) - max(problem.lags) - problem.horizon
    uses_networks = fit.model.combination.uses_networks
    added = contribution(fit.tested, problem.series, problem.edges[2]) if uses_networks else None
    summary = {
        **errors.bfill().loc["forecaster"],  # the classics use only the end of a long series
        **(network_summary(networks) if fit.search else NO_NETWORK_SUMMARY),
        "classics_test_mse": errors["test_mse"]["classics"],
        "persistence_test_mse": errors["test_mse"]["persistence"],
        "linear_test_mse": errors["test_mse"]["least squares"],
        "better_baseline": baseline,
        "beats_baseline": beats(test["forecaster"], test[baseline], test["target"]),
        "network_helps": bool(added and added.is_clear),
        "windows_left_out": possible - sum(len(problem.times(block)) for block in BLOCKS),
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


def _predictions(fit: Fit, problem: Problem, block: Block) -> pd.DataFrame:
    classics, networks, values = fit.tested.classics, fit.tested.networks, problem.series
    times = problem.times(block)
    if block != "test":  # of a long series, the newest are enough
        times = times[-MOST_WINDOWS:]
    origins, ahead = times - problem.horizon + 1, np.array([problem.horizon])
    slopes, intercept = least_squares(*problem.windows("train")[1:])
    classical, neural = np.full((len(times), 1), np.nan), np.zeros((len(times), 1))
    if classics and (reached := origins > classics.start).any():
        classical[reached] = classics.paths(values, origins[reached], ahead)
    columns = {"classics": classical[:, 0]}
    if networks:
        neural[:, 0] = _in_parts(networks.predict, problem, times)
        columns[f"networks (mean of {len(networks.network)})"] = neural[:, 0]
    columns = {
        "target": values[times],
        "forecaster": fit.tested.mixed(classical, neural, values, origins, ahead)[:, 0],
        **columns,
        "persistence": values[origins - 1],
        "least squares": _in_parts(lambda x: (slopes @ x + intercept)[0, 0], problem, times),
    }
    return pd.DataFrame(columns, times)


def _each_network(fit: Fit, problem: Problem) -> pd.DataFrame:
    if not fit.search:
        return pd.DataFrame()
    history, scaling, times = fit.search.history, fit.problem.scaling(), problem.times("test")
    errors = 0.0
    for part, inputs in _parts(problem, times, len(history.network)):
        errors += (
            (predictions(history.network, scaling, inputs[None]) - problem.series[part]) ** 2
        ).sum(1)
    return history.table.assign(
        test_mse=np.where(diverged(history.table), np.nan, errors / len(times))
    )


def _parts(
    problem: Problem, times: np.ndarray, copies: int = 1
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Some of the targets' positions at a time, and their windows, (lags, N)."""
    back = problem.horizon + np.array(problem.lags)[:, None]
    for part in np.array_split(times, 1 + len(times) * max(len(back), copies) // MOST_NUMBERS):
        yield part, problem.series[part - back]


def _in_parts(
    predict: Callable[[np.ndarray], np.ndarray], problem: Problem, times: np.ndarray
) -> np.ndarray:
    return np.concatenate([predict(inputs) for _, inputs in _parts(problem, times)])
