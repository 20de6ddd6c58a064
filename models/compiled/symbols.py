"""A stand-in for a tensor. Its operations compute nothing, and record a program for one network.

It knows a few dozen of torch's operations. Any other raises an exception, as does a branch on a
value, or an operation that would mix networks or single out a pattern.
"""

import math
import operator
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any, NoReturn

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from . import scalars
from .program import Assignment, Memory, Place, Untraceable, loads, require
from .scalars import COUNT, LOAD, SUBTRACT, TRUTH, Scalar

NETWORKS, PATTERNS = 2**19 + 7, 2**20 + 29
"""Lengths that mark these two axes in a shape. No layer has them, and no slice keeps them."""
MOST_OPERATIONS = 5000
"""Bounds the time spent tracing, whatever a function holds."""


class Unknown:
    """A value that the traced code may hold but not use."""

    __slots__ = ()  # so that `W.data = …` raises an exception, and is not lost

    def __bool__(self, *_: object) -> NoReturn:
        raise Untraceable

    __eq__ = __ne__ = __repr__ = __bool__


class Trace:
    def __init__(self, one_pattern: bool, one_network: bool):
        self.one_pattern, self.one_network = one_pattern, one_network
        self.program: list[Assignment] = []
        self.formulas: list[Symbols] = []
        self.made: set[Memory] = set()
        """For results, which torch may lay out in another way."""
        self.flattened: set[Memory] = set()
        """These must not change: where we have made a view, torch may have made a copy."""

    def at(self, place: Place, axes: Sequence[int], kind: type = float) -> Symbols:
        require(place.cells.shape == _unmarked(axes) and min(place.cells.strides, default=0) >= 0)
        return Symbols(self, axes, Scalar(LOAD, place), kind, place)

    def empty(self, axes: Sequence[int], kind: type = float) -> Symbols:
        memory = Memory(math.prod(_unmarked(axes)), by_pattern=PATTERNS in axes)
        self.made.add(memory)
        return self.at(Place(memory, memory.cells.reshape(_unmarked(axes))), axes, kind)

    def formula(self, axes: Sequence[int], value: Scalar, kind: type) -> Symbols:
        self.formulas.append(Symbols(self, axes, value, kind))
        require(len(self.formulas) <= MOST_OPERATIONS)
        return self.formulas[-1]


def _unmarked(axes: Sequence[int]) -> tuple[int, ...]:
    return tuple(1 if length in (NETWORKS, PATTERNS) else length for length in axes)


def _kind(*operands: Symbols | float) -> type:
    """Of a result. With no float among its operands, torch may give it an integer type."""
    kinds = (one.kind if isinstance(one, Symbols) else type(one) for one in operands)
    return float if float in kinds else int


def _each(function: Callable[..., Scalar], *operands: Any, masks: bool = False) -> Symbols:
    """Apply a function of scalars to every element, with broadcasting."""
    tensors = [operand for operand in operands if isinstance(operand, Symbols)]
    require(all(isinstance(operand, Symbols | int | float) for operand in operands))
    require(masks or not any(tensor.is_mask for tensor in tensors))
    axes = np.broadcast_shapes(*(tensor.axes for tensor in tensors))
    for tensor in tensors:
        if tensor.axes != axes:  # or each of its numbers would be worked out many times
            tensor.stored()
    values = (operand.value if isinstance(operand, Symbols) else operand for operand in operands)
    return tensors[0].trace.formula(axes, function(*values), _kind(*operands))


def _elementwise(function: Callable[..., Scalar], swapped: bool = False) -> Callable[..., Symbols]:
    return lambda *operands: _each(function, *(operands[::-1] if swapped else operands))


def _quotient(a: Symbols | float, b: Symbols | float) -> Symbols:
    quotient = _each(operator.truediv, a, b)
    quotient.kind = float
    if not quotient.axes and isinstance(b, Symbols):  # Python raises on 1 / (N − 1), where N is 1
        require(all(part.instruction is not SUBTRACT for part in scalars.ancestry(b.value)))
    return quotient


def _comparison(relation: str) -> Callable[..., Any]:
    def compare(a: Symbols, b: Symbols | float) -> Symbols:
        truth = _each(lambda x, y: Scalar(TRUTH, scalars.holds(x, relation, y)), a, b)
        truth.kind = bool
        return truth

    return compare


def _in_place(operation: Callable[..., Symbols]) -> Callable[..., Symbols]:
    def update(target: Symbols, other: Symbols | float) -> Symbols:
        target[:] = operation(target, other)
        return target

    return update


def _folded(combine: Callable[[Scalar, Scalar], Scalar], *factors: Symbols) -> Symbols:
    """The factors' product, combined along its last axis."""
    trace, (*axes, length) = factors[0].trace, np.broadcast_shapes(*(f.axes for f in factors))
    require(length != NETWORKS)
    places = [factor.stored() for factor in factors]
    if length in (1, PATTERNS) or trace.one_pattern:
        value, fold = _written_out(trace, axes, combine, places), None
    else:
        value, fold = reduce(operator.mul, [f.value for f in factors]), (combine, length)
    if length == 1:
        return trace.formula(axes, value, _kind(*factors))
    result = trace.empty(axes, _kind(*factors))
    trace.program.append(Assignment(result.stored(), value, fold))
    return result


def _written_out(
    trace: Trace, axes: Sequence[int], combine: Callable[..., Scalar], factors: Sequence[Place]
) -> Scalar:
    """Term by term. A long sum is made of strands, which the processor can work on side by side."""

    def term(index: int | slice, places: Sequence[Place] = factors) -> Scalar:
        parts = [Scalar(LOAD, Place(place.memory, place.cells[..., index])) for place in places]
        return reduce(operator.mul, parts)

    length = factors[0].cells.shape[-1]
    count = 1 if length <= 12 else 4 if length <= 64 else 16
    terms = [term(k) for k in range(length)]
    if trace.one_network and count > 1 and all(p.cells.strides[-1] == 1 for p in factors):
        # The lanes are free to hold the strands. The order stays, so a network alone rounds alike.
        starts, strands = range(0, length - count + 1, count), trace.empty((*axes, count)).stored()
        so_far = reduce(combine, [term(slice(k, k + count)) for k in starts])
        trace.program.append(Assignment(strands, so_far))
        terms[: count * len(starts)] = [term(k, [strands]) for k in range(count)]
    return reduce(combine, [reduce(combine, terms[k::count]) for k in range(count)])


class Symbols(Unknown):
    """`value` is the formula of any one element. Until something needs the elements in a `place`,
    further operations only lengthen the formula, so that they all share one loop.
    """

    __slots__ = ("axes", "kind", "place", "trace", "value")

    def __init__(
        self,
        trace: Trace,
        axes: Sequence[int],
        value: Scalar,
        kind: type,
        place: Place | None = None,
    ):
        self.trace, self.axes, self.value, self.place = trace, tuple(axes), value, place
        self.kind = kind
        require(not axes or axes[0] == NETWORKS)
        require(self.axes.count(NETWORKS) <= 1 and self.axes.count(PATTERNS) <= 1 and all(axes))

    def stored(self) -> Place:
        if self.place is None:
            self.place = self.trace.empty(self.axes).stored()
            self.trace.program.append(Assignment(self.place, self.value))
            self.value = Scalar(LOAD, self.place)
        return self.place

    @classmethod
    def __torch_function__(cls, function: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        return getattr(cls, function.__name__)(*args, **(kwargs or {}))

    @property
    def is_mask(self) -> bool:
        return self.kind is bool

    @property
    def shape(self) -> tuple[Any, ...]:
        marked = {NETWORKS: Unknown(), PATTERNS: self.trace.formula((), Scalar(COUNT), int)}
        return tuple(marked.get(length, length) for length in self.axes)

    # Arithmetic

    __add__ = __radd__ = _elementwise(operator.add)
    __sub__, __rsub__ = _elementwise(operator.sub), _elementwise(operator.sub, True)
    __truediv__ = _quotient
    __neg__, abs = _elementwise(operator.neg), _elementwise(operator.abs)
    __lt__, __le__, __gt__, __ge__, __eq__, __ne__ = map(
        _comparison, ("olt", "ole", "ogt", "oge", "oeq", "une")
    )
    __iadd__, __isub__, __imul__, __itruediv__, __ipow__ = map(
        _in_place, (operator.add, operator.sub, operator.mul, operator.truediv, operator.pow)
    )
    exp, log, sqrt, sign = map(_elementwise, (scalars.exp, scalars.log, scalars.sqrt, scalars.sign))
    tanh, asinh = _elementwise(scalars.tanh), _elementwise(scalars.asinh)
    zeros_like = _elementwise(lambda _: scalars.constant(0))
    ones_like = _elementwise(lambda _: scalars.constant(1))

    def __mul__(self, other: Symbols | float) -> Symbols:
        require(not (self.is_mask and getattr(other, "is_mask", isinstance(other, bool))))
        return _each(operator.mul, self, other, masks=True)

    __rmul__ = __mul__

    def __rtruediv__(self, other: float) -> Symbols:
        return _quotient(other, self)

    def __pow__(self, power: int) -> Symbols:
        require(power in (2, 3))
        return reduce(operator.mul, [self] * power)

    def clamp(self, min: float | None = None, max: float | None = None) -> Symbols:
        require(all(limit is None or not math.isnan(limit) for limit in (min, max)))
        raised = self if min is None else _each(scalars.at_least, self, min)
        return raised if max is None else _each(scalars.at_most, raised, max)

    def relu(self) -> Symbols:
        return self.clamp(min=0)

    def sigmoid(self) -> Symbols:
        return 1 / (1 + (-self).exp())

    def log_softmax(self, dim: int) -> Symbols:
        shifted = self - self.amax(dim, keepdim=True)
        return shifted - shifted.exp().sum(dim, keepdim=True).log()

    # Sums

    def __matmul__(self, other: Symbols) -> Symbols:
        require(len(self.axes) == len(other.axes) == 3 and self.axes[2] == other.axes[1])
        require(not self.is_mask and not other.is_mask)
        return _folded(operator.add, self[:, :, None], other.mT[:, None])

    matmul = bmm = __matmul__

    def sum(self, dim: int | tuple[int, ...], keepdim: bool = False) -> Symbols:
        result, axes = self, normalize_axis_tuple(dim, len(self.axes))
        require(axes)
        for axis in sorted(axes, reverse=True):
            result = result._along(axis, operator.add, keepdim)
        return result

    def amax(self, dim: int, keepdim: bool = False) -> Symbols:
        require(self.axes[dim] != PATTERNS and not self.is_mask)
        return self._along(dim, scalars.maximum, keepdim)

    def amin(self, dim: int, keepdim: bool = False) -> Symbols:
        return -(-self).amax(dim, keepdim)

    def _along(self, axis: int, combine: Callable[..., Scalar], keepdim: bool) -> Symbols:
        result = _folded(combine, self._view(lambda array: np.moveaxis(array, axis, -1)))
        return result._view(lambda array: np.expand_dims(array, axis)) if keepdim else result

    # Views and copies

    def _view(self, rearrange: Callable[[np.ndarray], np.ndarray]) -> Symbols:
        """NumPy's views share their cells just as torch's share their numbers."""
        place, axes = self.stored(), rearrange(np.broadcast_to(False, self.axes)).shape
        return self.trace.at(Place(place.memory, rearrange(place.cells)), axes, self.kind)

    def __getitem__(self, index: Any) -> Symbols:
        parts = index if isinstance(index, tuple) else (index,)
        require(all(part in (None, ...) or type(part) in (int, slice) for part in parts))
        view = self._view(lambda array: array[index])
        require(view.axes.count(PATTERNS) == self.axes.count(PATTERNS) and view.axes)
        return view

    def __setitem__(self, index: Any, value: Symbols | float) -> None:
        target = self[index]
        place = target.stored()
        source = value if isinstance(value, Symbols) else target.zeros_like() + value
        written = _each(lambda _, new: new, target, source)
        require(written.axes == target.axes and place.cells.flags.writeable)
        require(target.kind is float and place.memory not in self.trace.flattened)
        # A formula stands for the numbers as they were, so it is worked out before they change.
        for formula in self.trace.formulas:
            read = () if formula.place else loads(formula.value).values()
            changed = [other for other in read if place.overlaps(other)]
            if changed and not (formula is written and all(map(place.equals, changed))):
                formula.stored()
        self.trace.program.append(Assignment(place, written.value))

    @property
    def mT(self) -> Symbols:
        return self._view(lambda array: array.swapaxes(-1, -2))

    def flatten(self, start_dim: int, end_dim: int = -1) -> Symbols:
        after = end_dim % len(self.axes) + 1
        if (memory := self.stored().memory) in self.trace.made:
            self.trace.flattened.add(memory)
        return self._view(
            lambda a: a.reshape(*a.shape[:start_dim], -1, *a.shape[after:], copy=False)
        )

    @staticmethod
    def cat(tensors: Sequence[Symbols], dim: int) -> Symbols:
        require(not any(tensor.is_mask for tensor in tensors))
        require(len({tuple(np.delete(tensor.axes, dim)) for tensor in tensors}) == 1)
        axes, start = list(tensors[0].axes), 0
        require(axes[dim] not in (NETWORKS, PATTERNS))
        axes[dim] = sum(tensor.axes[dim] for tensor in tensors)
        whole = tensors[0].trace.empty(axes, _kind(*tensors))
        for tensor in tensors:
            part = (*[slice(None)] * (dim % len(axes)), slice(start, start + tensor.axes[dim]))
            whole.trace.program.append(Assignment(whole[part].stored(), tensor[:].value))
            start += tensor.axes[dim]
        return whole
