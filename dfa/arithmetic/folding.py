"""Which concrete results a compiler may put in place of the op."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final

from dfa.arithmetic.evaluation import STRUCTURAL, depends_on_denormals, evaluator, result_parts
from dfa.arithmetic.floats import TARGET_DEPENDENT, is_nan
from dfa.arithmetic.values import UndefinedBehavior, contains, member_count
from dfa.caches import cached
from dfa.interfaces.layout import PointerLike
from dfa.interfaces.primitives import (
    INEXACT,
    POISON,
    UNDEF,
    And,
    MaxS,
    MaxU,
    MinS,
    MinU,
    Mul,
    Or,
    Primitive,
)
from dfa.interfaces.resolved import MAX_LANES, behavior, shape_behavior, tensor_value
from dfa.interfaces.target import UNSTATED, Target
from dfa.ir.nodes import Operation
from dfa.ir.shape import Shape
from dfa.ir.terms import Type
from dfa.ir.types import FloatType, TensorType, VectorType, bit_width, scalar_of

CARRIERS: Final = frozenset(["expect", "extract", "insert"])
"""The primitives that hand operands on without looking at them."""


def fold_at(op: Operation, operands: Sequence[object]) -> object | None:
    """Like `fold`, but takes an op and uses the target that applies to it."""
    return fold(op.shape, operands, Target.of(op) if behavior(op).on_target else UNSTATED)


def fold(shape: Shape, operands: Sequence[object], target: Target = UNSTATED) -> object | None:
    """Returns the concrete result of an op, if it is the same on every machine that fits `target`.

    Several results come as a tuple, and a result that is certain to be poison is `POISON`. It
    returns None, so that nothing is folded, for undefined behaviour, fast-math, a computed NaN, a
    function of the maths library, a use of `UNDEF`, a pointer other than null, and a tensor that
    contains poison.
    """
    known = shape_behavior(shape)
    if known.on_tensors:
        return fold_elements(_on_one_element(shape), operands, target)
    result = _fold(shape, operands, target)
    if result is None or not known.portable or target.states_index:
        return result
    narrow = target.with_index_width(32)
    cut = [narrow.wrapped(each, shape.operand_types[at]) for at, each in enumerate(operands)]
    agree = _fold(shape, cut, narrow) == narrow.wrapped(result, shape.result_types[0])
    return result if agree else None


@cached
def _on_one_element(shape: Shape) -> Shape:
    operands, results = shape.operand_types, shape.result_types
    return shape.evolve(None, [_element(t) for t in operands], [_element(t) for t in results])


def _element(type: Type) -> Type:
    return type.element if isinstance(type, TensorType) else type


def fold_elements(shape: Shape, operands: Sequence[object], target: Target) -> object | None:
    """Folds an op on scalars for each element of constant tensors, and just once for splats."""
    if not all(bit_width(type) for type in shape.operand_types + shape.result_types):
        return None
    count = max([len(each) if isinstance(each, tuple) else 1 for each in operands], default=0)
    columns = [each if isinstance(each, tuple) else (each,) * count for each in operands]
    rows: list[tuple[object, ...]] = []
    for elements in zip(*columns, strict=True):
        result = fold(shape, elements, target)
        rows.append(result if isinstance(result, tuple) else (result,))
        if not all(isinstance(each, int) for each in rows[-1]):
            return None
    results = tuple([tensor_value(column) for column in zip(*rows, strict=True)])
    return results[0] if len(results) == 1 else results or None


def _fold(shape: Shape, operands: Sequence[object], target: Target) -> object | None:
    evaluate, known = evaluator(shape, target), shape_behavior(shape)
    if evaluate is None or known.primitive is None or known.flags & INEXACT:
        return None
    name = known.primitive.name
    if not _is_determined(name, shape, operands) or depends_on_denormals(shape, operands, target):
        return None
    recuts = name == "bitcast" and _lanes(shape.operand_types[0]) != _lanes(shape.result_types[0])
    if recuts and (not target.states_order or _lanes(shape.result_types[0]) > MAX_LANES):
        return None
    try:
        result = evaluate(*operands)
    except UndefinedBehavior:
        return None
    if not operands or name in CARRIERS or name == "select":
        return result
    if _is_address(result, shape.result_types[0]):
        return None
    return None if name not in STRUCTURAL and _has_nan(result, result_parts(shape)[0]) else result


def _is_determined(name: str, shape: Shape, operands: Sequence[object]) -> bool:
    types = shape.operand_types
    for at, operand in enumerate(operands):
        if operand is None or (isinstance(types[at], VectorType) and _lanes(types[at]) > MAX_LANES):
            return False
        carried = name in CARRIERS or (name == "select" and at > 0)
        if not carried and (contains(operand, UNDEF) or _is_address(operand, types[at])):
            return False
    if name == "freeze":
        return not contains(operands[0], POISON)
    if name == "maxnum" or name == "minnum":
        # Targets differ on zeros of opposite sign and on signalling NaNs.
        left, right = operands
        type = types[0]
        if not (isinstance(left, int) and isinstance(right, int) and isinstance(type, FloatType)):
            return False
        zeros = left != right and left | right == 1 << type.width - 1
        return not (zeros or is_nan(left, type) or is_nan(right, type))
    return name not in TARGET_DEPENDENT


def _lanes(type: Type) -> int:
    return member_count(type) or 1


def _is_address(value: object, type: Type) -> bool:
    if not isinstance(scalar_of(type), PointerLike):
        return False
    if isinstance(value, tuple):
        return any(_is_address(lane, type) for lane in value)
    return isinstance(value, int) and value != 0


def _has_nan(value: object, type: Type) -> bool:
    element = scalar_of(type)
    if not isinstance(element, FloatType):
        return False
    if isinstance(value, tuple):
        return any(_has_nan(lane, element) for lane in value)
    return isinstance(value, int) and is_nan(value, element)


def neutral_and_absorbing(primitive: Primitive, width: int) -> tuple[int, int | None]:
    """Returns the identity element of a primitive, and its absorbing element or None.

    The primitive is an integer add, mul, and, or, xor, min or max.
    """
    ones, least = (1 << width) - 1, 1 << width >> 1
    if primitive is And or primitive is MinU:
        return ones, 0
    if primitive is Or or primitive is MaxU:
        return 0, ones
    if primitive is MinS:
        return least - 1, least
    if primitive is MaxS:
        return least, least - 1
    return (1, 0) if primitive is Mul else (0, None)
