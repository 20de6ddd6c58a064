"""How good a model's outputs are: (rows, classes) of probabilities, or (rows, 1) of values."""

import numpy as np

LEAST_PROBABILITY = 1e-6
"""So that one row of an unseen class does not make the mean cross-entropy infinite."""


def losses(outputs: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Each row's cross-entropy or squared error."""
    if outputs.shape[1] == 1:
        return (outputs[:, 0] - targets) ** 2
    return -np.log(outputs[np.arange(len(targets)), targets].clip(LEAST_PROBABILITY))


def errors(outputs: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Whether each row is misclassified, as 0 or 1; or its squared error."""
    if outputs.shape[1] == 1:
        return losses(outputs, targets)
    return (outputs.argmax(1) != targets).astype(float)


def scores(outputs: np.ndarray, targets: np.ndarray) -> dict[str, float]:
    wrong = errors(outputs, targets)
    if outputs.shape[1] == 1:
        return {
            "rmse": np.sqrt(wrong.mean()),
            "mae": np.sqrt(wrong).mean(),
            "r2": 1 - wrong.mean() / targets.var() if targets.var() else np.nan,
        }
    return {
        "error": wrong.mean(),
        "accuracy": 1 - wrong.mean(),
        "balanced_accuracy": 1 - np.mean([wrong[targets == c].mean() for c in np.unique(targets)]),
        "cross_entropy": losses(outputs, targets).mean(),
    }
