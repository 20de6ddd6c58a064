"""One architecture on the Mackey–Glass series."""

import time
from dataclasses import replace

from perceptron_lab.assessment import HISTOGRAM_EPOCHS, assess
from perceptron_lab.datamodules.mackey_glass import mackey_glass
from perceptron_lab.datamodules.windows import Problem, lags_from
from perceptron_lab.result import Result
from perceptron_lab.settings.forecasting import FitMackey, Mackey
from perceptron_lab.sweep import Cell, sweep

FIRST_T = 301
"""By then the series has forgotten its start."""


def mackey_problem(settings: Mackey) -> Problem:
    """The clean series. By default t runs from 301 to 1500, in blocks of 800, 200 and 200."""
    lags, held_out = lags_from(settings.lags), settings.rows // 6
    first = max(FIRST_T, *lags) + settings.horizon
    end = first + settings.rows
    series = mackey_glass(
        end, settings.tau, settings.beta, settings.gamma, settings.power, settings.start
    )
    return Problem(series, lags, settings.horizon, (first, end - 2 * held_out, end - held_out, end))


def run(settings: FitMackey) -> Result:
    problem = replace(mackey_problem(settings), noise=settings.noise, noise_on=settings.noise_on)
    cell = Cell(problem, settings.layers, [settings.weight_decay])
    started = time.perf_counter()
    study = sweep([cell], settings, own_noise=False, snapshots=HISTOGRAM_EPOCHS)
    seconds = time.perf_counter() - started
    result = assess(study.pick(), problem, settings)
    result.summary["fit_seconds"] = seconds
    return result
