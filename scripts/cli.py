"""What all commands share: flags from a settings dataclass, one-line errors, and the output."""

import argparse
import atexit
import inspect
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, NoReturn, get_args, get_origin

from perceptron_lab import InputError
from perceptron_lab.engine.imports import lasting_imports
from perceptron_lab.scripts.terminal import (
    fail,
    handling,
    quick_exit,
    say,
    stop,
    stop_at_once,
    tensorboard_command,
)
from perceptron_lab.settings import Command, allowed_words, alternatives, option
lazy from perceptron_lab.engine.listeners import listening
lazy from perceptron_lab.experiments import runner
lazy from perceptron_lab.output import progress, run_folder


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        fail(f"error: {message} (see --help)", 2)

    def print_help(self, file: object = None) -> None:
        say(self.format_help().rstrip(), sys.stdout)


def parse(kind: type[Command], arguments: Sequence[str] | None, program: str | None) -> Command:
    """The parser collects text. The dataclass turns it into values, and checks them."""
    parser = Parser(program, description=kind.__doc__, allow_abbrev=False)
    # A command's own flags come before those that it inherits.
    order = [name for base in kind.__mro__ for name in inspect.get_annotations(base)]
    for item in sorted(fields(kind), key=lambda item: order.index(item.name)):
        hint, flag = get_args(item.type)
        if flag.python_only:
            continue
        if not item.kw_only:
            parser.add_argument(item.name, metavar=item.name.upper(), help=flag.help)
            continue
        main_type = alternatives(hint)[0]
        extra: dict[str, Any] = {"help": flag.help, "default": argparse.SUPPRESS}
        if main_type is bool:
            extra["action"] = "store_true"
        elif item.default is not None:
            values = item.default if isinstance(item.default, tuple) else [item.default]
            extra["help"] += f" (default: {' '.join(map(str, values))})"
        if get_origin(main_type) is tuple:
            extra["nargs"], main_type = "+", get_args(main_type)[0]
        if words := allowed_words(main_type, flag):
            extra["metavar"] = "|".join(words)
        parser.add_argument(option(item.name), **extra)
    return kind(**vars(parser.parse_args(arguments)))


@quick_exit()
def command(
    kind: type[Command], arguments: Sequence[str] | None = None, program: str | None = None
) -> None:
    """Parse, run, print. A user's mistake ends in one line and a non-zero exit."""
    try:
        settings = parse(kind, arguments, program)
        with handling(stop_at_once, signal.SIGINT, signal.SIGTERM):
            _load(settings)
        with handling(stop, signal.SIGTERM):
            _run(settings)
    except InputError as error:
        fail(f"error: {error}", 2)
    except (OSError, FloatingPointError, MemoryError) as error:
        fail(f"error: {str(error) or 'out of memory'}", 1)
    except KeyboardInterrupt:
        atexit.register(signal.signal, signal.SIGINT, signal.SIG_IGN)  # for an impatient second one
        stop(signal.SIGINT)


def _load(settings: Command) -> None:
    with lasting_imports():
        runner.experiment(settings.name)


def _run(settings: Command) -> None:
    folder = settings.out or run_folder.new_folder(Path("runs"), settings)
    hint = run_folder.FirstCurves(
        folder, lambda logs: say(f"Curves: {tensorboard_command(logs)}\n", sys.stdout)
    )
    try:
        with progress.Progress() as bar, listening(hint, bar):
            result = runner.run(replace(settings, out=folder))
    finally:
        if not settings.out:
            with suppress(OSError):
                folder.rmdir()  # succeeds only if the run left nothing
    say(f"{result}\n\nFiles: {folder}", sys.stdout)
