"""Two settings compared seed by seed: is the gap real, and is it large enough to matter?"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .statistics import Interval, mean_interval, median, worst_if_diverged
from .wording import count, number, percent, sentence

TINY = np.finfo(float).tiny


class Quantity(NamedTuple):
    """Something of which less is better, and the smallest gap in it that anyone would act on."""

    name: str
    advantage: str
    """What the better side does."""
    text: Callable[[float], str]
    least_gap: float = 0.0
    least_share: float = 0.0
    """Of the larger value."""
    spans_decades: bool = False
    """Its medians are then compared by ratios, or one bad seed would swamp all differences."""


def mse(kind: str) -> Quantity:
    """A twentieth of a squared error is a fortieth of the error: no plot would show it."""
    return Quantity(f"{kind} MSE", f"has a lower {kind} MSE", number, 0, 0.05, spans_decades=True)


def errors(kind: str) -> Quantity:
    """One point in a hundred is a single pattern of the usual test set."""
    return Quantity(f"{kind} errors", f"makes fewer {kind} errors", percent, least_gap=0.01)


EPOCHS = Quantity("epochs", "needs fewer epochs", number, least_gap=1, least_share=0.1)


@dataclass(frozen=True)
class Comparison:
    """The side that is ahead comes first."""

    quantity: Quantity
    names: tuple[str, str]
    values: tuple[float, float]
    average: str
    failures: tuple[int, int]
    seeds: int
    gap: Interval
    """The second side less the first, seed by seed; with `by_ratio`, of their logarithms."""
    by_ratio: bool

    @property
    def _least(self) -> float:
        return max(self.quantity.least_gap, self.quantity.least_share * self.values[1])

    @property
    def _is_small(self) -> bool:
        return self.values[1] - self.values[0] <= self._least

    @property
    def is_real(self) -> bool:
        return self.gap.low > 0

    @property
    def winner(self) -> str | None:
        """Only if the gap is both real and large enough to matter, or the other side diverges."""
        if any(self.failures):
            return self.names[0] if self.failures[0] < self.failures[1] else None
        return self.names[0] if self.is_real and not self._is_small else None

    @property
    def negligible(self) -> bool:
        """The gap is small, and not merely because the seeds are too few to measure it."""
        least = self.quantity.least_share if self.by_ratio else self._least
        return self._is_small and (self.is_real or max(-self.gap.low, self.gap.high) <= 2 * least)

    def verdict(self, ahead: str, level: str) -> str:
        """The plain answer as a clause: `ahead`, with {} for the winner, or `level` for a tie."""
        if self.winner:
            return ("{} is safer" if any(self.failures) else ahead).format(self.winner)
        if any(self.failures):
            return "divergence leaves the question open"
        if self.negligible:
            return level
        return "one seed cannot tell" if self.seeds == 1 else "the seeds show no clear difference"

    def told(self, setting: str = "") -> str:
        """As a sentence. `setting` opens it, as in "on XOR"."""
        return sentence(f"{setting}, " * bool(setting) + self._evidence())

    def _evidence(self) -> str:
        (first, second), (name, advantage, text, *_) = self.names, self.quantity
        if any(self.failures):
            verdict = "is safer than" if self.winner else "cannot be compared with"
            counts = f"{self.failures[0]} and in {self.failures[1]} of {count(self.seeds, 'seed')}"
            return f"{first} {verdict} {second}: they diverged in {counts}"
        values = " against ".join(map(text, self.values))
        if self.seeds == 1:
            return f"one seed cannot rank {first} and {second} by {name}: it gave {values}"
        values, between = f"a {self.average} of {values}", f"between {first} and {second}"
        if self.negligible:
            return f"the gap in {name} {between} is too small to matter: {values}"
        values += f" ({self._interval()})"
        if self.winner:
            return f"{first} {advantage} than {second}: {values}"
        return f"the gap in {name} {between} may be chance: {values}"

    def _interval(self) -> str:
        if np.isclose(self.gap.low, self.gap.high, atol=0):
            return "the same gap in every seed"
        if self.by_ratio:
            low, high = np.exp(np.clip(self.gap[1:], -99, 99))
            return f"95% interval: a factor of {number(low)} to {number(high)}"
        return f"95% interval of the mean gap: {' to '.join(map(self.quantity.text, self.gap[1:]))}"


def compare(
    quantity: Quantity,
    sides: Mapping[str, ArrayLike],
    average: Callable[..., float] = median,
) -> Comparison:
    """Two sides by name, each with one value a seed, in the same order."""
    values = {name: worst_if_diverged(side) for name, side in sides.items()}
    failures = {name: int(np.isinf(side).sum()) for name, side in values.items()}
    first, second = sorted(values, key=lambda name: (failures[name], average(values[name])))
    by_ratio = quantity.spans_decades and average is median
    a, b = (np.log(values[name] + TINY) if by_ratio else values[name] for name in (first, second))
    return Comparison(
        quantity,
        (first, second),
        (float(average(values[first])), float(average(values[second]))),
        average.__name__,
        (failures[first], failures[second]),
        len(values[first]),
        mean_interval(b if failures[second] else b - a),  # infinite, with a diverged network
        by_ratio,
    )
