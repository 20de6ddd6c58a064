"""Every command, in the order of `--help`. Nothing here imports torch."""

from importlib import import_module

from perceptron_lab.settings import Command


def _settings(name: str) -> type[Command]:
    """The folder `fit_bell` keeps its flags in the class `FitBell` of its `settings.py`."""
    module = import_module(f"{__package__}.{name}.settings")
    return getattr(module, name.title().replace("_", ""))


NAMES = [
    "fit_perceptron",
    "fit_two_layer",
    "fit_encoder",
    "fit_bell",
    "fit_moons",
    "fit_mackey",
    "sweep_optimizers",
    "sweep_mackey",
    "sweep_layers",
    "sweep_noise",
    "fit_series",
    "forecast",
    "fit_table",
    "predict",
    "report",
    "benchmark",
]
EXPERIMENTS = {name: _settings(name) for name in NAMES}
