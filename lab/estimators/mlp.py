"""The multi-layer classifier and regressor."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from numbers import Real
from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils import Tags, check_scalar
from sklearn.utils.validation import validate_data

from perceptron_lab.datamodules.patterns import Patterns, generator, split
from perceptron_lab.datamodules.scaling import moments
from perceptron_lab.engine.monitor import Stopping
from perceptron_lab.models.activations import HIDDEN_UNITS
from perceptron_lab.models.initialise import initialise, parameter_count
from perceptron_lab.models.levenberg_marquardt import MOST_WEIGHTS
from perceptron_lab.models.measures import PROBABILITIES, REGRESSION, Measure
from perceptron_lab.models.network import Network
from perceptron_lab.models.rules import Rule
from perceptron_lab.models.solvers import make_optimiser

from .base import Estimator, Seed, choice, positive

PRIOR = 1.5
"""`alpha="auto"` is a weight decay of this over the number of rows."""

PATIENT_UPDATES = 30
"""`n_iter_no_change="auto"` waits for about this many updates."""

WIDEST_RANGE = 8
"""A rarely used input, such as a pixel at the edge, is scaled to span no more than this."""


class _MLP(Estimator):
    SOLVERS: tuple[str, ...] = ("adam", "sgd")

    def __init__(
        self,
        hidden_layer_sizes: int | Sequence[int] = (100,),
        activation: str = "relu",
        *,
        solver: str = "adam",
        alpha: float | str = "auto",
        batch_size: int | str = "auto",
        learning_rate_init: float = 0.02,
        max_iter: int = 200,
        shuffle: bool = True,
        random_state: Seed = None,
        tol: float = 1e-3,
        momentum: float = 0.9,
        early_stopping: bool | str = "auto",
        validation_fraction: float = 0.1,
        n_iter_no_change: int | str = "auto",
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
        choice("activation", self.activation, (*HIDDEN_UNITS, "identity"))
        choice("solver", self.solver, self.SOLVERS)
        widths = [positive("hidden_layer_sizes", w) for w in np.ravel(self.hidden_layer_sizes)]
        sizes, seed = (X.shape[1], *widths, len(targets)), self._seed()
        self.input_mean_, spread = np.concatenate(moments(X, 0))
        self.input_scale_ = np.maximum(spread, np.ptp(X, axis=0) / WIDEST_RANGE)
        data = self._held_out(Patterns(self._standardised(X), targets), seed, output)
        rows = data["train"][0].inputs.shape[1]
        if self.solver == "lm":
            size = rows
        elif self.batch_size == "auto":
            size = min(rows, int(np.clip(rows // 50, 200, 1000)))
        else:
            size = min(rows, positive("batch_size", self.batch_size))
        rule, lr = self._rule(sizes, rows, size, 1 if output == "softmax" else 2)
        hidden = "linear" if self.activation == "identity" else self.activation
        network = initialise(
            sizes, [seed], hidden, output, bias_std=1.5 if hidden == "relu" else 0.5
        )
        network.weights[-1].mul_(0.1)  # a wide layer would start far from the targets
        watched = f"{list(data)[-1]}_{next(iter(measures))}"
        tol = check_scalar(self.tol, "tol", Real, min_val=0)
        if self.n_iter_no_change == "auto":
            patience = int(np.clip(PATIENT_UPDATES * size // rows, 5, 20))
        else:
            patience = positive("n_iter_no_change", self.n_iter_no_change)
        self._train(
            seed,
            lr,
            network=network,
            rule=rule,
            data=data,
            measures=measures,
            batch_size=size,
            shuffle=self.shuffle,
            train_sample=5000 if "val" in data else None,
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
        share = check_scalar(
            self.validation_fraction, "validation_fraction", Real, min_val=0, max_val=0.9
        )
        kept, held = split(data, share, generator(seed))
        if not kept.inputs.size:
            raise ValueError("early stopping needs more than 1 sample")
        return {"train": [kept], "val": [held]}

    def _rule(
        self, sizes: Sequence[int], rows: int, batch: int, factor: int
    ) -> tuple[Callable[[Network, np.ndarray], Rule], float]:
        """The optimiser and its rate. Our loss is `factor` times scikit-learn's."""
        if self.alpha == "auto":  # a fixed prior on the weights, which more data outweighs
            decay = PRIOR / max(rows, 500) * (0.01 if self.solver == "lm" else 1)
        else:
            decay = factor * check_scalar(self.alpha, "alpha", Real, min_val=0) / batch
        lr = positive("learning_rate_init", self.learning_rate_init, Real)
        momentum = check_scalar(self.momentum, "momentum", Real, min_val=0, max_val=0.9999)
        if self.solver == "sgd":
            lr /= factor * (1 - momentum)
        if self.solver == "lm" and parameter_count(sizes) > MOST_WEIGHTS:
            raise ValueError(f"solver='lm' takes at most {MOST_WEIGHTS:,} weights: use 'adam'")
        return partial(make_optimiser, self.solver, decay=decay, momentum=momentum), lr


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
        self.target_mean_, self.target_scale_ = np.concatenate(moments(y, 0))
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
