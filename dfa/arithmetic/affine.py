"""Affine expressions on 64-bit indices.

The arithmetic is exact, on signed operands. A result that does not fit in 64 signed bits is
poison, and so is a division or a `mod` of an operand that does not fit. Sums and products may
overflow on the way. So a lowering to wrapping ops is right, and so is any regrouping of a sum.
A divisor that is not positive is undefined behaviour.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Final

from dfa.arithmetic.values import Kernel, UndefinedBehavior
from dfa.interfaces.primitives import POISON
from dfa.ir.affine import DIM, NUMBER, AffineAttr, AffineExpr, apply_operator
from dfa.ir.types import INDEX_WIDTH

_SIGN: Final = 1 << (INDEX_WIDTH - 1)
_MASK: Final = (1 << INDEX_WIDTH) - 1

Formula = Callable[[Sequence[int]], int]


def _fitting(value: int) -> int:
    if not -_SIGN <= value < _SIGN:
        raise OverflowError
    return value


def _formula(expression: AffineExpr, dims: int) -> Formula:
    kind, value = expression.kind, expression.value
    if kind == NUMBER:
        return lambda operands: value
    if not expression.sides:
        at = value if kind == DIM else dims + value
        return lambda operands: (operands[at] ^ _SIGN) - _SIGN
    left, right = _formula(expression.sides[0], dims), _formula(expression.sides[1], dims)
    if kind == "+":
        return lambda operands: left(operands) + right(operands)
    if kind == "*":
        return lambda operands: left(operands) * right(operands)
    return lambda ops: apply_operator(kind, _fitting(left(ops)), _fitting(right(ops)))


def affine_function(map: AffineAttr) -> Callable[[Sequence[int]], list[int] | None]:
    """From the operands' bit patterns to each expression's signed value, or None for poison."""
    formulas = [_formula(expression, map.dims) for expression in map.expressions]

    def apply(operands: Sequence[int]) -> list[int] | None:
        try:
            return [_fitting(formula(operands)) for formula in formulas]
        except OverflowError:
            return None
        except ZeroDivisionError:
            raise UndefinedBehavior("an affine divisor is not positive") from None

    return apply


def affine_kernel(map: AffineAttr, largest: bool) -> Kernel:
    """The least result of a map, or the largest."""
    apply = affine_function(map)

    def extreme(*operands: int) -> object:
        values = apply(operands)
        return (max(values) if largest else min(values)) & _MASK if values else POISON

    return extreme
