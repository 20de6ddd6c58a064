"""The record of a trained population, and of a study made of several."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from perceptron_lab.models.network import Network, join
from perceptron_lab.output.labels import diverged, matches
from perceptron_lab.output.statistics import Band


@dataclass
class History:
    """Networks of one shape. A curve stays level after its network stops; NaN if it diverged."""

    table: pd.DataFrame  # a row a network
    network: Network
    epochs: np.ndarray  # (E,) when the curves were measured
    curves: dict[str, np.ndarray]  # (E, P)
    snapshots: dict[int, Tensor]  # epoch → (P, parameters)

    def band(self, curve: str) -> Band:
        return Band.of(self.epochs, self.curves[curve])

    def at(self, epoch: int) -> Network:
        """The networks at a snapshot. Once all had stopped none was taken: they are as kept."""
        flat = self.snapshots.get(epoch)
        return self.network if flat is None else self.network.with_flat(flat)

    def holds_from(self, condition: np.ndarray) -> np.ndarray:
        """(E, P) → the epoch from which it is true to the end, or NaN if it ends false."""
        stays = np.logical_and.accumulate(condition[::-1])[::-1]
        return np.where(stays[-1], self.epochs[stays.argmax(0)], np.nan)

    def take(self, rows: np.ndarray) -> History:
        index = torch.tensor(rows)
        return History(
            self.table.iloc[rows].reset_index(drop=True),
            self.network[index],
            self.epochs,
            {name: curve[:, rows] for name, curve in self.curves.items()},
            {epoch: flat[index] for epoch, flat in self.snapshots.items()},
        )

    def sound(self) -> History:
        """The networks that did not diverge."""
        return self.take(np.flatnonzero(~diverged(self.table)))

    def state(self) -> dict[str, Any]:
        """Plain types and tensors, which `torch.load` reads with `weights_only=True`."""
        return {
            "table": self.table.to_dict("list"),
            "network": (self.network.weights, self.network.hidden, self.network.output),
            "epochs": self.epochs.tolist(),
            "curves": {name: torch.tensor(curve) for name, curve in self.curves.items()},
            "snapshots": self.snapshots,
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> History:
        return cls(
            pd.DataFrame(state["table"]),
            Network(*state["network"]),
            np.array(state["epochs"]),
            {name: curve.numpy() for name, curve in state["curves"].items()},
            state["snapshots"],
        )


def merge(parts: Sequence[History]) -> History:
    """Populations of one shape as one. Curves that ended sooner are carried forward."""
    if len(parts) == 1:
        return parts[0]
    longest = max(parts, key=lambda part: len(part.epochs))

    def extended(curve: np.ndarray) -> np.ndarray:
        return np.pad(curve, ((0, len(longest.epochs) - len(curve)), (0, 0)), mode="edge")

    return History(
        pd.concat([part.table for part in parts], ignore_index=True),
        join([part.network for part in parts]),
        longest.epochs,
        {name: np.hstack([extended(p.curves[name]) for p in parts]) for name in longest.curves},
        {epoch: torch.cat([p.at(epoch).flat() for p in parts]) for epoch in longest.snapshots},
    )


class Study:
    """Many populations, from which networks are picked by the labels in their tables."""

    def __init__(self, histories: Sequence[History]):
        self.histories = histories
        self._starts = np.cumsum([0, *(len(history.table) for history in histories)])

    @cached_property
    def table(self) -> pd.DataFrame:
        return pd.concat([history.table for history in self.histories], ignore_index=True)

    def pick(self, **labels: object) -> History:
        """The networks with these labels, which must have one shape."""
        rows = np.flatnonzero(matches(self.table, **labels))
        owners = np.searchsorted(self._starts, rows, side="right") - 1
        parts = [
            self.histories[owner].take(rows[owners == owner] - self._starts[owner])
            for owner in np.unique(owners).tolist()
        ]
        return merge(parts)
