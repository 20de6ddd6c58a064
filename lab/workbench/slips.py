"""The slips that students make. Each is mixed into our own rule or network, and changes one piece.

`@slip` is given what to tell the student, and the rules in which the slip can be made.
"""

from collections.abc import Callable, Sequence
from copy import copy, deepcopy
from functools import partial
from typing import Any, NamedTuple

import torch
from torch import Tensor

from perceptron_lab.models.activations import phi
from perceptron_lab.models.losses import gradient, loss_of
from perceptron_lab.models.network import Activity, Network
from perceptron_lab.models.rule import GradientRule, Rule
from perceptron_lab.models.rules import RULES, Backprop

LAYERED = ("backprop", "descent")

PLACES = {"": (0, 1), " in the hidden layer": (0,), " in the output layer": (1,)}
"""The layers of a two-layer network in which a slip can be made."""


class Slip(NamedTuple):
    text: str
    rules: tuple[str, ...]
    mixin: type


SLIPS: list[Slip] = []


def slip(text: str, *rules: str) -> Callable[[type], type]:
    def register(mixin: type) -> type:
        SLIPS.append(Slip(text, rules or tuple(RULES), mixin))
        return mixin

    return register


def planted(kind: type, slips: Sequence[Slip]) -> type:
    """A rule's class or `Network`, with those of the slips that are made in it."""
    mixins = [slip.mixin for slip in slips if issubclass(slip.mixin, Network) == (kind is Network)]
    return type(kind.__name__, (*mixins, kind), {}) if mixins else kind


@slip("the sign of the update is flipped, so the weights climb the error.")
class FlippedSign(Rule):
    def __init__(self, network: Network, lr: float, **options: Any):
        super().__init__(network, -lr, **options)


MEAN = "the update takes the mean over the patterns in place of their sum. Do not divide by N."


@slip(MEAN, "delta", "backprop")
class Mean(GradientRule):
    def with_decay(self, slope: Tensor, W: Tensor, T: Tensor) -> Tensor:
        return super().with_decay(slope / T.shape[2], W, T)


@slip(MEAN, "perceptron")
class MeanOfMistakes(Rule):
    def step(self, X: Tensor, T: Tensor) -> None:
        super().step(X, T / T.shape[2])


TO_MEAN = "Divide by N for a softmax. The mean squared error of K outputs takes the factor 2/(KN)."


@slip(f"the update takes the sum over the patterns in place of their mean. {TO_MEAN}", "descent")
class Sum(GradientRule):
    def with_decay(self, slope: Tensor, W: Tensor, T: Tensor) -> Tensor:
        return super().with_decay(slope / loss_of(self.network).to_mean(T), W, T)


@slip(f"the update descends ½Σ(O − T)²/N, not the mean squared error. {TO_MEAN}", "descent")
class MeanOverPatternsAlone(GradientRule):
    def with_decay(self, slope: Tensor, W: Tensor, T: Tensor) -> Tensor:
        return super().with_decay(slope / loss_of(self.network).to_mean(T) / T.shape[2], W, T)


@slip("the weights change after each pattern. If you mean that, check with batch_size=1.")
class Sequential(Rule):
    def epoch(self, X: Tensor, T: Tensor, batch_size: Any = None, order: Any = None) -> None:
        super().epoch(X, T, 1)


@slip("the weights change only once an epoch. If you mean that, check without a batch_size.")
class Batch(Rule):
    def epoch(self, X: Tensor, T: Tensor, batch_size: Any = None, order: Any = None) -> None:
        super().epoch(X, T, None)


@slip("the row of ones comes first. The biases are in the last column, so it must come last.")
class BiasFirst(Rule):
    def step(self, X: Tensor, T: Tensor) -> None:
        for W in self.network.weights:
            W[:] = W.roll(-1, 2)
        super().step(X, T)
        for W in self.network.weights:
            W[:] = W.roll(1, 2)


def _frozen_bias(place: str, layers: tuple[int, ...]) -> None:
    @slip(f"the bias is never updated{place}.", *(LAYERED if place else RULES))
    class FrozenBias(Rule):
        def step(self, X: Tensor, T: Tensor) -> None:
            before = self.network.clone()
            super().step(X, T)
            for layer in layers[: len(before.weights)]:
                self.network.weights[layer][:, :, -1] = before.weights[layer][:, :, -1]


def _wrong_slope(text: str, wrong: Callable[..., Tensor], layers: tuple[int, ...]) -> None:
    @slip(text, *LAYERED)
    class WrongSlope(Network):
        def __init__(self, *arguments: Any):
            super().__init__(*arguments)
            units = [self.hidden_unit, self.output_unit]
            for layer in layers:
                units[layer] = units[layer]._replace(backward=partial(wrong, units[layer].backward))
            self.hidden_unit, self.output_unit = units


WRONG_SLOPES: dict[str, Callable[..., Tensor]] = {
    "φ′ is left out{}. The error must be multiplied by the unit's slope.": (
        lambda right, error, x, h: error
    ),
    "the ½ is missing from φ′{}, which makes δ twice too large.": (
        lambda right, error, x, h: 2 * right(error, x, h)
    ),
    "φ′ is taken of the net input{}. Its formula needs the unit's output, φ(x), not x.": (
        lambda right, error, x, h: right(error, x, x)
    ),
    "φ′ applies φ a second time{}. It expects the net input, and is given the output.": (
        lambda right, error, x, h: right(error, h, phi(h))
    ),
    "φ′ is the logistic function's h(1 − h){}. For φ it is (1 + h)(1 − h)/2.": (
        lambda right, error, x, h: error * h * (1 - h)
    ),
}
"""Each takes the place of a unit's own `backward`, which is `right`."""

for _place, _layers in PLACES.items():
    _frozen_bias(_place, _layers)
    for _text, _wrong in WRONG_SLOPES.items():
        # Doubling δₒ alone cannot be told from differentiating the error without its ½.
        _or = " Or from the error, which is ½Σ(O − T)²." * ("½" in _text and _layers == (1,))
        _wrong_slope(_text.format(_place) + _or, _wrong, _layers)

WRONG_ROW = "the wrong bias row is dropped from δₕ: the first, where the bias is the last."


@slip(WRONG_ROW, *LAYERED)
class FirstColumnDropped(Network):
    def hidden_delta(self, activity: Activity, layer: int, next_delta: Tensor) -> Tensor:
        shifted = copy(self)
        shifted.weights = [W.roll(-1, 2) for W in self.weights]
        return Network.hidden_delta(shifted, activity, layer, next_delta)


@slip(WRONG_ROW, *LAYERED)
class FirstRowDropped(Network):
    def hidden_delta(self, activity: Activity, layer: int, next_delta: Tensor) -> Tensor:
        ones = activity.inputs[0][:, -1:]
        error = self.weights[layer + 1][:, :, -1:].mT @ next_delta
        bias_row = self.hidden_unit.backward(error, ones, ones)
        return torch.cat((super().hidden_delta(activity, layer, next_delta)[:, 1:], bias_row), 1)


@slip("V is updated before it is used for δₕ. Compute every δ, then change the weights.", *LAYERED)
class UpdatedTooSoon(GradientRule):
    looking_ahead = False

    def slopes(self, X: Tensor, T: Tensor) -> list[Tensor]:
        if self.looking_ahead:
            return super().slopes(X, T)
        ahead, network = deepcopy(self), copy(self.network)
        ahead.looking_ahead = True
        ahead.step(X, T)
        vars(network)["backward"] = ahead.network.backward
        return gradient(network, X, T)


@slip("there is no momentum. If you mean that, check with momentum=0.", "backprop")
class NoMomentum(Backprop):
    def smoothed(self, velocity: Tensor, slope: Tensor) -> Tensor:
        return super().smoothed(-slope, slope)


@slip("the momentum lacks its factor (1 − α). It is Θ ← αΘ − (1 − α)δXᵀ.", "backprop")
class Undamped(Backprop):
    def smoothed(self, velocity: Tensor, slope: Tensor) -> Tensor:
        return super().smoothed(velocity, slope / (1 - self.momentum))


@slip("the momentum is reset in each epoch. Set Θ to zero once, before the loop.", "backprop")
class ResetEachEpoch(Backprop):
    def epoch(self, *arguments: Any, **options: Any) -> None:
        self.velocities = [0 * velocity for velocity in self.velocities]
        super().epoch(*arguments, **options)


@slip("the momentum is reset in each update. Set Θ to zero once, before the loop.", "backprop")
class ResetEachUpdate(Backprop):
    def smoothed(self, velocity: Tensor, slope: Tensor) -> Tensor:
        return super().smoothed(0 * velocity, slope)


def _tie_ignored(text: str, *targets: int) -> None:
    @slip(f"{text} A pattern on the boundary is wrong too: update where t·wᵀx ≤ 0.", "perceptron")
    class TieIgnored(Rule):
        def step(self, X: Tensor, T: Tensor) -> None:
            tied = self.network.weights[0] @ X == 0
            super().step(X, T * ~(tied & torch.isin(T.sign(), torch.tensor(targets))))


_tie_ignored("the test is < where it should be ≤.", -1, 1)
_tie_ignored("wᵀx = 0 counts as class +1.", 1)
_tie_ignored("wᵀx = 0 counts as class −1.", -1)


def _target_less_output(at_tie: int) -> None:
    """Where wᵀx = 0, `np.sign` gives y = 0, and a test gives y = ±1."""

    @slip("the update is η(t − y)x, twice the step that is wanted. It is η·t·x.", "perceptron")
    class TargetLessOutput(Rule):
        def step(self, X: Tensor, T: Tensor) -> None:
            super().step(X, T * torch.where(self.network.weights[0] @ X == 0, at_tie, 2))


_target_less_output(1)
_target_less_output(2)


def _thresholded(low: int) -> None:
    @slip("the error uses the thresholded output. The delta rule needs WX itself.", "delta")
    class Thresholded(Rule):
        def step(self, X: Tensor, T: Tensor) -> None:
            net_input = self.network.weights[0] @ X
            super().step(X, T + net_input - torch.where(net_input > 0, 1, low))


_thresholded(-1)
_thresholded(0)


OVERFLOWS = "the softmax overflows. Subtract each column's largest net input before exp."


def _wrong_softmax(text: str, wrong: Callable[[Tensor], Tensor]) -> None:
    @slip(text, *LAYERED)
    class WrongSoftmax(Network):
        def __init__(self, *arguments: Any):
            super().__init__(*arguments)
            if self.output == "softmax":
                self.output_unit = self.output_unit._replace(forward=wrong)


_wrong_softmax(OVERFLOWS, lambda x: x.exp() / x.exp().sum(1, True))
ACROSS = "the softmax sums over the patterns. A pattern is a column, so sum over axis 0."
_wrong_softmax(ACROSS, lambda x: x.softmax(2))
_wrong_softmax(f"{ACROSS} It also overflows.", lambda x: x.exp() / x.exp().sum(2, True))
