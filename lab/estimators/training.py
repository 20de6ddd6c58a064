"""An estimator's fit as a job for the engine, with the listeners that steer and narrate it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from torch import Tensor

from perceptron_lab.engine.job import Size
from perceptron_lab.engine.listeners import Listener
from perceptron_lab.engine.monitor import Measurement, Stopping
from perceptron_lab.engine.rule_loop import RuleJob
from perceptron_lab.models.network import Network
from perceptron_lab.models.rule import Rule

PENALISED = "train_penalised"


@dataclass(frozen=True, kw_only=True)
class EstimatorJob(RuleJob):
    decay: float | None = None
    """If given, the loss with its penalty is a curve too. That is what the optimiser lowers."""

    def size(self) -> Size:
        """The caller already holds the data, and `max_iter` is a bound that is seldom reached."""
        return super().size()._replace(patterns=1, data=1, record=1)

    def errors(self, network: Network, data: Mapping[str, Any]) -> dict[str, Tensor]:
        errors = super().errors(network, data)
        if len(network) > 1:  # the others are the folds that cross-validate the first
            # In a plain mean, the fold with the farthest row would outvote the rest.
            folds = {k: v[1:].log().mean().exp() for k, v in errors.items() if k.startswith("val_")}
            errors |= {name: mean.expand(len(network)) for name, mean in folds.items()}
        if self.decay is not None:
            penalty = self.decay / 2 * network.without_biases().square().sum(1)
            errors[PENALISED] = next(iter(errors.values())) + penalty
        return errors


class Cooling(Listener):
    """Lowers the rate when half of the patience has gone without progress.

    A constant rate leaves the weights jittering around the minimum. If that is what stalled them,
    they now settle and progress resumes; if not, training ends no later than it would have.
    """

    FACTOR = 4

    def __init__(self, rule: Rule, stopping: Stopping):
        assert stopping.best and stopping.patience
        self.rule, self.curve, self.tolerance = rule, stopping.best, stopping.tolerance
        self.wait, self.to_beat, self.progress_at = -(-stopping.patience // 2), np.inf, 0

    def measured(self, population: int, measurement: Measurement) -> None:
        error = measurement.errors[self.curve][0]
        if error < self.to_beat:
            self.to_beat, self.progress_at = error - self.tolerance(error), measurement.epoch
        elif measurement.epoch == self.progress_at + self.wait:
            self.rule.lr /= self.FACTOR


class Narrator(Listener):
    """`verbose=True`"""

    def measured(self, population: int, measurement: Measurement) -> None:
        if measurement.epoch:
            narrate(measurement.epoch, {name: v[0] for name, v in measurement.errors.items()})


def narrate(epoch: int, errors: Mapping[str, float]) -> None:
    loss, *_ = errors.values()
    held_out = "".join(f", {name} = {v:.6f}" for name, v in errors.items() if name[:3] == "val")
    print(f"Iteration {epoch}, loss = {loss:.8f}{held_out}")
