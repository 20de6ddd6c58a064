"""What all commands share: flags from a settings dataclass, one-line errors, and the output."""

import argparse
import gc
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, Literal, NoReturn, get_args, get_origin

from perceptron_lab import InputError
from perceptron_lab.settings import Command, alternatives, option


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see --help)")


def parse(kind: type[Command], arguments: Sequence[str] | None, program: str | None) -> Command:
    """The parser collects text. The dataclass turns it into values, and checks them."""
    parser = Parser(program, description=kind.__doc__, allow_abbrev=False)
    # A command's own flags come before those that it inherits.
    order = [name for base in kind.__mro__ for name in vars(base).get("__annotations__", ())]
    for item in sorted(fields(kind), key=lambda item: order.index(item.name)):
        hint, flag = get_args(item.type)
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
        if get_origin(main_type) is Literal:
            extra["metavar"] = "|".join(get_args(main_type))
        parser.add_argument(option(item.name), **extra)
    return kind(**vars(parser.parse_args(arguments)))


def command(
    kind: type[Command], arguments: Sequence[str] | None = None, program: str | None = None
) -> None:
    """Parse, run, print. A user's mistake ends in one line and a non-zero exit."""
    signal.signal(signal.SIGTERM, _terminate)
    for stream in sys.stdout, sys.stderr:  # a Windows pipe lacks η and σ
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        _run(parse(kind, arguments, program))
    except InputError as error:
        _fail(f"error: {error}", 2)
    except (OSError, FloatingPointError, MemoryError) as error:
        _fail(f"error: {str(error) or 'out of memory'}", 1)
    except KeyboardInterrupt:
        _fail("interrupted: the run is not complete", 128 + signal.SIGINT)


def _run(settings: Command) -> None:
    # Torch and Lightning create a million objects that live until exit. Keeping the garbage
    # collector off them saves a quarter of the start-up, and most of the shut-down.
    gc.disable()
    from perceptron_lab.experiments import runner
    from perceptron_lab.output import progress, run_folder

    runner.experiment(settings.name)
    gc.freeze()
    gc.enable()

    progress.enabled.set(True)
    folder = settings.out or run_folder.new_folder(Path("runs"), settings.name)
    try:
        result = runner.run(replace(settings, out=folder))
    finally:
        if not settings.out:
            with suppress(OSError):
                folder.rmdir()  # succeeds only if the run left nothing
    print(f"{result}\n\nFiles: {folder}")
    if result.traces:
        print(f"Curves: tensorboard --logdir {settings.out or 'runs'}")


def _terminate(number: int, frame: object) -> NoReturn:
    _fail("terminated: the run is not complete", 128 + number)


def _fail(message: str, status: int) -> NoReturn:
    print(" ".join(message.splitlines()), file=sys.stderr)
    raise SystemExit(status)
