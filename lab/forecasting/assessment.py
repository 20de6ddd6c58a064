"""The last step of a forecasting fit: the only place where the test block is read."""

from collections import Counter
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from perceptron_lab.datamodules.files.clock import Clock
from perceptron_lab.datamodules.scaling import least_squares
from perceptron_lab.datamodules.windows import BLOCKS, Problem
from perceptron_lab.engine.history import History
from perceptron_lab.engine.lightning_loop import LM_DEFAULT_UP_TO
from perceptron_lab.output import board
from perceptron_lab.output.result import Figures, Result
from perceptron_lab.output.statistics import mean_interval, stretches
from perceptron_lab.output.style import BLOCK_NAMES

from . import figures as draw
from .ensemble import Ensemble, predictions
from .settings import Training

HISTOGRAM_EPOCHS = frozenset([0, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000])


def require_survivors(table: pd.DataFrame) -> None:
    if (table["status"] == "diverged").all():
        raise FloatingPointError("training diverged in every network: lower --lr or --weight-decay")


def with_test_errors(history: History, problem: Problem) -> pd.DataFrame:
    """Each network's test MSE on its own draw of the noise, and against the clean series."""
    noise_seeds = history.table["noise_seed"].tolist()
    if len(set(noise_seeds)) == 1:
        noise_seeds = noise_seeds[:1]
    times, inputs, targets = problem.windows("test", noise_seeds)
    predicted = predictions(history.network, problem.scaling(noise_seeds), inputs)
    predicted[(history.table["status"] == "diverged").to_numpy()] = np.nan
    errors = {"test_mse": _mse(predicted, targets[:, 0])}
    if problem.noise:
        errors["clean_test_mse"] = _mse(predicted, problem.series[times])
    return history.table.assign(**errors)


def assess(
    history: History,
    problem: Problem,
    settings: Training,
    clock: Clock | None = None,
    column: str | None = None,
) -> Result:
    """Make the networks' mean the forecaster, and score it beside the two baselines."""
    require_survivors(history.table)
    table = with_test_errors(history, problem)
    alive = replace(history, table=table).take(np.flatnonzero(table["status"] != "diverged"))
    observed = replace(problem, series=problem.observed([settings.seed], "test")[0], noise=0.0)
    scaling = problem.scaling([settings.seed])
    model = Ensemble(alive.network, scaling, observed, clock or Clock(), column)
    errors, test = _errors(model, problem, settings.seed, table)
    baseline = errors["model"][errors["test_mse"][2:].idxmin()]
    losses = test[["prediction", baseline]].sub(test["target"], axis=0) ** 2
    gain = mean_interval(stretches((losses[baseline] - losses["prediction"]).to_numpy()))
    test = test[["time", "target", "prediction"]]
    positions = test["time"].to_numpy()
    test["time"] = model.clock.at(positions)

    mean, _, persistence, linear = errors.to_dict("records")
    summary = {
        "test_mse": mean["test_mse"],
        "test_mse_median": table["test_mse"].median(),
        "test_mse_quartiles": table["test_mse"].quantile([0.25, 0.75]).tolist(),
        "train_mse": mean["train_mse"],
        "val_mse": mean["val_mse"],
        "persistence_test_mse": persistence["test_mse"],
        "linear_test_mse": linear["test_mse"],
        "better_baseline": baseline,
        "beats_baseline": gain.low > 0,
        "best_epoch_median": alive.table["best_epoch"].median(),
        "optimizer": table["optimizer"].iloc[0],
    }
    if problem.noise:
        summary["clean_test_mse"] = mean["clean_test_mse"]
    figures = Figures(
        series=partial(draw.series, model),
        learning_curves=partial(draw.learning_curves, alive),
        predictions=partial(draw.predictions, model, test),
        diagnostics=partial(draw.diagnostics, test, positions),
        weights=partial(draw.weights, alive),
    )
    return Result(
        settings,
        table,
        summary,
        _findings(table, summary, settings),
        {"errors": errors, "predictions": test},
        figures,
        traces=_traces(alive),
        model=model,
    )


def _errors(
    model: Ensemble, problem: Problem, seed: int, table: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The short table, and the forecaster's and the baselines' predictions on the test block."""
    slopes, intercept = least_squares(*problem.windows("train", [seed])[1:])
    columns = {}
    for block in BLOCKS:
        times, inputs, targets = problem.windows(block, [seed])
        rivals = np.stack(
            [
                model.predict(inputs[0]),
                problem.observed([seed], block)[0, times - problem.horizon],
                (slopes @ inputs + intercept)[0, 0],
            ]
        )
        columns[f"{block}_mse"] = _mse(rivals, targets[0])
    if problem.noise:
        columns["clean_test_mse"] = _mse(rivals, problem.series[times])
    errors = pd.DataFrame({c: np.insert(v, 1, table[c].median()) for c, v in columns.items()})
    mean = f"forecaster (mean of {len(model.network)})"
    errors.insert(0, "model", [mean, "median network", "persistence", "least squares"])
    test = pd.DataFrame(rivals.T, columns=["prediction", "persistence", "least squares"])
    return errors, test.assign(time=times, target=targets[0, 0])


def _findings(table: pd.DataFrame, summary: dict, settings: Training) -> dict[str, str]:
    low, high = summary["test_mse_quartiles"]
    endings = ", ".join(f"{n} {status}" for status, n in Counter(table["status"]).most_common())
    findings = {
        "spread": f"The middle half of the networks have a test MSE of {low:.2e} to {high:.2e}.",
        "stopping": f"Median best epoch: {summary['best_epoch_median']:g}. Endings: {endings}.",
    }
    if len(table) == 1:
        del findings["spread"]
    if settings.optimizer is None and summary["optimizer"] == "adam":
        findings["optimizer"] = (
            f"Trained with Adam: above {LM_DEFAULT_UP_TO} weights Levenberg–Marquardt is too slow."
        )
    return findings


def _traces(history: History) -> list[board.Trace]:
    """Runs that share a tag share a chart, so training and validation are two runs."""
    main = board.trace(history, "fit", curves=False)
    main.metrics = {**main.metrics, "final/test_mse": history.table["test_mse"].median()}
    stages = {epoch: history.at(epoch) for epoch in history.snapshots}
    stages[int(history.epochs[-1])] = history.network
    main.histograms = {
        f"weights/layer_{layer + 1}": {
            epoch: network.weights[layer].numpy() for epoch, network in stages.items()
        }
        for layer in range(len(history.network.weights))
    }
    curves = {BLOCK_NAMES[block]: history.band(f"{block}_mse") for block in ("train", "val")}
    return [main, *(board.Trace(n, {"curves/mse": band}) for n, band in curves.items())]


def _mse(predicted: np.ndarray, targets: np.ndarray) -> np.ndarray:
    return ((predicted - targets) ** 2).mean(-1)
