"""Symbols for single numbers. Arithmetic on them records LLVM instructions, and computes nothing.

In the instructions `%F` is a vector of float32, `%I` one of int32 and `%B` one of booleans. Every
function here treats NaN, infinities and denormals as torch does.
"""

import math
from collections.abc import Sequence
from itertools import count
from typing import Any

import numpy as np

_births = count()


class Scalar:
    """The result of `instruction`, in which {0}, {1}, … stand for the operands."""

    __slots__ = ("birth", "instruction", "operands")

    def __init__(self, instruction: str, *operands: Any):
        self.instruction, self.operands, self.birth = instruction, operands, next(_births)

    def __add__(self, other: Number) -> Scalar:
        for product, term in (other, self), (self, other):
            if isinstance(product, Scalar) and product.instruction is MULTIPLY:
                return Scalar(MULTIPLY_ADD, *product.operands, term)
        return Scalar("fadd %F {0}, {1}", self, other)

    def __sub__(self, other: Number) -> Scalar:
        """Never fused with a product, or a·a − a·a could fall below zero."""
        return Scalar(SUBTRACT, self, other)

    def __rsub__(self, other: float) -> Scalar:
        return constant(other) - self

    def __mul__(self, other: Number) -> Scalar:
        return self if other == 1 else Scalar(MULTIPLY, self, other)

    def __truediv__(self, other: Number) -> Scalar:
        return Scalar("fdiv %F {0}, {1}", self, other)

    def __rtruediv__(self, other: Number) -> Scalar:
        return Scalar("fdiv %F {0}, {1}", other, self)

    def __neg__(self) -> Scalar:
        return Scalar("fneg %F {0}", self)

    def __abs__(self) -> Scalar:
        return Scalar("call %F @llvm.fabs(%F {0})", self)

    __radd__, __rmul__ = __add__, __mul__


Number = Scalar | float
SUBTRACT = "fsub %F {0}, {1}"
MULTIPLY = "fmul contract %F {0}, {1}"
MULTIPLY_ADD = "call %F @llvm.fmuladd(%F {0}, %F {1}, %F {2})"
TRUTH = "select %B {0}, %F splat (float 1.0), %F zeroinitializer"
LOAD, COUNT = "an element of the array {0}", "the number of patterns"
"""These are no instructions: the loops round a formula supply their values."""

LOG_2_HIGH = 0.693359375
"""The first nine bits of log 2, whose product with an exponent is exact."""
NEAR_ZERO = 0.3
"""Below this five terms of a series are exact in float32, and a closed form cancels digits."""


def constant(value: float) -> Scalar:
    return Scalar("bitcast %F {0} to %F", value)


def ancestry(result: Scalar) -> list[Scalar]:
    """The result and all that it is made of, oldest first."""
    found, waiting = set(), [result]
    while waiting:
        if isinstance(scalar := waiting.pop(), Scalar) and scalar not in found:
            found.add(scalar)
            waiting += scalar.operands
    return sorted(found, key=lambda scalar: scalar.birth)


def choose(a: Number, relation: str, b: Number, then: Number, otherwise: Number) -> Scalar:
    return Scalar("select %B {0}, %F {1}, %F {2}", holds(a, relation, b), then, otherwise)


def holds(a: Number, relation: str, b: Number) -> Scalar:
    """`relation` is LLVM's: "olt" is a < b, and "ult" is that or a NaN on either side."""
    return Scalar(f"fcmp {relation} %F {{0}}, {{1}}", a, b)


def at_least(x: Number, lowest: float) -> Scalar:
    return choose(x, "olt", lowest, lowest, x)


def at_most(x: Number, highest: float) -> Scalar:
    return choose(x, "ogt", highest, highest, x)


def maximum(a: Number, b: Number) -> Scalar:
    return choose(a, "uno", a, a, choose(a, "ogt", b, a, b))


def sign(x: Scalar) -> Scalar:
    return choose(x, "ogt", 0, 1, choose(x, "olt", 0, -1, 0))


def sqrt(x: Scalar) -> Scalar:
    return Scalar("call %F @llvm.sqrt(%F {0})", x)


def exp(x: Scalar) -> Scalar:
    """2ⁿ·eʳ with |r| ≤ ½ log 2. In two factors, 2ⁿ reaches both infinity and the denormals."""
    x = at_most(at_least(x, -105), 89)
    rounder = 1.5 * 2**23 + 2 * 127  # the sum's low bits are n, plus two exponents' biases
    shifted = x * (1 / math.log(2)) + rounder
    n = shifted - rounder
    r = x + n * -LOG_2_HIGH + n * (LOG_2_HIGH - math.log(2))
    exponent = _bits(shifted)
    half = Scalar("lshr %I {0}, splat (i32 1)", exponent)
    rest = Scalar("sub %I {0}, {1}", exponent, half)
    first, second = (_float(Scalar("shl %I {0}, splat (i32 23)", part)) for part in (half, rest))
    return _series(r, [1 / math.factorial(k) for k in range(8)]) * first * second


def log(x: Scalar) -> Scalar:
    lifted = x * choose(x, "olt", 2.0**-126, 2.0**23, 1)  # out of the denormals
    finite = _log_of_normal(lifted) - choose(x, "olt", 2.0**-126, 23 * math.log(2), 0)
    edge = choose(x, "oeq", 0, -math.inf, choose(x, "olt", 0, math.nan, x))
    return choose(x, "ogt", 0, choose(x, "olt", math.inf, finite, x), edge)


def tanh(x: Scalar) -> Scalar:
    near_zero = x * _series(x * x, [1, -1 / 3, 2 / 15, -17 / 315, 62 / 2835])
    return choose(abs(x), "olt", NEAR_ZERO, near_zero, 1 - 2 / (exp(x * 2) + 1))


def asinh(x: Scalar) -> Scalar:
    size, square = abs(x), x * x
    near_zero = size * _series(square, [1, -1 / 6, 3 / 40, -5 / 112, 35 / 1152])
    # Halved, the logarithm's argument cannot overflow. From 1e4 on, the root equals |x|.
    half = choose(size, "olt", 1e4, (size + sqrt(square + 1)) * 0.5, size)
    far = choose(size, "olt", math.inf, _log_of_normal(half) + math.log(2), size)
    magnitude = choose(size, "olt", NEAR_ZERO, near_zero, far)
    return Scalar("call %F @llvm.copysign(%F {0}, %F {1})", magnitude, x)


def _log_of_normal(x: Scalar) -> Scalar:
    """With x = 2ⁿ·m and m within √2 of one, log x = n log 2 + 2 atanh((m − 1)/(m + 1))."""
    root_half = int(np.float32(0.5**0.5).view(np.int32))
    above = Scalar(f"sub %I {{0}}, splat (i32 {root_half})", _bits(x))
    n = Scalar("ashr %I {0}, splat (i32 23)", above)
    m = _float(Scalar("sub %I {0}, {1}", _bits(x), Scalar("shl %I {0}, splat (i32 23)", n)))
    s = (m - 1) / (m + 1)
    atanh = s * _series(s * s, [2, 2 / 3, 2 / 5, 2 / 7, 2 / 9])
    return atanh + Scalar("sitofp %I {0} to %F", n) * math.log(2)


def _series(x: Scalar, coefficients: Sequence[float]) -> Scalar:
    """c₀ + c₁x + c₂x² + …"""
    first, *rest = coefficients
    return x * (_series(x, rest) if len(rest) > 1 else rest[0]) + first


def _bits(x: Scalar) -> Scalar:
    return Scalar("bitcast %F {0} to %I", x)


def _float(bits: Scalar) -> Scalar:
    return Scalar("bitcast %I {0} to %F", bits)
