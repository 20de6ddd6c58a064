"""One fit of each estimator against scikit-learn's, the MLPs on small and on large data."""

import warnings
from functools import partial
from typing import Any

import loky
import numpy as np
from sklearn import datasets, linear_model, neural_network
from sklearn.preprocessing import scale
from threadpoolctl import threadpool_limits

from perceptron_lab import estimators
from perceptron_lab.estimators.multilayer import FEWEST_FOR_PRIOR, MANY_ROWS, automatic_batch
from perceptron_lab.experiments.benchmark.settings import Benchmark

from .race import Contest, Entrant, Outcome, timed

HELD_OUT, SEEDS, PERCEPTRON_EPOCHS = 5000, 3, 20


def contests(settings: Benchmark) -> list[Contest]:
    sizes = [100] if settings.quick else [500, 50_000]
    mlps = [_mlp(name, rows) for name in ("MLPRegressor", "MLPClassifier") for rows in sizes]
    return [*mlps, _perceptron(500 if settings.quick else 10_000)]


def _fit(X: np.ndarray, y: np.ndarray, kind: Any, **parameters: object) -> Outcome:
    """The means over a few seeds. The last rows are held out."""
    results = []
    with warnings.catch_warnings(action="ignore"), threadpool_limits(loky.cpu_count(), "blas"):
        for seed in range(SEEDS):
            unfitted = kind(random_state=seed, **parameters)
            model, seconds = timed(partial(unfitted.fit, X[:-HELD_OUT], y[:-HELD_OUT]))
            results.append((1 - model.score(X[-HELD_OUT:], y[-HELD_OUT:]), seconds))
    return Outcome(*np.mean(results, 0))


def _perceptron(rows: int) -> Contest:
    """The classes overlap, so both sides run all of their epochs."""
    X, y = datasets.make_classification(
        rows + HELD_OUT, n_informative=10, n_clusters_per_class=1, random_state=0
    )
    fit = partial(_fit, scale(X).astype("f"), y, max_iter=PERCEPTRON_EPOCHS, tol=None)
    entrants = [
        Entrant("ours", partial(fit, estimators.PerceptronClassifier), ours=True),
        Entrant("scikit-learn", partial(fit, linear_model.Perceptron)),
    ]
    name = f"PerceptronClassifier, {rows:,} × 20, {PERCEPTRON_EPOCHS} epochs"
    return Contest(name, "share of held-out errors", entrants, slack=0.005, chance=1 / 2)


def _mlp(name: str, rows: int) -> Contest:
    """The data is standardised and in float32, which is how scikit-learn does best."""
    if name == "MLPRegressor":
        X, y = datasets.make_friedman1(rows + HELD_OUT, noise=1, random_state=0)
        y = scale(y).astype("f")
    else:
        X, y = datasets.make_classification(
            rows + HELD_OUT, n_informative=10, n_classes=3, random_state=0
        )
    fit = partial(_fit, scale(X).astype("f"), y)
    ours, peer = getattr(estimators, name), getattr(neural_network, name)
    # What our own defaults come to at this size. They speed scikit-learn up too.
    batch, regression = automatic_batch(rows), name == "MLPRegressor"
    tuned = {
        "learning_rate_init": 0.02,
        "tol": 1e-3,
        "batch_size": batch,
        "alpha": ours.PRIOR / max(rows, FEWEST_FOR_PRIOR) * batch,
        "early_stopping": regression or rows >= MANY_ROWS,
        "n_iter_no_change": 4 if rows >= MANY_ROWS else 10,
    }
    entrants = [
        Entrant("ours, defaults", partial(fit, ours), ours=True),
        Entrant("scikit-learn, defaults", partial(fit, peer), once=rows >= MANY_ROWS),
        Entrant("scikit-learn, given our settings", partial(fit, peer, **tuned)),
    ]
    error, chance = ("1 − held-out R²", 1) if regression else ("share of held-out errors", 2 / 3)
    return Contest(f"{name}, {rows:,} rows", error, entrants, slack=0.005, chance=chance)
