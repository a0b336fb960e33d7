"""What follows from the conditions of some edges: constants, and the outcomes of comparisons.

These are the conclusions that are cheap enough to draw at every use of every value, as
`--canonicalize` does. What takes more than one pair of values is for `dfa.analyses.relations`.

Two integers stand in one of five *orders*: equal, or less or greater when signed together with
less or greater when unsigned. A predicate is a set of orders, and so is what is known of a pair.
"""

from __future__ import annotations

from typing import Final

from dfa.arithmetic import fold_at
from dfa.arithmetic.intervals import Interval, compare, restrict
from dfa.graph import SWAPPED, Edge, Relation, relations
from dfa.interfaces import (
    And,
    Compare,
    Expect,
    Freeze,
    Or,
    Select,
    behavior,
    constant_of,
    is_width_independent,
)
from dfa.ir import I1, Operation, ShapedType, Value, integer_width

_EQ: Final = 1
_SLT: Final = 2 | 4
_SGT: Final = 8 | 16
_ULT: Final = 2 | 8
_UGT: Final = 4 | 16
_ANY: Final = 31
_ORDERS: Final = {
    "eq": _EQ,
    "ne": _ANY - _EQ,
    "slt": _SLT,
    "sle": _SLT | _EQ,
    "sgt": _SGT,
    "sge": _SGT | _EQ,
    "ult": _ULT,
    "ule": _ULT | _EQ,
    "ugt": _UGT,
    "uge": _UGT | _EQ,
}
_EFFORT: Final = 24
"""How many definitions one question may look into."""
_UNKNOWN: Final = -1


class _Claim:
    """A relation that is assumed, and the one before it about the same value.

    `bounds` takes them all into account. Few are ever asked for, so it is filled in late.
    """

    __slots__ = ("bounds", "earlier", "relation", "value")

    def __init__(self, value: Value, relation: Relation, earlier: _Claim | None) -> None:
        self.value = value
        self.relation = relation
        self.earlier = earlier
        self.bounds: Interval | None = None


class Implications:
    """Answers for a point where some edges have been taken. `assume` and `retract` move it.

    An answer is right unless the value is poison. Vectors and floats get none.
    """

    def __init__(self) -> None:
        self._claims: dict[Value, _Claim] = {}
        self._trail: list[_Claim] = []
        self._marks: list[int] = []
        self._origins: dict[Value, Value] = {}
        self._effort = 0

    def assume(self, edge: Edge) -> None:
        self.suppose(relations(edge))
        if edge.count and len(edge.target.incoming) == 1:
            for at, operand in enumerate(edge.operands):
                self.forward(edge.target.inputs[edge.first + at], operand)

    def suppose(self, holding: list[Relation]) -> None:
        self._marks.append(len(self._trail))
        for relation in holding:
            value = self.origin(relation.value)
            claim = self._claims[value] = _Claim(value, relation, self._claims.get(value))
            self._trail.append(claim)

    def forward(self, input: Value, operand: Value) -> None:
        """Takes an input for another name of an operand, from now on."""
        self._origins[input] = self.origin(operand)

    def retract(self) -> None:
        """Undoes the latest `assume`."""
        mark = self._marks.pop()
        while len(self._trail) > mark:
            claim = self._trail.pop()
            if claim.earlier is None:
                del self._claims[claim.value]
            else:
                self._claims[claim.value] = claim.earlier

    def origin(self, value: Value) -> Value:
        """What an assumed edge forwards to this input, if no other edge does. Else the value."""
        return self._origins.get(value, value) if self._origins else value

    def constant(self, value: Value) -> int | None:
        """The bit pattern that the conditions force on an integer."""
        value = self.origin(value)
        if value.type is not I1 and value not in self._claims:
            return None
        return self.evaluate(value)

    def evaluate(self, value: Value) -> int | None:
        """As `constant`, but it also looks for an integer that follows from its operands."""
        self._effort = _EFFORT
        bits = self._bits(value)
        return None if bits == _UNKNOWN else bits

    def _bits(self, value: Value) -> int:
        value = self.origin(value)
        claim, width = self._claims.get(value), integer_width(value.type)
        if not width:
            literal = None if isinstance(value.type, ShapedType) else constant_of(value)
            return literal if isinstance(literal, int) else _UNKNOWN
        if claim is not None:
            if claim.relation.predicate == "eq" and claim.relation.constant is not None:
                return claim.relation.constant
            only = self._bounds(claim, width).constant
            if only is not None:
                return only
        op = value.op
        if op is None or self._effort <= 0:
            return _UNKNOWN
        self._effort -= 1
        known, operands = behavior(op), op.operands
        primitive, constant = known.primitive, constant_of(value)
        if isinstance(constant, int):
            return constant
        if primitive is Compare:
            if known.on_index and not all(self._is_alike(op, each) for each in operands):
                return _UNKNOWN
            return self._outcome(known.predicate, operands[0], operands[1])
        if primitive is Expect:
            return self._bits(operands[0])
        if primitive is Select:
            truth = self._bits(operands[0])
            return _UNKNOWN if truth == _UNKNOWN else self._bits(operands[2 - truth])
        if width == 1 and (primitive is And or primitive is Or):
            # The right side comes first, since chains lean to the left.
            right, left = self._bits(operands[1]), self._bits(operands[0])
            decisive = 1 if primitive is Or else 0
            return decisive if left == decisive or right == decisive else min(left, right)
        # What is known of an operand may not hold of poison, which a freeze would stop.
        if primitive is None or primitive is Freeze or len(op.results) != 1:
            return _UNKNOWN
        patterns: list[object] = []
        for operand in operands:
            patterns.append(self._bits(operand))
            if patterns[-1] == _UNKNOWN:
                return _UNKNOWN
        result = fold_at(op, patterns)
        return result if isinstance(result, int) else _UNKNOWN

    def _is_alike(self, op: Operation, operand: Value) -> bool:
        bits = self._bits(operand)
        return bits == _UNKNOWN or is_width_independent(op, bits)

    def _outcome(self, predicate: str, left: Value, right: Value) -> int:
        left, right = self.origin(left), self.origin(right)
        if right in self._claims and left not in self._claims:
            left, right, predicate = right, left, SWAPPED[predicate]
        orders, width = self._stated_orders(left, right), integer_width(left.type)
        wanted = _ORDERS[predicate]
        if not orders & wanted or not orders & ~wanted:
            return 1 if orders & wanted else 0
        first = self._range(left, width)
        second = None if first is None else self._range(right, width)
        if first is None or second is None:
            return _UNKNOWN
        truth = compare(predicate, first, second)
        return _UNKNOWN if truth is None else int(truth)

    def _stated_orders(self, left: Value, right: Value) -> int:
        """From the latest claims that are about just these two."""
        orders, claim = _ANY, self._claims.get(left)
        constant = None if claim is None else constant_of(right)
        for _ in range(4 * _EFFORT):
            if claim is None:
                break
            relation = claim.relation
            other = relation.other
            if (other is not None and self.origin(other) is right) or (
                constant is not None and relation.constant == constant
            ):
                orders &= _ORDERS[relation.predicate]
            claim = claim.earlier
        return orders

    def _range(self, value: Value, width: int) -> Interval | None:
        claim = self._claims.get(value)
        if claim is not None and width:
            return self._bounds(claim, width)
        bits = self._bits(value)
        return None if bits == _UNKNOWN else Interval.exactly(width or 1, bits)

    def _bounds(self, latest: _Claim, width: int) -> Interval:
        """Claims that contradict each other are met only in code that never runs."""
        pending = []
        claim: _Claim | None = latest
        while claim is not None and claim.bounds is None:
            pending.append(claim)
            claim = claim.earlier
        anything = Interval.full(width)
        bounds = anything if claim is None or claim.bounds is None else claim.bounds
        for each in reversed(pending):
            constant = each.relation.constant
            other = anything if constant is None else Interval.exactly(width, constant)
            bounds = each.bounds = restrict(bounds, each.relation.predicate, other) or bounds
        return bounds
