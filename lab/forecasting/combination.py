"""The classics and the networks as one forecaster."""

from typing import NamedTuple

import numpy as np

from .backtest import Backtest, between, bridged
from .classics.blend import Blend
from .ensemble import Ensemble
from .limits import floors
from .rollout import has_strayed, roll


class Share(NamedTuple):
    """The networks' weight in the forecast at each distance. The classics have the rest."""

    ahead: np.ndarray
    weight: np.ndarray

    @classmethod
    def always(cls, weight: float) -> Share:
        return cls(np.ones(1, int), np.full(1, weight))

    def at(self, ahead: np.ndarray) -> np.ndarray:
        return between(ahead, *self)


class Combination(NamedTuple):
    classics: Blend | None
    networks: Ensemble | None
    share: Share
    settled: bool
    guarded: bool = True
    """False only for a version 1 checkpoint, whose networks roll on without any limits."""

    @property
    def uses_networks(self) -> bool:
        return bool(self.share.weight.any())

    def paths(self, values: np.ndarray, origins: np.ndarray, ahead: np.ndarray) -> np.ndarray:
        if self.networks and not self.guarded:
            return roll(self.networks, bridged(values), origins, ahead, settled=None)
        classical, neural = np.zeros((2, len(origins), len(ahead)))
        if self.networks and (used := self.share.at(ahead) > 0).any():
            neural[:, used] = roll(self.networks, values, origins, ahead[used], self.settled)
        if self.classics:
            classical = self.classics.paths(values, origins, ahead)
            strayed = has_strayed(neural, Backtest(values, origins, ahead), self.settled)
            neural = np.where(strayed, classical, neural)
        return self.mixed(classical, neural, values, origins, ahead)

    def mixed(
        self,
        classical: np.ndarray,
        neural: np.ndarray,
        values: np.ndarray,
        origins: np.ndarray,
        ahead: np.ndarray,
    ) -> np.ndarray:
        """Both sides' forecasts, (origins, ahead), as one."""
        share = self.share.at(ahead)
        return np.maximum(share * neural + (1 - share) * classical, floors(values, origins))
