"""The progress bar. It shows only where a command has switched it on, and only on a terminal."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from tqdm import tqdm

enabled = ContextVar("progress enabled", default=False)
_report: ContextVar[Callable[[float], None] | None] = ContextVar("progress bar", default=None)


@contextmanager
def bar(label: str, tasks: int) -> Iterator[Callable[[], None]]:
    """Yields the function to call as each task ends."""
    if not enabled.get():
        yield lambda: None
        return
    done = 0
    layout = "{desc} {percentage:3.0f}%|{bar}| {elapsed}"
    with tqdm(total=tasks, desc=label, leave=False, disable=None, bar_format=layout) as meter:

        def show(fraction: float) -> None:
            meter.update(max(0, done + fraction - meter.n))

        def task_ended() -> None:
            nonlocal done
            done += 1
            show(0)

        token = _report.set(show)
        try:
            yield task_ended
        finally:
            _report.reset(token)


@contextmanager
def hidden() -> Iterator[None]:
    """No bar of their own for the steps of a larger task."""
    switch, report = enabled.set(False), _report.set(None)
    try:
        yield
    finally:
        enabled.reset(switch)
        _report.reset(report)


def within_task(fraction: float) -> None:
    """How far the task that runs in this process has come."""
    if show := _report.get():
        show(fraction)


def silence() -> None:
    """A forked worker must not draw on its parent's bar."""
    _report.set(None)
