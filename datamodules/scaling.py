"""The affine maps between the data's own units and the numbers that a network sees."""

from typing import Literal, NamedTuple

import numpy as np

from .errors import InputError

Frame = Literal["plain", "levels", "changes", "persistence"]
"""What the network is given, and what it is left to predict:

plain        the lagged values; the target
levels       the lagged values; what a linear fit to them leaves
changes      their differences from the newest, which lack any trend; what a linear fit leaves
persistence  the same differences; the change from the newest value
"""


class Scaling(NamedTuple):
    """prediction = base·x + offset + scale · network(mixing·x + shift), for each of D draws."""

    mixing: np.ndarray  # (D, lags, lags)
    shift: np.ndarray  # (D, lags, 1)
    base: np.ndarray  # (D, 1, lags)
    offset: np.ndarray  # (D, 1, 1)
    scale: np.ndarray  # (D, 1, 1)

    def inputs(self, x: np.ndarray) -> np.ndarray:
        return self.mixing @ x + self.shift

    def targets(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        return (y - self.predictions(x, 0.0)) / self.scale

    def predictions(self, x: np.ndarray, outputs: np.ndarray | float) -> np.ndarray:
        return self.base @ x + self.offset + self.scale * outputs

    def matrix(self) -> np.ndarray:
        """`inputs` and `targets` as one map of the column (x, 1, y): (D, lags + 2, lags + 2)."""
        zero, one = np.zeros_like(self.scale), np.ones_like(self.scale)
        return np.block(
            [
                [self.mixing, self.shift, np.zeros_like(self.shift)],
                [np.zeros_like(self.base), one, zero],
                [-self.base / self.scale, -self.offset / self.scale, 1 / self.scale],
            ]
        )


def moments(
    values: np.ndarray, axis: int, floor: float | np.ndarray = 0.0
) -> tuple[np.ndarray, np.ndarray]:
    """The mean and the deviation that standardise `values` along `axis`, which they keep.

    The deviation is at least `floor`. Where only rounding varies it is 1, which magnifies nothing.
    """
    mean = values.mean(axis, keepdims=True)
    spread = np.maximum(values.std(axis, keepdims=True), floor)
    return mean, np.where(spread > 1e-12 * np.abs(mean), spread, 1)


def fit_scaling(x: np.ndarray, y: np.ndarray, frame: Frame, newest: int) -> Scaling:
    """Standardise inputs x (D, lags, N) and targets y (D, 1, N). `newest` indexes the lags."""
    size = np.abs(y).max(2, keepdims=True)
    if (np.ptp(y, axis=2, keepdims=True) <= 1e-14 * size).any():
        raise InputError("the series is constant over its training block: nothing to learn")
    draws, lags, _ = x.shape
    anchor = np.eye(lags)[[newest]] * (frame in ("changes", "persistence"))  # (1, lags)
    mixing = np.eye(lags) - anchor
    features = mixing @ x
    base, offset = np.tile(anchor, (draws, 1, 1)), np.zeros((draws, 1, 1))
    if frame == "plain":
        offset = y.mean(2, keepdims=True)
    elif frame != "persistence":
        slopes, offset = least_squares(features, y - base @ x)
        base = base + slopes @ mixing
    # A constant feature, or an exact linear fit, leaves only rounding: do not magnify it.
    mean, spread = moments(features, 2, floor=1e-10 * size)
    _, scale = moments(y - base @ x - offset, 2, floor=1e-10 * size)
    return Scaling(mixing / spread, -mean / spread, base, offset, scale)


def least_squares(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Slopes (D, 1, lags) and intercept (D, 1, 1) of the best linear fit."""
    x_mean, y_mean = x.mean(2, keepdims=True), y.mean(2, keepdims=True)
    slopes = (y - y_mean) @ np.linalg.pinv(x - x_mean, rtol=1e-10)
    return slopes, y_mean - slopes @ x_mean
