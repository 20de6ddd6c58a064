"""Fits a network to a table's rows, choosing its weight decay, and the baselines beside it."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import torch
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from perceptron_lab.datamodules.files.examples import Examples
from perceptron_lab.datamodules.patterns import generator
from perceptron_lab.estimators import MLPClassifier, MLPRegressor
from perceptron_lab.estimators.multilayer import MANY_ROWS, PATIENT_UPDATES, automatic_batch
from perceptron_lab.estimators.validation import originals
from perceptron_lab.models.network import Network

PRIORS = (0.2, 1, 5, 25)
"""The weight decays to try, times the number of rows: more data outweighs the same prior."""
MOST_TO_COMPETE = 1_000_000
"""Numbers. Each decay needs its own copies of them, and on many rows the decays would tie."""
PATIENCE = 2 * PATIENT_UPDATES["adam"]
"""In updates. Under a strong decay, validation improves again after a first rise."""
SMALL_TABLE = 2000
"""Up to this many rows, one held-out part is too few to judge by, and each part takes a turn."""
FEWEST_IN_CLASS = 4
"""Two classes need this many, so that both are left when rows are held out twice over."""


@dataclass(frozen=True)
class Learner:
    """All that is the same for each fit to a part of one table."""

    classes: int
    """0 for a regression."""
    layers: tuple[int, ...]
    activation: str
    lr: float | None
    epochs: int
    weight_decay: float | None
    seed: int

    def splits(
        self, y: np.ndarray, first: np.ndarray, parts: int
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Rows to fit and rows to hold out. Each class is dealt out evenly over the parts, and a
        copy goes with the `first` of its kind.
        """
        order = generator(self.seed).permutation(np.unique(first))
        if self.classes:
            order = order[np.argsort(y[order], kind="stable")]
        for part in range(parts if len(y) <= SMALL_TABLE else 1):
            is_held_out = np.isin(first, order[part::parts])
            yield np.flatnonzero(~is_held_out), np.flatnonzero(is_held_out)

    def fit(self, X: np.ndarray, y: np.ndarray) -> Any:
        """On all of these rows. Folds within them choose the weight decay, and when to stop."""
        compete = len(y) < MANY_ROWS and X.size <= MOST_TO_COMPETE
        priors = PRIORS if compete else [self.estimator.PRIOR]
        decays = np.divide(priors, len(y)) if self.weight_decay is None else [self.weight_decay]
        estimator = self.estimator(
            self.layers,
            self.activation,
            alpha=[decay * self.alpha_per_decay(len(y)) for decay in decays],
            learning_rate_init=self.lr or "auto",
            max_iter=self.epochs,
            n_iter_no_change=max(4, PATIENCE * automatic_batch(len(y)) // len(y)),
            random_state=self.seed,
        )
        return _quietly(estimator, X, y)

    @property
    def estimator(self) -> type[MLPClassifier | MLPRegressor]:
        return MLPClassifier if self.classes else MLPRegressor

    def alpha_per_decay(self, rows: int) -> float:
        """Scikit-learn's alpha is per batch, and its squared error is half of ours."""
        return automatic_batch(rows) / self.estimator.LOSS_FACTOR

    def strays(self, estimator: Any) -> np.ndarray:
        """The rows that the network left out for their target."""
        return np.empty(0, int) if self.classes else estimator.stray_rows_

    def fit_linear(self, X: np.ndarray, y: np.ndarray) -> Any:
        linear = LogisticRegression(max_iter=500) if self.classes else RidgeCV((0.01, 1, 10, 100))
        return _quietly(make_pipeline(StandardScaler(), linear), X, y)

    def fit_constant(self, X: np.ndarray, y: np.ndarray) -> Any:
        """The largest class, with the classes' shares as its probabilities; or the mean."""
        return (DummyClassifier() if self.classes else DummyRegressor()).fit(X, y)

    def outputs(self, estimator: Any, X: np.ndarray) -> np.ndarray:
        """(rows, classes) of probabilities, or (rows, 1) of values."""
        if not self.classes:
            return estimator.predict(X)[:, None]
        probabilities = np.zeros((len(X), self.classes))  # a rare class may not have been seen
        probabilities[:, estimator.classes_] = estimator.predict_proba(X)
        return probabilities

    def network(self, estimator: Any) -> Network:
        layers = zip(estimator.coefs_, estimator.intercepts_, strict=True)
        weights = [torch.tensor(np.column_stack([W.T, b]))[None] for W, b in layers]
        return Network(weights, self.activation, "softmax" if self.classes else "linear")


def has_two_classes(targets: np.ndarray) -> bool:
    """Of FEWEST_IN_CLASS rows or more."""
    return bool(np.sort(np.bincount(targets))[-2] >= FEWEST_IN_CLASS)


def original_rows(examples: Examples) -> np.ndarray:
    """For each row, the first that it is a copy of, unless that leaves a class too few."""
    columns = (*(column for _, column in examples.values.items()), examples.targets)
    codes = np.column_stack([pd.factorize(column)[0] for column in columns]).astype(float)
    first = originals(codes[:, :-1], codes[:, -1:])
    if examples.classes and not has_two_classes(examples.targets[np.unique(first)]):
        return np.arange(len(first))
    return first


def _quietly(estimator: Any, X: np.ndarray, y: np.ndarray) -> Any:
    """The held-out scores say how good a fit is, whether or not it ran out of epochs."""
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return estimator.fit(X, y)
