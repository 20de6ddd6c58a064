"""The loops round a program. However the lanes of a vector are filled, none feels another network.

The compiled function's arguments:

    scratch       for what is worked out on the way
    X, T          the data, with their strides by network (or block of networks), row and column
    order         (N,) int32: the columns in turn
    out           (P, rows, N), for results that belong to a pattern
    state0, …     the tensors' memory, a row a network, with its stride
    size          the patterns in a batch
    first, last   the range of steps to make; after an epoch's last batch comes its first again
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .nests import Frame
from .program import Assignment, Memory, Place, around_patterns
from .scalars import constant

POINTERS = "scratch X T order out"
INTEGERS = "X.network X.row X.column T.network T.row T.column P N size first last"
LOOK_AHEAD = 8
"""Shuffled patterns lie anywhere in memory, so each is asked for this many steps early."""


class Step(NamedTuple):
    """What one call does to one network."""

    program: Sequence[Assignment]
    state: Sequence[Memory]
    data: dict[str, Memory]
    out: Place | None
    """(1, rows, 1)"""


def networks_in_lanes(step: Step, frame: Frame, shared: Sequence[bool]) -> None:
    """A step takes one pattern, for a block of networks, with data shared or `interleaved`."""
    code, written = frame.code, {assignment.target.memory for assignment in step.program}

    def cells(k: int, memory: Memory, networks: str) -> Iterator[tuple[str, str]]:
        """For each number of a state, its place in the frame, and those in the networks' rows."""
        rows = code(f"mul %L {networks}, {code.spread(f'%state{k}.network', 'L')}")
        for i in code.each(memory.size):
            places = code(f"getelementptr float, ptr {code.address(f'%state{k}', i)}, %L {rows}")
            yield code.address(frame.starts[memory], i, code.lanes), f"%A align 4 {places}"

    _reserve(step, frame, step.state)
    with code.loop(0, "%P", code.lanes) as network:
        block = code(f"udiv i64 {network}, {code.lanes}")
        networks = code(f"add %L {code.spread(network, 'L')}, {code.lane_numbers('L')}")
        present = "%B " + code(f"icmp slt %L {networks}, {code.spread('%P', 'L')}")
        for k, memory in enumerate(step.state):
            for cell, places in cells(k, memory, networks):
                gather = f"call %F @llvm.masked.gather({places}, {present}, %F zeroinitializer)"
                code.store(code(gather), cell)
        with code.loop("%first", "%last") as turn:
            column, coming = (
                _column(frame, code(f"urem i64 {code(f'add i64 {turn}, {ahead}')}, %N"))
                for ahead in (0, LOOK_AHEAD)
            )
            for (name, memory), is_shared in zip(step.data.items(), shared, strict=True):
                start = code.address(f"%{name}", block, f"%{name}.network")
                _prefetch(frame, code.address(start, coming, f"%{name}.column"), memory)
                pattern = code.address(start, column, f"%{name}.column")
                _fetch_pattern(frame, name, pattern, memory, is_shared)
            for assignment in step.program:
                frame.write(assignment)
        for k, memory in enumerate(step.state):
            for cell, places in cells(k, memory, networks) if memory in written else ():
                value = code.load(cell)
                code.add(f"call void @llvm.masked.scatter(%F {value}, {places}, {present})")


def patterns_in_lanes(step: Step, frame: Frame, ordered: bool) -> None:
    """A step takes a batch of one network: a loop makes the sums over it, and the rest follows."""
    code, (before, during, after) = frame.code, around_patterns(step.program)
    before += [Assignment(one.target, constant(0)) for one in during if one.sums_patterns]
    batches = code(f"add i64 1, {code('udiv i64 ' + code('sub i64 %N, 1') + ', %size')}")

    def at_most(start: str, more: object, end: str) -> str:
        return code(f"call i64 @llvm.umin(i64 {more}, i64 {code(f'sub i64 {end}, {start}')})")

    with code.loop(0, "%P") as network, code.loop("%first", "%last") as turn:
        for k, memory in enumerate(step.state):
            frame.starts[memory] = code.address(f"%state{k}", network, f"%state{k}.network")
        _reserve(step, frame)
        start = code(f"mul i64 %size, {code(f'urem i64 {turn}, {batches}')}")
        count = at_most(start, "%size", "%N")
        end, frame.count = code(f"add i64 {start}, {count}"), code(f"uitofp i64 {count} to float")
        for assignment in before:
            frame.write(assignment)
        with code.loop(start, end, code.lanes) as column:
            filled = at_most(column, code.lanes, end)
            limit = code.spread(code(f"trunc i64 {filled} to i32"), "I")
            present = code(f"icmp sgt %I {limit}, {code.lane_numbers('I')}")
            frame.present = code(f"sext %B {present} to %I")
            for name, memory in step.data.items():
                data = code.address(f"%{name}", network, f"%{name}.network")
                _fetch_columns(frame, name, data, memory, column, filled, ordered)
            for assignment in during:
                frame.write(assignment)
            if step.out:
                _hand_out(frame, step.out, network, column, filled)
        for assignment in after:
            frame.write(assignment)


def _reserve(step: Step, frame: Frame, more: Sequence[Memory] = ()) -> None:
    for memory in *more, *step.data.values(), *(one.target.memory for one in step.program):
        frame.reserve(memory)


def _column(frame: Frame, turn: str) -> str:
    code = frame.code
    return code(f"zext i32 {code.load(code.address('%order', turn), 'i32')} to i64")


def _prefetch(frame: Frame, pattern: str, memory: Memory) -> None:
    """Its first cache lines. The processor sees for itself that the others will follow."""
    code, size = frame.code, min(memory.size * frame.lanes, 96)
    for offset in sorted({*range(0, size, 16), size - 1}):
        code.add(
            f"call void @llvm.prefetch(ptr {code.address(pattern, offset)}, i32 0, i32 3, i32 1)"
        )


def _fetch_pattern(frame: Frame, name: str, pattern: str, memory: Memory, is_shared: bool) -> None:
    code = frame.code
    if code.lanes == 1:  # it lies as the frame would lay it out
        frame.starts[memory] = pattern
        return
    for row in code.each(memory.size, 4):
        source = code.address(pattern, row, f"%{name}.row")
        value = code.spread(code.load(source, "float")) if is_shared else code.load(source)
        code.store(value, code.address(frame.starts[memory], row, code.lanes))


def _fetch_columns(
    frame: Frame, name: str, data: str, memory: Memory, first: str, count: str, ordered: bool
) -> None:
    code, tile = frame.code, frame.starts[memory]
    with code.loop(0, memory.size) as row:
        code.store("zeroinitializer", code.address(tile, row, code.lanes))
        if not ordered:
            source = code.address(code.address(data, first), row, f"%{name}.row")
            _copy(frame, code.address(tile, row, code.lanes), source, count)
    if ordered:
        with code.loop(0, count) as lane:
            column = _column(frame, code(f"add i64 {first}, {lane}"))
            source, target = code.address(data, column, f"%{name}.column"), code.address(tile, lane)
            with code.loop(0, memory.size) as row:
                value = code.load(code.address(source, row, f"%{name}.row"), "float")
                code.store(value, code.address(target, row, code.lanes), "float")


def _hand_out(frame: Frame, out: Place, network: str, first: str, count: str) -> None:
    code, rows = frame.code, out.cells.shape[1]
    source = code.address(frame.starts[out.memory], out.offset * code.lanes)
    target = code.address(code.address("%out", first), code(f"mul i64 {network}, {rows}"), "%N")
    with code.loop(0, rows) as row:
        values = code.address(source, row, out.cells.strides[1] * code.lanes)
        _copy(frame, code.address(target, row, "%N"), values, count)


def _copy(frame: Frame, target: str, source: str, count: str) -> None:
    code = frame.code
    for is_whole in code.branches(code(f"icmp eq i64 {count}, {code.lanes}")):
        size = 4 * code.lanes if is_whole else code(f"mul i64 {count}, 4")  # a fixed one is inlined
        code.add(f"call void @llvm.memcpy(ptr {target}, ptr {source}, i64 {size}, i1 false)")
