"""What follows from the conditions of some edges: constants, and the outcomes of comparisons.

Two integers stand in one of five *orders*: equal, or less or greater when signed together with
less or greater when unsigned. A predicate is a set of orders, and so is what is known of a pair.
"""

from __future__ import annotations

from typing import Final

from dfa.graph import SWAPPED, Edge, Relation, relations
from dfa.interfaces import (
    And,
    Compare,
    Expect,
    ExtU,
    Or,
    Select,
    Xor,
    behavior,
    constant_of,
    is_width_independent,
)
from dfa.ir import I1, Operation, Value, integer_width, signed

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


class _Bounds:
    """Inclusive bounds on an integer, when it is signed and when it is unsigned."""

    __slots__ = ("high", "low", "unsigned_high", "unsigned_low")

    def __init__(self, low: int, high: int, unsigned_low: int, unsigned_high: int) -> None:
        self.low = low
        self.high = high
        self.unsigned_low = unsigned_low
        self.unsigned_high = unsigned_high

    def orders(self, other: _Bounds) -> int:
        orders = _ANY
        if self.low >= other.high:
            orders &= _SGT if self.low > other.high else _SGT | _EQ
        if self.high <= other.low:
            orders &= _SLT if self.high < other.low else _SLT | _EQ
        if self.unsigned_low >= other.unsigned_high:
            orders &= _UGT if self.unsigned_low > other.unsigned_high else _UGT | _EQ
        if self.unsigned_high <= other.unsigned_low:
            orders &= _ULT if self.unsigned_high < other.unsigned_low else _ULT | _EQ
        return orders

    def narrow(self, predicate: str, other: _Bounds, width: int) -> None:
        orders = _ORDERS[predicate]
        gap = 0 if orders & _EQ else 1
        if not orders & _SGT:
            self.high = min(self.high, other.high - gap)
        if not orders & _SLT:
            self.low = max(self.low, other.low + gap)
        if not orders & _UGT:
            self.unsigned_high = min(self.unsigned_high, other.unsigned_high - gap)
        if not orders & _ULT:
            self.unsigned_low = max(self.unsigned_low, other.unsigned_low + gap)
        if predicate == "ne" and other.low == other.high:
            self.low += 1 if self.low == other.low else 0
            self.high -= 1 if self.high == other.low else 0
            self.unsigned_low += 1 if self.unsigned_low == other.unsigned_low else 0
            self.unsigned_high -= 1 if self.unsigned_high == other.unsigned_low else 0
        # Where the sign is known, the two readings differ by a constant.
        size = 1 << width
        if self.low >= 0 or self.unsigned_high < size >> 1:
            self._align(0)
        elif self.high < 0 or self.unsigned_low >= size >> 1:
            self._align(size)

    def _align(self, shift: int) -> None:
        self.low = max(self.low, self.unsigned_low - shift)
        self.high = min(self.high, self.unsigned_high - shift)
        self.unsigned_low, self.unsigned_high = self.low + shift, self.high + shift


def _exactly(bits: int, width: int) -> _Bounds:
    number = signed(bits, width)
    return _Bounds(number, number, bits, bits)


def compares(predicate: str, left: int, right: int, width: int) -> bool:
    """The outcome of a comparison of two bit patterns."""
    return _exactly(left, width).orders(_exactly(right, width)) & _ORDERS[predicate] != 0


def follows(holding: list[str], predicate: str) -> bool | None:
    """The outcome of a comparison of a pair for which these predicates hold, if they decide it."""
    orders, wanted = _ANY, _ORDERS[predicate]
    for each in holding:
        orders &= _ORDERS[each]
    return False if not orders & wanted else True if not orders & ~wanted else None


class _Claim:
    """A relation that is assumed, and the one before it about the same value.

    `bounds` takes them all into account. Few are ever asked for, so it is filled in late.
    """

    __slots__ = ("bounds", "earlier", "relation", "value")

    def __init__(self, value: Value, relation: Relation, earlier: _Claim | None) -> None:
        self.value = value
        self.relation = relation
        self.earlier = earlier
        self.bounds: _Bounds | None = None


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
        self._marks.append(len(self._trail))
        for relation in relations(edge):
            value = self.origin(relation.value)
            claim = self._claims[value] = _Claim(value, relation, self._claims.get(value))
            self._trail.append(claim)
        if edge.count and len(edge.target.incoming) == 1:
            for at, operand in enumerate(edge.operands):
                self._origins[edge.target.inputs[edge.first + at]] = self.origin(operand)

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
        self._effort = _EFFORT
        bits = self._bits(value)
        return None if bits == _UNKNOWN else bits

    def _bits(self, value: Value) -> int:
        value = self.origin(value)
        claim, width = self._claims.get(value), integer_width(value.type)
        if not width:
            return _UNKNOWN
        if claim is not None:
            if claim.relation.predicate == "eq" and claim.relation.constant is not None:
                return claim.relation.constant
            bounds = self._bounds(claim, width)
            if bounds.unsigned_low == bounds.unsigned_high and bounds.low == bounds.high:
                return bounds.unsigned_low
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
        if primitive is ExtU or primitive is Expect:
            return self._bits(operands[0])
        if primitive is Select:
            truth = self._bits(operands[0])
            return _UNKNOWN if truth == _UNKNOWN else self._bits(operands[2 - truth])
        if width == 1 and (primitive is And or primitive is Or or primitive is Xor):
            # The right side comes first, since chains lean to the left.
            right, left = self._bits(operands[1]), self._bits(operands[0])
            if primitive is Xor:
                return _UNKNOWN if min(left, right) == _UNKNOWN else left ^ right
            decisive = 1 if primitive is Or else 0
            return decisive if left == decisive or right == decisive else min(left, right)
        return _UNKNOWN

    def _is_alike(self, op: Operation, operand: Value) -> bool:
        bits = self._bits(operand)
        return bits == _UNKNOWN or is_width_independent(op, bits)

    def _outcome(self, predicate: str, left: Value, right: Value) -> int:
        left, right = self.origin(left), self.origin(right)
        if right in self._claims and left not in self._claims:
            left, right, predicate = right, left, SWAPPED[predicate]
        orders, width = self._stated_orders(left, right), integer_width(left.type)
        if width:
            first = self._range(left, width)
            second = None if first is None else self._range(right, width)
            if first is not None and second is not None:
                orders &= first.orders(second)
        wanted = _ORDERS[predicate]
        return 0 if not orders & wanted else 1 if not orders & ~wanted else _UNKNOWN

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

    def _range(self, value: Value, width: int) -> _Bounds | None:
        claim = self._claims.get(value)
        if claim is not None:
            return self._bounds(claim, width)
        bits = self._bits(value)
        return None if bits == _UNKNOWN else _exactly(bits, width)

    def _bounds(self, latest: _Claim, width: int) -> _Bounds:
        pending = []
        claim: _Claim | None = latest
        while claim is not None and claim.bounds is None:
            pending.append(claim)
            claim = claim.earlier
        half = 1 << (width - 1)
        anything = _Bounds(-half, half - 1, 0, 2 * half - 1)
        bounds = anything if claim is None or claim.bounds is None else claim.bounds
        for each in reversed(pending):
            constant = each.relation.constant
            other = anything if constant is None else _exactly(constant, width)
            bounds = _Bounds(bounds.low, bounds.high, bounds.unsigned_low, bounds.unsigned_high)
            bounds.narrow(each.relation.predicate, other, width)
            each.bounds = bounds
        return bounds
