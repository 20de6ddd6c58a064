"""The loops round a trace. However the lanes of a vector are filled, none feels another network.

The compiled function's arguments:

    state         (blocks, cells, networks in a block), read and written
    X, T          the data, with their strides by network, row and column
    order         (P, N) int32, the columns in turn, with its stride by network
    out           (P, rows, N), for results that belong to a pattern
    size          the patterns in a batch
    first, last   the range of steps to make; after an epoch's last batch comes its first again
"""

from collections.abc import Sequence
from typing import NamedTuple

from .assembly import Assembly, Values, ancestry
from .scalars import CELL, COUNT, ROW, SUM, Scalar
from .symbols import require


class Trace(NamedTuple):
    """What one call does to one network."""

    cells: int
    """The numbers in its state."""
    writes: dict[Scalar, Scalar]
    """The new value of each cell that changes."""
    data: Sequence[Scalar]
    """The rows of X and T."""
    results: Sequence[Scalar]
    """The rows of `out`."""


def _row_start(code: Assembly, first_row: str, row: Scalar) -> str:
    return code.address(first_row, code("mul i64 %{}.row, {}".format(*row.operands)))


def networks_in_lanes(trace: Trace, code: Assembly) -> None:
    """A step takes one pattern, for a whole block of networks."""

    def read(source: Scalar) -> str:
        if source.instruction is CELL:
            return code.load(code.address(cells, source.operands[0], "%F"))
        return code.gather(rows[source], at[source.operands[0]])

    def times(vector: str, stride: str) -> str:
        return code(f"mul %L {vector}, {code.spread(stride, 'L')}")

    rows = {row: _row_start(code, f"%{row.operands[0]}", row) for row in trace.data}
    with code.loop(0, "%P", code.lanes) as network:
        cells = code.address("%state", network, f"[{trace.cells} x float]")
        last = code.spread(code("sub i64 %P, 1"), "L")  # spare lanes read the last network's data
        networks = code(f"call %L @llvm.umin(%L {code.counting_from(network)}, %L {last})")
        starts = {name: times(networks, f"%{name}.network") for name in ("X", "T", "order")}
        with code.loop("%first", "%last") as step:
            turn = code.address("%order", code(f"urem i64 {step}, %N"), "i32")
            columns = code(f"zext %I {code.gather(turn, starts['order'], 'I')} to %L")
            at = {A: code(f"add %L {starts[A]}, {times(columns, f'%{A}.column')}") for A in "XT"}
            value = Values(code, read)
            for row in trace.data:
                value.hold(row)
            for cell, new in trace.writes.items():
                result = value(new)
                value.hold(cell)  # later writes may still need what it held
                code.store(result, code.address(cells, cell.operands[0], "%F"))


def patterns_in_lanes(trace: Trace, code: Assembly) -> None:
    """A step takes a batch of one network: a loop makes the sums over it, and the rest follows."""
    needed = ancestry(trace.writes.values())
    sums = {scalar: k for k, scalar in enumerate(s for s in needed if s.instruction is SUM)}
    totals = code(f"alloca %F, i32 {len(sums) + 1}")
    batches = code(f"add i64 1, {code('udiv i64 ' + code('sub i64 %N, 1') + ', %size')}")

    def read_fixed(source: Scalar) -> str:
        if source.instruction is COUNT:
            return code.spread(code(f"uitofp i64 {code(f'sub i64 {end}, {start}')} to float"))
        require(source.instruction is CELL)  # not a sum that the patterns need, in a second pass
        return code.spread(code.load(code.address(cells, source.operands[0]), "float"))

    def read_in_loop(source: Scalar) -> str:
        if source.instruction is not ROW:
            return read_fixed(source)
        place = _row_start(code, here[source.operands[0]], source)
        return code(f"call %F @llvm.masked.load(ptr align 4 {place}, %B {present}, %F poison)")

    def read_after_loop(source: Scalar) -> str:
        if source.instruction is not SUM:
            return read_fixed(source)
        return code.spread(code.load(code.address(totals, sums[source], "%F"), "float"))

    with code.loop(0, "%P") as network, code.loop("%first", "%last") as step:
        cells = code.address("%state", network, f"[{trace.cells} x float]")
        start = code(f"mul i64 %size, {code(f'urem i64 {step}, {batches}')}")
        end = code(f"call i64 @llvm.umin(i64 %N, i64 {code(f'add i64 {start}, %size')})")
        with code.loop(0, len(sums) + 1) as k:
            code.store("zeroinitializer", code.address(totals, k, "%F"))

        with code.loop(start, end, code.lanes) as column:
            present = code(f"icmp ult %L {code.counting_from(column)}, {code.spread(end, 'L')}")
            strides = {"X": "%X.network", "T": "%T.network"}
            strides["out"] = code(f"mul i64 %N, {len(trace.results)}")
            here = {
                A: code.address(code.address(f"%{A}", column), code(f"mul i64 {network}, {stride}"))
                for A, stride in strides.items()
            }
            value = Values(code, read_in_loop)
            for row, scalar in enumerate(trace.results):
                result, place = value(scalar), code.address(here["out"], code(f"mul i64 %N, {row}"))
                arguments = f"%F {result}, ptr align 4 {place}, %B {present}"
                code.lines.append(f"call void @llvm.masked.store({arguments})")
            for scalar, index in sums.items():
                so_far = Scalar(f"load %F, ptr {code.address(totals, index, '%F')}")
                more = value(so_far + scalar.operands[0])
                kept = code(f"select %B {present}, %F {more}, %F {value(so_far)}")
                code.store(kept, code.address(totals, index, "%F"))

        with code.loop(0, len(sums) + 1) as k:
            place = code.address(totals, k, "%F")
            arguments = f"float -0.0, %F {code.load(place)}"
            code.store(
                code(f"call reassoc float @llvm.vector.reduce.fadd({arguments})"), place, "float"
            )
        value = Values(code, read_after_loop)
        for cell, new in trace.writes.items():
            result = code(f"extractelement %F {value(new)}, i32 0")
            value.hold(cell)
            code.store(result, code.address(cells, cell.operands[0]), "float")
