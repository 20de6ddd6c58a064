"""From settings to a result: the one path that the commands and the Python API share."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from perceptron_lab.engine.imports import check_packed
from perceptron_lab.engine.listeners import listening
from perceptron_lab.engine.resources import check_device, one_core
from perceptron_lab.output import run_folder
from perceptron_lab.output.board import Board
from perceptron_lab.output.result import Result
from perceptron_lab.settings import Command


def experiment(name: str) -> Callable[[Any], Result]:
    """Imported on demand, so that an experiment pays only for the libraries that it uses."""
    check_packed(module := f"perceptron_lab.experiments.{name}.run")
    return import_module(module).run


def run(settings: Command) -> Result:
    """Run the experiment, and write its run folder if the settings name one."""
    check_device(getattr(settings, "device", "cpu"))
    function = experiment(settings.name)  # before `one_core`, which limits only what is loaded
    if not settings.out:
        with one_core():
            return function(settings)
    board = Board(settings.out / run_folder.EVENTS, {**settings.identity(), **settings.subject()})
    with run_folder.claim(settings.out, settings), one_core():
        with listening(board):
            result = function(settings)
        run_folder.save(result, settings.out, board)
    return result
