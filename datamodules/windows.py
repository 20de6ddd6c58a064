"""A forecasting problem: a series with its noise, lag embedding and three consecutive blocks."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from numbers import Integral
from typing import Literal, NamedTuple

import numpy as np

from .errors import InputError
from .scaling import Frame, Scaling, fit_scaling

NOISE_STREAM, SAMPLE_STREAM = 4, 5

Block = Literal["train", "val", "test"]
BLOCKS: tuple[Block, ...] = ("train", "val", "test")

MAX_INPUTS = 400
FEWEST_TRAINING, FEWEST_HELD_OUT = 15, 4


def lags_from(lags: int | Sequence[int]) -> tuple[int, ...]:
    """Several numbers are steps back from the newest value. One number N is the last N values."""
    given = np.ravel(lags).tolist()
    if not given or not all(isinstance(lag, int) and lag >= 0 for lag in given):
        raise InputError(f"lags must be whole numbers, at least 0, not {lags}")
    if len(given) > 1:
        return tuple(given)
    if given[0] > MAX_INPUTS:
        raise InputError(f"--lags {given[0]} asks for more than the limit of {MAX_INPUTS} inputs")
    return tuple(reversed(range(max(1, given[0]))))


class Windows(NamedTuple):
    """Patterns in the series' own units. D counts the draws of the noise."""

    times: np.ndarray  # (N,) the positions of the targets in the series
    inputs: np.ndarray  # (D, lags, N)
    targets: np.ndarray  # (D, 1, N)


@dataclass(frozen=True, eq=False)
class Problem:
    """Predict x(t + horizon) from x(t − lag) for each lag. NaN in the series marks a gap."""

    series: np.ndarray
    lags: tuple[int, ...]
    horizon: int
    edges: tuple[int, int, int, int]
    """The targets' positions at which the three blocks start, and the last one ends. A problem
    that learns from everything has no validation block, and validates on its training block."""
    noise: float = 0.0
    noise_on: Literal["all", "train"] = "all"
    frame: Frame = "plain"
    most: int | None = None
    """Longer training and validation blocks are thinned to this many patterns, at random."""
    usable: np.ndarray | None = None
    """Marks the only targets to use, so that problems with different lags can be compared."""
    inherited: Scaling | None = None
    """The scaling of an earlier problem, whose networks train on with this one."""

    def __post_init__(self) -> None:
        if not isinstance(self.horizon, Integral) or self.horizon < 1:
            raise InputError(f"horizon must be a whole number, at least 1, not {self.horizon}")

    @classmethod
    def split(
        cls,
        series: np.ndarray,
        lags: tuple[int, ...],
        horizon: int,
        val_size: float,
        test_size: float,
    ) -> Problem:
        """With these shares of the series, at its end, for validation and for the test."""
        if not (min(val_size, test_size) > 0 and val_size + test_size <= 0.9):
            raise InputError("val_size and test_size must be above 0, and together at most 0.9")

        def edges(length: int) -> tuple[int, int, int, int]:
            val, test = (max(FEWEST_HELD_OUT, round(s * length)) for s in (val_size, test_size))
            return 0, length - test - val, length - test, length

        training = max(lags) + horizon + max(FEWEST_TRAINING, 2 * len(lags))
        needed = next(n for n in count(training) if edges(n)[1] >= training)
        if (present := np.count_nonzero(~np.isnan(series))) < needed:
            raise InputError(f"the series has {present} values, and at least {needed} are needed")
        return cls(series, lags, horizon, edges(len(series)))

    def span(self, block: Block) -> slice:
        if block == "val" and self.edges[1] == self.edges[2]:
            block = "train"
        return slice(*self.edges[BLOCKS.index(block) :][:2])

    def observed(self, noise_seeds: Sequence[int], block: Block = "train") -> np.ndarray:
        """(D, length): the series as a block sees it. A time step has one noisy value a draw."""
        if not self.noise or (self.noise_on == "train" and block != "train"):
            return np.broadcast_to(self.series, (len(noise_seeds), len(self.series)))
        generators = [np.random.default_rng([NOISE_STREAM, seed]) for seed in noise_seeds]
        draws = np.stack([rng.standard_normal(len(self.series)) for rng in generators])
        return self.series + self.noise * draws

    def times(self, block: Block) -> np.ndarray:
        """The positions of a block's targets, less those whose windows touch a gap."""
        span = self.span(block)
        times = np.arange(max(span.start, max(self.lags) + self.horizon), span.stop)
        present = ~np.isnan(self.series)
        if not present.all():
            # x(t) is the persistence forecast, so it is needed even where it is no input.
            for back in {0, self.horizon, *(self.horizon + lag for lag in self.lags)}:
                times = times[present[times - back]]
        return times if self.usable is None else times[self.usable[times]]

    def windows(self, block: Block, noise_seeds: Sequence[int] = (0,)) -> Windows:
        times = self.times(block)
        if block != "test" and self.most and len(times) > self.most:
            rng = np.random.default_rng(SAMPLE_STREAM)
            times = np.sort(rng.choice(times, self.most, replace=False))
        if not len(times):
            raise InputError(f"gaps leave the {block} block without one complete window")
        series = self.observed(noise_seeds, block)
        inputs = series[:, times - self.horizon - np.array(self.lags)[:, None]]
        return Windows(times, inputs, series[:, None, times])

    def scaling(self, noise_seeds: Sequence[int] = (0,)) -> Scaling:
        """Fitted on the training block alone."""
        if self.inherited:
            return self.inherited
        train = self.windows("train", noise_seeds)
        return fit_scaling(train.inputs, train.targets, self.frame, int(np.argmin(self.lags)))
