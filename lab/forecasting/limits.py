"""How far a forecast may plausibly stray from the values so far."""

import numpy as np

SWEEP = 0.5
"""A settled series sweeps this share of its range in each quarter; a random walk seldom does."""
MARGIN, PACE = 0.2, 5
"""Beyond its range, in ranges: at once, and for an unsettled series within its own length."""


def is_settled(values: np.ndarray) -> bool:
    """Whether it keeps returning to the same values, as noise and chaos do but no trend."""
    present = values[~np.isnan(values)]
    low, high = np.quantile(present, [0.05, 0.95])
    lows, highs = np.transpose([np.quantile(q, [0.05, 0.95]) for q in np.array_split(present, 4)])
    return bool(highs.min() - lows.max() > SWEEP * (high - low))


def limits(
    values: np.ndarray,
    origins: np.ndarray,
    ahead: np.ndarray,
    settled: bool,
    margin: float = MARGIN,
) -> tuple[np.ndarray, np.ndarray]:
    """The lowest and highest plausible forecasts, (origins, ahead), by the values before each."""
    low, high = (extreme.accumulate(values)[origins - 1, None] for extreme in (np.fmin, np.fmax))
    room = (high - low) * (margin + (0 if settled else PACE) * ahead / origins[:, None])
    return low - room, high + room


def floors(values: np.ndarray, origins: np.ndarray) -> np.ndarray:
    """(origins, 1): zero as long as the series has never been negative."""
    return np.where(np.fmin.accumulate(values)[origins - 1, None] < 0, -np.inf, 0.0)
