"""Sample weights, without a second loss or a second backward pass."""

from collections.abc import Mapping
from typing import NamedTuple, cast

import numpy as np
from torch import Tensor

from perceptron_lab.datamodules.patterns import Patterns
from perceptron_lab.models.measures import Measure, class_errors
from perceptron_lab.models.network import Activity, Network
from perceptron_lab.models.rule import Rule
from perceptron_lab.models.rules import DeltaRule, PerceptronRule


class _Scaled(NamedTuple):
    inputs: list[Tensor]
    net_inputs: list[Tensor]
    outputs: list[Tensor]
    factors: Tensor


class Weighted(Network):
    """The first row of X is no input: it multiplies that pattern's outputs, as it did its targets.

    A factor of √w makes the squared error w·(O − T)². Under a softmax, a factor of w makes the
    cross-entropy −w·T·log O, and δ = w·(O − T).
    """

    def forward(self, X: Tensor) -> Activity:
        activity, factors = super().forward(X[:, 1:]), X[:, :1]
        activity.outputs[-1] = factors * activity.outputs[-1]
        return cast(Activity, _Scaled(*activity, factors))

    def output_delta(self, activity: Activity, error: Tensor) -> Tensor:
        return cast(_Scaled, activity).factors * error


def with_factors(patterns: Patterns, weights: np.ndarray | None, output: str) -> Patterns:
    """The patterns as a `Weighted` network takes them, if there are weights."""
    if weights is None:
        return patterns
    shares = weights / weights.mean()
    factors = shares if output == "softmax" else np.sqrt(shares)
    return Patterns(np.vstack([factors, patterns.inputs]), factors * patterns.targets)


def weighted_errors(network: Network, activity: Activity, T: Tensor) -> Tensor:
    """`class_errors` of a `Weighted` network, in which a pattern counts as its weight."""
    factors = cast(_Scaled, activity).factors[0, 0]
    outputs, targets = (A.permute(2, 1, 0) for A in (activity.outputs[-1], T.sign()))
    wrong = class_errors(network, Activity([], [], [outputs]), targets)  # each pattern by itself
    return (wrong * (factors if network.output == "softmax" else factors**2)).sum(0, keepdim=True)


def measures_for(measures: Mapping[str, Measure], weighted: bool) -> dict[str, Measure]:
    return {k: weighted_errors if weighted and k == "error" else m for k, m in measures.items()}


class _ScalesInputs(Rule):
    """With x and t each √w times their size, both single-layer updates are w times theirs."""

    def step(self, X: Tensor, T: Tensor) -> None:
        super().step(X[:, :1] * X[:, 1:], T)


class _WeightedPerceptron(_ScalesInputs, PerceptronRule): ...


class _WeightedDelta(_ScalesInputs, DeltaRule): ...


WEIGHTED_RULES: dict[str, type[Rule]] = {"perceptron": _WeightedPerceptron, "delta": _WeightedDelta}
