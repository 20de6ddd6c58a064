"""One network, NumPy in and out, in the handout's layout."""

import os
import warnings
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import Annotated

import numpy as np
import torch
from numpy.typing import ArrayLike

from perceptron_lab.datamodules.errors import InputError
from perceptron_lab.datamodules.patterns import Patterns
from perceptron_lab.engine import listeners, scheduler
from perceptron_lab.engine.history import History
from perceptron_lab.engine.job import Job
from perceptron_lab.engine.rule_loop import RuleJob, stack
from perceptron_lab.engine.sizing import MAX_WEIGHTS
from perceptron_lab.models.activations import Activation
from perceptron_lab.models.initialise import initialise, parameter_count
from perceptron_lab.models.network import Network, activation_of, outputs
from perceptron_lab.output import plane, style
from perceptron_lab.output.board import Board
from perceptron_lab.output.labels import grid
from perceptron_lab.settings import Epochs, Flag, Seed, checked, expanded

from . import arrays
from .curves import Curves, measures_for
from .explanation import Explanation, explain
from .own_rule import Rule
from .recipe import BatchSize, GivenRule, Recipe
from .units import GivenUnit, unit_from

Sizes = Annotated[tuple[int, ...], Flag("from the inputs to the outputs", 1, count=(2, 100))]

ZERO_ONE = (
    "the delta rule fits WX to these targets of 0 and 1, and predict passes WX through the output "
    'unit: make the Net with output="linear", or pass 2 * T - 1'
)


class Net:
    """`Net([2, 3, 1], seed=0)` has two inputs, three hidden units and one output.

    Or give the weights: a matrix a layer, with a row a unit and the biases in the last column.
    Patterns are the columns of X, which has no row of ones. All is float64, and nothing is scaled.
    `hidden` and `output` name a unit, or are a pair (function, derivative).
    """

    weights: list[np.ndarray]
    """Yours to read, change and replace. `train` puts new arrays here."""

    def __init__(
        self,
        sizes: Sequence[int] | None = None,
        seed: int = 0,
        *,
        weights: Sequence[ArrayLike] | np.ndarray | None = None,
        hidden: GivenUnit = "phi",
        output: GivenUnit = "phi",
        bias: bool = True,
    ):
        self.hidden, self.output = unit_from(hidden, "hidden"), unit_from(output, "output")
        self.seed, self.bias, self._epochs = checked("seed", seed, Seed), bias, 0
        self._is_taught_linear = False
        """Whether the last rule worked on WX, which then also parts the classes."""
        if weights is None:
            if sizes is None:
                raise InputError("give the layers' sizes, as in Net([2, 3, 1]), or weights=[W, V]")
            sizes = checked("sizes", sizes, Sizes)
            if parameter_count(sizes) > MAX_WEIGHTS:
                raise InputError(f"sizes {sizes} pass the limit of {MAX_WEIGHTS:,} weights")
            drawn = initialise(sizes, [self.seed], self.hidden, dtype=torch.float64)
            weights = [W[0].numpy() for W in drawn.weights]
        self.weights = arrays.weight_matrices(weights)
        if sizes is not None and list(sizes) != self.sizes:
            raise InputError(f"the weights have sizes {self.sizes}, not {list(sizes)}")

    @property
    def sizes(self) -> list[int]:
        weights = arrays.weight_matrices(self.weights)
        return [weights[0].shape[1] - 1, *map(len, weights)]

    def predict(self, X: ArrayLike) -> np.ndarray:
        """(inputs, N) → (outputs, N)"""
        return outputs(self._network(), arrays.input_columns(X, self.sizes[0]), self.bias)[0]

    def explain(
        self,
        X: ArrayLike,
        T: ArrayLike,
        lr: float = 0.1,
        *,
        rule: GivenRule = "backprop",
        momentum: float = 0.0,
        weight_decay: float = 0.0,
    ) -> Explanation:
        """One update from all of these patterns, in numbers. The net stays as it is."""
        recipe, network = Recipe.of(rule, lr, momentum, weight_decay), self._network()
        batch = stack([self._patterns(X, T, recipe)], self.bias, network.weights[0])
        return explain(recipe(network), batch.X, batch.T)

    def train(
        self,
        X: ArrayLike,
        T: ArrayLike,
        rule: GivenRule = "backprop",
        lr: float = 0.1,
        epochs: int = 100,
        batch_size: int | None = None,
        momentum: float = 0.9,
        shuffle: bool = True,
        *,
        weight_decay: float = 0.0,
        test: tuple[ArrayLike, ArrayLike] | None = None,
        logdir: str | os.PathLike[str] | None = None,
    ) -> Curves:
        """Go on from the present weights. Only backprop has momentum, and it starts from rest.

        `batch_size` is None for batch learning and 1 for sequential. `test` is a pair (X, T) that
        is only measured. With `logdir` the curves also go to TensorBoard, as they grow.
        """
        recipe, network = Recipe.of(rule, lr, momentum, weight_decay), self._network()
        data = {"train": [self._patterns(X, T, recipe)]}
        if test is not None:
            data["test"] = [self._test_patterns(test, recipe)]
        cuts_at_half = arrays.class_threshold(data["train"][0].targets)
        if recipe.is_single_layer and cuts_at_half and self.output not in ("linear", "relu"):
            warnings.warn(ZERO_ONE, RuntimeWarning, stacklevel=2)
        job = RuleJob(
            # A later call must not repeat the shuffles of an earlier one.
            labels=grid(seed=[self.seed + (self._epochs << 32)], lr=[recipe.lr]),
            name=_unused_name(expanded(logdir), recipe) if logdir else "",
            network=lambda _: network,
            data=lambda _: data,
            rule=recipe,
            measures=measures_for(
                recipe.as_trained(network), data["train"][0].targets, recipe.is_perceptron
            ),
            marks=range(checked("epochs", epochs, Epochs) + 1),
            batch_size=checked("batch_size", batch_size, BatchSize),
            bias=self.bias,
            shuffle=shuffle,
        )
        start = network.flat()
        history = _history(job, [Board(expanded(logdir))] if logdir else [])
        curves = Curves(history)
        is_unsolved = curves.get("train_error", curves.loss)[-1] > 0
        if issubclass(recipe.kind, Rule) and is_unsolved and history.network.flat().equal(start):
            message = "step changed no weight: write W -= …, or assign to self.network.weights"
            warnings.warn(message, RuntimeWarning, stacklevel=2)
        if history.network.flat().isfinite().all():
            self.weights = [W[0].numpy() for W in history.network.weights]
        self._is_taught_linear = recipe.is_single_layer
        self._epochs += int(curves.epochs[-1])
        if curves.diverged:
            message = f"training diverged by epoch {curves.epochs[-1]}: lower lr={recipe.lr:g}"
            warnings.warn(message, RuntimeWarning, stacklevel=2)
        return curves

    def plot(self, X: ArrayLike, T: ArrayLike) -> style.Picture:
        """With two inputs: the region that the net gives to each class, under the points."""
        if self.sizes[0] != 2:
            raise InputError(f"regions need two inputs, and this net has {self.sizes[0]}")
        inputs, targets = self._patterns(X, T)
        threshold = arrays.class_threshold(targets)
        if threshold is None:
            threshold = (targets.min() + targets.max()) / 2
        network = self._network()
        forward, backward = activation_of("linear" if self._is_taught_linear else self.output)
        centred = Activation(lambda x: forward(x) - threshold, backward)
        names = [f"class {number}" for number in range(len(targets))]
        if len(targets) == 1:
            names = [f"target {side} {threshold:g}" for side in ("above", "below")]
        figure, [[ax]] = style.panels(size=(4.0, 4.0))
        plane.points(ax, Patterns(inputs, targets - threshold), classes=names)
        plane.regions(ax, Network(network.weights, self.hidden, centred), self.bias)
        for line in ax.lines:  # a handful of points would be lost at the size that suits hundreds
            line.set(markersize=np.clip(30 / inputs.shape[1] ** 0.5, 3, 9))
        style.legend(figure)
        return figure

    def __repr__(self) -> str:
        hidden, output = (u if isinstance(u, str) else "own" for u in (self.hidden, self.output))
        return f"Net({self.sizes}, hidden={hidden!r}, output={output!r})"

    def _network(self) -> Network:
        weights = [torch.from_numpy(W)[None] for W in arrays.weight_matrices(self.weights)]
        return Network(weights, self.hidden, self.output)

    def _patterns(self, X: ArrayLike, T: ArrayLike, recipe: Recipe | None = None) -> Patterns:
        inputs = arrays.input_columns(X, self.sizes[0])
        targets = arrays.target_columns(T, self.sizes[-1], inputs.shape[1])
        if recipe and recipe.is_perceptron:
            arrays.check_signs(targets)
        elif recipe and self.output == "softmax" and not recipe.is_single_layer:
            arrays.check_probabilities(targets)
        return Patterns(inputs, targets)

    def _test_patterns(self, test: object, recipe: Recipe) -> Patterns:
        if not (isinstance(test, tuple | list) and len(test) == 2):
            raise InputError("test takes the patterns to measure, as the pair (X_test, T_test)")
        try:
            return self._patterns(test[0], test[1], recipe)
        except InputError as error:
            raise InputError(f"in test, {error}") from None


class _Witness(listeners.Listener):
    history: History | None = None

    def finished(self, jobs: Sequence[Job], histories: Sequence[History]) -> None:
        [self.history] = histories


def _history(job: Job, audience: Sequence[listeners.Listener]) -> History:
    """Also of a network that diverges, since that curve is one to learn from."""
    witness = _Witness()
    with listeners.listening(witness, *audience):
        try:
            return scheduler.train(job)
        except FloatingPointError:
            if witness.history is None:
                raise
            return witness.history


def _unused_name(logdir: Path, recipe: Recipe) -> str:
    """Each call is a run of its own in TensorBoard."""
    numbers = {run.name.partition(" ")[0] for run in logdir.glob("*")}
    number = next(n for n in count(1) if str(n) not in numbers)
    return f"{number} {recipe.kind.__name__}, lr {recipe.lr:g}"
