"""An estimator's fit as a job for the engine, with the listeners that steer and narrate it."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from perceptron_lab.engine.job import Size
from perceptron_lab.engine.listeners import Listener
from perceptron_lab.engine.monitor import Measurement, Stopping
from perceptron_lab.engine.rule_loop import Errors, RuleJob
from perceptron_lab.models.rule import Rule

PENALISED = "train_penalised"


@dataclass(frozen=True, kw_only=True)
class EstimatorJob(RuleJob):
    decay: float | None = None
    """If given, the loss with its penalty is a curve too. That is what the optimiser lowers."""

    copies: int = 1
    """The networks come in groups of this many. A group's first trains on all rows, and the others
    each without a fold, to cross-validate it."""

    def size(self) -> Size:
        """The caller already holds the data, and `max_iter` is a bound that is seldom reached.

        Its one rule trains all of the networks in this process, so no work is left to share out.
        """
        return super().size()._replace(patterns=1, data=1, record=1, work=1, divisible=False)

    def errors(self, rule: Rule, gauges: Mapping[str, Errors]) -> dict[str, Tensor]:
        errors = super().errors(rule, gauges)
        if self.copies > 1:
            errors |= {k: self._over_folds(k, errors[k], rule.rows) for k in errors if "val_" in k}
        if self.decay is not None:
            penalty = self.decay / 2 * rule.network.without_biases().square().sum(1)
            errors[PENALISED] = next(iter(errors.values())) + penalty
        return errors

    def _over_folds(self, curve: str, errors: Tensor, rows: Tensor) -> Tensor:
        """For each network, the mean over the folds of its group."""
        group, is_fold = rows // self.copies, rows % self.copies > 0
        folds = torch.where((group[:, None] == group) & is_fold, errors, torch.nan)
        # In a plain mean of squares, the fold with the farthest row would outvote the rest.
        return folds.log().nanmean(1).exp() if curve == "val_mse" else folds.nanmean(1)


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
