"""The forecasting problem that the Mackey–Glass commands share."""

from perceptron_lab.datamodules.mackey_glass import mackey_glass_problem
from perceptron_lab.datamodules.windows import Problem, lags_from

from .settings import Mackey


def mackey_problem(settings: Mackey) -> Problem:
    """The clean series."""
    generator = {
        name: getattr(settings, name) for name in ("tau", "beta", "gamma", "power", "start")
    }
    return mackey_glass_problem(
        lags_from(settings.lags), settings.horizon, settings.rows, **generator
    )
