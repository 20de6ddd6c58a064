"""Calls a student's training function, and makes sense of what comes back."""

import inspect
import sysconfig
import traceback
import warnings
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from .arrays import as_array
from .slips import OVERFLOWS
from .trials import Trial

CALL = "my_train(weights, X, T, lr, epochs)"
LIBRARIES = (sysconfig.get_path("stdlib"), "site-packages", "dist-packages")


class Failure(Exception):
    """The function gave no weights to compare. The message says why."""


@dataclass(frozen=True)
class Student:
    function: Callable[..., Any]
    takes_list: bool = True
    """For a single layer, a function may expect the matrix itself."""

    def weights_after(self, trial: Trial) -> list[np.ndarray]:
        given = [W.copy() for W in trial.weights]
        arguments = given if self.takes_list else given[0], trial.X.copy(), trial.T.copy()
        try:
            with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
                returned = self.function(*arguments, trial.task.recipe.lr, trial.epochs)
                returned = list(returned) if isinstance(returned, Iterator) else returned
        except Exception as error:
            raise Failure(self._report(error, trial)) from None
        is_unchanged = all(map(np.array_equal, given, trial.weights, strict=False))
        if returned is None and is_unchanged and not trial.remark:  # a special one may move none
            raise Failure("It returned nothing and changed no weight. Return the new weights.")
        shapes = [W.shape for W in trial.weights]
        weights = _weights_in(returned, shapes)
        if weights is None and (returned is None or not (is_unchanged or _has_matrix(returned))):
            weights = _weights_in(given, shapes)  # they were changed in place
        if weights is None:
            raise Failure(
                f"It returned {_describe(returned)}. Return the new weights, a matrix a layer with "
                f"a row a unit, in the shapes that they came in: {', '.join(map(str, shapes))}."
            )
        return weights

    def _report(self, error: Exception, trial: Trial) -> str:
        """The student's own lines of the traceback, and the shapes that they were given."""
        frames = traceback.extract_tb(error.__traceback__)[1:]
        home = getattr(inspect.unwrap(self.function), "__code__", None)
        own = [
            frame
            for frame in frames
            if (home and frame.filename == home.co_filename)
            or not any(place in frame.filename for place in LIBRARIES)
        ]
        lines = "".join(traceback.format_list(own[-3:] or frames[:1]))
        shapes = ", ".join(str(W.shape) for W in trial.weights)
        raised = f"It raised {type(error).__name__}: {error}\n{lines}"
        if isinstance(error, OverflowError) and trial.task.output == "softmax":
            return raised + f"It seems that {OVERFLOWS}"
        return (
            f"{raised}"
            f"It was called as {CALL}, with weights [{shapes}], X {trial.X.shape} and "
            f"T {trial.T.shape}.\nPatterns are columns. X has no row of ones: append it last."
        )


def _weights_in(returned: Any, shapes: list[tuple[int, ...]]) -> list[np.ndarray] | None:
    """In a list, a tuple or a dict, or alone if there is one. A curve may go with them."""
    items = list(returned.values()) if isinstance(returned, Mapping) else returned
    count = len(shapes)
    for read in (lambda: items[:count], lambda: [items], lambda: items[0], lambda: items[-count:]):
        try:
            weights = [np.atleast_2d(as_array(W)) for W in read()]
        except TypeError, ValueError, LookupError:
            continue
        if [W.shape for W in weights] == shapes:
            return weights
    return None


def _has_matrix(returned: Any) -> bool:
    if isinstance(returned, list | tuple):
        return any(map(_has_matrix, returned))
    return getattr(returned, "ndim", 0) > 1


def _describe(returned: Any) -> str:
    if isinstance(returned, list | tuple):
        return f"[{', '.join(map(_describe, returned[:4]))}{', …' * (len(returned) > 4)}]"
    if getattr(returned, "shape", ()):
        return f"an array of shape {tuple(returned.shape)}"
    return f"a {type(returned).__name__}"
