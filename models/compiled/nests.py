"""Writes an assignment as a nest of loops over its target's elements."""

from collections.abc import Iterator, Sequence

import numpy as np

from .assembly import Assembly
from .program import Assignment, Memory, Place, loads
from .scalars import COUNT, LOAD, Number, Scalar, ancestry

Index = tuple[int | str, ...]
"""On each axis a number, or the name of a loop's counter."""

ROW_LANES = 32
"""Where lanes hold neither networks nor patterns, they hold up to so many numbers of a row."""
UNROLLED_ROW, MOST_HELD = 3, 4


class Writer:
    """Each number of a `wide` memory is a vector: over networks, or over a batch's patterns."""

    def __init__(self, code: Assembly, all_wide: bool):
        self.code, self.lanes, self.all_wide = code, code.lanes, all_wide
        self.starts: dict[Memory, str] = {}
        self.scratch = 0
        """The numbers that the program needs for what it works out on the way."""
        self.count = "1.0"
        """The patterns in the batch."""
        self.present = ""
        """Ones in the lanes that hold a pattern. The other lanes are stored as zeros, so that a
        sum over the patterns can take in every lane."""

    def width(self, memory: Memory) -> int:
        return self.lanes if self.all_wide or memory.by_pattern else 1

    def reserve(self, memory: Memory) -> None:
        if memory not in self.starts:
            self.starts[memory] = self.code.address("%scratch", self.scratch)
            self.scratch += -(-memory.size * self.width(memory) // 16) * 16  # whole cache lines

    def write(self, assignment: Assignment) -> None:
        code, (target, value, fold) = self.code, assignment
        read, shape = loads(value), target.cells.shape
        steps = {
            place: np.broadcast_to(place.cells, (*shape, fold[1]) if fold else shape).strides
            for place in read.values()
        } | {target: target.cells.strides}
        lanes = max(self.width(place.memory) for place in steps)
        inner = max((axis for axis, length in enumerate(shape) if length > 1), default=None)
        along_row = (
            lanes == 1
            and not fold
            and inner is not None
            and steps[target][inner] == 1
            and all(strides[inner] in (0, 1) for strides in steps.values())
        )

        def address(place: Place, index: Index) -> str:
            start, offset, width = self.starts[place.memory], place.offset, self.width(place.memory)
            for i, stride in zip(index, steps[place], strict=False):
                if isinstance(i, int):
                    offset += i * stride
                elif stride:
                    start = code.address(start, i, stride * width)
            return code.address(start, offset * width)

        def load(place: Place, index: Index) -> str:
            if self.width(place.memory) > 1 or (along_row and steps[place][inner or 0]):
                return code.load(address(place, index))
            return code.spread(code.load(address(place, index), "float"))

        def at(index: Index, held: dict[Scalar, str], wanted: Scalar = value) -> str:
            loaded = {s: load(place, index) for s, place in read.items() if s not in held}
            return self.evaluated(wanted, held | loaded)

        def assign(index: Index, held: dict[Scalar, str]) -> None:
            result, place = at((*index, 0), held), address(target, index)
            if fold:
                with code.loop(1, fold[1]) as k:
                    so_far = code(f"phi %F [{result}, {k}.enter], [{k}.result, {k}.end]")
                    name = Scalar(LOAD, None)
                    result = at((*index, k), {name: so_far}, fold[0](name, value))
                    code.add(f"{k}.result = bitcast %F {result} to %F")
            if assignment.sums_patterns:
                terms = f"float {code.load(place, 'float')}, %F {result}"
                total = code(f"call reassoc contract float @llvm.vector.reduce.fadd({terms})")
                code.store(total, place, "float")
            elif target.memory.by_pattern:
                bits = code(f"and %I {code(f'bitcast %F {result} to %I')}, {self.present}")
                code.store(bits, place, "%I")
            else:
                code.store(result, place)

        def nest(index: Index) -> None:
            if inner is None:
                assign((0,) * len(shape), {})
            elif len(index) < inner:
                for i in self.each(shape[len(index)]):
                    nest((*index, i))
            else:
                fixed = {s: p for s, p in read.items() if not steps[p][inner]}
                worth = not fold and not along_row and len(fixed) <= MOST_HELD
                held = {s: load(p, index) for s, p in fixed.items()} if worth else {}
                unrolled = UNROLLED_ROW if self.all_wide and len(read) < 8 else 1
                row = self._parts(shape[inner]) if along_row else self.each(shape[inner], unrolled)
                for i in row:
                    assign((*index, i, *[0] * (len(shape) - 1 - inner)), held)

        with code.with_lanes(lanes):
            nest(())

    def evaluated(self, wanted: Scalar, known: dict[Scalar, str]) -> str:
        """Adds the instructions of a formula, given the names of its loads."""

        def name(operand: Number) -> str:
            return known[operand] if isinstance(operand, Scalar) else _literal(operand)

        for scalar in ancestry(wanted):
            if scalar.instruction is COUNT:
                known[scalar] = self.code.spread(self.count)
            elif scalar not in known:
                known[scalar] = self.code(scalar.instruction.format(*map(name, scalar.operands)))
        return known[wanted]

    def each(self, length: int, unrolled: int = 1) -> Iterator[int | str]:
        if length <= unrolled:
            yield from range(length)
        else:
            with self.code.loop(0, length) as i:
                yield i

    def _parts(self, length: int) -> Iterator[int | str]:
        """The starts of a row's vectors, with the lanes set to suit each."""
        whole, rest = length - length % ROW_LANES, length % ROW_LANES
        if whole:
            with self.code.loop(0, whole, ROW_LANES) as i, self.code.with_lanes(ROW_LANES):
                yield i
        if rest:
            with self.code.with_lanes(rest):
                yield whole


def _literal(number: float) -> str:
    with np.errstate(over="ignore"):
        return f"splat (float 0x{np.float64(np.float32(number)).view(np.uint64):016X})"


def work(program: Sequence[Assignment]) -> int:
    """Roughly the instructions of one run."""
    return sum(
        target.cells.size * (fold[1] if fold else 1) * len(ancestry(value))
        for target, value, fold in program
    )
