"""A neural-network laboratory that trains many small networks at once.

Each experiment is one function. It takes the command's flags as keywords, and returns a `Result`.
Torch and Lightning are imported on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .datamodules.errors import InputError as InputError
from .experiments import registry
from .experiments.registry import *  # noqa: F403

if TYPE_CHECKING:
    from .datamodules.series_datamodule import MackeyGlassDataModule as MackeyGlassDataModule
    from .datamodules.series_datamodule import SeriesDataModule as SeriesDataModule
    from .engine.early_stopping import PopulationEarlyStopping as PopulationEarlyStopping
    from .estimators import MLPClassifier as MLPClassifier
    from .estimators import MLPRegressor as MLPRegressor
    from .estimators import PerceptronClassifier as PerceptronClassifier
    from .forecasting.forecaster import Forecaster as Forecaster
    from .models.lightning_module import MLPModule as MLPModule
    from .output.result import Result as Result
    from .workbench.check import check as check
    from .workbench.net import Net as Net
    from .workbench.own_rule import Rule as Rule

__version__ = "0.2.0"

_HOMES = {
    "Forecaster": "forecasting.forecaster",
    "MLPClassifier": "estimators",
    "MLPModule": "models.lightning_module",
    "MackeyGlassDataModule": "datamodules.series_datamodule",
    "PopulationEarlyStopping": "engine.early_stopping",
    "SeriesDataModule": "datamodules.series_datamodule",
    "MLPRegressor": "estimators",
    "PerceptronClassifier": "estimators",
    "Result": "output.result",
    "Net": "workbench.net",
    "Rule": "workbench.own_rule",
    "check": "workbench.check",
}

__all__ = ["InputError", *_HOMES, *(name for name in registry.EXPERIMENTS if name in globals())]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
