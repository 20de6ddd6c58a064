"""What a trace records: assignments to arrays, each of which becomes one nest of loops."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .scalars import LOAD, Scalar, ancestry


class Untraceable(Exception):
    """The code does something that only the plain loop can do."""


def require(condition: object) -> None:
    if not condition:
        raise Untraceable


class Memory:
    """So many numbers of one network; if `by_pattern`, that many for each pattern."""

    def __init__(self, size: int, by_pattern: bool = False):
        self.size, self.by_pattern = size, by_pattern
        self.cells = np.empty(size, np.uint8)
        """Never read. NumPy works out its views, whose strides in bytes are ours in numbers."""


@dataclass(frozen=True, eq=False)
class Place:
    """An array in a memory."""

    memory: Memory
    cells: np.ndarray

    @property
    def offset(self) -> int:
        return self.cells.ctypes.data - self.memory.cells.ctypes.data

    def overlaps(self, other: Place) -> bool:
        return self.memory is other.memory and np.shares_memory(self.cells, other.cells)

    def equals(self, other: Place) -> bool:
        return self.cells.__array_interface__ == other.cells.__array_interface__


def loads(value: Scalar) -> dict[Scalar, Place]:
    return {scalar: scalar.operands[0] for scalar in ancestry(value) if scalar.instruction is LOAD}


class Assignment(NamedTuple):
    """target[i, j, …] = value, whose loads are broadcast to the target's shape."""

    target: Place
    value: Scalar
    fold: tuple[Callable[[Scalar, Scalar], Scalar], int] | None = None
    """The value has one more axis, of this length, which this function combines."""

    @property
    def sums_patterns(self) -> bool:
        return not self.target.memory.by_pattern and any(m.by_pattern for m in self.sources)

    @property
    def work(self) -> int:
        """Roughly the instructions that it runs."""
        elements = self.target.cells.size * (self.fold[1] if self.fold else 1)
        return elements * len(ancestry(self.value))

    @property
    def sources(self) -> set[Memory]:
        return {place.memory for place in loads(self.value).values()}


def needed(program: Iterable[Assignment], results: Collection[Memory]) -> list[Assignment]:
    """Without the assignments that have no bearing on the results."""
    wanted, kept = set(results), []
    for assignment in reversed(list(program)):
        if assignment.target.memory in wanted:
            wanted |= assignment.sources
            kept.append(assignment)
    return kept[::-1]


def around_patterns(
    program: Iterable[Assignment],
) -> tuple[list[Assignment], list[Assignment], list[Assignment]]:
    """What comes before one pass over a batch, what is done in it, and what has to wait for it."""
    before: list[Assignment] = []
    during: list[Assignment] = []
    after: list[Assignment] = []
    unready: set[Memory] = set()
    in_use: set[Memory] = set()
    for assignment in program:
        target, sources = assignment.target.memory, assignment.sources
        if target.by_pattern or assignment.sums_patterns:
            require(not sources & unready)  # it would take a second pass
            during.append(assignment)
        elif sources & unready or target in in_use:
            after.append(assignment)
        else:
            before.append(assignment)
            continue
        in_use |= {target, *sources}
        if not target.by_pattern:
            unready.add(target)
    return before, during, after
