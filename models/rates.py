"""Which optimiser suits a shape, and at which learning rate."""

from collections.abc import Sequence

from .initialise import parameter_count
from .levenberg_marquardt import MOST_WEIGHTS

RATES = {"lm": None, "adam": 0.03, "sgd": 0.3}
"""The defaults, for full batches of standardised data and layers of up to WIDE units."""
WIDE = 16


def rate_for(
    optimizer: str, sizes: Sequence[int], lr: float | None, prefix: str = ""
) -> float | None:
    """`lr` or the default, and None for Levenberg–Marquardt. Errors put `prefix` before a name."""
    if optimizer not in RATES:
        raise ValueError(f"{prefix}optimizer must be {' or '.join(RATES)}, not {optimizer!r}")
    if lr is not None and not lr > 0:
        raise ValueError(f"{prefix}lr must be above 0, not {lr}")
    if default := RATES[optimizer]:
        # Adam moves every weight by about η, so a wide layer needs a smaller one.
        return float(lr or default * min(1, WIDE / max(sizes[1:])))
    if lr is not None:
        raise ValueError(
            f"Levenberg–Marquardt has no {prefix}lr: set {prefix}optimizer to adam or sgd for one"
        )
    if (weights := parameter_count(sizes)) > MOST_WEIGHTS:
        raise ValueError(
            f"Levenberg–Marquardt takes at most {MOST_WEIGHTS:,} weights, not {weights:,}: "
            f"set {prefix}optimizer to adam"
        )
    return None
