"""A neural-network laboratory that trains many small networks at once.

Each experiment is one function. It takes the command's flags as keywords, and returns a `Result`.
Torch and Lightning are imported on first use.
"""

from .datamodules.errors import InputError
from .experiments import registry
from .experiments.registry import *  # noqa: F403
lazy from .datamodules.series_datamodule import MackeyGlassDataModule, SeriesDataModule
lazy from .engine.early_stopping import PopulationEarlyStopping
lazy from .estimators import MLPClassifier, MLPRegressor, PerceptronClassifier
lazy from .forecasting.forecaster import Forecaster
lazy from .models.lightning_module import MLPModule
lazy from .output.result import Result
lazy from .workbench.check import check
lazy from .workbench.net import Net
lazy from .workbench.own_rule import Rule

__version__ = "0.2.0"

__all__ = [
    "Forecaster",
    "InputError",
    "MLPClassifier",
    "MLPModule",
    "MLPRegressor",
    "MackeyGlassDataModule",
    "Net",
    "PerceptronClassifier",
    "PopulationEarlyStopping",
    "Result",
    "Rule",
    "SeriesDataModule",
    "check",
]
__all__ += [name for name in registry.EXPERIMENTS if name in globals()]
