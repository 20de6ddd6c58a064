"""A user's arrays in the handout's layout, or a message that says what to change."""

from collections.abc import Mapping, Sequence, Sized
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike

from perceptron_lab.datamodules.errors import InputError


def as_array(given: Any) -> np.ndarray:
    """A copy in float64, be it of an array, a tensor, a DataFrame or nested lists."""
    plain = given.detach().cpu() if isinstance(given, torch.Tensor) else given
    return np.asarray(plain).astype(float, order="C")


def _finite(given: object, name: str) -> np.ndarray:
    try:
        values = as_array(given)
    except TypeError, ValueError:
        raise InputError(f"{name} must be a matrix of numbers, with rows of one length") from None
    if values.ndim > 2 or not values.size:
        raise InputError(f"{name} must be a matrix with something in it, not {values.shape}")
    if not np.isfinite(values).all():
        raise InputError(f"{name} holds NaN or infinity: fill those entries in, or leave them out")
    return values


def weight_matrices(given: Sequence[ArrayLike] | np.ndarray) -> list[np.ndarray]:
    """A matrix for each layer. One layer may be given as its matrix alone."""
    if isinstance(given, Mapping) or not isinstance(given, Sized) or not len(given):
        raise InputError("weights takes a list with a matrix for each layer, such as [W, V]")
    layers: Any = [given] if _is_one_layer(given) else given
    weights = [np.atleast_2d(_finite(W, f"weights[{i}]")) for i, W in enumerate(layers)]
    if weights[0].shape[1] < 2:
        raise InputError("weights[0] needs a column for each input, and one more for the biases")
    for layer, (W, V) in enumerate(pairwise(weights), start=1):
        if V.shape[1] != len(W) + 1:
            raise InputError(
                f"weights[{layer}] has shape {V.shape} and needs {len(W) + 1} columns: one for "
                f"each row of weights[{layer - 1}], and the last for the biases"
            )
    return weights


def _is_one_layer(given: Any) -> bool:
    if getattr(given, "ndim", 0) == 2 or np.ndim(first := next(iter(given))) == 0:
        return True
    # Vectors of one length cannot be layers, unless each layer has one input.
    return all(np.ndim(row) == 1 and len(row) == len(first) > 2 for row in given)


def input_columns(given: ArrayLike, inputs: int) -> np.ndarray:
    """(inputs, N). A vector is one pattern, or with one input a row of patterns."""
    X = _finite(given, "X")
    shape = X.shape
    if X.ndim < 2:
        X = X.reshape((1, -1) if inputs == 1 else (-1, 1))
    if len(X) == inputs:
        return X
    if len(X) == inputs + 1 and (X[-1] == 1).all():
        advice = "leave out the row of ones, since the net adds it: pass X[:-1]"
    elif X.shape[1] == inputs:
        advice = "patterns are columns here, not rows: transpose it, as X.T"
    else:
        advice = f"give X a row for each input and a column for each pattern: ({inputs}, N)"
    raise InputError(f"X has shape {shape}, and the net has {_count(inputs, 'input')}; {advice}")


def target_columns(given: ArrayLike, outputs: int, patterns: int) -> np.ndarray:
    """(outputs, N). A vector serves for one output, or for one pattern."""
    T, wanted = _finite(given, "T"), (outputs, patterns)
    if T.ndim < 2 and 1 in wanted and T.size == outputs * patterns:
        return T.reshape(wanted)
    if T.shape == wanted:
        return T
    if T.shape == wanted[::-1]:
        advice = "patterns are columns here, not rows: transpose it, as T.T"
    elif T.size == patterns and np.isin(T, range(outputs)).all():
        advice = f"turn class numbers into one-hot columns with np.eye({outputs})[:, labels]"
    elif T.size == patterns:
        advice = "turn the labels into one-hot columns with np.unique(T)[:, None] == np.ravel(T)"
    else:
        advice = "give T a row for each output and a column for each column of X"
    raise InputError(
        f"T has shape {T.shape}, but {_count(outputs, 'output')} and "
        f"{_count(patterns, 'pattern')} need {wanted}; {advice}"
    )


def check_signs(T: np.ndarray) -> None:
    if not np.isin(T, (-1, 1)).all():
        advice = ", not 0 and 1: pass 2 * T - 1" if np.isin(T, (0, 1)).all() else ""
        raise InputError(f"the perceptron rule needs targets of -1 and +1{advice}")


def check_probabilities(T: np.ndarray) -> None:
    if (T < 0).any() or not np.allclose(T.sum(0), 1, atol=1e-4):
        advice = ": pass (T + 1) / 2" if np.isin(T, (-1, 1)).all() else ""
        raise InputError(f"a softmax needs one-hot targets, each column adding up to 1{advice}")


def class_threshold(T: np.ndarray) -> float | None:
    """The output that parts one class from another, or None if the targets are no classes."""
    return next((mid for low, mid in ((-1, 0), (0, 0.5)) if np.isin(T, (low, 1)).all()), None)


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"
