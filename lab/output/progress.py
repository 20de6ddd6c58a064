"""The progress bar. It shows only where a command has switched it on, and only on a terminal."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager

import numpy as np
from tqdm import tqdm

from perceptron_lab.engine import listeners
from perceptron_lab.engine.history import History
from perceptron_lab.engine.job import Job
from perceptron_lab.engine.monitor import Measurement

LAYOUT = "{desc} {percentage:3.0f}%|{bar}| {elapsed}"
tqdm.monitor_interval = 0  # its thread could hold a lock while workers are forked


@contextmanager
def bar(label: str, steps: int) -> Iterator[Callable[..., object]]:
    """Yields the function to call as each step ends, or with a share of a step."""
    if not any(isinstance(listener, Progress) for listener in listeners.current.get()):
        yield lambda share=1: None
        return
    with tqdm(
        total=steps, desc=label, leave=False, disable=None, miniters=0, bar_format=LAYOUT
    ) as meter:
        yield lambda share=1: meter.update(min(share, steps - meter.n))


class Progress(listeners.Listener, ExitStack):
    """Shows how far training has come. As a context, it clears the bar after an error too."""

    def started(self, populations: Sequence[Job]) -> None:
        self.done = np.zeros(len(populations))
        self.advance = self.enter_context(bar("training", len(populations)))

    def measured(self, population: int, measurement: Measurement) -> None:
        self.advance(max(0, measurement.done - self.done[population]))
        self.done[population] = measurement.done

    def finished(self, jobs: Sequence[Job], histories: Sequence[History]) -> None:
        self.close()
