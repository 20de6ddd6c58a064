"""Loads large libraries quickly. Nothing here imports torch."""

import atexit
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.util import find_spec
from threading import Thread

from perceptron_lab.datamodules.errors import InputError


@contextmanager
def lasting_imports(freeze: bool = True) -> Iterator[None]:
    """Torch and Lightning create a million objects that live until exit.

    Keeping the garbage collector off them saves a quarter of the start-up. `freeze` keeps it off
    them for good.
    """
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
        if freeze:
            gc.freeze()
            atexit.register(gc.unfreeze)  # or Triton, which torch loads, reports them as leaks
    finally:
        if was_enabled:
            gc.enable()


def check_packed(module: str) -> None:
    """A report's ZIP holds only the code that its chapters need."""
    if not find_spec(module):
        raise InputError("a report's code lacks this command: install the whole package")


def load(module: str) -> None:
    """In a thread, so that Ctrl-C is answered at once and leaves no module half imported.

    A command has frozen its objects already. A user's program keeps its own collectable.
    """
    if module not in sys.modules:
        with lasting_imports(freeze=gc.get_freeze_count() > 0):
            (loader := Thread(target=import_module, args=[module])).start()
            loader.join()
