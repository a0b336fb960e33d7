"""What the rules share: matching the op that defines a value, and making its replacement."""

from __future__ import annotations

from dfa.caches import cached
from dfa.interfaces import (
    Add,
    Primitive,
    Sub,
    behavior,
    constant_shape,
    primitive_op,
    with_predicate,
)
from dfa.ir import (
    Dialect,
    IntegerType,
    Operation,
    Shape,
    Type,
    Value,
    VectorType,
    is_valid,
)
from dfa.transforms.canonicalize.patterns import Folded, NewOp, made_by, number, sides, splat


def width_of(type: Type) -> int:
    """Of a signless integer, or of the lanes of a vector of them. It is 0 for any other type.

    So no rule applies to an `index`, whose width varies, or to a tensor.
    """
    lane = type.element if isinstance(type, VectorType) else type
    return lane.width if isinstance(lane, IntegerType) and not lane.signedness else 0


def primitive_of(value: Value) -> Primitive | None:
    return None if value.op is None else behavior(value.op).primitive


def owned(value: Value, user: Operation) -> Operation | None:
    """The op that defines a value, if it goes when `user` does, and runs no less often."""
    op = value.op
    return op if op is not None and op.parent is user.parent and value.has_one_use else None


def with_constant(value: Value, primitive: Primitive) -> tuple[Value, int] | None:
    """x and k, if the value is `x primitive k`."""
    op = made_by(value, primitive)
    if op is None:
        return None
    left, _, constant = sides(op, primitive)
    return None if constant is None else (left, constant)


def with_offset(value: Value) -> tuple[Value, int] | None:
    """x and k, if the value is `x + k` or `x - -k`."""
    taken = with_constant(value, Sub)
    return with_constant(value, Add) if taken is None else (taken[0], -taken[1])


def _result_type(term: Value | Shape | NewOp) -> Type:
    if isinstance(term, Value):
        return term.type
    return (term if isinstance(term, Shape) else term.shape).result_types[0]


@cached
def _plain_shape(dialect: Dialect, primitive: Primitive, types: tuple[Type, ...]) -> Shape | None:
    definition = primitive_op(dialect, primitive)
    shape = None if definition is None else Shape.get(definition, types[1:], types[:1])
    return shape if shape is not None and is_valid(shape) else None


def make(like: Operation, primitive: Primitive, type: Type, operands: list[Folded]) -> Folded:
    """An op without flags in the dialect of another, unless that or an operand cannot be had."""
    types = [_result_type(each) for each in operands if each is not None]
    if len(types) < len(operands):
        return None
    shape = _plain_shape(like.shape.definition.dialect, primitive, (type, *types))
    return None if shape is None else NewOp(shape, operands, named=False)


def make_with(like: Operation, primitive: Primitive, left: Folded, constant: int) -> Folded:
    """`left primitive constant`."""
    if left is None:
        return None
    type = _result_type(left)
    return make(like, primitive, type, [left, number(like, constant, type)])


def make_comparison(like: Operation, predicate: str, left: Folded, right: Folded) -> Folded:
    """`like` is a comparison with as many lanes."""
    if left is None or right is None:
        return None
    shape = with_predicate(
        like.shape.evolve(None, [_result_type(left), _result_type(right)]), predicate
    )
    valid = shape is not None and is_valid(shape)
    return NewOp(shape, [left, right], named=False) if shape is not None and valid else None


def make_constant(like: Operation, value: object, type: Type) -> Shape | None:
    return None if value is None else constant_shape(like.shape.definition.dialect, value, type)


def shift_amount(op: Operation) -> int:
    """The constant by which an op shifts, if it is less than the width. Otherwise -1."""
    amount = splat(op.operands[1])
    return amount if amount is not None and amount < width_of(op.operands[0].type) else -1
