"""What rewrite patterns are written with: matchers for operands, and the forms of a result."""

from __future__ import annotations

from collections.abc import Sequence

from dfa.interfaces import (
    MAX_LANES,
    Primitive,
    Target,
    behavior,
    constant_of,
    constant_shape,
)
from dfa.ir import (
    INDEX,
    Operation,
    Shape,
    Type,
    Value,
    VectorType,
    integer_width,
    scalar_of,
)


class NewOp:
    """An op to be made. Its operands are values, or ops to be made first, which are not `named`
    after the op that it replaces."""

    def __init__(self, shape: Shape, operands: Sequence[Folded], named: bool = True) -> None:
        self.shape = shape
        self.operands = operands
        self.named = named


Folded = Value | Shape | NewOp | None
"""A value that exists, the shape of a constant op, an op to be made, or nothing."""


def splat(value: Value) -> int | None:
    """The bit pattern of a constant, or of every lane of one."""
    constant = constant_of(value)
    if (
        isinstance(constant, tuple)
        and isinstance(value.type, VectorType)
        and len(set(constant)) == 1
    ):
        constant = constant[0]
    return constant if isinstance(constant, int) else None


def number(op: Operation, bits: int, type: Type | None = None) -> Shape | None:
    type = type or op.results[0].type
    lanes = type.count if isinstance(type, VectorType) else 0
    if lanes is None or lanes > MAX_LANES:
        return None
    bits = Target.of(op).index(bits) if scalar_of(type) is INDEX else bits % (1 << lane_width(type))
    return constant_shape(op.shape.definition.dialect, (bits,) * lanes if lanes else bits, type)


def lane_width(type: Type) -> int:
    return integer_width(scalar_of(type))


def made_by(value: Value, primitive: Primitive) -> Operation | None:
    op = value.op
    return op if op is not None and behavior(op).primitive is primitive else None


def sides(op: Operation, primitive: Primitive) -> tuple[Value, Value, int | None]:
    """The operands, with a constant on the right if the order is free, and that constant."""
    left, right = op.operands[0], op.operands[1]
    if primitive.commutative and constant_of(left) is not None:
        left, right = right, left
    return left, right, splat(right)
