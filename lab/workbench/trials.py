"""The small seeded problems on which `check` compares a student's code with ours."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import torch

from perceptron_lab.models.activations import Unit
from perceptron_lab.models.network import Network, with_bias

from .recipe import Recipe
from .slips import LAYERED, Slip, planted

SHAPES = (((3, 5, 2), 7), ((2, 6, 4), 9), ((4, 2, 1), 6))
"""Sizes and patterns. With its biases no matrix is square, so a transposed one cannot pass."""

RATES = {"perceptron": 0.25, "delta": 0.03, "backprop": 0.1, "descent": 0.1}
"""Large enough for a slip of second order to show, and small enough for rounding not to grow."""

EPOCHS = (1, 4)

OVERFLOW = 720
"""Added to all net inputs of a softmax it changes nothing, but its exp is past float64."""


@dataclass(frozen=True)
class Task:
    """What the student's function is meant to do."""

    rule: str
    recipe: Recipe
    batch_size: int | None
    hidden: Unit
    output: Unit


@dataclass(frozen=True)
class Trial:
    task: Task
    weights: list[np.ndarray]
    X: np.ndarray
    T: np.ndarray
    epochs: int = 1
    remark: str = ""

    def ours(self, slips: Sequence[Slip] = ()) -> list[np.ndarray]:
        """The weights that our rule ends with, had it these slips."""
        task = self.task
        weights = [torch.from_numpy(W)[None] for W in self.weights]
        network = planted(Network, slips)(weights, task.hidden, task.output)
        rule = replace(task.recipe, kind=planted(task.recipe.kind, slips))(network)
        X, T = with_bias(torch.from_numpy(self.X)[None]), torch.from_numpy(self.T)[None]
        for _ in range(self.epochs):
            rule.epoch(X, T, task.batch_size)
        return [W[0].numpy() for W in rule.network.weights]

    def __str__(self) -> str:
        sizes = "-".join(map(str, [len(self.X), *map(len, self.weights)]))
        epochs = f"{self.epochs} epoch{'s' * (self.epochs > 1)}"
        return f"{epochs} of a {sizes} network on {self.X.shape[1]} patterns{self.remark}"


def rate_for(rule: str, batch_size: int | None) -> float:
    """The sum over a long batch needs a lower rate. A power of two keeps the perceptron exact."""
    is_summed = rule != "descent"
    return RATES[rule] / 2 ** (((batch_size or 1) // 8).bit_length() * is_summed)


def trials_for(task: Task) -> list[Trial]:
    """Every problem for one epoch, and then for several."""
    rng = np.random.default_rng(0)
    shapes = [shape for shape in SHAPES if shape[0][-1] > 1 or task.output != "softmax"]
    problems = [_problem(task, sizes, patterns, rng) for sizes, patterns in shapes]
    first = problems[0]
    if task.rule == "perceptron":
        zeros = [np.zeros_like(first.weights[0])]
        problems.append(replace(first, weights=zeros, remark=", from zero weights"))
    trials = [replace(problem, epochs=epochs) for epochs in EPOCHS for problem in problems]
    if task.output == "softmax":
        W, V = first.weights
        V = np.column_stack([V[:, :-1], V[:, -1] + OVERFLOW])
        trials.append(replace(first, weights=[W, V], remark=f", with net inputs near {OVERFLOW}"))
    return trials


def _problem(task: Task, sizes: Sequence[int], patterns: int, rng: np.random.Generator) -> Trial:
    if task.rule not in LAYERED:
        sizes = sizes[0], sizes[-1]
    batch = task.batch_size or 1
    if batch > 3:
        patterns += 2 * batch
    weights = [rng.normal(0, 0.6, (units, fan_in + 1)) for fan_in, units in pairwise(sizes)]
    X = rng.normal(size=(sizes[0], patterns))
    if task.rule == "perceptron":  # eighths add up exactly, so that a tie is one in float32 too
        weights, X = [np.round(8 * weights[0]) / 8], np.round(8 * X) / 8
    T = rng.choice([-1.0, 1.0], (sizes[-1], patterns))
    if task.output == "softmax":
        T = np.eye(sizes[-1])[:, rng.integers(sizes[-1], size=patterns)]
    return Trial(task, weights, X, T)
