"""Fits a network to a table's rows, choosing its weight decay, and the baselines beside it."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from perceptron_lab.datamodules.patterns import generator
from perceptron_lab.engine.listeners import unheard
from perceptron_lab.estimators import MLPClassifier, MLPRegressor
from perceptron_lab.models.network import Network

from .scores import losses

PRIORS = (0.5, 2, 8, 32)
"""The weight decays to try, times the number of rows: more data outweighs the same prior."""
SMALL_TABLE = 2000
"""Up to this many rows, one held-out part is too few to judge by, and each part takes a turn."""
LARGE_TABLE = 10_000
"""From this many rows on, stopping early does as well as any decay, and in far less time."""
BATCH = 200


class Recipe(NamedTuple):
    weight_decay: float | None
    """None leaves it to the estimator."""
    epochs: int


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

    def splits(self, y: np.ndarray, parts: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Rows to fit and rows to hold out. Each class is dealt out evenly over the parts."""
        order = generator(self.seed).permutation(len(y))
        if self.classes:
            order = order[np.argsort(y[order], kind="stable")]
        for part in range(parts if len(y) <= SMALL_TABLE else 1):
            is_held_out = np.isin(np.arange(len(y)), order[part::parts])
            yield np.flatnonzero(~is_held_out), np.flatnonzero(is_held_out)

    def choose(self, X: np.ndarray, y: np.ndarray) -> Recipe:
        """By validation within these rows. Only the first fit, which stops early, is heard."""
        stopped = self.fit(X, y, Recipe(self.weight_decay, self.epochs), stop_early=True)
        recipes = [Recipe(self.weight_decay, max(1, stopped.n_iter_))]
        if len(y) >= LARGE_TABLE:
            return recipes[0]
        decays = [p / len(y) for p in PRIORS] if self.weight_decay is None else [self.weight_decay]
        recipes += [Recipe(decay, self.epochs) for decay in decays]

        def validation_loss(recipe: Recipe) -> float:
            return sum(
                losses(self.outputs(self.fit(X[fit], y[fit], recipe), X[val]), y[val]).sum()
                for fit, val in self.splits(y, 3)
            )

        with unheard():
            return min(recipes, key=validation_loss)

    def fit(self, X: np.ndarray, y: np.ndarray, recipe: Recipe, stop_early: bool = False) -> Any:
        options: dict[str, Any] = {}
        if recipe.weight_decay is not None:
            # scikit-learn's alpha is per batch, and its squared error is half of ours.
            batch = min(BATCH, len(y))
            alpha = recipe.weight_decay * batch / (1 if self.classes else 2)
            options = {"batch_size": batch, "alpha": alpha}
        estimator = (MLPClassifier if self.classes else MLPRegressor)(
            self.layers,
            self.activation,
            learning_rate_init=self.lr or "auto",
            max_iter=recipe.epochs,
            early_stopping=stop_early,
            validation_fraction=0.1 if len(y) >= LARGE_TABLE else 0.2,
            random_state=self.seed,
            **options,
        )
        return _quietly(estimator, X, y)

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


def _quietly(estimator: Any, X: np.ndarray, y: np.ndarray) -> Any:
    """The held-out scores say how good a fit is, whether or not it ran out of epochs."""
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return estimator.fit(X, y)
