"""Scores a forecasting fit: the only place where its test block is read."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from perceptron_lab.datamodules.files.clock import Clock
from perceptron_lab.datamodules.scaling import least_squares
from perceptron_lab.datamodules.windows import BLOCKS, Problem
from perceptron_lab.engine.history import History
from perceptron_lab.output.labels import diverged
from perceptron_lab.output.statistics import mean_interval, median, quartiles, stretches

from .ensemble import Ensemble, predictions


@dataclass(frozen=True)
class Assessment:
    model: Ensemble
    """The mean of the networks that did not diverge."""
    history: History
    """Of all the networks, with their test errors in its table."""
    errors: pd.DataFrame
    """By block: the forecaster, the median network, and the two baselines."""
    test: pd.DataFrame
    """`time`, `target` and `prediction`, indexed by the position in the series."""
    summary: dict[str, Any]
    seen: np.ndarray
    """The series with each block as the networks met it, which may differ in its noise."""


def with_test_errors(history: History, problem: Problem) -> pd.DataFrame:
    """Each network's test MSE on its own draw of the noise, and against the clean series."""
    noise_seeds = history.table["noise_seed"].tolist()
    if len(set(noise_seeds)) == 1 or not problem.noise:
        noise_seeds = noise_seeds[:1]
    times, inputs, targets = problem.windows("test", noise_seeds)
    predicted = predictions(history.network, problem.scaling(noise_seeds), inputs)
    predicted[diverged(history.table)] = np.nan
    errors = {"test_mse": _mse(predicted, targets[:, 0])}
    if problem.noise:
        errors["clean_test_mse"] = _mse(predicted, problem.series[times])
    return history.table.assign(**errors)


def assess(
    history: History, problem: Problem, clock: Clock | None = None, column: str | None = None
) -> Assessment:
    """Make the networks' mean the forecaster, and score it beside the two baselines."""
    table = with_test_errors(history, problem)
    history, draw = replace(history, table=table), [int(table["noise_seed"].iloc[0])]
    sound = history.sound()
    observed = replace(problem, series=problem.observed(draw, "test")[0], noise=0.0)
    model = Ensemble(sound.network, problem.scaling(draw), observed, clock or Clock(), column)
    errors, test = _errors(model, problem, draw, table)
    baseline = errors["model"][errors["test_mse"][2:].idxmin()]

    forecaster, _, persistence, linear = errors.to_dict("records")
    summary = {
        **{name: value for name, value in forecaster.items() if name != "model"},
        **network_summary(table),
        "persistence_test_mse": persistence["test_mse"],
        "linear_test_mse": linear["test_mse"],
        "better_baseline": baseline,
        "beats_baseline": beats(test["prediction"], test[baseline], test["target"]),
    }
    test = test.assign(time=model.clock.at(test.index.to_numpy()))
    seen = observed.series.copy()
    seen[: problem.edges[1]] = problem.observed(draw)[0, : problem.edges[1]]
    return Assessment(model, history, errors, test[["time", "target", "prediction"]], summary, seen)


def network_summary(table: pd.DataFrame) -> dict[str, Any]:
    return {
        "test_mse_median": median(table["test_mse"]),
        "test_mse_quartiles": list(quartiles(table["test_mse"])),
        "best_epoch_median": median_best_epoch(table),
        "optimizer": table["optimizer"].iloc[0],
    }


def median_best_epoch(table: pd.DataFrame) -> float:
    return float(table["best_epoch"][~diverged(table)].median())


def beats(predicted: pd.Series, rival: pd.Series, targets: pd.Series) -> bool:
    """Skill is claimed only if the gain in squared error exceeds its interval."""
    gains = (rival - targets) ** 2 - (predicted - targets) ** 2
    return mean_interval(stretches(gains.to_numpy())).low > 0


def _errors(
    model: Ensemble, problem: Problem, draw: list[int], table: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The short table, and the forecaster's and the baselines' predictions on the test block."""
    slopes, intercept = least_squares(*problem.windows("train", draw)[1:])
    columns = {}
    for block in BLOCKS:
        times, inputs, targets = problem.windows(block, draw)
        rivals = np.stack(
            [
                model.predict(inputs[0]),
                problem.observed(draw, block)[0, times - problem.horizon],
                (slopes @ inputs + intercept)[0, 0],
            ]
        )
        columns[f"{block}_mse"] = _mse(rivals, targets[0])
    if problem.noise:
        columns["clean_test_mse"] = _mse(rivals, problem.series[times])
    errors = pd.DataFrame({c: np.insert(v, 1, median(table[c])) for c, v in columns.items()})
    mean = f"forecaster (mean of {len(model.network)})"
    errors.insert(0, "model", [mean, "median network", "persistence", "least squares"])
    test = pd.DataFrame(rivals.T, times, ["prediction", "persistence", "least squares"])
    return errors, test.assign(target=targets[0, 0])


def _mse(predicted: np.ndarray, targets: np.ndarray) -> np.ndarray:
    return ((predicted - targets) ** 2).mean(-1)
