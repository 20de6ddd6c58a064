"""Loads large libraries quickly. Nothing here imports torch."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

from .signals import signals_deferred


@contextmanager
def lasting_imports(freeze: bool = True) -> Iterator[None]:
    """Torch and Lightning create a million objects that live until exit.

    Keeping the garbage collector off them saves a quarter of the start-up, and with `freeze`,
    which keeps it off them for good, most of the end.
    """
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
        if freeze:
            gc.freeze()
    finally:
        if was_enabled:
            gc.enable()


def load(module: str) -> None:
    """A command has frozen its objects already. A user's program keeps its own collectable."""
    if module not in sys.modules:
        with signals_deferred(), lasting_imports(freeze=gc.get_freeze_count() > 0):
            import_module(module)
