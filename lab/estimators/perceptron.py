"""The single-layer classifier."""

from dataclasses import KW_ONLY, dataclass
from numbers import Real
from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.utils.class_weight import compute_sample_weight

from perceptron_lab.datamodules.patterns import Patterns
from perceptron_lab.engine.monitor import Stopping
from perceptron_lab.models.initialise import initialise
from perceptron_lab.models.measures import CLASSIFICATION, Measure
from perceptron_lab.models.rule import Rule
from perceptron_lab.models.rules import RULES

from .base import Estimator, Seed
from .checks import choice, positive, row_weights, within
from .rows import Rows
from .weighting import WEIGHTED_RULES, Weighted, measures_for, with_factors


@dataclass(eq=False, repr=False)
class PerceptronClassifier(ClassifierMixin, Estimator):
    """One layer, trained by the perceptron rule or the delta rule; one unit a class if over two.

    It keeps the weights of the epoch with the least training error. `eta0=None` is a rate that is
    stable for the data, and that the delta rule lowers as it settles. `batch_size=None` is batch
    learning, and `tol=None` runs to `max_iter`.
    """

    rule: str = "perceptron"
    _: KW_ONLY
    eta0: float | None = None
    batch_size: int | None = 1
    max_iter: int = 1000
    tol: float | None = 1e-3
    n_iter_no_change: int = 10
    fit_intercept: bool = True
    shuffle: bool = True
    verbose: bool = False
    random_state: Seed = 0
    class_weight: dict[Any, float] | str | None = None
    warm_start: bool = False

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        self._begin(continues=self.warm_start)
        rows = self._labelled(X, y, sample_weight, None)
        if not self._fitted:
            self._learn_scale(rows)
        patterns = self._patterns(rows)
        self._train(
            self._rule(rows, patterns),
            self._stopping(rows),
            cool=self.rule == "delta" and self.eta0 is None and self.tol is not None,
            resumes=self.warm_start,
            data=lambda _: {"train": [patterns]},
            measures=self._measures(rows),
            batch_size=self._batch(rows),
            bias=self.fit_intercept,
        )
        return self._published()

    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """One epoch. The first call needs all the `classes`."""
        self._check_first_classes(classes)
        self._begin(continues=True)
        self._learn_scale(rows := self._labelled(X, y, sample_weight, classes))
        patterns = self._patterns(rows)
        rule, batch = self._rule(rows, patterns), self._batch(rows)
        self._one_epoch(rule, patterns, self._measures(rows), batch, self.fit_intercept)
        return self._published()

    def decision_function(self, X: Any) -> np.ndarray:
        scores = self._outputs(X)
        return scores[:, 0] if scores.shape[1] == 1 else scores

    def predict(self, X: Any) -> np.ndarray:
        scores = self.decision_function(X)
        return self.classes_[(scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(1)]

    def _labelled(self, X: Any, y: Any, sample_weight: Any, classes: Any) -> Rows:
        choice("rule", self.rule, ("perceptron", "delta"))
        X, y = self._validated(X, y)
        targets = 2 * self._one_hot(y, classes) - 1
        if self.class_weight is not None:
            sample_weight = row_weights(sample_weight, len(y))
            sample_weight = sample_weight * compute_sample_weight(self.class_weight, y)
        return self._rows(X, targets[:, 1:] if targets.shape[1] == 2 else targets, sample_weight)

    def _learn_scale(self, rows: Rows) -> None:
        """Without an intercept the boundary must pass through the data's own origin."""
        self._scaler.partial_fit(rows.X, sample_weight=rows.weights)
        self.input_mean_ = self._scaler.mean_ * self.fit_intercept
        self.input_scale_ = np.hypot(self._scaler.scale_, self._scaler.mean_ - self.input_mean_)

    def _patterns(self, rows: Rows) -> Patterns:
        return with_factors(Patterns(self._standardised(rows.X), rows.Y.T), rows.weights, "linear")

    def _batch(self, rows: Rows) -> int:
        size = len(rows.X) if self.batch_size is None else positive("batch_size", self.batch_size)
        return min(size, len(rows.X))

    def _rule(self, rows: Rows, patterns: Patterns) -> Rule:
        sizes = rows.X.shape[1], rows.Y.shape[1]
        network = self.network_ if self._fitted else initialise(sizes, [0], output="linear", std=0)
        lengths = 1 + np.einsum("ij,ij->j", patterns.inputs, patterns.inputs)  # squared
        heaviest = 1 if rows.weights is None else rows.weights.max() / rows.weights.mean()
        stable = 1 / max(4 * heaviest * lengths.max(), self._batch(rows) * (sizes[0] + 1))
        lr = stable if self.eta0 is None else positive("eta0", self.eta0, Real)
        if rows.weights is None:
            return RULES[self.rule](network, lr)
        return WEIGHTED_RULES[self.rule](Weighted(network.weights, output="linear"), lr)

    def _measures(self, rows: Rows) -> dict[str, Measure]:
        measures = measures_for(CLASSIFICATION, rows.weights is not None)
        return {"error": measures["error"]} if self.rule == "perceptron" else measures

    def _stopping(self, rows: Rows) -> Stopping:
        patience = positive("n_iter_no_change", self.n_iter_no_change)
        tol = 0.0 if self.tol is None else within("tol", self.tol)
        waits = None if self.tol is None else patience
        if self.rule == "perceptron":
            return Stopping("train_error", waits, lambda error: tol * error, "train_error")
        # With many classes nearly all of the error is beyond any line: compare with the gain.
        guessing = 1 - np.mean(np.average(rows.Y, 0, rows.weights) ** 2)
        return Stopping("train_mse", waits, lambda mse: tol * np.maximum(guessing - mse, 0))

    def _published(self) -> Self:
        [weights], [self.intercept_] = self._layers()
        self.coef_ = weights.T
        return self
