"""Checks on an estimator's parameters and data, with errors that say what to do next."""

from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from numbers import Integral, Real
from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn.utils import check_array, check_scalar

MOST_DENSE = 200_000_000
"""Sparse input is made dense, if it then holds no more numbers than this."""


def choice(
    name: str, value: Any, offered: Sequence[Any], instead: Mapping[Any, Any] | None = None
) -> None:
    """`instead` maps scikit-learn's other values to our nearest."""
    if value not in offered:
        [alike] = get_close_matches(str(value).lower(), list(map(str, offered)), 1, 0)
        nearest = (instead or {}).get(value, alike if isinstance(value, str) else offered[0])
        raise ValueError(
            f"{name}={value!r} is not offered: the nearest is {nearest!r}, "
            f"of {', '.join(map(repr, offered))}"
        )


def positive(name: str, value: object, kind: type = Integral) -> Any:
    return check_scalar(value, name, kind, min_val=0, max_val=np.inf, include_boundaries="neither")


def within(name: str, value: object, high: float = np.inf) -> float:
    return float(check_scalar(value, name, Real, min_val=0, max_val=high))


def dense(X: Any) -> np.ndarray:
    if not issparse(X):
        return X
    if X.shape[0] * X.shape[1] > MOST_DENSE:
        raise ValueError(
            f"sparse input is made dense, up to {MOST_DENSE:,} numbers: reduce it first, "
            "for instance with TruncatedSVD"
        )
    return X.toarray()


def row_weights(sample_weight: Any, rows: int) -> np.ndarray:
    if sample_weight is None or isinstance(sample_weight, Real):
        sample_weight = np.full(rows, 1.0 if sample_weight is None else sample_weight)
    weights = check_array(sample_weight, ensure_2d=False, dtype=float, input_name="sample_weight")
    if weights.shape != (rows,):
        raise ValueError(f"sample_weight has shape {weights.shape}, and must have ({rows},)")
    if weights.min() < 0 or not weights.any():
        raise ValueError("sample_weight must not be negative, and must not be all zero")
    return weights
