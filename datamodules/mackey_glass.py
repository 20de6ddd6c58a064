"""The Mackey–Glass series, by Euler steps of length one."""

import numpy as np

from .errors import InputError


def mackey_glass(
    length: int,
    tau: int = 25,
    beta: float = 0.2,
    gamma: float = 0.1,
    power: float = 10,
    start: float = 1.5,
) -> np.ndarray:
    """x(0) … x(length − 1) of  x(t+1) = x(t) + β·x(t−τ)/(1 + x(t−τ)ⁿ) − γ·x(t),  zero before 0.

    The series is chaotic, so it is computed in float64: float32 drifts visibly.
    """
    x = [float(start)]
    try:
        for t in range(length - 1):
            delayed = x[t - tau] if t >= tau else 0.0
            x.append(x[t] + beta * delayed / (1 + delayed**power) - gamma * x[t])
    except OverflowError:
        raise InputError("the Mackey–Glass series overflows with these parameters") from None
    return np.array(x)
