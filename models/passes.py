"""Passes over a data set: as native code where `compiled` can make it, and otherwise as they stand.

Both ways give the same result, to rounding.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from .compiled.kernel import Call
from .compiled.symbols import Symbols, Untraceable

CHUNK = 1024
"""Patterns handled at a time by passes over a whole data set, which bounds their memory."""
LONGEST_BATCH = 64 * CHUNK
"""A native step adds up its whole batch in float32, which would lose digits on a longer one."""


def chunks(X: Tensor, T: Tensor, size: int = CHUNK) -> Iterable[tuple[Tensor, Tensor]]:
    """The patterns and their targets, `size` columns at a time."""
    if X.shape[2] <= size:
        return [(X, T)]
    return zip(X.split(size, 2), T.split(size, 2), strict=True)


def in_order(X: Tensor, T: Tensor, order: Tensor | None) -> tuple[Tensor, Tensor]:
    """Each network's columns as its row of `order`, (P, N), lists them."""
    if order is None:
        return X, T
    index = order.long()[:, None]
    return X.gather(2, index.expand_as(X)), T.gather(2, index.expand_as(T))


def summed(
    function: Callable[..., list[Tensor]], arguments: Sequence[object], X: Tensor, T: Tensor
) -> list[Tensor]:
    """`function(*arguments, X, T)`, where each tensor that it returns is a sum over patterns."""
    if isinstance(X, Symbols):  # part of a step that is being compiled as a whole
        return function(*arguments, X, T)
    if call := _native(function, arguments, X, T, CHUNK):
        return call.run()
    parts = (function(*arguments, x, t) for x, t in chunks(X, T))
    totals = next(parts)
    for part in parts:
        totals = [total + more for total, more in zip(totals, part, strict=True)]
    return totals


def side_by_side(function: Callable[[Any, Tensor], Tensor], argument: object, X: Tensor) -> Tensor:
    """`function(argument, X)`, where each column of the result comes from one pattern."""
    if call := _native(_without_targets, (function, argument), X, X, CHUNK):
        return call.run()[0]
    parts = [function(argument, x) for x in X.split(CHUNK, 2)]
    return parts[0] if len(parts) == 1 else torch.cat(parts, -1)


def stepped_natively(
    rule: object, X: Tensor, T: Tensor, size: int, order: Tensor | None = None, epochs: int = 1
) -> bool:
    """Make `rule.step` on each batch in turn, if native code can. If not, change nothing."""
    call = _native(_step, (rule,), X, T, size) if size <= LONGEST_BATCH else None
    if call is None:
        return False
    if order is None or size > 1:
        call.X, call.T = in_order(X, T, order)
        call.run(epochs)
        return True
    columns = np.ascontiguousarray(order.numpy(), np.int32)
    if columns.shape != X.shape[::2] or columns.view(np.uint32).max() >= X.shape[2]:
        return False  # native code would read outside the data, where torch raises an error
    call.run(epochs, columns)
    return True


def _native(
    function: Callable[..., Any], arguments: Sequence[object], X: Tensor, T: Tensor, size: int
) -> Call | None:
    try:
        return Call(function, arguments, X, T, size)
    except Untraceable:
        return None


def _step(rule: Any, X: Tensor, T: Tensor) -> None:
    rule.step(X, T)


def _without_targets(
    function: Callable[[Any, Tensor], Tensor], argument: object, X: Tensor, T: Tensor
) -> list[Tensor]:
    return [function(argument, X)]
