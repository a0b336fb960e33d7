"""What an edge's condition says about values, through comparisons, and, or and not."""

from __future__ import annotations

from typing import Final

from dfa.graph.flow import Edge
from dfa.interfaces.conditions import Condition, Differs, Equals
from dfa.interfaces.primitives import (
    And,
    CastS,
    CastU,
    Compare,
    Expect,
    ExtS,
    ExtU,
    Or,
    Select,
    Xor,
)
from dfa.interfaces.resolved import behavior, constant_of, index_widths, is_width_independent
from dfa.ir.nodes import Operation, Value
from dfa.ir.terms import Type
from dfa.ir.types import I1, INDEX, INDEX_WIDTH, TensorType, integer_width, signed

_PAIRS: Final = [("lt", "ge", "gt"), ("le", "gt", "ge"), ("gt", "le", "lt"), ("ge", "lt", "le")]
NEGATED: Final = {"eq": "ne", "ne": "eq"} | {s + a: s + b for s in "su" for a, b, _ in _PAIRS}
"""For each integer predicate, the one that holds exactly when it does not."""
SWAPPED: Final = {"eq": "eq", "ne": "ne"} | {s + a: s + b for s in "su" for a, _, b in _PAIRS}
"""For each integer predicate, the one that means the same with the operands swapped."""
_MOST: Final = 64
"""The most relations for one edge, so that long chains of `and` do not take quadratic time."""


class Relation:
    """The statement `value predicate other` about integers or pointers, such as `%x ult %n`.

    `constant` is the bit pattern of the right side, if that is known. `other` is None if the right
    side is not an SSA value, as in a switch's case. `source` is the comparison or the cast that the
    relation comes from, if any.
    """

    __slots__ = ("constant", "other", "predicate", "source", "value")

    def __init__(
        self, value: Value, predicate: str, other: Value | None, constant: int | None
    ) -> None:
        self.value = value
        self.predicate = predicate
        self.other = other
        self.constant = constant
        self.source: Operation | None = None

    def __reduce__(self) -> tuple[object, ...]:
        return Relation, (self.value, self.predicate, self.other, self.constant)

    def __repr__(self) -> str:
        return f"{self.value!r} {self.predicate} {self.other or self.constant!r}"


def _one_element(value: Value) -> Type:
    """A tensor of rank 0 is taken for its element. Of any other, a condition says nothing."""
    type = value.type
    return type.element if isinstance(type, TensorType) and type.shape == () else type


def relations(edge: Edge, tensors: bool = False) -> list[Relation]:
    """Returns the relations that hold when an edge is taken.

    A relation on a boolean is always `eq` 0 or `eq` 1. The left side is never a constant, and a
    comparison of two non-constant values is listed both ways round. With `tensors`, ops on tensors
    of rank 0 are followed too.
    """
    return relations_of(edge.op, edge.condition, tensors)


def relations_of(
    op: Operation, condition: Condition | None, tensors: bool = False
) -> list[Relation]:
    """Like `relations`, but takes the op and the condition of an edge, so it needs no graph."""
    found: list[Relation] = []
    if isinstance(condition, Equals):
        _relate(found, op.operands[condition.operand], "eq", None, condition.constant)
    elif isinstance(condition, Differs) and len(condition.constants) < _MOST:
        for constant in sorted(condition.constants):
            _relate(found, op.operands[condition.operand], "ne", None, constant)
    at = 0
    while at < len(found) < _MOST:
        _expand(found, found[at], tensors)
        at += 1
    return found


def _relate(
    found: list[Relation], value: Value, predicate: str, other: Value | None, constant: object
) -> None:
    if constant_of(value) is not None:
        return
    if not isinstance(constant, int):
        found.append(Relation(value, predicate, other, None))
    elif _one_element(value) is I1 and predicate == "ne":
        found.append(Relation(value, "eq", None, 1 - constant))
    else:
        found.append(Relation(value, predicate, other, constant))


def _before_extension(
    found: list[Relation], relation: Relation, op: Operation, bits: int, is_signed: bool
) -> None:
    """An extension keeps the order of what it is given, so a constant that fits carries back."""
    source, first = op.operands[0], len(found)
    wide, narrow = integer_width(_one_element(relation.value)), integer_width(_one_element(source))
    predicate = relation.predicate
    orders = predicate != "eq" and predicate != "ne"
    if not 0 < narrow <= wide or (orders and narrow == 1):
        return
    low = bits & ((1 << narrow) - 1)
    fits = signed(low, narrow) == signed(bits, wide) if is_signed else low == bits
    if fits:
        if orders and not is_signed and narrow < wide:
            predicate = "u" + predicate[1:]
        _relate(found, source, predicate, None, low)
        for each in found[first:]:
            each.source = op


def _only_extends(op: Operation, bits: int) -> bool:
    """Whether a cast to or from `index` extends its operand's concrete value at every width, so
    that a comparison of its result with these bits carries back."""
    source, result = _one_element(op.operands[0]), _one_element(op.results[0])
    widths, unsigned = index_widths(op), behavior(op).primitive is CastU
    if widths == [INDEX_WIDTH] or not widths:
        return bool(widths)
    if source is INDEX:
        width = integer_width(result)
        alike = is_width_independent(op, signed(bits, width) % (1 << INDEX_WIDTH))
        return alike and not unsigned and width >= max(widths)
    return integer_width(source) + int(unsigned) <= min(widths)


def _expand(found: list[Relation], relation: Relation, tensors: bool) -> None:
    type = _one_element(relation.value) if tensors else relation.value.type
    op, truth = relation.value.op, relation.constant
    if op is None or truth is None or not integer_width(type):
        return
    known, operands = behavior(op), op.operands
    primitive, predicate = known.primitive, relation.predicate
    if tensors and known.moved and len(operands) == 1 and _one_element(operands[0]) is type:
        first = len(found)
        _relate(found, operands[0], predicate, None, truth)
        for each in found[first:]:
            each.source = relation.source
    elif primitive is Expect:
        _relate(found, operands[0], predicate, None, truth)
    elif primitive is ExtU or primitive is CastU or primitive is ExtS or primitive is CastS:
        if not known.on_index or _only_extends(op, truth):
            _before_extension(found, relation, op, truth, primitive is ExtS or primitive is CastS)
    elif type is not I1 or predicate != "eq":
        return
    elif primitive is Compare:
        holds = known.predicate if truth else NEGATED[known.predicate]
        left, right = constant_of(operands[0]), constant_of(operands[1])
        if known.on_index and not (
            is_width_independent(op, left) and is_width_independent(op, right)
        ):
            return
        first = len(found)
        _relate(found, operands[0], holds, operands[1], right)
        _relate(found, operands[1], SWAPPED[holds], operands[0], left)
        for each in found[first:]:
            each.source = op
    elif primitive is (And if truth else Or):
        for operand in operands:
            _relate(found, operand, "eq", None, truth)
    elif primitive is Xor:
        for at in (0, 1):
            other = constant_of(operands[1 - at])
            if isinstance(other, int):
                _relate(found, operands[at], "eq", None, truth ^ other)
    elif primitive is Select:
        for arm in (1, 2):
            if constant_of(operands[3 - arm]) == 1 - truth:
                _relate(found, operands[0], "eq", None, 2 - arm)
                _relate(found, operands[arm], "eq", None, truth)
