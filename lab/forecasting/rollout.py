"""The networks' forecasts many steps ahead, made by feeding their predictions back."""

import numpy as np

from .backtest import bridged
from .ensemble import Ensemble
from .limits import limits

LEAD_IN = 200
"""A gap this near to an origin is crossed by the networks' own predictions."""
TRIAL_ORIGINS, TRIAL_STEPS = 8, 400


def roll(
    networks: Ensemble, values: np.ndarray, origins: np.ndarray, ahead: np.ndarray
) -> np.ndarray:
    """(origins, ahead), each row from the values before its origin alone."""
    window = networks.window
    has_gap = np.isnan(values.take(origins - np.arange(1, window + 1)[:, None], mode="clip")).any()
    lead = LEAD_IN if has_gap else 0
    positions = (origins + np.arange(-window - lead, 0)[:, None]).clip(0)  # (steps, origins)
    paths = np.vstack([values[positions], np.full((ahead.max(), len(origins)), np.nan)])
    if has_gap:
        paths[:window] = bridged(values)[positions[:window]]
    back = networks.problem.horizon + np.array(networks.problem.lags)
    with np.errstate(over="ignore", invalid="ignore"):
        for now in window + np.flatnonzero(np.isnan(paths[window:]).any(1)):
            np.copyto(paths[now], networks.predict(paths[now - back]), where=np.isnan(paths[now]))
    return paths[window + lead + ahead - 1].T


def is_stable(networks: Ensemble, values: np.ndarray, settled: bool) -> bool:
    """Whether long rollouts from the newer half of the values stay within the limits."""
    origins = np.linspace(len(values) // 2, len(values), TRIAL_ORIGINS).astype(int)
    ahead = np.arange(1, TRIAL_STEPS + 1)
    return is_plausible(roll(networks, values, origins, ahead), values, ahead, settled)


def is_plausible(paths: np.ndarray, values: np.ndarray, ahead: np.ndarray, settled: bool) -> bool:
    low, high = limits(values, np.array([len(values)]), ahead, settled)
    return bool(((paths >= low) & (paths <= high)).all())
