"""Whoever wants to follow training as it happens: TensorBoard, the progress bar, a page."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

from .history import History
from .job import Job
from .monitor import Measurement


class Listener:
    """Hears of all training within `with listening(listener)`, wherever the training runs."""

    def started(self, populations: Sequence[Job]) -> None:
        """The jobs, cut into the populations that will train."""

    def measured(self, population: int, measurement: Measurement) -> None:
        """From the population with this place in the list."""

    def finished(self, jobs: Sequence[Job], histories: Sequence[History]) -> None:
        """Not called if training is interrupted."""


current: ContextVar[tuple[Listener, ...]] = ContextVar("listeners", default=())


def listening(*added: Listener) -> AbstractContextManager[None]:
    """A listener takes the place of an outer one of its class."""
    kinds = {type(listener) for listener in added}
    return _only(*(outer for outer in current.get() if type(outer) not in kinds), *added)


def unheard() -> AbstractContextManager[None]:
    """For training that is a mere step of something else."""
    return _only()


@contextmanager
def _only(*listeners: Listener) -> Iterator[None]:
    token = current.set(listeners)
    try:
        yield
    finally:
        current.reset(token)
