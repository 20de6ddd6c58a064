"""Scikit-learn on Mackey–Glass. Run as a script, it is the whole grid search; it needs no torch."""

import pickle
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.neural_network import MLPRegressor

Blocks = Sequence[tuple[np.ndarray, np.ndarray]]
"""Inputs and targets for training, validation, test, and a long fresh stretch of the series."""

LBFGS = {"activation": "tanh", "solver": "lbfgs", "tol": 1e-7}


def lbfgs_errors(
    blocks: Blocks,
    seed: int,
    iterations: int,
    layers: tuple[int, ...] = (8, 6),
    alpha: float = 4e-3,
) -> list[float]:
    """The MSE on each block but the first. The default `alpha` is our weight decay."""
    train, *unseen = blocks
    model = MLPRegressor(
        hidden_layer_sizes=layers, alpha=alpha, max_iter=iterations, random_state=seed, **LBFGS
    )
    with warnings.catch_warnings(action="ignore"):
        model.fit(*train)
    return [float(np.mean((model.predict(x) - y) ** 2)) for x, y in unseen]


def grid_search(
    blocks: Blocks, widths: Sequence[int], decays: Sequence[float], seeds: int, iterations: int
) -> float:
    """Select by the median over seeds on validation, and return the choice's median test MSE."""
    (x, y), (val_x, val_y), *_ = blocks
    alphas = [decay * len(y) / 2 for decay in decays]
    grid = {"alpha": alphas, "hidden_layer_sizes": widths, "random_state": range(seeds)}
    search = GridSearchCV(
        MLPRegressor(max_iter=iterations, **LBFGS),
        grid,
        scoring="neg_mean_squared_error",
        cv=PredefinedSplit(np.repeat([-1, 0], [len(y), len(val_y)])),
        n_jobs=-1,
        refit=False,
    ).fit(np.vstack([x, val_x]), np.concatenate([y, val_y]))
    scores = np.median(search.cv_results_["mean_test_score"].reshape(len(alphas), -1, seeds), 2)
    row, column = divmod(int(scores.argmax()), len(widths))
    choice = (widths[column],), alphas[row]
    return float(np.median([lbfgs_errors(blocks, s, iterations, *choice)[1] for s in range(seeds)]))


if __name__ == "__main__":
    print(grid_search(*pickle.loads(Path(sys.argv[1]).read_bytes())))
