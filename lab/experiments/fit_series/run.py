"""Runs `fit-series`, from its settings to its result."""

import time
from itertools import count

import numpy as np

from perceptron_lab.datamodules.errors import InputError
from perceptron_lab.datamodules.files.series_file import read_series
from perceptron_lab.datamodules.series import Series
from perceptron_lab.datamodules.windows import BLOCKS, Problem, lags_from
from perceptron_lab.forecasting.assessment import HISTOGRAM_EPOCHS, assess
from perceptron_lab.forecasting.candidates import Candidate, train_candidates
from perceptron_lab.forecasting.choices import SeriesChoices
from perceptron_lab.forecasting.model_choice import QUIET_DECAY, choose
from perceptron_lab.output.labels import layers_label
from perceptron_lab.output.result import Result

from .settings import FitSeries

VALIDATION_SHARE, FEWEST_HELD_OUT, FEWEST_TRAINING = 0.15, 4, 15
MOST_WINDOWS = 10_000
"""Networks this small gain nothing from more training windows than these."""

FRAMES = {
    "levels": "what a linear fit to those values leaves",
    "changes": "what a linear fit to their differences from the newest leaves",
    "persistence": "the change from the newest value",
}


def run(settings: FitSeries) -> Result:
    return fit_values(read_series(settings.file, settings.column), settings)


def fit_values(series: Series, settings: SeriesChoices) -> Result:
    series = series.trimmed()
    problem = _problem(series.values, settings)
    started = time.perf_counter()
    chosen, candidates = choose(problem, settings)
    history = train_candidates([chosen], settings, snapshots=HISTOGRAM_EPOCHS).pick()
    seconds = time.perf_counter() - started

    result = assess(history, chosen.problem, settings, series.clock, series.name)
    result.tables["candidates"] = candidates
    gaps = int(np.isnan(series.values).sum())
    possible = len(series.values) - max(chosen.problem.lags) - settings.horizon
    complete = sum(len(chosen.problem.times(block)) for block in BLOCKS)
    result.summary |= {
        "fit_seconds": seconds,
        "column": series.name,
        "values": len(series.values) - gaps,
        "gaps": gaps,
        "windows_left_out": possible - complete,
        "lags": chosen.problem.lags,
        "frame": chosen.problem.frame,
        "layers": chosen.layers,
        "weight_decay": chosen.decays[0],
    }
    read = f"Read {result.summary['values']:,} values" + f" of {series.name}" * bool(series.name)
    if gaps:
        read += (
            f", with {gaps:,} gaps (empty cells or missing times): the "
            f"{result.summary['windows_left_out']:,} windows that touch one are left out"
        )
    verdict, result.summary["network_helps"] = _verdict(result, chosen)
    result.findings.pop("spread", None)
    result.findings = {
        "read": f"{read}.",
        "chosen": _choice(chosen),
        **result.findings,
        "verdict": verdict,
    }
    return result


def _edges(length: int, test_size: float) -> tuple[int, int, int, int]:
    test, val = (max(FEWEST_HELD_OUT, round(s * length)) for s in (test_size, VALIDATION_SHARE))
    return 0, length - test - val, length - test, length


def _problem(values: np.ndarray, settings: SeriesChoices) -> Problem:
    lags = lags_from(settings.lags or (0,))
    training = max(lags) + settings.horizon + max(FEWEST_TRAINING, 2 * len(lags))
    needed = next(n for n in count(training) if _edges(n, settings.test_size)[1] >= training)
    present = values[~np.isnan(values)]
    if len(present) < needed:
        raise InputError(f"the series has {len(present)} values, and at least {needed} are needed")
    if (present == present[0]).all():
        raise InputError(f"the series is constant, always {present[0]:g}: nothing to learn")
    edges = _edges(len(values), settings.test_size)
    problem = Problem(values, lags, settings.horizon, edges, most=MOST_WINDOWS)
    if (windows := len(problem.times("train"))) < FEWEST_TRAINING:
        raise InputError(
            f"gaps leave {windows} complete training windows, and {FEWEST_TRAINING} are needed"
        )
    return problem


def _choice(chosen: Candidate) -> str:
    lags = chosen.problem.lags
    recent = lags == lags_from([len(lags)]) and len(lags) > 1
    inputs = f"the last {len(lags)} values" if recent else f"lags {layers_label(lags)}"
    return (
        f"Using {inputs}, hidden layers {layers_label(chosen.layers)} and weight decay "
        f"{chosen.decays[0]:g}; the networks learn {FRAMES[chosen.problem.frame]}."
    )


def _verdict(result: Result, chosen: Candidate) -> tuple[str, bool]:
    """Skill is claimed only if the gain on the test block exceeds its interval."""
    summary = result.summary
    baseline = summary["better_baseline"]
    error = min(summary["persistence_test_mse"], summary["linear_test_mse"])
    if error <= 1e-20 * (result.tables["predictions"]["target"] ** 2).mean():
        return f"The network adds nothing here: {baseline} is already exact.", False
    ratio = np.sqrt(summary["test_mse"] / error)
    score = f"the test RMSE is {ratio:.3g} times that of {baseline}, the better baseline"
    if chosen.decays[0] == QUIET_DECAY:
        reason = "none clearly beat the linear part on validation, so it is decayed to silence"
        return f"The network adds nothing here: {reason}; {score}.", False
    if summary["beats_baseline"]:
        return f"The network helps: {score}.", True
    return f"The network adds nothing that the test block confirms: {score}.", False
