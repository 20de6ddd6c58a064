"""One fit of `MLPRegressor` and `MLPClassifier` against scikit-learn's, on small and large data."""

import time
import warnings
from functools import partial
from typing import Any

import loky
import numpy as np
from sklearn import datasets, neural_network
from sklearn.preprocessing import scale
from threadpoolctl import threadpool_limits

from perceptron_lab import estimators
from perceptron_lab.estimators.mlp import PRIOR
from perceptron_lab.experiments.benchmark.settings import Benchmark

from .race import Contest, Entrant

HELD_OUT, SEEDS = 5000, 3


def contests(settings: Benchmark) -> list[Contest]:
    sizes = [100] if settings.quick else [500, 50_000]
    return [_contest(name, rows) for name in ("MLPRegressor", "MLPClassifier") for rows in sizes]


def _contest(name: str, rows: int) -> Contest:
    """The data is standardised and in float32, which is how scikit-learn does best."""
    if name == "MLPRegressor":
        X, y = datasets.make_friedman1(rows + HELD_OUT, noise=1, random_state=0)
        y = scale(y).astype("f")
    else:
        X, y = datasets.make_classification(
            rows + HELD_OUT, n_informative=10, n_classes=3, random_state=0
        )
    X = scale(X).astype("f")

    def fit(kind: Any, **parameters: object) -> tuple[float, float]:
        errors, seconds = [], 0.0
        with warnings.catch_warnings(action="ignore"), threadpool_limits(loky.cpu_count(), "blas"):
            for seed in range(SEEDS):
                started = time.perf_counter()
                model = kind(random_state=seed, **parameters).fit(X[:rows], y[:rows])
                seconds += time.perf_counter() - started
                errors.append(1 - model.score(X[rows:], y[rows:]))
        return float(np.mean(errors)), seconds / SEEDS

    ours, peer = getattr(estimators, name), getattr(neural_network, name)
    # What our own defaults come to at this size. They speed scikit-learn up too.
    batch, regression = (1000 if rows > 10_000 else 200), name == "MLPRegressor"
    tuned = {
        "learning_rate_init": 0.02,
        "tol": 1e-3,
        "batch_size": batch,
        "alpha": PRIOR / max(rows, 500) * batch / (2 if regression else 1),
        "early_stopping": regression or rows > 10_000,
        "n_iter_no_change": 5 if rows > 10_000 else 12,
    }
    entrants = [
        Entrant("ours, defaults", partial(fit, ours), ours=True),
        Entrant("scikit-learn, defaults", partial(fit, peer), once=rows > 10_000),
        Entrant("scikit-learn, given our settings", partial(fit, peer, **tuned)),
    ]
    error = "1 − held-out R²" if name == "MLPRegressor" else "share of held-out errors"
    return Contest(f"{name}, {rows:,} rows", error, entrants, slack=0.005)
