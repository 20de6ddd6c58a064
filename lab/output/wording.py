"""The words in which results are told."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .labels import diverged
from .statistics import mean_interval, worst_if_diverged

BLOCK_NAMES = {"train": "training", "val": "validation", "test": "test"}


def mode_name(size: int | str) -> str:
    return {"full": "batch", "1": "sequential"}.get(str(size), f"mini-batch {size}")


def compare(
    first: str, a: ArrayLike, second: str, b: ArrayLike, measure: str, spec: str = ".3g"
) -> str:
    """A sentence on paired errors, lower being better. It names a winner only if the interval does.

    `a` and `b` hold one error a seed, in the same order. The side with more diverged networks
    never wins.
    """
    a, b = worst_if_diverged(a), worst_if_diverged(b)
    failures = [int(np.isinf(errors).sum()) for errors in (a, b)]
    if failures[0] > failures[1]:
        return compare(second, b, first, a, measure, spec)
    if any(failures):
        verdict = "is safer than" if failures[0] < failures[1] else "cannot be compared with"
        counts = f"they diverged in {failures[0]} and in {failures[1]} of {len(a)} seeds"
        return f"{_opening(first)} {verdict} {second} on {measure}: {counts}."
    gap = mean_interval(a - b)
    if gap.low > 0:
        return compare(second, b, first, a, measure, spec)
    verdict = (
        f"{_opening(first)} beats {second}"
        if gap.high < 0
        else f"There is no clear difference between {first} and {second}"
    )
    return f"{verdict} on {measure}: paired difference {gap.text(spec)}."


def divergences(table: pd.DataFrame) -> dict[str, str]:
    """A finding, if any network diverged."""
    count = diverged(table).sum()
    return {"diverged": f"{count} of {len(table)} networks diverged."} if count else {}


def _opening(text: str) -> str:
    return text[:1].upper() + text[1:]
