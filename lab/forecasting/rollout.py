"""The networks' forecasts many steps ahead, made by feeding their predictions back."""

import numpy as np

from .backtest import Backtest, bridged
from .ensemble import Ensemble
from .limits import limits

LEAD_IN = 200
"""A gap this near to an origin is crossed by the networks' own predictions."""
TRIAL_ORIGINS, TRIAL_STEPS = 8, 400
MOST_AT_LIMITS = 0.01
"""A sound model of chaos overshoots now and then, and recovers. An unstable one stays there."""


def roll(
    networks: Ensemble,
    values: np.ndarray,
    origins: np.ndarray,
    ahead: np.ndarray,
    settled: bool | None,
) -> np.ndarray:
    """(origins, ahead). Each prediction is held within the `limits`, unless `settled` is None."""
    window, steps = networks.window, np.arange(1, ahead.max() + 1)
    has_gap = np.isnan(values.take(origins - np.arange(1, window + 1)[:, None], mode="clip")).any()
    known = window + (LEAD_IN if has_gap else 0)
    positions = (origins + np.arange(-known, 0)[:, None]).clip(0)
    paths = np.vstack([values[positions], np.full((len(steps), len(origins)), np.nan)])
    if has_gap:
        paths[:window] = bridged(values)[positions[:window]]
    back = networks.problem.horizon + np.array(networks.problem.lags)
    low, high = limits(values, origins, steps, bool(settled))
    is_forecast = len(origins) == 1  # a backtest only judges, and can do with fewer digits
    with np.errstate(over="ignore", invalid="ignore"):
        for now in np.flatnonzero(np.isnan(paths).any(1)).tolist():
            predicted = networks.predict(paths[now - back], exact=is_forecast)
            step = max(0, now - known)
            if settled is not None:
                predicted = predicted.clip(low[:, step], high[:, step])
            np.copyto(paths[now], predicted, where=np.isnan(paths[now]))
    return paths[known + ahead - 1].T


def is_stable(networks: Ensemble, values: np.ndarray, settled: bool) -> bool:
    """Whether long rollouts from the newer half of the values keep clear of the limits."""
    origins = np.linspace(len(values) // 2, len(values), TRIAL_ORIGINS).astype(int)
    trial = Backtest(values, origins, np.arange(1, TRIAL_STEPS + 1))
    return keeps_clear(roll(networks, *trial, settled), trial, settled)


def keeps_clear(paths: np.ndarray, test: Backtest, settled: bool) -> bool:
    return bool(_at_limits(paths, test, settled).mean() <= MOST_AT_LIMITS)


def has_strayed(paths: np.ndarray, test: Backtest, settled: bool) -> np.ndarray:
    """Marks each path from where it has met the limits too often, as it may beyond the trial."""
    return _at_limits(paths, test, settled).cumsum(1) > MOST_AT_LIMITS * TRIAL_STEPS


def _at_limits(paths: np.ndarray, test: Backtest, settled: bool) -> np.ndarray:
    low, high = limits(*test, settled)
    return ~((paths > low) & (paths < high))
