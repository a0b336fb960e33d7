"""From a shape to the function that computes it: kernels, lifted to special values and vectors."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Final, cast

from dfa.arithmetic.affine import affine_kernel
from dfa.arithmetic.floats import float_kernel, from_integer
from dfa.arithmetic.integers import integer_kernel
from dfa.arithmetic.structure import structural_evaluator
from dfa.arithmetic.values import (
    MAX_MEMBERS,
    Kernel,
    UndefinedBehavior,
    arbitrary_bits,
    member_count,
    members,
    scalar_width,
)
from dfa.interfaces.layout import Aggregate
from dfa.interfaces.primitives import POISON, UNDEF, ZERO
from dfa.interfaces.resolved import shape_behavior
from dfa.ir.affine import AffineMap
from dfa.ir.shape import Shape
from dfa.ir.terms import Type
from dfa.ir.types import FloatType, ShapedType, scalar_of

STRUCTURAL: Final = frozenset(["select", "freeze", "expect", "bitcast", "extract", "insert"])


def evaluator(shape: Shape) -> Callable[..., object] | None:
    """The function from an op's concrete operands to its result, or to a tuple of its results.

    It is None if the op has no primitive, or has types that dfa cannot compute in. The function
    raises `UndefinedBehavior`. It reads `UNDEF` as one fixed pattern, which is also what `Freeze`
    gives, and it ignores `INEXACT`. Pointers are taken as 64-bit addresses.
    """
    behavior = shape_behavior(shape)
    if behavior.evaluator is None:
        behavior.evaluator = _build(shape) or False
    return cast(Kernel, behavior.evaluator) if behavior.evaluator else None


def kernel(shape: Shape) -> Kernel | None:
    """Like `evaluator` and faster, but for one lane and for plain bit patterns only."""
    behavior = shape_behavior(shape)
    if behavior.primitive is None or behavior.primitive.name in STRUCTURAL:
        return None
    name = behavior.primitive.name
    if name.startswith("affine-"):
        return affine_kernel(shape.expect("map", AffineMap), name == "affine-max")
    types = [scalar_of(type) for type in shape.operand_types]
    if not types or not all(scalar_width(type) for type in types):
        return None
    width, result = scalar_width(types[0]), scalar_of(result_parts(shape)[0])
    if isinstance(types[0], FloatType):
        return float_kernel(name, types, result, behavior.predicate)
    if isinstance(result, FloatType):
        return from_integer(name, width, result, behavior.flags)
    return integer_kernel(name, width, scalar_width(result), behavior.flags, behavior.predicate)


def result_parts(shape: Shape) -> Sequence[Type]:
    """The result types of an op that has a kernel, with a struct of two taken as two results."""
    first = shape.result_types[0]
    if isinstance(first, Aggregate):
        return [first.member(at) for at in range(first.count)]
    return shape.result_types


def _build(shape: Shape) -> Kernel | None:
    behavior = shape_behavior(shape)
    primitive, constant = behavior.primitive, behavior.constant
    if primitive is None:
        return None
    if constant is not None:
        return lambda: constant
    if primitive.name in STRUCTURAL:
        return structural_evaluator(primitive.name, shape)
    plain = kernel(shape)
    if plain is None:
        return None
    types, results = shape.operand_types, len(result_parts(shape))
    widths = [scalar_width(scalar_of(type)) for type in types]
    scalar = _on_special_values(plain, widths, primitive.traps, results)
    if not types or not isinstance(types[0], ShapedType):
        return scalar
    lanes = member_count(types[0])
    if lanes is None or lanes > MAX_MEMBERS:
        return None
    return _elementwise(scalar, types, lanes, results)


def _on_special_values(plain: Kernel, widths: list[int], divides: bool, results: int) -> Kernel:
    poison: object = POISON if results == 1 else (POISON,) * results

    def evaluate(*operands: object) -> object:
        for operand in operands:
            if not isinstance(operand, int):
                break
        else:
            return plain(*operands)
        bits = [
            arbitrary_bits(widths[at]) if operand is UNDEF else 0 if operand is ZERO else operand
            for at, operand in enumerate(operands)
        ]
        if divides and (operands[1] is POISON or operands[1] is UNDEF):
            raise UndefinedBehavior(f"division by {operands[1]}")
        if divides and bits[0] is POISON:
            # Poison may be refined to the one dividend that overflows.
            plain(1 << widths[0] >> 1, bits[1])
        return poison if POISON in bits else plain(*bits)

    return evaluate


def _elementwise(scalar: Kernel, types: Sequence[Type], lanes: int, results: int) -> Kernel:
    def evaluate(*operands: object) -> object:
        columns = [
            members(operand, types[at]) if isinstance(types[at], ShapedType) else (operand,) * lanes
            for at, operand in enumerate(operands)
        ]
        rows = tuple(map(scalar, *columns))
        return rows if results == 1 else tuple(zip(*rows, strict=True))

    return evaluate
