"""Scikit-learn estimators on the hand-derived rules.

Unlike scikit-learn's own they standardise their inputs, and a regressor its targets, so the
defaults work on raw data. Fitted weights are given in the data's own units.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags, check_random_state, check_scalar
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from perceptron_lab.datamodules.patterns import Patterns, generator, split
from perceptron_lab.models.initialise import initialise, parameter_count
from perceptron_lab.models.levenberg_marquardt import MOST_WEIGHTS, LevenbergMarquardt
from perceptron_lab.models.measures import CLASSIFICATION, PROBABILITIES, REGRESSION, Measure
from perceptron_lab.models.network import Network
from perceptron_lab.models.optimisers import Adam, Momentum
from perceptron_lab.models.rules import DeltaRule, PerceptronRule, Rule

from .monitor import Stopping
from .training import Job, outputs, train

WIDEST_RANGE = 8
"""A rarely used input, such as a pixel at the edge, is scaled to span no more than this."""

Seed = int | np.random.RandomState | None


def _choice(name: str, value: object, allowed: Sequence[str]) -> None:
    if value not in allowed:
        raise ValueError(f"{name} must be one of {', '.join(allowed)}, not {value!r}")


def _positive(name: str, value: object, kind: type = Integral) -> Any:
    return check_scalar(value, name, kind, min_val=0, max_val=np.inf, include_boundaries="neither")


def _moments(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean, and its deviation, or 1 if it is constant."""
    mean, spread = values.mean(0), values.std(0)
    return mean, np.where(spread > 1e-12 * np.abs(mean), spread, 1)


class _Estimator(BaseEstimator):
    max_iter: int
    random_state: Seed
    input_mean_: np.ndarray
    input_scale_: np.ndarray

    def _seed(self) -> int:
        return int(check_random_state(self.random_state).randint(2**31 - 1))

    def _encode(self, y: np.ndarray) -> np.ndarray:
        """Labels as one-hot rows, (classes, N)."""
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("y holds only one class; at least two are needed")
        return (codes == np.arange(len(self.classes_))[:, None]).astype(float)

    def _train(self, seed: int, lr: float, **job: Any) -> None:
        labels = pd.DataFrame({"seed": [seed], "lr": [lr]})
        history = train(Job(labels, marks=range(_positive("max_iter", self.max_iter) + 1), **job))
        if history.table["status"][0] == "diverged":
            raise FloatingPointError("training diverged: lower the learning rate")
        self.network_ = history.network
        curves = {name: curve[:, 0] for name, curve in history.curves.items()}
        self.learning_curves_ = pd.DataFrame(curves, pd.Index(history.epochs, name="epoch"))
        self.loss_curve_ = self.learning_curves_.iloc[1:, 0].tolist()
        self.n_iter_ = int(history.epochs[-1])

    def _standardised(self, X: np.ndarray) -> np.ndarray:
        return ((X - self.input_mean_) / self.input_scale_).T

    def _outputs(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, dtype=np.float64)
        return outputs(self.network_, self._standardised(X))[0].T

    def _layers(self) -> tuple[list[np.ndarray], list[np.ndarray]]:
        """Weights (fan_in, units) and biases, with the standardisation folded into the first."""
        matrices = [W[0].double().numpy() for W in self.network_.weights]
        weights, biases = [W[:, :-1].T for W in matrices], [W[:, -1] for W in matrices]
        weights[0] = weights[0] / self.input_scale_[:, None]
        biases[0] = biases[0] - self.input_mean_ @ weights[0]
        return weights, biases


class PerceptronClassifier(ClassifierMixin, _Estimator):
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
        n_iter_no_change: int = 20,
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
        _choice("rule", self.rule, ("perceptron", "delta"))
        X, y = validate_data(self, X, y, dtype=np.float64)
        targets = 2 * self._encode(y) - 1
        targets = targets[1:] if len(targets) == 2 else targets
        # Without an intercept the boundary must pass through the data's own origin.
        mean, spread = _moments(X)
        self.input_mean_ = mean * self.fit_intercept
        self.input_scale_ = np.hypot(spread, mean - self.input_mean_)
        inputs, seed = self._standardised(X), self._seed()
        size = len(X) if self.batch_size is None else _positive("batch_size", self.batch_size)
        longest = 1 + (inputs**2).sum(0).max()
        stable = 1 / max(4 * longest, min(size, len(X)) * (len(inputs) + 1))
        patience = _positive("n_iter_no_change", self.n_iter_no_change)
        perceptron = self.rule == "perceptron"
        self._train(
            seed,
            stable if self.eta0 is None else _positive("eta0", self.eta0, Real),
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


class _MLP(_Estimator):
    SOLVERS: tuple[str, ...] = ("adam", "sgd")

    def __init__(
        self,
        hidden_layer_sizes: int | Sequence[int] = (100,),
        activation: str = "relu",
        *,
        solver: str = "adam",
        alpha: float = 1e-4,
        batch_size: int | str = "auto",
        learning_rate_init: float = 0.01,
        max_iter: int = 200,
        shuffle: bool = True,
        random_state: Seed = None,
        tol: float = 1e-3,
        momentum: float = 0.9,
        early_stopping: bool | str = "auto",
        validation_fraction: float = 0.1,
        n_iter_no_change: int = 10,
    ):
        self.hidden_layer_sizes = hidden_layer_sizes
        self.activation = activation
        self.solver = solver
        self.alpha = alpha
        self.batch_size = batch_size
        self.learning_rate_init = learning_rate_init
        self.max_iter = max_iter
        self.shuffle = shuffle
        self.random_state = random_state
        self.tol = tol
        self.momentum = momentum
        self.early_stopping = early_stopping
        self.validation_fraction = validation_fraction
        self.n_iter_no_change = n_iter_no_change

    def _fit(
        self, X: np.ndarray, targets: np.ndarray, output: str, measures: Mapping[str, Measure]
    ) -> None:
        _choice("activation", self.activation, ("relu", "tanh", "phi", "identity"))
        _choice("solver", self.solver, self.SOLVERS)
        widths = [_positive("hidden_layer_sizes", w) for w in np.ravel(self.hidden_layer_sizes)]
        sizes, seed = (X.shape[1], *widths, len(targets)), self._seed()
        self.input_mean_, spread = _moments(X)
        self.input_scale_ = np.maximum(spread, np.ptp(X, axis=0) / WIDEST_RANGE)
        data = self._held_out(Patterns(self._standardised(X), targets), seed, output)
        rows = data["train"][0].inputs.shape[1]
        if self.solver == "lm":
            size = rows
        elif self.batch_size == "auto":
            size = min(rows, int(np.clip(rows // 50, 200, 1000)))
        else:
            size = min(rows, _positive("batch_size", self.batch_size))
        rule, lr = self._rule(sizes, size, 1 if output == "softmax" else 2)
        hidden = "linear" if self.activation == "identity" else self.activation
        network = initialise(sizes, [seed], hidden, output)
        network.weights[-1].mul_(0.1)  # a wide layer would start far from the targets
        watched = f"{list(data)[-1]}_{next(iter(measures))}"
        tol = check_scalar(self.tol, "tol", Real, min_val=0)
        patience = _positive("n_iter_no_change", self.n_iter_no_change)
        self._train(
            seed,
            lr,
            network=network,
            rule=rule,
            data=data,
            measures=measures,
            batch_size=size,
            shuffle=self.shuffle,
            stopping=Stopping(watched, patience, lambda _: tol),
        )
        self.coefs_, self.intercepts_ = self._layers()

    def _held_out(self, data: Patterns, seed: int, output: str) -> dict[str, list[Patterns]]:
        """`auto` stops early where it pays: a classifier needs many rows to spare a tenth."""
        stop = self.early_stopping
        if stop == "auto":
            stop = data.inputs.shape[1] >= (10_000 if output == "softmax" else 50)
        if not stop:
            return {"train": [data]}
        share = check_scalar(self.validation_fraction, "validation_fraction", Real, min_val=0, max_val=0.9)
        kept, held = split(data, share, generator(seed))
        if not kept.inputs.size:
            raise ValueError("early stopping needs more than 1 sample")
        return {"train": [kept], "val": [held]}

    def _rule(
        self, sizes: Sequence[int], batch: int, factor: int
    ) -> tuple[Callable[[Network, np.ndarray], Rule], float]:
        """The optimiser and its rate. Our loss is `factor` times scikit-learn's."""
        decay = factor * check_scalar(self.alpha, "alpha", Real, min_val=0) / batch
        lr = _positive("learning_rate_init", self.learning_rate_init, Real)
        if self.solver == "adam":
            return partial(Adam, weight_decay=decay), lr
        if self.solver == "sgd":
            momentum = check_scalar(self.momentum, "momentum", Real, min_val=0, max_val=0.9999)
            rule = partial(Momentum, weight_decay=decay, momentum=momentum)
            return rule, lr / factor / (1 - momentum)
        if parameter_count(sizes) > MOST_WEIGHTS:
            raise ValueError(f"solver='lm' takes at most {MOST_WEIGHTS:,} weights: use 'adam'")
        return lambda network, _: LevenbergMarquardt(network, decay), lr


class MLPClassifier(ClassifierMixin, _MLP):
    """Softmax outputs and cross-entropy. The parameters mean what scikit-learn's do."""

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, dtype=np.float64)
        self._fit(X, self._encode(y), "softmax", PROBABILITIES)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        return self._outputs(X)

    def predict(self, X: Any) -> np.ndarray:
        likeliest = self._outputs(X).argmax(1)
        return self.classes_[likeliest]


class MLPRegressor(RegressorMixin, _MLP):
    """Linear outputs and squared error. `solver="lm"` suits a small network and a smooth target."""

    SOLVERS = ("adam", "sgd", "lm")

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, dtype=np.float64, multi_output=True, y_numeric=True)
        y = np.asarray(y, float).reshape(len(y), -1)
        self.target_mean_, self.target_scale_ = _moments(y)
        self._fit(X, ((y - self.target_mean_) / self.target_scale_).T, "linear", REGRESSION)
        self.coefs_[-1] = self.coefs_[-1] * self.target_scale_
        self.intercepts_[-1] = self.intercepts_[-1] * self.target_scale_ + self.target_mean_
        return self

    def predict(self, X: Any) -> np.ndarray:
        values = self._outputs(X) * self.target_scale_ + self.target_mean_
        return values[:, 0] if values.shape[1] == 1 else values

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags
