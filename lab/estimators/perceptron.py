"""The single-layer classifier."""

from numbers import Real
from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.utils.validation import validate_data

from perceptron_lab.datamodules.patterns import Patterns
from perceptron_lab.datamodules.scaling import moments
from perceptron_lab.engine.monitor import Stopping
from perceptron_lab.models.initialise import initialise
from perceptron_lab.models.measures import CLASSIFICATION
from perceptron_lab.models.rules import DeltaRule, PerceptronRule

from .base import Estimator, Seed, choice, positive


class PerceptronClassifier(ClassifierMixin, Estimator):
    """One layer, trained by the perceptron rule or the delta rule; one unit a class if over two.

    It keeps the weights of the epoch with the fewest training errors. `eta0=None` is a rate that
    is stable for the data. `batch_size=None` is batch learning.
    """

    def __init__(
        self,
        rule: str = "perceptron",
        *,
        eta0: float | None = None,
        batch_size: int | None = 1,
        max_iter: int = 1000,
        n_iter_no_change: int = 10,
        fit_intercept: bool = True,
        shuffle: bool = True,
        random_state: Seed = 0,
    ):
        self.rule = rule
        self.eta0 = eta0
        self.batch_size = batch_size
        self.max_iter = max_iter
        self.n_iter_no_change = n_iter_no_change
        self.fit_intercept = fit_intercept
        self.shuffle = shuffle
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        choice("rule", self.rule, ("perceptron", "delta"))
        X, y = validate_data(self, X, y, dtype=np.float64)
        targets = 2 * self._encode(y) - 1
        targets = targets[1:] if len(targets) == 2 else targets
        # Without an intercept the boundary must pass through the data's own origin.
        mean, spread = np.concatenate(moments(X, 0))
        self.input_mean_ = mean * self.fit_intercept
        self.input_scale_ = np.hypot(spread, mean - self.input_mean_)
        inputs, seed = self._standardised(X), self._seed()
        size = len(X) if self.batch_size is None else positive("batch_size", self.batch_size)
        longest = 1 + (inputs**2).sum(0).max()
        stable = 1 / max(4 * longest, min(size, len(X)) * (len(inputs) + 1))
        patience = positive("n_iter_no_change", self.n_iter_no_change)
        perceptron = self.rule == "perceptron"
        self._train(
            seed,
            stable if self.eta0 is None else positive("eta0", self.eta0, Real),
            network=initialise((len(inputs), len(targets)), [seed], output="linear", std=0),
            rule=PerceptronRule if perceptron else DeltaRule,
            data={"train": [Patterns(inputs, targets)]},
            measures={"error": CLASSIFICATION["error"]} if perceptron else CLASSIFICATION,
            batch_size=size,
            bias=self.fit_intercept,
            shuffle=self.shuffle,
            stopping=Stopping("train_error", patience, solved="train_error")
            if perceptron
            else Stopping("train_mse", patience, lambda error: 1e-3 * error),
        )
        [weights], [self.intercept_] = self._layers()
        self.coef_ = weights.T
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        scores = self._outputs(X)
        return scores[:, 0] if scores.shape[1] == 1 else scores

    def predict(self, X: Any) -> np.ndarray:
        scores = self.decision_function(X)
        return self.classes_[(scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(1)]
