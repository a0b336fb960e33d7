"""Affine expressions on indices.

The arithmetic is exact, on signed operands. A result that does not fit in a signed index is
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

_Evaluator = Callable[[Sequence[int]], int]


def _fitting(value: int, half: int) -> int:
    if not -half <= value < half:
        raise OverflowError
    return value


def _compiled(expression: AffineExpr, dims: int, half: int) -> _Evaluator:
    kind, value = expression.kind, expression.value
    if kind == NUMBER:
        return lambda operands: value
    if not expression.sides:
        at = value if kind == DIM else dims + value
        return lambda operands: (operands[at] ^ _SIGN) - _SIGN
    left, right = (
        _compiled(expression.sides[0], dims, half),
        _compiled(expression.sides[1], dims, half),
    )
    if kind == "+":
        return lambda operands: left(operands) + right(operands)
    if kind == "*":
        return lambda operands: left(operands) * right(operands)
    return lambda ops: apply_operator(kind, _fitting(left(ops), half), _fitting(right(ops), half))


def affine_function(
    map: AffineAttr, width: int = INDEX_WIDTH
) -> Callable[[Sequence[int]], list[int] | None]:
    """From the operands' bit patterns to each expression's signed value, or None for poison."""
    half = 1 << width >> 1
    evaluators = [_compiled(expression, map.dims, half) for expression in map.expressions]

    def apply(operands: Sequence[int]) -> list[int] | None:
        try:
            return [_fitting(evaluator(operands), half) for evaluator in evaluators]
        except OverflowError:
            return None
        except ZeroDivisionError:
            raise UndefinedBehavior("an affine divisor is not positive") from None

    return apply


def affine_kernel(map: AffineAttr, largest: bool, width: int = INDEX_WIDTH) -> Kernel:
    """The least result of a map, or the largest."""
    apply = affine_function(map, width)

    def extreme(*operands: int) -> object:
        values = apply(operands)
        return (max(values) if largest else min(values)) & _MASK if values else POISON

    return extreme
