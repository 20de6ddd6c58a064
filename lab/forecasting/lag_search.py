"""Proposes a series' lags with quick linear fits, for the networks then to compete on."""

from dataclasses import replace

import numpy as np

from perceptron_lab.datamodules.scaling import Frame, fit_scaling
from perceptron_lab.datamodules.windows import BLOCKS, Problem, lags_from

ORDERS = (1, 2, 3, 4, 5, 6, 8, 10, 13, 15, 20, 25, 27, 32, 40, 49, 54, 64, 100, 170)
"""Numbers of recent values to try. Some just span a year of months or weeks, or a day of hours."""
KNOTS, MOST_SPARSE, SPARSE_REACH = 12, 6, 64
SPARED = 0.2
"""The share of the lags' gain, in the error's logarithm, that is given up to have fewer of them."""


def widest(problem: Problem) -> Problem:
    """The problem with the longest window that the series' length and gaps can support."""
    shortest = replace(problem, lags=lags_from([1]))
    counts = [len(shortest.times(block)) for block in BLOCKS]
    best = shortest
    for order in ORDERS[1:]:
        wider = replace(problem, lags=lags_from([order]))
        kept = [len(wider.times(block)) for block in BLOCKS]
        if 3 * order > kept[0] or any(2 * k < n for k, n in zip(kept, counts, strict=True)):
            break
        best = wider
    return best


def best_linear(problem: Problem, keep_lags: bool = False) -> Problem:
    """The frame, and the number of recent values, whose linear part forecasts best.

    A short validation block is a noisy judge, so its error is pooled with the training block's,
    after a penalty for each coefficient. Levels cannot follow a trend and must win by a margin.
    """
    (_, x, y), (_, val_x, val_y) = problem.windows("train"), problem.windows("val")
    n, val_n, width = y.shape[2], val_y.shape[2], len(problem.lags)

    def score(frame: Frame, order: int) -> float:
        newest = int(np.argmin(problem.lags[-order:]))
        scaling = fit_scaling(x[:, -order:], y, frame, newest)
        train, val = (
            np.mean((scaling.predictions(inputs[:, -order:], 0.0) - targets) ** 2) + floor
            for inputs, targets in ((x, y), (val_x, val_y))
        )
        coefficients = {"persistence": 0, "changes": order, "levels": order + 4}[frame]
        return n * np.log(train) + val_n * np.log(val) + 3 * coefficients

    floor = 1e-20 * np.mean(y**2)
    orders = [width] if keep_lags else [order for order in ORDERS if order <= width]
    frames: tuple[Frame, ...] = ("changes", "levels")
    options: list[tuple[Frame, int]] = [(frame, order) for order in orders for frame in frames]
    options.insert(0, ("persistence", orders[0]))
    frame, order = min(options, key=lambda option: score(*option))
    return replace(problem, lags=problem.lags[-order:], frame=frame)


def sparse_lags(problem: Problem) -> tuple[int, ...]:
    """A few lags, each added for what a curve through it explains on validation.

    This finds a delay that acts nonlinearly, such as Mackey–Glass's, which a linear fit blurs.
    """
    problem = replace(problem, lags=problem.lags[-SPARSE_REACH:])
    (_, [x], [[y]]), (_, [val_x], [[val_y]]) = problem.windows("train"), problem.windows("val")
    centre, spread = y.mean(), y.std()
    knots = np.linspace(y.min(), y.max(), KNOTS)[:, None]
    width, terms = 1.5 * (knots[1] - knots[0]), KNOTS + 1

    def basis(inputs: np.ndarray) -> np.ndarray:
        """For each lag a straight line and a row of bells, and then a constant."""
        bells = np.exp(-(((inputs[:, None] - knots) / width) ** 2))  # (lags, knots, N)
        curves = np.hstack([(inputs[:, None] - centre) / spread, bells])
        return np.vstack([curves.reshape(-1, inputs.shape[1]), np.ones(inputs.shape[1])])

    train, val = basis(x), basis(val_x)
    gram, moments = train @ train.T, train @ (y - centre)

    def error(chosen: list[int]) -> float:
        rows = [*(row * terms + term for row in chosen for term in range(terms)), -1]
        ridge = 1e-10 * len(y) * np.eye(len(rows))
        weights = np.linalg.solve(gram[np.ix_(rows, rows)] + ridge, moments[rows])
        return float(np.mean((weights @ val[rows] + centre - val_y) ** 2)) + 1e-20 * spread**2

    chosen = list(range(len(x))[-2:])  # the newest value and its pace
    while len(chosen) < min(MOST_SPARSE, len(x)):
        added = min(([*chosen, row] for row in range(len(x)) if row not in chosen), key=error)
        if error(added) > 0.9 * error(chosen):
            break
        chosen = added
    # Beside a delay that explains nearly all, the others only fit the curves' own flaws.
    tolerated = error(chosen) * (error(chosen[:2]) / error(chosen)) ** SPARED
    while len(chosen) > 2:
        fewer = min(([row for row in chosen if row != out] for out in chosen[2:]), key=error)
        if error(fewer) > tolerated:
            break
        chosen = fewer
    return tuple(problem.lags[row] for row in sorted(chosen))
