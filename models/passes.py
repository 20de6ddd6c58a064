"""Passes over a data set: as native code where `compiled` can make it, and otherwise as they stand.

Both ways give the same result, to rounding.
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import torch
from torch import Tensor

from .compiled.kernel import Call
from .compiled.program import Untraceable
from .compiled.symbols import Symbols
lazy from .network import Network
lazy from .rule import Rule

CHUNK = 1024
"""Patterns handled at a time by passes over a whole data set, which bounds their memory."""
LONGEST_BATCH = 64 * CHUNK
"""A native step adds up its whole batch in float32, which would lose digits on a longer one."""
MOST_WEIGHTS = 20_000
"""Of a network worth compiling. On a larger one, torch's matrix products are the faster."""
FEWEST_ELEMENTS = 4000
"""On fewer numbers a network, calling native code costs more than it saves."""


def chunks(X: Tensor, T: Tensor, size: int = CHUNK) -> Iterable[tuple[Tensor, Tensor]]:
    """The patterns and their targets, `size` columns at a time."""
    if X.shape[2] <= size:
        return [(X, T)]
    return ((X[:, :, i : i + size], T[:, :, i : i + size]) for i in range(0, X.shape[2], size))


def in_order(X: Tensor, T: Tensor, order: Tensor | None) -> tuple[Tensor, Tensor]:
    """The columns as `order` lists them."""
    return (X, T) if order is None else (X.index_select(2, order), T.index_select(2, order))


def summed(
    function: Callable[..., list[Tensor]], network: Network, X: Tensor, T: Tensor, *more: object
) -> list[Tensor]:
    """`function(network, *more, X, T)`, whose results are all sums over the patterns."""
    if isinstance(X, Symbols):  # part of a step that is being compiled as a whole
        return function(network, *more, X, T)
    if call := _native(network, function, (network, *more), X, T, CHUNK):
        return call.run()
    parts = (function(network, *more, x, t) for x, t in chunks(X, T))
    totals = next(parts)
    for part in parts:
        totals = [total + more for total, more in zip(totals, part, strict=True)]
    return totals


def summing(
    function: Callable[..., list[Tensor]], network: Network, X: Tensor, T: Tensor, *more: object
) -> Callable[[], list[Tensor]]:
    """The same, prepared once if it can be, for weights that go on changing in place."""
    call = _native(network, function, (network, *more), X, T, CHUNK)
    return call.run if call and call.lasts else partial(summed, function, network, X, T, *more)


def side_by_side(
    function: Callable[[Network, Tensor], Tensor], network: Network, X: Tensor
) -> Tensor:
    """`function(network, X)`, where each column of the result comes from one pattern."""
    if torch.compiler.is_exporting():  # the program must take any number of patterns
        return function(network, X)
    if call := _native(network, _without_targets, (function, network), X, X, CHUNK):
        return call.run()[0]
    parts = [function(network, x) for x, _ in chunks(X, X)]
    return parts[0] if len(parts) == 1 else torch.cat(parts, -1)


class Elementwise(NamedTuple):
    """A function of each number alone: native even in a network too large to compile whole."""

    function: Callable[[Tensor], Tensor]

    def __call__(self, x: Tensor) -> Tensor:
        if type(x) is Tensor and x.shape[1:].numel() >= FEWEST_ELEMENTS:
            with suppress(Untraceable):
                row = x.reshape(1, 1, -1)
                return Call(_applied, [self.function], row, row, CHUNK).run()[0].view(x.shape)
        return self.function(x)


def native_steps(rule: Rule, X: Tensor, T: Tensor, size: int, ordered: bool) -> Call | None:
    """`rule.step` on each batch in turn, if native code can make it."""
    if size > LONGEST_BATCH:
        return None
    return _native(rule.network, _step, (rule,), X, T, size, ordered)


def _native(
    network: Network,
    function: Callable[..., Any],
    arguments: Sequence[object],
    X: Tensor,
    T: Tensor,
    size: int,
    ordered: bool = False,
) -> Call | None:
    """The choice depends on the network's shape and not on its company, nor on what ran before."""
    if sum(W.numel() for W in network.weights) > MOST_WEIGHTS * len(network):
        return None
    try:
        return Call(function, arguments, X, T, size, ordered)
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
