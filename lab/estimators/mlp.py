"""The multi-layer classifier and regressor."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from scipy.special import entr, log_softmax
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.preprocessing import StandardScaler
from sklearn.utils import Tags

from perceptron_lab.models.measures import PROBABILITIES, REGRESSION

from .checks import choice, row_weights
from .fences import stray_rows
from .multilayer import FEW_ROWS, MANY_ROWS, Multilayer
from .rows import Rows


class MLPClassifier(ClassifierMixin, Multilayer):
    """Softmax outputs and cross-entropy. The parameters mean what scikit-learn's do."""

    OUTPUT, LOSS_FACTOR, MEASURES = "softmax", 1, PROBABILITIES
    PRIOR = 4.0  # it seldom stops early, so this alone keeps it from learning noisy labels

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        self._begin(continues=self.warm_start)
        self._fit(self._labelled(X, y, sample_weight, None))
        return self

    def partial_fit(self, X: Any, y: Any, sample_weight: Any = None, classes: Any = None) -> Self:
        """One epoch. The first call needs all the `classes`."""
        self._check_first_classes(classes)
        self._begin(continues=True)
        self._partial_fit(self._labelled(X, y, sample_weight, classes))
        return self

    def predict(self, X: Any) -> np.ndarray:
        likeliest = self._outputs(X, "linear").argmax(1)
        return self.classes_[likeliest]

    def predict_proba(self, X: Any) -> np.ndarray:
        return self._outputs(X)

    def predict_log_proba(self, X: Any) -> np.ndarray:
        return log_softmax(self._outputs(X, "linear"), 1)

    def _labelled(self, X: Any, y: Any, sample_weight: Any, classes: Any) -> Rows:
        X, y = self._validated(X, y)
        return self._rows(X, self._one_hot(y, classes), sample_weight)

    def _targets(self, rows: Rows) -> np.ndarray:
        return rows.Y.T

    def _guessing_loss(self, rows: Rows) -> float:
        return float(entr(np.average(rows.Y, 0, rows.weights)).sum())

    def _strata(self, rows: Rows) -> np.ndarray:
        return rows.Y.argmax(1)

    def _can_spare_rows(self, rows: Rows) -> bool:
        """Only many rows can spare a tenth, and a few of a rare class would be a noisy judge."""
        return len(rows.Y) >= MANY_ROWS and rows.Y.sum(0).min() >= 300


@dataclass(eq=False, repr=False)
class MLPRegressor(RegressorMixin, Multilayer):
    """Linear outputs and squared error. `solver="lm"` suits a small network and a smooth target."""

    loss: str = field(default="squared_error", kw_only=True)

    OUTPUT, LOSS_FACTOR, MEASURES = "linear", 2, REGRESSION
    PRIOR = 1.5
    SOLVERS = ("adam", "sgd", "lm")

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        self._begin(continues=self.warm_start)
        X, Y, weights = self._measured(X, y, sample_weight)
        self.stray_rows_ = stray_rows(X, Y, weights)
        weights[self.stray_rows_] = 0
        self._fit(self._rows(X, Y, weights))
        return self

    def partial_fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """One epoch."""
        self._begin(continues=True)
        self._partial_fit(self._rows(*self._measured(X, y, sample_weight)))
        return self

    def predict(self, X: Any) -> np.ndarray:
        values = self._outputs(X) * self.target_scale_ + self.target_mean_
        return values[:, 0] if values.shape[1] == 1 else values

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def _measured(self, X: Any, y: Any, sample_weight: Any) -> tuple[np.ndarray, ...]:
        choice("loss", self.loss, ("squared_error",))
        X, y = self._validated(X, y, multi_output=True, y_numeric=True)
        return (
            X,
            np.asarray(y, float).reshape(len(X), -1),
            row_weights(sample_weight, len(X)).copy(),
        )

    def _learn_scale(self, rows: Rows) -> None:
        super()._learn_scale(rows)
        if not self._fitted:
            self._target_scaler = StandardScaler()
        self._target_scaler.partial_fit(rows.Y, sample_weight=rows.weights)
        self.target_mean_, self.target_scale_ = (
            self._target_scaler.mean_,
            self._target_scaler.scale_,
        )

    def _targets(self, rows: Rows) -> np.ndarray:
        return ((rows.Y - self.target_mean_) / self.target_scale_).T

    def _guessing_loss(self, rows: Rows) -> float:
        return 1.0

    def _strata(self, rows: Rows) -> np.ndarray:
        return rows.Y[:, 0]

    def _can_spare_rows(self, rows: Rows) -> bool:
        return len(rows.Y) >= 20

    def _fewest_for_prior(self, rows: Rows) -> float:
        """A few rows can pin down a curve through one input, but not a surface over many."""
        return super()._fewest_for_prior(rows) / rows.X.shape[1]

    def _automatic_rate(self, rows: Rows) -> float:
        """On few rows the best epoch comes early, and long steps would pass it by."""
        return super()._automatic_rate(rows) / (2 if len(rows.X) < FEW_ROWS else 1)

    def _publish(self) -> None:
        super()._publish()
        self.coefs_[-1] = self.coefs_[-1] * self.target_scale_
        self.intercepts_[-1] = self.intercepts_[-1] * self.target_scale_ + self.target_mean_
