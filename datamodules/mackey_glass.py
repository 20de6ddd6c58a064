"""The Mackey–Glass series, by Euler steps of length one, and the problem of forecasting it."""

from typing import Any

import numpy as np

from .errors import InputError
from .windows import BLOCKS, Problem

LAGS = (20, 15, 10, 5, 0)
FIRST_T = 301
"""By then the series has forgotten its start."""

LARGEST, FAINTEST = 1000, 1e-6
"""A series past the first has run away, and its 100th power would soon overflow. One that swings by
less than the second, as a share of its peak, has died out."""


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
    for t in range(length - 1):
        delayed = x[t - tau] if t >= tau else 0.0
        x.append(x[t] + beta * delayed / (1 + delayed**power) - gamma * x[t])
        if abs(x[-1]) > LARGEST:
            raise InputError(
                f"the Mackey–Glass series overflows with these settings: it passes {LARGEST:g} at "
                f"t = {t + 1}. Lower --beta, or raise --gamma or --power"
            )
    return np.array(x)


def mackey_glass_problem(
    lags: tuple[int, ...] = LAGS, horizon: int = 5, rows: int = 1200, **generator: Any
) -> Problem:
    """The clean series, with `rows` patterns split 4:1:1."""
    held_out, first = rows // 6, max(FIRST_T, *lags) + horizon
    if held_out < 5:
        raise InputError(f"rows must be at least 30, not {rows}")
    end = first + rows
    series = mackey_glass(end, **generator)
    problem = Problem(series, lags, horizon, (first, end - 2 * held_out, end - held_out, end))
    if min(np.ptp(series[problem.span(block)]) for block in BLOCKS) <= FAINTEST * series.max():
        raise InputError(
            "the Mackey–Glass series dies out to a constant with these settings, which leaves "
            "nothing to learn: go nearer to --tau 25 --beta 0.2 --gamma 0.1 --power 10 --start 1.5"
        )
    return problem
