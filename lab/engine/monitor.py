"""Watches each network of a population: its curves, its best weights, and when it stops."""

from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from perceptron_lab.models.rule import Rule
from perceptron_lab.output.labels import Status

from .history import History

BLOW_UP, WORSE = 1e4, 10
"""A network has diverged once its loss is BLOW_UP times its first, or ends WORSE times above it."""
MIN_DELTA = 0.001
"""The share by which a forecaster's validation error must fall, to count as progress."""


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


class Measurement(NamedTuple):
    """A population after an epoch. Errors stay level after a network stops; NaN if it diverged."""

    epoch: int
    done: float
    """The share of the population's training that is over."""
    errors: Mapping[str, np.ndarray]  # (P,)
    running: np.ndarray  # (P,) the networks that train on


class Monitor:
    """Both training loops report here: Lightning's and that of the hand-derived rules.

    `unit` is the loss of a network that has learned nothing. A first loss below it counts as it.
    """

    ARRAYS = "first_loss", "kept_at", "ended_at", "lowest", "to_beat", "progress_at"

    def __init__(
        self,
        rule: Rule,
        stopping: Stopping,
        snapshots: Container[int] = (),
        unit: float | np.ndarray = 1.0,
    ):
        self.rule, self.stopping, self.snapshot_epochs, self.unit = rule, stopping, snapshots, unit
        size = len(rule.network)
        self.rows = rule.rows.cpu().numpy()
        self.kept = rule.network.clone()
        self.status = np.full(size, Status.EPOCH_LIMIT.value, object)
        self.latest: dict[str, np.ndarray] = {}
        self.kept_errors: dict[str, np.ndarray] = {}
        self.epochs: list[int] = []
        self.record: list[dict[str, np.ndarray]] = []
        self.snapshots: dict[int, Tensor] = {}
        self.kept_at, self.ended_at, self.progress_at = np.zeros((3, size), int)  # epochs
        self.first_loss, self.lowest, self.to_beat = np.full((3, size), np.inf)

    @property
    def finished(self) -> bool:
        return not len(self.rule.rows)

    def review(
        self, epoch: int, errors: Mapping[str, Tensor], limit: float, recorded: bool = True
    ) -> Measurement:
        """Take the running networks' errors, the training loss first, and drop those that stop.

        `limit` is the last epoch. The curves leave out an epoch that is not `recorded`, unless
        it is the last.
        """
        if len(self.rows) != len(self.rule.rows):
            self.rows = self.rule.rows.cpu().numpy()
        rows, now = self.rows, {name: values.cpu().numpy() for name, values in errors.items()}
        self._update(epoch, now)
        best = self.stopping.best
        stalled = self._watch_best(epoch, now[best]) if best else np.zeros(len(rows), bool)
        converged = self.rule.converged().cpu().numpy()
        if self.stopping.solved:
            converged = converged | (now[self.stopping.solved] == 0)
        loss, ending = next(iter(now.values())), stalled | converged | (epoch >= limit)
        is_uneventful = (np.abs(loss) < BLOW_UP * self.first_loss[rows]) & ~ending
        if not (goes_on := is_uneventful.all()):
            allowed = np.where(ending, WORSE, BLOW_UP) * self.first_loss[rows]
            diverged = ~np.isfinite(loss) | (loss > allowed)
            ending |= diverged
            if not best:
                self._keep(epoch, ending)
            self._stop(stalled, converged, diverged)
            goes_on = not ending.all()
        running = np.zeros(len(self.status), bool)
        running[rows] = ~ending
        if recorded or not goes_on:
            self.epochs.append(epoch)
            self.record.append(self.latest)
        return Measurement(epoch, epoch / limit if goes_on else 1, self.latest, running)

    def _update(self, epoch: int, now: Mapping[str, np.ndarray]) -> None:
        if not self.latest:
            self.first_loss = np.maximum(next(iter(now.values())).astype(float), self.unit)
            self.kept_errors = {name: values.copy() for name, values in now.items()}
        self.latest = {name: values.copy() for name, values in (self.latest or now).items()}
        for name, values in now.items():
            self.latest[name][self.rows] = values
        self.ended_at[self.rows] = epoch
        if epoch in self.snapshot_epochs:
            flat = self.kept.flat()
            flat[self.rule.rows] = self.rule.network.flat()
            self.snapshots[epoch] = flat.cpu()

    def _watch_best(self, epoch: int, error: np.ndarray) -> np.ndarray:
        """Keep the weights that are the best so far. Returns who has run out of patience."""
        rows = self.rows
        if (better := error < self.lowest[rows]).any():
            self._keep(epoch, better)
            self.lowest[rows[better]] = error[better]
        progress = error < self.to_beat[rows]
        self.to_beat[rows[progress]] = error[progress] - self.stopping.tolerance(error[progress])
        self.progress_at[rows[progress]] = epoch
        return epoch - self.progress_at[rows] >= (self.stopping.patience or np.inf)

    def _keep(self, epoch: int, mask: np.ndarray) -> None:
        """Store the present weights and errors of these of the running networks."""
        rows = self.rows[mask]
        self.kept_at[rows] = epoch
        for name, values in self.latest.items():
            self.kept_errors[name][rows] = values[rows]
        if len(rows) == len(self.status):  # a slice is copied in a third of the time
            self.kept[:] = self.rule.network
        else:
            chosen = torch.from_numpy(np.flatnonzero(mask)).to(self.rule.rows.device)
            self.kept[self.rule.rows[chosen]] = self.rule.network[chosen]

    def _stop(self, stalled: np.ndarray, converged: np.ndarray, diverged: np.ndarray) -> None:
        self.status[self.rows[stalled]] = Status.STOPPED_EARLY.value
        self.status[self.rows[converged]] = Status.CONVERGED.value
        self.status[self.rows[diverged]] = Status.DIVERGED.value
        for values in *self.latest.values(), *self.kept_errors.values():
            values[self.rows[diverged]] = np.nan
        if (stops := stalled | converged | diverged).any():
            self.rule.keep(torch.from_numpy(~stops).to(self.rule.rows.device))

    def history(self, labels: pd.DataFrame) -> History:
        """The record so far. The table gives each network's errors at its kept weights."""
        curves = {name: np.stack([row[name] for row in self.record]) for name in self.latest}
        columns = {"status": self.status, "epochs": self.ended_at}
        if self.stopping.best:
            columns["best_epoch"] = self.kept_at
        columns |= {name: values.astype(float) for name, values in self.kept_errors.items()}
        table = pd.DataFrame({name: label.array for name, label in labels.items()} | columns)
        with torch.inference_mode(False):
            kept = self.kept.to("cpu")
        return History(table, kept, np.array(self.epochs), curves, self.snapshots)

    def state(self) -> dict[str, Any]:
        """What stopping needs in order to resume, as tensors and plain types."""

        def tensors(arrays: Mapping[str, np.ndarray]) -> dict[str, Tensor]:
            return {name: torch.tensor(values) for name, values in arrays.items()}

        return {
            "weights": self.kept.flat(),
            "status": self.status.tolist(),
            "arrays": tensors({name: getattr(self, name) for name in self.ARRAYS}),
            "latest": tensors(self.latest),
            "kept_errors": tensors(self.kept_errors),
        }

    def load_state(self, state: dict[str, Any]) -> None:
        def arrays(key: str) -> dict[str, np.ndarray]:
            return {name: values.cpu().numpy().copy() for name, values in state[key].items()}

        self.kept = self.kept.with_flat(state["weights"].to(self.kept.weights[0], copy=True))
        self.status = np.array(state["status"], object)
        running = torch.from_numpy(self.status == Status.EPOCH_LIMIT)
        self.rule.keep(running.to(self.rule.rows.device))
        vars(self).update(arrays("arrays"))
        self.latest, self.kept_errors = arrays("latest"), arrays("kept_errors")
