"""From settings to a result: the one path that the commands and the Python API share."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from . import run_folder
from .compute import check_device
from .result import Result
from .settings.flags import Command


def experiment(name: str) -> Callable[[Any], Result]:
    """Imported on demand, so that an experiment pays only for the libraries that it uses."""
    return import_module(f"perceptron_lab.experiments.{name}").run


def run(settings: Command) -> Result:
    """Run the experiment, and write its run folder if the settings name one."""
    check_device(getattr(settings, "device", "cpu"))
    if settings.out is None:
        return experiment(settings.name)(settings)
    with run_folder.claim(settings.out, settings):
        result = experiment(settings.name)(settings)
        run_folder.save(result, settings.out)
    return result
