"""Every command, in the order of `--help`. Nothing here imports torch."""

import inspect
from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, Any

from perceptron_lab.settings import Command

if TYPE_CHECKING:
    from perceptron_lab.output.result import Result

EXPERIMENTS: dict[str, type[Command]] = {}


def register(name: str) -> Callable[..., Result]:
    """Makes a folder a command, and returns the function that runs it from Python.

    The folder `fit_bell` keeps its flags in the class `FitBell` of its `settings.py`.
    """
    module = import_module(f"{__package__}.{name}.settings")
    kind = EXPERIMENTS[name] = getattr(module, name.title().replace("_", ""))

    def call(*source: object, **settings: Any) -> Result:
        from .runner import run  # the package's `import *` would resolve a lazy import at once

        return run(kind(*source, **settings))

    call.__name__, call.__qualname__, call.__doc__ = name, name, kind.__doc__
    parameters = inspect.signature(kind).parameters.values()
    call.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
        [parameter.replace(annotation=parameter.empty) for parameter in parameters]
    )
    return call


fit_perceptron = register("fit_perceptron")
fit_two_layer = register("fit_two_layer")
fit_encoder = register("fit_encoder")
fit_bell = register("fit_bell")
fit_moons = register("fit_moons")
fit_mackey = register("fit_mackey")
sweep_optimizers = register("sweep_optimizers")
sweep_mackey = register("sweep_mackey")
sweep_layers = register("sweep_layers")
sweep_noise = register("sweep_noise")
fit_series = register("fit_series")
forecast = register("forecast")
fit_table = register("fit_table")
predict = register("predict")
register("report")
register("benchmark")
