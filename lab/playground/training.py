"""Training that can be paused between any two updates, altered, and wound back."""

import time
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
from torch import Tensor

from perceptron_lab.datamodules.patterns import Patterns
from perceptron_lab.engine.monitor import BLOW_UP
from perceptron_lab.engine.rule_loop import stack
from perceptron_lab.engine.shuffler import Shuffler
from perceptron_lab.models.measures import Measure, measure
from perceptron_lab.models.network import Network
from perceptron_lab.models.rule import Rule
from perceptron_lab.workbench.explanation import Explanation, explain

MOST_MARKS = 400
"""Past this every second mark is dropped, so memory stays level however long the play."""


class Setup(NamedTuple):
    """What may change while the weights stay."""

    rule: Callable[[Network], Rule]
    data: Mapping[str, Patterns]
    """`train`, then the sets that are only measured. Any of them may be empty."""
    measures: Mapping[str, Measure]
    """The first is the loss."""
    batch_size: int = 0
    """0 for all patterns at once."""
    bias: bool = True


class Mark(NamedTuple):
    """The networks at one moment."""

    epoch: int
    weights: Tensor  # (P, parameters)
    errors: Mapping[str, np.ndarray]  # (P,)


class Training:
    """A network for each seed. Left alone, the first learns exactly as `Net.train` has it."""

    def __init__(self, network: Network, seeds: range, setup: Setup):
        self.rule, self.seeds = setup.rule(network), seeds
        self.epoch, self.stride, self.count = 0, 1, -1
        self.marks: list[Mark] = []
        self.viewed: int | None = None
        """The mark that is shown in place of the present."""
        self.set_data(setup)
        self.marks.append(self.now())
        self.is_unaltered = True

    def set_data(self, setup: Setup) -> None:
        """The rule keeps its state, so a point can be dragged without a jolt."""
        self._resume()
        self.setup, self.is_unaltered, like = setup, False, self.rule.network.weights[0]
        self.sets = {
            name: [A.expand(len(self.seeds), -1, -1) for A in stack([data], setup.bias, like)[:2]]
            for name, data in setup.data.items()
            if data.inputs.size
        }
        if (count := setup.data["train"].inputs.shape[1]) != self.count:
            self.count, self.done = count, 0
            """The patterns of an epoch, and how many of this epoch's have been met."""
            self.shuffler = Shuffler(self.seeds, count)

    def set_rule(self, setup: Setup) -> None:
        self.set_data(setup)
        self.rule = setup.rule(self.rule.network)

    @property
    def batch(self) -> int:
        return min(self.setup.batch_size or self.count, self.count)

    def now(self) -> Mark:
        return self._measured(self.epoch, self.rule.network)

    def shown(self) -> Mark:
        """An earlier mark is measured again, since the points may have changed."""
        if self.viewed is None:
            return self.now()
        epoch, weights, _ = self.marks[self.viewed]
        return self._measured(epoch, self.rule.network.with_flat(weights))

    def diverged(self, mark: Mark) -> np.ndarray:
        """(P,), by the engine's measure."""
        first, loss = (next(iter(m.errors.values()), 0) for m in (self.marks[0], mark))
        return ~(loss <= BLOW_UP * np.maximum(first, 1)) | ~mark.weights.isfinite().all(1).numpy()

    def advance(self, updates: int, seconds: float = np.inf) -> None:
        """These updates, or fewer if the time is up or the first network diverges."""
        self._resume()
        deadline = time.perf_counter() + seconds
        for _ in range(updates):
            _, X, T = self._next(self.batch)
            self.rule.step(X, T)
            is_marked = self._count(X.shape[2])
            if time.perf_counter() > deadline or (is_marked and self.diverged(self.marks[-1])[0]):
                break

    def finish_epoch(self) -> None:
        self._resume()
        self.advance(-((self.done - self.count) // self.batch))

    def one_pattern(self, plain: Callable[[Network], Rule]) -> tuple[int, Explanation]:
        """An update from the next pattern alone, with its place among the training patterns.

        Amid larger batches the `plain` rule makes it, since their momentum would drown it.
        """
        self._resume()
        self.is_unaltered &= self.batch == 1
        rule = self.rule if self.batch == 1 else plain(self.rule.network)
        place, X, T = self._next(1)
        explanation = explain(rule, X, T)
        self.rule.network[:] = rule.network
        self._count(1)
        return place, explanation

    def view(self, index: int) -> None:
        """Show a mark, or past the last the present. Training goes on from what is shown."""
        self.viewed = max(index, 0) if index < len(self.marks) else None

    def _measured(self, epoch: int, network: Network) -> Mark:
        errors = {
            f"{name}_{kind}": values.numpy()
            for name, (X, T) in self.sets.items()
            for kind, values in measure(network, X, T, self.setup.measures).items()
        }
        return Mark(epoch, network.flat(), errors)

    def _resume(self) -> None:
        if self.viewed is None:
            return
        mark = self.marks[self.viewed]
        del self.marks[self.viewed + 1 :]
        self.rule = self.setup.rule(self.rule.network.with_flat(mark.weights))
        self.epoch, self.done, self.viewed, self.is_unaltered = mark.epoch, 0, None, False
        self.stride = max(1, min(self.stride, mark.epoch // len(self.marks)))

    def _next(self, size: int) -> tuple[int, Tensor, Tensor]:
        """The next patterns of this epoch, and where the first network's first one stands."""
        X, T = self.sets["train"]
        if not self.done:
            if size == self.count:
                return 0, X, T
            self.order = self.shuffler.deals[:, self.shuffler.next()]
        columns = self.order[:, self.done : self.done + size, None].mT  # (P, 1, size)
        x, t = (A.take_along_dim(columns, 2) for A in (X, T))
        return int(columns[0, 0, 0]), x, t

    def _count(self, patterns: int) -> bool:
        """True if these end an epoch that gets a mark."""
        self.done = (self.done + patterns) % self.count
        self.epoch += not self.done
        if self.done or self.epoch % self.stride:
            return False
        if len(self.marks) == MOST_MARKS:
            self.marks, self.stride = self.marks[::2], 2 * self.stride
        self.marks.append(self.now())
        return True
