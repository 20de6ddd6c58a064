"""Compiles a function once for each shape of network, and runs the result on tensors."""

import math
import operator
from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.lib.stride_tricks import as_strided
from torch import Tensor

from .assembly import Assembly, vector_lanes
from .inspection import Inspection, substitute
from .loops import Trace, networks_in_lanes, patterns_in_lanes
from .scalars import CELL, ROW, Scalar
from .symbols import NETWORKS, PATTERNS, Symbols, Unknown, Untraceable, require

MOST_CELLS, MOST_INSTRUCTIONS = 10_000, 50_000
"""Bounds on the time spent tracing and compiling, about a second, whatever a function holds."""
MOST_WORK = 10**9
"""The instructions run in one native call, which Ctrl-C cannot interrupt: a fifth of a second."""
MOST_KERNELS = 256
"""Kept in memory, at about a megabyte each."""


class View(NamedTuple):
    """Where one network's part of a tensor lies among its cells."""

    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]


class Layout(NamedTuple):
    """All that a kernel depends on besides the code: neither P nor N."""

    views: tuple[View | None, ...]
    cells: int
    rows: tuple[int, int]
    """Of X and of T."""
    one_pattern: bool
    lanes: int


class Kernel(NamedTuple):
    native: Callable[..., None]
    instructions: int
    cells: int
    """The arguments' numbers, and after them the sums that the function returns."""
    changes_arguments: bool
    results: list[tuple[int, ...]]
    """The shapes that the function returns, without the networks' axis."""


_kernels: dict[Hashable, Kernel | None] = {}


def forget_kernels() -> None:
    _kernels.clear()


class Call:
    """`function(*arguments, x, t)` on batches of X and T. Raises `Untraceable` if it cannot be."""

    def __init__(
        self,
        function: Callable[..., Any],
        arguments: Sequence[object],
        X: Tensor,
        T: Tensor,
        size: int,
    ):
        require(_is_plain(X) and _is_plain(T) and X.ndim == T.ndim == 3)
        (P, inputs, N), (_, outputs, _) = X.shape, T.shape
        require(P and N and T.shape == (P, outputs, N))
        inspection = Inspection((function, *arguments))
        behaviour = inspection.behaviour()
        self.storages, views = _memory(inspection.tensors, P)
        cells = sum(storage.shape[1] for storage in self.storages)
        require(cells <= MOST_CELLS)
        lanes = 1 if size == P == 1 else vector_lanes()
        layout = Layout(views, cells, (inputs, outputs), size == 1, lanes)
        key = behaviour, inspection.key, layout
        if key not in _kernels:
            if len(_kernels) >= MOST_KERNELS:
                forget_kernels()
            _kernels[key] = _compile(function, arguments, layout)
        if (kernel := _kernels.get(key)) is None:
            raise Untraceable
        self.kernel, self.layout, self.X, self.T, self.size = kernel, layout, X, T, size

    def run(self, epochs: int = 1, order: np.ndarray | None = None) -> list[Tensor]:
        """Go through the batches, and return the results: side by side if they have a column a
        pattern, and otherwise summed. Only single patterns can be taken in an `order`.
        """
        kernel, size, lanes = self.kernel, self.size, self.layout.lanes
        X, T = (A if size == 1 else _with_contiguous_rows(A) for A in (self.X, self.T))
        P, _, N = X.shape
        order = np.arange(N if size == 1 else 0, dtype=np.int32)[None] if order is None else order
        block = lanes if size == 1 else 1
        blocks = -(-P // block)
        starts = accumulate((storage.shape[1] for storage in self.storages), initial=0)
        parts = [
            (S, slice(at, at + S.shape[1])) for S, at in zip(self.storages, starts, strict=False)
        ]
        state = np.zeros((blocks * block, kernel.cells), np.float32)
        for storage, cells in parts:
            state[:P, cells] = storage
        state = np.ascontiguousarray(state.reshape(blocks, block, kernel.cells).swapaxes(1, 2))
        by_pattern = any(PATTERNS in shape for shape in kernel.results)
        out = X.new_empty((P, *kernel.results[0][:-1], N) if by_pattern else 0)

        pointers = state.ctypes.data, X.data_ptr(), T.data_ptr(), order.ctypes.data, out.data_ptr()
        strides = *X.stride(), *T.stride(), N if len(order) > 1 else 0
        steps, vectors_a_step = epochs * -(-N // size), len(state) * -(-min(size, N) // lanes)
        at_once = max(1, MOST_WORK // (kernel.instructions * vectors_a_step))
        for first in range(0, steps, at_once):
            kernel.native(*pointers, *strides, P, N, size, first, min(first + at_once, steps))

        state = state.swapaxes(1, 2).reshape(blocks * block, kernel.cells)[:P]
        for storage, cells in parts if kernel.changes_arguments else ():
            storage[:] = state[:, cells]
        if by_pattern:
            return [out]
        ends = accumulate(map(math.prod, kernel.results), initial=self.layout.cells)
        return [
            torch.from_numpy(state[:, start:end].reshape(P, *shape).copy())
            for shape, (start, end) in zip(kernel.results, pairwise(ends), strict=True)
        ]


def _is_plain(tensor: Tensor) -> bool:
    on_cpu = type(tensor) is Tensor and tensor.is_cpu
    return on_cpu and tensor.dtype is torch.float32 and not tensor.requires_grad


def _with_contiguous_rows(data: Tensor) -> Tensor:
    if data.stride(2) == 1:
        return data
    return data[:1].contiguous().expand_as(data) if data.stride(0) == 0 else data.contiguous()


def _memory(tensors: Sequence[Tensor], P: int) -> tuple[list[np.ndarray], tuple[View | None, ...]]:
    """The memory behind the tensors, a row a network, and each tensor's place in it.

    Tensors that share memory share cells. One without a float32 row a network has no place.
    """
    owners: dict[int, int] = {}  # for each storage, the first tensor in it
    places = tuple(
        (
            owners.setdefault(A.untyped_storage().data_ptr(), k),
            A.storage_offset(),
            A.shape,
            A.stride(),
        )
        if _is_plain(A) and A.shape[:1] == (P,) and A.numel()
        else None
        for k, A in enumerate(tensors)
    )
    spans, views = _arrange(places, P)
    return [tensors[owner].as_strided(*span).numpy() for owner, span in spans.items()], views


@lru_cache(MOST_KERNELS)
def _arrange(places: tuple[Any, ...], P: int) -> tuple[dict[int, Any], tuple[View | None, ...]]:
    """For each storage the shape, strides and offset of the part in use, and then the views."""
    spans, shifts, cells = {}, {}, 0
    for owner in dict.fromkeys(place[0] for place in places if place):
        group = [place[1:] for place in places if place and place[0] == owner]
        first = min(offset for offset, _, _ in group)
        last = max(
            o + int(np.dot(np.subtract(shape, 1)[1:], steps[1:])) for o, shape, steps in group
        )
        length, [stride, *others] = last + 1 - first, {steps[0] for _, _, steps in group}
        rows_lie_apart = stride >= length and not others
        require(P == 1 or rows_lie_apart)
        spans[owner], shifts[owner] = ((P, length), (stride, 1), first), cells - first
        cells += length
    return spans, tuple(p and View(shifts[p[0]] + p[1], p[2][1:], p[3][1:]) for p in places)


def _compile(
    function: Callable[..., Any], arguments: Sequence[object], layout: Layout
) -> Kernel | None:
    code = Assembly(layout.lanes)
    try:
        trace, results = _trace(function, arguments, layout)
        (networks_in_lanes if layout.one_pattern else patterns_in_lanes)(trace, code)
        require(len(code.lines) <= MOST_INSTRUCTIONS)
    except Exception:  # the plain loop will run the code, or show its author the real error
        return None
    changes = any(cell.operands[0] < layout.cells for cell in trace.writes)
    # Optimising nearly halves a step on one pattern, and gains only a tenth on a batch.
    native = code.compile(optimised=layout.one_pattern)
    return Kernel(native, len(code.lines), trace.cells, changes, results)


def _trace(
    function: Callable[..., Any], arguments: Sequence[object], layout: Layout
) -> tuple[Trace, list[tuple[int, ...]]]:
    """Call the function once, on copies of the arguments that hold symbols."""
    cells = [Scalar(CELL, index) for index in range(layout.cells)]
    memory = np.array(cells, object)

    def state(view: View | None) -> Unknown:
        if view is None:
            return Unknown()
        strides = [memory.itemsize * stride for stride in (0, *view.strides)]
        part = as_strided(memory[view.offset :], (1, *view.shape), strides)
        return Symbols(part, (NETWORKS, *view.shape))

    def data(name: str, rows: int) -> Symbols:
        column = np.array([[[Scalar(ROW, name, row)] for row in range(rows)]], object)
        column.flags.writeable = False
        return Symbols(column, (NETWORKS, rows, 1 if layout.one_pattern else PATTERNS))

    X, T = map(data, "XT", layout.rows)
    copies = substitute(tuple(arguments), map(state, layout.views))
    before = Inspection(copies)
    returned = function(*copies, X, T) or []
    after = Inspection(copies)
    require(after.key == before.key and all(map(operator.is_, after.tensors, before.tensors)))

    writes = {cell: new for cell, new in zip(cells, memory, strict=True) if new is not cell}
    results, rows = [scalar for result in returned for scalar in result.cells.flat], []
    if any(PATTERNS in result.axes for result in returned):
        require(len(returned) == 1 and returned[0].axes[-1] == PATTERNS)
        results, rows = [], results
    totals = [Scalar(CELL, len(cells) + index) for index in range(len(results))]
    writes |= {total: total + result for total, result in zip(totals, results, strict=True)}
    trace = Trace(len(cells) + len(totals), writes, [*X.cells.flat, *T.cells.flat], rows)
    return trace, [result.axes[1:] for result in returned]
