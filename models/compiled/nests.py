"""Writes an assignment as a nest of loops over its target's elements."""

import math
from collections.abc import Iterator

import numpy as np

from .assembly import Assembly
from .program import Assignment, Memory, Place, loads
from .scalars import COUNT, LOAD, TRUTH, Number, Scalar, ancestry

Index = tuple[int | str, ...]
"""On each axis a number, or the name of a loop's counter."""
Known = dict[Scalar, str]

ROW_LANES = 32
"""Where lanes hold neither networks nor patterns, they hold up to so many numbers of a row."""
MOST_HELD = 4
"""Loads that are kept in registers throughout the innermost loop."""


class Frame:
    """Where the memories lie. In a wide one, each number is a vector over networks or patterns."""

    def __init__(self, code: Assembly, all_wide: bool):
        self.code, self.lanes, self.all_wide = code, code.lanes, all_wide
        self.starts: dict[Memory, str] = {}
        self.scratch = 0
        """The numbers that the program needs for what it works out on the way."""
        self.count = self.present = ""
        """The patterns in the batch, and ones in the lanes that hold a pattern."""

    def width(self, memory: Memory) -> int:
        return self.lanes if self.all_wide or memory.by_pattern else 1

    def reserve(self, memory: Memory) -> None:
        if memory not in self.starts:
            self.starts[memory] = self.code.address("%scratch", self.scratch)
            self.scratch += -(-memory.size * self.width(memory) // 16) * 16  # whole cache lines

    def write(self, assignment: Assignment) -> None:
        nest = Nest(self, assignment)
        with self.code.with_lanes(nest.lanes):
            nest.write(())


class Nest:
    def __init__(self, frame: Frame, assignment: Assignment):
        self.frame, self.code, self.assignment = frame, frame.code, assignment
        target, value, fold = assignment
        self.loads, self.shape = loads(value), target.cells.shape
        whole = (*self.shape, fold[1]) if fold else self.shape
        self.strides = {p: np.broadcast_to(p.cells, whole).strides for p in self.loads.values()}
        self.strides[target] = target.cells.strides
        self.lanes = max(frame.width(place.memory) for place in self.strides)
        long = [axis for axis, length in enumerate(self.shape) if length > 1]
        self.inner = long[-1] if long else 0
        """The axis of the innermost loop."""
        self.along_row = bool(long and self.lanes == 1 and not fold) and all(
            strides[self.inner] in (0, 1) for strides in self.strides.values()
        )

    def write(self, index: Index) -> None:
        """The loops over the axes that `index` leaves open."""
        code, length = self.code, self.shape[len(index)] if self.shape else 1
        if len(index) < self.inner:
            for i in code.each(length):
                self.write((*index, i))
            return
        fixed = {s: p for s, p in self.loads.items() if length > 1 and self._is_fixed(p)}
        fit = len(fixed) <= MOST_HELD and not self.along_row and not self.assignment.fold
        held = {scalar: self._load(place, index) for scalar, place in fixed.items() if fit}
        # On single patterns, the counter of a short and simple loop would cost as much as its work.
        unrolled = 3 if self.frame.all_wide and len(self.loads) < 8 else 1
        for i in self._row_parts(length) if self.along_row else code.each(length, unrolled):
            self._assign((*index, i, *[0] * (len(self.shape) - 1 - self.inner)), held)

    def _row_parts(self, length: int) -> Iterator[int | str]:
        """The starts of a row's vectors, with the lanes set to suit each."""
        whole, rest = length - length % ROW_LANES, length % ROW_LANES
        if whole:
            with self.code.loop(0, whole, ROW_LANES) as i, self.code.with_lanes(ROW_LANES):
                yield i
        if rest:
            with self.code.with_lanes(rest):
                yield whole

    def _assign(self, index: Index, held: Known) -> None:
        code, (target, value, fold) = self.code, self.assignment
        result, place = self._evaluate(value, (*index, 0), held), self._address(target, index)
        if fold:
            (combine, length), so_far = fold, Scalar(LOAD, None)
            with code.loop(1, length) as k:
                carried = code(f"phi %F [{result}, {k}.enter], [{k}.result, {k}.end]")
                result = self._evaluate(combine(so_far, value), (*index, k), {so_far: carried})
                code.add(f"{k}.result = bitcast %F {result} to %F")
        if self.assignment.sums_patterns:
            terms = f"float {code.load(place, 'float')}, %F {result}"
            total = code(f"call reassoc contract float @llvm.vector.reduce.fadd({terms})")
            code.store(total, place, "float")
        elif target.memory.by_pattern:  # spare lanes get zeros, so that a sum may take them in
            bits = code(f"and %I {code(f'bitcast %F {result} to %I')}, {self.frame.present}")
            code.store(bits, place, "%I")
        else:
            code.store(result, place)

    def _evaluate(self, formula: Scalar, index: Index, held: Known) -> str:
        known = dict(held)

        def name(operand: Number) -> str:
            return known[operand] if isinstance(operand, Scalar) else _literal(operand)

        for scalar in (scalar for scalar in ancestry(formula) if scalar not in held):
            if scalar.instruction is LOAD:
                known[scalar] = self._load(self.loads[scalar], index)
            elif scalar.instruction is COUNT:
                known[scalar] = self.code.spread(self.frame.count)
            elif scalar.instruction is TRUTH and self.lanes == math.prod(self.shape) == 1:
                known[scalar] = self.code.guessed(*map(name, scalar.operands))
            else:
                known[scalar] = self.code(scalar.instruction.format(*map(name, scalar.operands)))
        return known[formula]

    def _is_fixed(self, place: Place) -> bool:
        return not self.strides[place][self.inner]

    def _load(self, place: Place, index: Index) -> str:
        code, address = self.code, self._address(place, index)
        if self.frame.width(place.memory) > 1 or (self.along_row and not self._is_fixed(place)):
            return code.load(address)
        return code.spread(code.load(address, "float"))

    def _address(self, place: Place, index: Index) -> str:
        start, width = self.frame.starts[place.memory], self.frame.width(place.memory)
        offset = place.offset
        for i, stride in zip(index, self.strides[place], strict=False):
            if isinstance(i, int):
                offset += i * stride
            elif stride:
                start = self.code.address(start, i, stride * width)
        return self.code.address(start, offset * width)


def _literal(number: float) -> str:
    with np.errstate(over="ignore"):
        return f"splat (float 0x{np.float64(np.float32(number)).view(np.uint64):016X})"
