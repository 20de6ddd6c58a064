"""The forecasting problem that the Mackey–Glass commands share."""

from perceptron_lab.datamodules.mackey_glass import mackey_glass
from perceptron_lab.datamodules.windows import Problem, lags_from

from .settings import Mackey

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
