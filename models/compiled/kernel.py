"""Compiles a function once for each shape of network, and runs the result on tensors."""

import operator
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.lib.stride_tricks import as_strided
from torch import Tensor
from torch.autograd.forward_ad import unpack_dual

from .assembly import Assembly, MachineCode, vector_lanes
from .inspection import Inspection
from .loops import INTEGERS, POINTERS, Step, networks_in_lanes, patterns_in_lanes
from .nests import Frame
from .program import Memory, Place, Untraceable, needed, require
from .storages import View, arranged, interleaved, is_plain, with_contiguous_rows
from .symbols import NETWORKS, PATTERNS, Symbols, Trace, Unknown

MOST_INSTRUCTIONS = 20_000
"""Bounds the time spent compiling to about a second, whatever a function holds."""
MOST_WORK = 10**9
"""The operations in one native call, which Ctrl-C cannot interrupt: a fifth of a second."""
MOST_KERNELS = 256
"""Kept in memory, at well under a megabyte each."""
MOST_NETWORK_LANES = 16
"""Each step waits for the last, so a second register of networks comes cheaply."""
REGISTERS = 4
"""A vector of a batch's patterns spans so many, whose sums do not wait for each other."""


class Layout(NamedTuple):
    """All that a kernel depends on besides the code: neither P nor N."""

    views: tuple[View | None, ...]
    sizes: tuple[int, ...]
    """One network's numbers in each run of memory."""
    rows: tuple[int, int]
    """Of X and of T."""
    one_pattern: bool
    ordered: bool
    lanes: int
    shared: tuple[bool, ...]
    """Whether the networks in the lanes all have the same X, and the same T."""


class Kernel(NamedTuple):
    native: MachineCode
    work: int
    scratch: int
    results: list[tuple[int, ...]]
    """The shapes that the function returns, without the networks' axis."""


Kernels = dict[tuple[Hashable, Hashable, Layout], Kernel | None]
_kernels: Kernels = {}


def own_kernels() -> Kernels:
    """Those of our own code, whose keys mean the same in another process."""
    return {key: kernel for key, kernel in _kernels.items() if isinstance(key[0], int)}


def adopt_kernels(kernels: Kernels) -> None:
    if len(_kernels) + len(kernels) > MOST_KERNELS:
        forget_kernels()
    _kernels.update(kernels)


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
        ordered: bool = False,
    ):
        require(not torch.jit.is_tracing())  # an export would miss what native code does
        require(is_plain(X) and is_plain(T) and X.ndim == T.ndim == 3)
        (P, inputs, N), (_, outputs, _) = X.shape, T.shape
        require(P and N and T.shape == (P, outputs, N))
        try:
            require(X.data_ptr() and T.data_ptr() and unpack_dual(X).tangent is None)
            inspection = Inspection((function, *arguments))
            behaviour = inspection.behaviour()
            self.pointers, runs, views = arranged(inspection.tensors, P)
        except Exception:  # such as an object that holds itself, or a tensor without memory
            raise Untraceable from None
        self.lasts = isinstance(behaviour, int)
        """Our own code can be run again later. A user's may read a value that has changed."""
        self.strides, sizes = [run.stride for run in runs], tuple(run.size for run in runs)
        ordered, lanes = ordered or size == 1, _lanes(P, size)
        shared = tuple(size == 1 < P and not A.stride(0) for A in (X, T))
        layout = Layout(views, sizes, (inputs, outputs), size == 1, ordered, lanes, shared)
        key = behaviour, inspection.key, layout
        if (kernel := _kernels.get(key, False)) is False:
            adopt_kernels({key: (kernel := _compile(function, arguments, layout))})
        if not isinstance(kernel, Kernel):
            raise Untraceable
        if size == 1:
            X, T = (
                A if is_shared else interleaved(A, lanes)
                for A, is_shared in zip((X, T), shared, strict=True)
            )
        elif not ordered:
            X, T = map(with_contiguous_rows, (X, T))
        self.kernel, self.X = kernel, X
        self.held = X.new_empty(kernel.scratch), X, T, *inspection.tensors
        self.starts = [A.data_ptr() for A in self.held[:3]]
        self.extent = *X.stride(), *T.stride(), P, N, size
        self.in_turn = torch.arange(N, dtype=torch.int32) if ordered else None
        vectors = -(-P // lanes) if size == 1 else P * REGISTERS * -(-min(size, N) // lanes)
        self.at_once = max(1, MOST_WORK // (kernel.work * vectors))

    def run(self, epochs: int = 1, order: Tensor | None = None) -> list[Tensor]:
        """Go through the batches, and return the results: side by side if they have a column a
        pattern, and otherwise summed. Only a call that was made `ordered` takes an `order`.
        """
        shapes, (P, N, size) = self.kernel.results, self.extent[-3:]
        if shapes and PATTERNS in shapes[0]:
            results, sums = [self.X.new_empty((P, *shapes[0][:-1], N))], []
        else:
            results = sums = [torch.from_numpy(np.zeros((P, *shape), "f")) for shape in shapes]
        columns = self.in_turn if order is None else _checked(order, N)
        arguments = (
            *self.starts,
            None if columns is None else columns.data_ptr(),
            results[0].data_ptr() if results else None,
            *self.pointers,
            *[total.data_ptr() for total in sums],
            *self.strides,
            *[total.stride(0) for total in sums],
            *self.extent,
        )
        steps = epochs * -(-N // size)
        for first in range(0, steps, self.at_once):
            self.kernel.native.run(*arguments, first, min(first + self.at_once, steps))
        return results


def _checked(order: Tensor, count: int) -> Tensor:
    """Native code would read outside the data, where torch raises an error."""
    columns = order.int().contiguous()
    if columns.shape != (count,) or columns.numpy().view(np.uint32).max() >= count:
        raise IndexError(f"an order of {count} columns is out of range")
    return columns


def _lanes(networks: int, size: int) -> int:
    if size == 1:
        return 1 if networks == 1 else min(2 * vector_lanes(), MOST_NETWORK_LANES)
    return vector_lanes() * (REGISTERS if size > vector_lanes() else 1)


def _compile(
    function: Callable[..., Any], arguments: Sequence[object], layout: Layout
) -> Kernel | None:
    frame = Frame(code := Assembly(layout.lanes), all_wide=layout.one_pattern)
    try:
        step, results = _trace(function, arguments, layout)
        if layout.one_pattern:
            networks_in_lanes(step, frame, layout.shared)
        else:
            patterns_in_lanes(step, frame, layout.ordered)
        require(len(code.lines) <= MOST_INSTRUCTIONS)
    except Exception:  # the plain loop will run the code, or show its author the real error
        return None
    state = [f"state{k}" for k in range(len(step.state))]
    integers = [*(f"{name}.network" for name in state), *INTEGERS.split()]
    native = code.compile([*POINTERS.split(), *state], integers)
    return Kernel(native, 1 + sum(one.work for one in step.program), frame.scratch, results)


def _trace(
    function: Callable[..., Any], arguments: Sequence[object], layout: Layout
) -> tuple[Step, list[tuple[int, ...]]]:
    """Call the function once, on copies of the arguments that hold symbols."""
    trace = Trace(layout.one_pattern, one_network=layout.lanes == 1)
    state = [Memory(size) for size in layout.sizes]

    def held(view: View | None) -> Unknown:
        if view is None:
            return Unknown()
        memory, shape = state[view.run], (1, *view.shape)
        is_expanded = any(
            n > 1 and not step for n, step in zip(view.shape, view.strides, strict=True)
        )
        cells = as_strided(
            memory.cells[view.offset :], shape, (0, *view.strides), writeable=not is_expanded
        )
        return trace.at(Place(memory, cells), (NETWORKS, *view.shape))

    X, T = (trace.empty((NETWORKS, n, 1 if layout.one_pattern else PATTERNS)) for n in layout.rows)
    X.stored().cells.flags.writeable = T.stored().cells.flags.writeable = False
    copies = Inspection(arguments).substitute(arguments, list(map(held, layout.views)))
    before = Inspection(copies)
    returned: list[Symbols] = function(*copies, X, T) or []
    after = Inspection(copies)
    require(after.key == before.key)
    require(all(map(operator.is_, after.tensors, before.tensors, strict=True)))

    require(not any(result.is_mask for result in returned))
    out = None
    if any(PATTERNS in result.axes for result in returned):
        require(len(returned) == 1 and returned[0].axes[-1] == PATTERNS)
        out = returned[0].flatten(1, -2).stored()
    for result in () if out else returned:
        total = trace.empty(result.axes)
        total += result
        state.append(total.stored().memory)
    program = needed(trace.program, [*state, *([out.memory] if out else [])])
    data = {"X": X.stored().memory, "T": T.stored().memory}
    return Step(program, state, data, out), [result.axes[1:] for result in returned]
