"""A hand-derived optimiser as a torch one, so that Lightning runs, schedules and saves it."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

from .levenberg_marquardt import LevenbergMarquardt
from .network import flatten, rows_of
from .optimisers import Optimiser

WINDOW = 10_000
"""The most patterns that Levenberg–Marquardt gathers from small batches. More would slow each
step, and teach a network of its size nothing new."""


class RuleOptimizer(torch.optim.Optimizer):
    """It gathers patterns and steps on those, where torch's own read the gradients of autograd.

    The rule works on a copy of the networks that are still in training. Each step starts from the
    parameters as they are, so whatever else has changed them is honoured.
    """

    def __init__(self, weights: Sequence[Tensor], rule: Optimiser, lr: float):
        super().__init__(weights, {"lr": lr})
        self.weights, self.rule = weights, rule
        self.gathered: list[tuple[Tensor, Tensor]] = []
        self.updates, self.remembers = 1, False

    def gather(self, X: Tensor, T: Tensor, updates: int, batches: float) -> None:
        """One of an epoch's `batches`, from which the next step is to make so many `updates`.

        Levenberg–Marquardt remembers an epoch's worth: a step on one batch would forget the rest.
        """
        self.gathered.append((X, T))
        self.updates = updates
        self.remembers = isinstance(self.rule, LevenbergMarquardt) and batches > 1
        while self.remembers and (
            len(self.gathered) > batches or sum(x.shape[2] for x, _ in self.gathered[1:]) >= WINDOW
        ):
            del self.gathered[0]

    def step(self, closure: Callable[[], Any]) -> Any:  # type: ignore[override]
        loss = closure()  # Lightning's `training_step`
        if not self.gathered:
            raise ValueError("training_step must call super().training_step(batch, batch_idx)")
        if len(self.rule.rows):
            self._update(*map(as_one_batch, zip(*self.gathered, strict=True)))
        if not self.remembers:
            self.gathered.clear()
        return loss

    @torch.inference_mode()
    def _update(self, X: Tensor, T: Tensor) -> None:
        rule, network = self.rule, self.rule.network.with_weights(self.weights)
        rule.lr = rule.column(self.param_groups[0]["lr"])
        if not all(W.requires_grad for W in self.weights):  # a frozen layer has the rate zero
            free = [torch.full_like(W[:1], W.requires_grad) for W in self.weights]
            rule.lr = rule.lr * flatten(free)
        rows = slice(None) if len(rule.rows) == len(network) else rule.rows  # a slice is quicker
        rule.network[:] = network[rows]
        rule.course(rows_of(X, rule.rows), rows_of(T, rule.rows))(self.updates)
        network[rows] = rule.network

    def state_dict(self) -> dict[str, Any]:
        """The rule's settings are the module's, so they are left out."""
        tensors = {
            name: value.clone()
            for name, value in vars(self.rule).items()
            if isinstance(value, Tensor) and name not in ("lr", "decay")
        }
        return {**super().state_dict(), "rule": tensors, "gathered": self.gathered[:]}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        """A network that had stopped begins afresh, unless early stopping drops it again."""
        rule, device = self.rule, self.rule.rows.device
        if not state_dict["rule"].keys() <= vars(rule).keys():
            raise ValueError(
                "a fit cannot be resumed with another optimizer: "
                "use MLPModule.load_from_checkpoint(path, optimizer=...), and fit that"
            )
        self.param_groups[0].update(state_dict["param_groups"][0], params=list(self.weights))
        rows = state_dict["rule"]["rows"].to(device)
        for name, saved in state_dict["rule"].items():
            getattr(rule, name)[rows] = saved.to(getattr(rule, name))
        self.gathered = [(X.to(device), T.to(device)) for X, T in state_dict["gathered"]]


def as_one_batch(batches: Sequence[Tensor]) -> Tensor:
    return batches[0] if len(batches) == 1 else torch.cat(tuple(batches), 2)
