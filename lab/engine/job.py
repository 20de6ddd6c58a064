"""A job: networks of one shape, with the recipe for training them. Each loop has its own kind."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from .history import History
from .monitor import Measurement


class Size(NamedTuple):
    """What one network of a job takes, in numbers."""

    weights: int
    patterns: int
    data: int
    """All of its inputs and targets."""
    shares_data: bool
    working: int
    """The largest tensors of an update."""
    record: int
    """Its curves and snapshots."""
    work: float
    """Roughly the multiplications of its whole training."""
    overhead: float = 0
    """In the same unit, what a population costs however small it is."""
    divisible: bool = True
    """False if the networks must train as one population."""


@dataclass(frozen=True, kw_only=True)
class Job(ABC):
    """Holds no weights and no patterns. Those are made for each population, where it trains."""

    labels: pd.DataFrame
    """A row a network, with at least `seed`."""
    name: str = ""
    """Names each network's TensorBoard run from its labels, as in "{mode}, lr {lr:g}". Put first
    what differs. A run shows the median of its networks; a job without a name is not shown."""
    headline: bool = False
    """The command's one fit, whose training and validation curves share a chart."""
    snapshots: Collection[int] = ()
    """The epochs whose weights are kept."""

    def take(self, rows: np.ndarray) -> Self:
        return replace(self, labels=self.labels.iloc[rows])

    @abstractmethod
    def size(self) -> Size: ...

    @abstractmethod
    def train(self, device: str, tell: Callable[[Measurement], None]) -> History:
        """Train all of the networks as one population, and `tell` each measurement."""
