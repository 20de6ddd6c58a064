"""A hand-derived optimiser as a torch one, so that Lightning counts, saves and restores it."""

from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import Tensor

from .levenberg_marquardt import LevenbergMarquardt
from .network import rows_of
from .optimisers import Optimiser

WINDOW = 10_000
"""The most patterns that Levenberg–Marquardt gathers from small batches. More would slow each
step, and teach a network of its size nothing new."""


class RuleOptimizer(torch.optim.Optimizer):
    """Its `step` takes the patterns, where torch's own read the gradients that autograd left."""

    def __init__(self, parameters: Iterable[Tensor], rule: Optimiser, lr: float):
        super().__init__(parameters, {"lr": lr})
        self.rule = rule
        self.recent: list[tuple[Tensor, Tensor]] = []

    @torch.inference_mode()
    def step(  # type: ignore[override]
        self, closure: Callable[[], object], *, X: Tensor, T: Tensor, updates: int, batches: float
    ) -> None:
        """`updates` updates from one of an epoch's `batches`."""
        closure()  # Lightning's hooks run in it
        rule = self.rule
        if isinstance(rule, LevenbergMarquardt) and batches > 1:
            X, T = self._with_recent(X, T, batches)
        if len(rule.rows):
            rule.lr.copy_(torch.as_tensor(self.param_groups[0]["lr"], dtype=torch.float64))
            rule.course(rows_of(X, rule.rows), rows_of(T, rule.rows))(updates)

    def _with_recent(self, X: Tensor, T: Tensor, batches: float) -> tuple[Tensor, Tensor]:
        """The last epoch's worth of batches: a step on one alone would forget the rest."""
        self.recent.append((X, T))
        while len(self.recent) > batches or sum(x.shape[2] for x, _ in self.recent[1:]) >= WINDOW:
            del self.recent[0]
        inputs, targets = zip(*self.recent, strict=True)
        return torch.cat(inputs, 2), torch.cat(targets, 2)

    def state_dict(self) -> dict[str, Any]:
        tensors = {name: v.clone() for name, v in vars(self.rule).items() if isinstance(v, Tensor)}
        return {**super().state_dict(), "rule": tensors, "recent": list(self.recent)}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self.param_groups[0]["lr"] = state_dict["param_groups"][0]["lr"]
        rule, device = self.rule, self.rule.rows.device
        rule.keep(torch.isin(rule.rows, state_dict["rule"]["rows"].to(device)))
        for name, saved in state_dict["rule"].items():
            getattr(rule, name).copy_(saved)
        self.recent = [(X.to(device), T.to(device)) for X, T in state_dict["recent"]]
