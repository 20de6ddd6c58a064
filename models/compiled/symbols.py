"""A stand-in for a tensor, with a `Scalar` for each number of one network and one pattern.

It knows a few dozen of torch's operations. Any other raises an exception, as does a branch on a
value, or an operation that would mix networks or single out a pattern.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any, NoReturn

import numpy as np

from . import scalars
from .scalars import COUNT, SUM, Scalar

NETWORKS, PATTERNS = 2**20 + 7, 2**27 + 29
"""Lengths that mark these two axes in a shape. No layer has them, and no slice keeps them."""


class Untraceable(Exception):
    """The code does something that only the plain loop can do."""


def require(condition: object) -> None:
    if not condition:
        raise Untraceable


class Unknown:
    """A value that the traced code may hold but not use."""

    def __bool__(self, *_: object) -> NoReturn:
        raise Untraceable

    __eq__ = __ne__ = __repr__ = __bool__


def _each(function: Callable[..., Scalar], *operands: Any, masks: bool = False) -> Symbols:
    """Apply a function of scalars to every element, with broadcasting."""
    tensors = [operand for operand in operands if isinstance(operand, Symbols)]
    require(all(isinstance(operand, Symbols | int | float) for operand in operands))
    require(masks or not any(tensor.is_mask for tensor in tensors))
    cells = (operand.cells if isinstance(operand, Symbols) else operand for operand in operands)
    axes = np.broadcast_shapes(*(tensor.axes for tensor in tensors))
    return Symbols(np.asarray(np.frompyfunc(function, len(operands), 1)(*cells)), axes)


def _elementwise(function: Callable[..., Scalar], swapped: bool = False) -> Callable[..., Symbols]:
    return lambda *operands: _each(function, *(operands[::-1] if swapped else operands))


def _comparison(relation: str) -> Callable[..., Any]:
    def compare(a: Symbols, b: Symbols | float) -> Symbols:
        truth = _each(lambda x, y: scalars.choose(x, relation, y, 1, 0), a, b)
        return Symbols(truth.cells, truth.axes, is_mask=True)

    return compare


def _in_place(operation: Callable[..., Symbols]) -> Callable[..., Symbols]:
    def update(target: Symbols, other: Symbols | float) -> Symbols:
        target[:] = operation(target, other)
        return target

    return update


class Symbols(Unknown):
    """`axes` is the tensor's shape. In `cells` the two marked axes have a length of one."""

    def __init__(self, cells: np.ndarray, axes: Sequence[int], is_mask: bool = False):
        self.cells, self.axes, self.is_mask = cells, tuple(axes), is_mask
        require(not axes or axes[0] == NETWORKS)
        require(self.axes.count(NETWORKS) <= 1 and self.axes.count(PATTERNS) <= 1)
        require(cells.shape == tuple(1 if n in (NETWORKS, PATTERNS) else n for n in axes))

    @classmethod
    def __torch_function__(cls, function: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        return getattr(cls, function.__name__)(*args, **(kwargs or {}))

    @property
    def shape(self) -> tuple[Any, ...]:
        marked = {NETWORKS: Unknown(), PATTERNS: Symbols(np.array(Scalar(COUNT)), ())}
        return tuple(marked.get(length, length) for length in self.axes)

    # Arithmetic

    __add__ = __radd__ = _elementwise(operator.add)
    __sub__, __rsub__ = _elementwise(operator.sub), _elementwise(operator.sub, True)
    __truediv__, __rtruediv__ = _elementwise(operator.truediv), _elementwise(operator.truediv, True)
    __neg__, abs = _elementwise(operator.neg), _elementwise(operator.abs)
    __lt__, __le__, __gt__, __ge__, __eq__, __ne__ = map(
        _comparison, ("olt", "ole", "ogt", "oge", "oeq", "une")
    )
    __iadd__, __isub__, __imul__, __itruediv__ = map(
        _in_place, (operator.add, operator.sub, operator.mul, operator.truediv)
    )
    exp, log, sqrt, sign = map(_elementwise, (scalars.exp, scalars.log, scalars.sqrt, scalars.sign))
    tanh, asinh = _elementwise(scalars.tanh), _elementwise(scalars.asinh)
    zeros_like = _elementwise(lambda _: scalars.constant(0))
    ones_like = _elementwise(lambda _: scalars.constant(1))

    def __mul__(self, other: Symbols | float) -> Symbols:
        require(not (self.is_mask and getattr(other, "is_mask", isinstance(other, bool))))
        return _each(operator.mul, self, other, masks=True)

    __rmul__ = __mul__

    def __pow__(self, power: int) -> Symbols:
        require(power in (2, 3))
        return reduce(operator.mul, [self] * power)

    def clamp(self, min: float | None = None, max: float | None = None) -> Symbols:
        require(not any(isinstance(limit, Symbols) for limit in (min, max)))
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
        products = _each(operator.mul, self[:, :, None], other.mT[:, None])
        return products.sum(3)

    matmul = bmm = __matmul__

    def sum(self, dim: int | tuple[int, ...], keepdim: bool = False) -> Symbols:
        result = self
        for axis in sorted((np.ravel(dim) % len(self.axes)).tolist(), reverse=True):
            over_patterns = self.axes[axis] == PATTERNS
            add = (lambda terms: Scalar(SUM, *terms)) if over_patterns else scalars.total
            result = result._along(axis, add, keepdim)
        return result

    def amax(self, dim: int, keepdim: bool = False) -> Symbols:
        require(self.axes[dim] != PATTERNS and not self.is_mask)
        return self._along(dim, partial(reduce, scalars.maximum), keepdim)

    def amin(self, dim: int, keepdim: bool = False) -> Symbols:
        return -(-self).amax(dim, keepdim)

    def _along(self, axis: int, combine: Callable[[Any], Scalar], keepdim: bool) -> Symbols:
        axes, lines = list(self.axes), np.moveaxis(self.cells, axis, -1)
        cells = np.array([combine(line) for line in lines.reshape(-1, lines.shape[-1]).tolist()])
        axes[axis] = 1
        kept = Symbols(np.expand_dims(cells.reshape(lines.shape[:-1]), axis), axes)
        return kept if keepdim else kept._view(lambda array: array.squeeze(axis))

    # Views and copies

    def _view(self, rearrange: Callable[[np.ndarray], np.ndarray]) -> Symbols:
        """NumPy's views share their cells just as torch's share their numbers."""
        axes = rearrange(np.broadcast_to(False, self.axes)).shape
        return Symbols(rearrange(self.cells), axes, self.is_mask)

    def __getitem__(self, index: Any) -> Symbols:
        parts = index if isinstance(index, tuple) else (index,)
        require(all(part in (None, ...) or type(part) in (int, slice) for part in parts))
        view = self._view(lambda array: array[index])
        require(view.axes.count(PATTERNS) == self.axes.count(PATTERNS) and view.axes)
        return view

    def __setitem__(self, index: Any, value: Symbols | float) -> None:
        target = self[index]
        source = value if isinstance(value, Symbols) else target.zeros_like() + value
        written = _each(lambda _, new: new, target, source)
        require(written.axes == target.axes)
        target.cells[...] = written.cells

    @property
    def mT(self) -> Symbols:
        return self._view(lambda array: array.swapaxes(-1, -2))

    def flatten(self, start_dim: int, end_dim: int = -1) -> Symbols:
        after = end_dim % len(self.axes) + 1
        return self._view(lambda a: a.reshape(*a.shape[:start_dim], -1, *a.shape[after:]))

    @staticmethod
    def cat(tensors: Sequence[Symbols], dim: int) -> Symbols:
        require(not any(tensor.is_mask for tensor in tensors))
        axes = list(tensors[0].axes)
        require(len({tuple(np.delete(tensor.axes, dim)) for tensor in tensors}) == 1)
        axes[dim] = sum(tensor.axes[dim] for tensor in tensors)
        return Symbols(np.concatenate([tensor.cells for tensor in tensors], dim), axes)
