"""Passes over a data set: as native code where `compiled` can make it, and otherwise as they stand.

Both ways give the same result, to rounding.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from .compiled.kernel import Call
from .compiled.symbols import Symbols, Untraceable

if TYPE_CHECKING:
    from .network import Network
    from .rule import Rule

CHUNK = 1024
"""Patterns handled at a time by passes over a whole data set, which bounds their memory."""
LONGEST_BATCH = 64 * CHUNK
"""A native step adds up its whole batch in float32, which would lose digits on a longer one."""
MOST_WEIGHTS_FOR_BATCHES, MOST_WEIGHTS_FOR_PATTERNS = 350, 2000
"""Of a network worth compiling. On a batch, torch's matrix products catch up much sooner."""
FEWEST_ELEMENTS = 4000
"""On fewer numbers a network, calling native code costs more than it saves."""


def chunks(X: Tensor, T: Tensor, size: int = CHUNK) -> Iterable[tuple[Tensor, Tensor]]:
    """The patterns and their targets, `size` columns at a time."""
    if X.shape[2] <= size:
        return [(X, T)]
    return ((X[:, :, i : i + size], T[:, :, i : i + size]) for i in range(0, X.shape[2], size))


def in_order(X: Tensor, T: Tensor, order: Tensor | None) -> tuple[Tensor, Tensor]:
    """Each network's columns as its row of `order`, (P, N), lists them."""
    if order is None:
        return X, T
    index = order.long()[:, None]
    return X.gather(2, index.expand_as(X)), T.gather(2, index.expand_as(T))


def summed(
    function: Callable[..., list[Tensor]], network: Network, X: Tensor, T: Tensor, *more: object
) -> list[Tensor]:
    """`function(network, *more, X, T)`, whose results are all sums over the patterns."""
    arguments = network, *more
    if isinstance(X, Symbols):  # part of a step that is being compiled as a whole
        return function(*arguments, X, T)
    if call := _native(network, function, arguments, X, T, CHUNK):
        return call.run()
    parts = (function(*arguments, x, t) for x, t in chunks(X, T))
    totals = next(parts)
    for part in parts:
        totals = [total + more for total, more in zip(totals, part, strict=True)]
    return totals


def side_by_side(
    function: Callable[[Network, Tensor], Tensor], network: Network, X: Tensor
) -> Tensor:
    """`function(network, X)`, where each column of the result comes from one pattern."""
    if call := _native(network, _without_targets, (function, network), X, X, CHUNK):
        return call.run()[0]
    parts = [function(network, x) for x, _ in chunks(X, X)]
    return parts[0] if len(parts) == 1 else torch.cat(parts, -1)


class Elementwise(NamedTuple):
    """A function of each number alone: native even in a network too large to compile whole."""

    function: Callable[[Tensor], Tensor]

    def __call__(self, x: Tensor) -> Tensor:
        if isinstance(x, Tensor) and x.shape[1:].numel() >= FEWEST_ELEMENTS:
            with suppress(Untraceable):
                row = x.reshape(1, 1, -1)
                return Call(_applied, [self.function], row, row, CHUNK).run()[0].view(x.shape)
        return self.function(x)


def stepped_natively(
    rule: Rule, X: Tensor, T: Tensor, size: int, order: Tensor | None = None, epochs: int = 1
) -> bool:
    """Make `rule.step` on each batch in turn, if native code can. If not, change nothing."""
    call = _native(rule.network, _step, (rule,), X, T, size) if size <= LONGEST_BATCH else None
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
    network: Network,
    function: Callable[..., Any],
    arguments: Sequence[object],
    X: Tensor,
    T: Tensor,
    size: int,
) -> Call | None:
    """The choice depends on the network's shape and not on its company, nor on what ran before."""
    most = MOST_WEIGHTS_FOR_PATTERNS if size == 1 else MOST_WEIGHTS_FOR_BATCHES
    if sum(W.numel() for W in network.weights) > most * len(network):
        return None
    try:
        return Call(function, arguments, X, T, size)
    except Untraceable:
        return None


def _step(rule: Rule, X: Tensor, T: Tensor) -> None:
    rule.step(X, T)


def _applied(function: Callable[[Tensor], Tensor], X: Tensor, T: Tensor) -> list[Tensor]:
    return [function(X)]


def _without_targets(
    function: Callable[[Network, Tensor], Tensor], network: Network, X: Tensor, T: Tensor
) -> list[Tensor]:
    return [function(network, X)]
