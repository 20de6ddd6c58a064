"""Watches each network of a population: its curves, its best weights, and when it stops."""

from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from perceptron_lab.models.rules import Rule

from .history import History

BLOW_UP, WORSE = 1e4, 10
"""A network has diverged once its loss is BLOW_UP times its first, or ends WORSE times above it."""


@dataclass(frozen=True)
class Stopping:
    """When a network stops before the epoch limit, besides diverging."""

    best: str | None = None
    """Keep the weights that minimise this curve, not the last ones."""
    patience: int | None = None
    """Stop after this many epochs without progress on that curve."""
    tolerance: Callable[[np.ndarray], np.ndarray | float] = np.zeros_like
    """From the error at the last progress, the fall that counts as progress again."""
    solved: str | None = None
    """Stop, as converged, when this curve reaches zero."""


class Monitor:
    """Both training loops report here: Lightning's and that of the hand-derived rules."""

    def __init__(self, rule: Rule, stopping: Stopping, snapshots: Container[int] = ()):
        self.rule, self.stopping, self.snapshot_epochs = rule, stopping, snapshots
        size = len(rule.network)
        self.kept = rule.network.clone()
        self.status = np.full(size, "epoch limit", object)
        self.epochs: list[int] = []
        self.curves: dict[str, list[np.ndarray]] = {}
        self.snapshots: dict[int, Tensor] = {}
        self.kept_at, self.ended_at = np.zeros(size, int), np.zeros(size, int)  # into `epochs`
        self.lowest, self.to_beat = np.full(size, np.inf), np.full(size, np.inf)
        self.progress_epoch = np.zeros(size, int)

    @property
    def finished(self) -> bool:
        return not len(self.rule.rows)

    def review(self, epoch: int, errors: Mapping[str, Tensor], last: bool = False) -> None:
        """Take the running networks' errors, the training loss first, and drop those that stop."""
        rows = self.rule.rows.cpu().numpy()
        now = {name: values.cpu().numpy() for name, values in errors.items()}
        self._record(epoch, rows, now)
        loss_name, loss = next(iter(now.items()))
        growth = loss / np.maximum(self.curves[loss_name][0][rows], 1)

        stopping = self.stopping
        watched = now[stopping.best] if stopping.best else None
        stalled = self._keep_best(epoch, rows, watched)
        converged = self.rule.converged().cpu().numpy()
        if stopping.solved:
            converged = converged | (now[stopping.solved] == 0)
        ending = stalled | converged | last
        diverged = ~np.isfinite(loss) | (growth > BLOW_UP) | (ending & (growth > WORSE))

        stops = stalled | converged | diverged
        if stops.any():
            self.status[rows[stalled]] = "stopped early"
            self.status[rows[converged]] = "converged"
            self.status[rows[diverged]] = "diverged"
            for curve in self.curves.values():
                curve[-1][rows[diverged]] = np.nan
            self.rule.keep(torch.from_numpy(~stops).to(self.rule.rows.device))

    def _record(self, epoch: int, rows: np.ndarray, now: dict[str, np.ndarray]) -> None:
        self.ended_at[rows] = len(self.epochs)
        self.epochs.append(epoch)
        for name, values in now.items():
            curve = self.curves.setdefault(name, [])
            curve.append(curve[-1].copy() if curve else values.copy())
            curve[-1][rows] = values
        if epoch in self.snapshot_epochs:
            flat = self.kept.flat()
            flat[self.rule.rows] = self.rule.network.flat()
            self.snapshots[epoch] = flat.cpu()

    def _keep_best(self, epoch: int, rows: np.ndarray, error: np.ndarray | None) -> np.ndarray:
        """Store the weights worth keeping, and say which networks have run out of patience."""
        better = np.ones(len(rows), bool) if error is None else error < self.lowest[rows]
        self.kept_at[rows[better]] = self.ended_at[rows[better]]
        if better.all():
            self.kept[self.rule.rows] = self.rule.network
        elif better.any():
            mask = torch.from_numpy(better).to(self.rule.rows.device)
            self.kept[self.rule.rows[mask]] = self.rule.network[mask]
        if error is None:
            return ~better
        self.lowest[rows[better]] = error[better]
        progress = error < self.to_beat[rows]
        self.to_beat[rows[progress]] = error[progress] - self.stopping.tolerance(error[progress])
        self.progress_epoch[rows[progress]] = epoch
        return epoch - self.progress_epoch[rows] >= (self.stopping.patience or np.inf)

    def history(self, labels: pd.DataFrame) -> History:
        """The record so far. The table gives each network's errors at its kept weights."""
        epochs = np.array(self.epochs)
        curves = {name: np.stack(curve) for name, curve in self.curves.items()}
        columns = {"status": self.status, "epochs": epochs[self.ended_at]}
        if self.stopping.best:
            columns["best_epoch"] = epochs[self.kept_at]
        at = np.where(self.status == "diverged", self.ended_at, self.kept_at)
        for name, curve in curves.items():
            columns[name] = curve[at, np.arange(len(at))].astype(float)
        table = pd.concat([labels.reset_index(drop=True), pd.DataFrame(columns)], axis=1)
        with torch.inference_mode(False):
            return History(table, self.kept.to("cpu"), epochs, curves, self.snapshots)
