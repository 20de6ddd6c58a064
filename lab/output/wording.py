"""The words in which results are told."""

import numpy as np
from numpy.typing import ArrayLike

from .statistics import mean_interval


def mode_name(size: int | str) -> str:
    return {"full": "batch", "1": "sequential"}.get(str(size), f"mini-batch {size}")


def compare(
    first: str, a: ArrayLike, second: str, b: ArrayLike, measure: str, spec: str = ".3g"
) -> str:
    """A sentence on paired errors, lower being better. It names a winner only if the interval does.

    `a` and `b` hold one error a seed, in the same order.
    """
    differences = np.asarray(a, float) - np.asarray(b, float)
    lost = int((~np.isfinite(differences)).sum())
    if lost == len(differences):
        return f"{_opening(first)} and {second} cannot be compared on {measure}: no seed has both."
    gap = mean_interval(differences)
    if gap.low > 0:
        return compare(second, b, first, a, measure, spec)
    verdict = (
        f"{_opening(first)} beats {second}"
        if gap.high < 0
        else f"There is no clear difference between {first} and {second}"
    )
    missing = f"; {lost} of {len(differences)} seeds left out, lacking a value" if lost else ""
    return f"{verdict} on {measure}: paired difference {gap.text(spec)}{missing}."


def _opening(text: str) -> str:
    return text[:1].upper() + text[1:]
