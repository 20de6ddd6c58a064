"""A neural-network laboratory that trains many small networks at once.

Each experiment is one function. It takes the command's flags as keywords, and returns a `Result`.
Torch and Lightning are imported on first use.
"""

import inspect
from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, Any

from .datamodules.errors import InputError
from .settings import forecasting, handouts
from .settings.flags import Command

if TYPE_CHECKING:
    from .estimators import MLPClassifier, MLPRegressor, PerceptronClassifier
    from .forecaster import Forecaster
    from .result import Result

__version__ = "0.1.0"
__all__ = [
    "Forecaster",
    "InputError",
    "MLPClassifier",
    "MLPRegressor",
    "PerceptronClassifier",
    "Result",
    "fit_bell",
    "fit_encoder",
    "fit_mackey",
    "fit_moons",
    "fit_perceptron",
    "fit_series",
    "fit_two_layer",
    "forecast",
    "sweep_mackey",
    "sweep_noise",
]


def _function(kind: type[Command]) -> Callable[..., "Result"]:
    def call(*source: object, **settings: Any) -> "Result":
        from .runner import run

        return run(kind(*source, **settings))

    call.__name__, call.__qualname__, call.__doc__ = kind.name, kind.name, kind.__doc__
    parameters = inspect.signature(kind).parameters.values()
    call.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
        [parameter.replace(annotation=parameter.empty) for parameter in parameters]
    )
    return call


fit_perceptron = _function(handouts.FitPerceptron)
fit_two_layer = _function(handouts.FitTwoLayer)
fit_encoder = _function(handouts.FitEncoder)
fit_bell = _function(handouts.FitBell)
fit_moons = _function(handouts.FitMoons)
fit_mackey = _function(forecasting.FitMackey)
sweep_mackey = _function(forecasting.SweepMackey)
sweep_noise = _function(forecasting.SweepNoise)
fit_series = _function(forecasting.FitSeries)
forecast = _function(forecasting.Forecast)


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = {"Forecaster": "forecaster", "Result": "result"}.get(name, "estimators")
    return getattr(import_module(f".{module}", __name__), name)
