"""The loop of the hand-derived rules. It runs without autograd and without Lightning."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from perceptron_lab.datamodules.patterns import Patterns
from perceptron_lab.models.measures import Gauge, Measure
from perceptron_lab.models.network import Network, rows_of
from perceptron_lab.models.passes import CHUNK
from perceptron_lab.models.rule import Rule

from .history import History
from .job import Job, Size
from .monitor import Measurement, Monitor, Stopping
from .resources import one_thread
from .shuffler import Shuffler

Sets = Mapping[str, Sequence[Patterns]]
"""`train`, then any sets that are only measured: one for each network, or one for all."""
Errors = Callable[[Network], dict[str, Tensor]]


@dataclass(frozen=True, kw_only=True)
class RuleJob(Job):
    """The labels hold at least `seed` and `lr`. A `weight_decay` among them goes to the rule."""

    network: Callable[[pd.DataFrame], Network]
    """The untrained networks for some rows of the labels."""
    data: Callable[[pd.DataFrame], Sets]
    """Their data. The first and the last row stand for all in the job's size."""
    rule: Callable[..., Rule]
    measures: Mapping[str, Measure]
    """The first is the loss."""
    marks: Sequence[int]
    """The epochs at which to measure, from 0 to the last."""
    batch_size: int | None = None
    bias: bool = True
    shuffle: bool = True
    stopping: Stopping = field(default_factory=Stopping)
    train_sample: int | None = None
    """Measure the training curves on this many of the patterns, and not on all."""

    def size(self) -> Size:
        ends = self.labels.iloc[[0, -1]] if len(self.labels) > 1 else self.labels
        network, data = self.network(ends), self.data(ends)
        weights = network.flat().shape[1]
        units = sum(W.shape[2] for W in network.weights)
        counts = {name: max(one.inputs.shape[1] for one in sets) for name, sets in data.items()}
        patterns, height = counts["train"], sum(map(len, data["train"][0]))
        # Small batches are measured in chunks, which are larger, but only now and then.
        at_once = max(min(self.batch_size or patterns, patterns), min(CHUNK, patterns) // 10)
        curves = len(self.marks) * len(data) * len(self.measures)
        return Size(
            weights,
            patterns=patterns,
            data=height * sum(counts.values()),
            shares_data=len(data["train"]) == 1 and not self.batch_size,
            working=units * at_once,
            record=curves + len(self.snapshots) * weights,
            work=weights * (3 * patterns * self.marks[-1] + sum(counts.values()) * len(self.marks)),
        )

    @one_thread()
    @torch.inference_mode()
    def train(self, device: str, tell: Callable[[Measurement], None]) -> History:
        network = self.network(self.labels).to(device)
        whole = {
            name: stack(sets, self.bias, network.weights[0])
            for name, sets in self.data(self.labels).items()
        }
        rule = self._rule(network, whole["train"])
        monitor = Monitor(rule, self.stopping, self.snapshots)
        patterns = whole["train"].X.shape[2]
        shuffled = self.shuffle and (self.batch_size or patterns) < patterns
        shuffler = Shuffler(self.labels["seed"], patterns) if shuffled else None
        lessons = whole["train"].dealt(shuffler) if shuffler else whole["train"]
        shuffle = partial(shuffler.next, device) if shuffler else None
        epoch, running = 0, 0

        for mark in self.marks:
            if running != len(rule.rows):
                running = len(rule.rows)
                data = {name: stacked.of(rule.rows) for name, stacked in whole.items()}
                X, T, _ = lessons.of(rule.rows) if shuffler else data["train"]
                advance = rule.course(X, T, self.batch_size, shuffle)
                gauges = {name: self._gauge(name, stacked) for name, stacked in data.items()}
            advance(mark - epoch)
            epoch = mark
            tell(monitor.review(epoch, self.errors(rule, gauges), self.marks[-1]))
            if monitor.finished:
                break
        return monitor.history(self.labels)

    def _rule(self, network: Network, train: Stack) -> Rule:
        rates = self.labels["lr"].to_numpy()
        if "weight_decay" not in self.labels:
            return self.rule(network, rates)
        # The rule weighs λ against the mean over all columns, and padding would count among them.
        decays = self.labels["weight_decay"].to_numpy() * (1 - train.padding.cpu().numpy().ravel())
        return self.rule(network, rates, weight_decay=decays)

    def _gauge(self, name: str, data: Stack) -> Errors:
        X, T, padding = data
        if name == "train" and self.train_sample:
            X, T = X[:, :, : self.train_sample], T[:, :, : self.train_sample]
        gauge = Gauge(X, T, self.measures)
        if not padding.any():
            return gauge
        of_zeros, share = Gauge(0 * X[:, :, :1], 0 * T[:, :, :1], self.measures), padding.ravel()

        def without_padding(network: Network) -> dict[str, Tensor]:
            means, idle = gauge(network), of_zeros(network)
            return {k: ((means[k] - share * idle[k]) / (1 - share)).relu() for k in means}

        return without_padding

    def errors(self, rule: Rule, gauges: Mapping[str, Errors]) -> dict[str, Tensor]:
        """The curves' values by name, the training loss first."""
        return {
            f"{name}_{kind}": values
            for name, gauge in gauges.items()
            for kind, values in gauge(rule.network).items()
        }


class Stack(NamedTuple):
    """Data sets as one tensor. Shorter ones are padded with zero columns, which move no weight."""

    X: Tensor
    T: Tensor
    padding: Tensor  # (P, 1, 1): the share of the columns that are padding

    def of(self, rows: Tensor) -> Stack:
        return Stack(*(rows_of(A, rows) for A in self))

    def dealt(self, shuffler: Shuffler) -> Stack:
        return Stack(shuffler.dealt(self.X), shuffler.dealt(self.T), self.padding)


def stack(sets: Sequence[Patterns], bias: bool, like: Tensor) -> Stack:
    """With the type and the device of `like`."""
    counts = np.array([one.inputs.shape[1] for one in sets])
    width, (inputs, outputs) = counts.max(), map(len, sets[0])
    X, T = (torch.zeros(len(sets), rows, width, dtype=like.dtype) for rows in (inputs + 1, outputs))
    for x, t, count, one in zip(X.numpy(), T.numpy(), counts, sets, strict=True):
        x[:-1, :count], x[-1, :count], t[:, :count] = one.inputs, bias, one.targets
    padding = torch.from_numpy(1 - counts / width)[:, None, None]
    return Stack(X.to(like), T.to(like), padding.to(like))


def every(interval: int, epochs: int) -> list[int]:
    """Evenly spaced marks that include the first epoch and the last."""
    return [*range(0, epochs, interval), epochs]


def thinning(epochs: int, count: int) -> list[int]:
    """About `count` marks, dense at first, where learning is quick."""
    return [0, *np.unique(np.geomspace(1, epochs, count).round()).astype(int).tolist()]


def batch_limit(size: int | str) -> int | None:
    """`--batch-size` as a job takes it."""
    return None if size == "full" else int(size)
