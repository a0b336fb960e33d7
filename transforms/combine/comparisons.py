"""Comparisons with constants, seen as sets of bit patterns, which can be moved and intersected."""

from __future__ import annotations

from dfa.graph import SWAPPED
from dfa.interfaces import (
    EXACT,
    NSW,
    And,
    Compare,
    DivS,
    ExtS,
    ExtU,
    Primitive,
    ShrS,
    ShrU,
    Sub,
    Xor,
    behavior,
)
from dfa.ir import Operation, Value, signed
from dfa.transforms.canonicalize.patterns import Folded, made_by, number, splat
from dfa.transforms.combine.terms import (
    make_comparison,
    make_with,
    primitive_of,
    shift_amount,
    width_of,
    with_constant,
    with_offset,
)


class Arc:
    """The test that `value` is one of the `size` patterns from `start` up, which may wrap."""

    def __init__(self, value: Value, start: int, size: int) -> None:
        self.value = value
        self.modulus = 1 << width_of(value.type)
        self.start = start % self.modulus
        self.size = size

    def negated(self) -> Arc:
        return Arc(self.value, self.start + self.size, self.modulus - self.size)

    def within(self, start: int, size: int) -> tuple[int, int]:
        """Which of the `size` patterns from `start` it has: how far on they begin, and how many.

        If it has some at both ends, the count runs past the last and on from the first.
        """
        first = (self.start - start) % self.modulus
        tail = max(min(first + self.size, size) - first, 0)
        head = max(min(first + self.size - self.modulus, size), 0)
        return (first, tail + head) if tail else (0, head)

    def intersected(self, other: Arc) -> Arc | None:
        """None if that is two arcs."""
        first, size = self.within(other.start, other.size)
        if first + size > other.size and other.size < self.modulus and size < other.size:
            return None
        return other if size == other.size else Arc(self.value, other.start + first, size)

    def comparison(self) -> tuple[str, int] | None:
        """The predicate and the constant, if one comparison makes this test."""
        end, sign = (self.start + self.size) % self.modulus, self.modulus >> 1
        if self.size == 1 or self.size == self.modulus - 1:
            return ("eq", self.start) if self.size == 1 else ("ne", end)
        if self.start == 0 or self.start == sign:
            return ("slt" if self.start else "ult", end)
        return ("sge" if end else "uge", self.start) if end == 0 or end == sign else None

    def is_one_op(self) -> bool:
        return self.size == 0 or self.size == self.modulus or self.comparison() is not None

    def made(self, like: Operation) -> Folded:
        """It takes two ops at most. `like` is a comparison."""
        value, found = self.value, self.comparison()
        if self.size == 0 or self.size == self.modulus:
            return number(like, int(self.size != 0))
        if found is not None:
            return make_comparison(like, found[0], value, number(like, found[1], value.type))
        moved = make_with(like, Sub, value, self.start)
        return make_comparison(like, "ult", moved, number(like, self.size, value.type))


def arc_of(condition: Value) -> Arc | None:
    """What a comparison of an integer with a constant tests."""
    op = made_by(condition, Compare)
    if op is None or not width_of(op.operands[0].type):
        return None
    value, constant, predicate = op.operands[0], splat(op.operands[1]), behavior(op).predicate
    if constant is None:
        value, constant, predicate = op.operands[1], splat(op.operands[0]), SWAPPED[predicate]
    if constant is None:
        return None
    modulus = 1 << width_of(value.type)
    if predicate == "eq" or predicate == "ne":
        arc = Arc(value, constant, 1)
    else:
        least = modulus >> 1 if predicate[0] == "s" else 0
        arc = Arc(value, least, (constant - least) % modulus + int(predicate[1:] in ("le", "gt")))
    return arc.negated() if predicate == "ne" or predicate[1] == "g" else arc


def _before_offset(arc: Arc) -> Arc:
    moved = with_offset(arc.value)
    return arc if moved is None else Arc(moved[0], arc.start - moved[1], arc.size)


def _before(arc: Arc) -> Arc | None:
    """The same test, of the operand of the op that gives the tested value."""
    op, kind = arc.value.op, primitive_of(arc.value)
    if op is None or not op.operands or not width_of(op.operands[0].type):
        return None
    origin = op.operands[0]
    count = 1 << width_of(origin.type)
    if kind is ExtU or kind is ExtS:
        least = -(count >> 1) if kind is ExtS else 0
        first, size = arc.within(least, count)
        return Arc(origin, least + first, size)
    if not arc.value.has_one_use:
        return None
    if (kind is ShrU or kind is ShrS) and shift_amount(op) >= 0:
        amount = shift_amount(op)
        least = -(count >> 1) >> amount if kind is ShrS else 0
        first, size = arc.within(least, count >> amount)
        return Arc(origin, least + first << amount, size << amount)
    return _before_offset(arc) if with_offset(arc.value) is not None else None


def compare(op: Operation, _: Primitive) -> Folded:
    arc = arc_of(op.results[0])
    if arc is None:
        return _compare_extensions(op)
    earlier = _before(arc)
    if earlier is not None and earlier.is_one_op():
        return earlier.made(op)
    source, found = arc.value.op, arc.comparison()
    if source is None or found is None or not arc.value.has_one_use:
        return None
    known, (predicate, constant) = behavior(source), found
    if predicate == "eq" or predicate == "ne":
        if constant == 0 and (known.primitive is Sub or known.primitive is Xor):
            return make_comparison(op, predicate, source.operands[0], source.operands[1])
        if constant == 0 and known.primitive is DivS and known.flags & EXACT:
            return Arc(source.operands[0], arc.start, arc.size).made(op)
    elif predicate[0] == "s" and known.flags & NSW:
        return _compare_without_offset(op, source, predicate, constant)
    return None


def _compare_without_offset(op: Operation, sum: Operation, predicate: str, bound: int) -> Folded:
    """`x + k < c` is `x < c - k` where neither wraps."""
    moved, width = with_offset(sum.results[0]), width_of(sum.results[0].type)
    if moved is None:
        return None
    value, step = moved
    limit = signed(bound, width) - (-signed(-step, width) if step < 0 else signed(step, width))
    if signed(limit % (1 << width), width) != limit:
        return None
    return make_comparison(op, predicate, value, number(op, limit, value.type))


def _compare_extensions(op: Operation) -> Folded:
    left, right, kind = op.operands[0].op, op.operands[1].op, primitive_of(op.operands[0])
    if left is None or right is None or kind is not behavior(right).primitive:
        return None
    if kind not in (ExtU, ExtS) or left.operands[0].type is not right.operands[0].type:
        return None
    predicate = behavior(op).predicate
    if kind is ExtU and predicate[0] == "s":
        predicate = "u" + predicate[1:]
    return make_comparison(op, predicate, left.operands[0], right.operands[0])


def conjunction(first: Value, holds: bool, second: Value, also: bool, gives: bool) -> Folded:
    """One test of two ops at most, which is `gives` just if `first` is `holds` and `second` is
    `also`. Both must test the same value, so it is poison only where `first` is."""
    one, other, like = arc_of(first), arc_of(second), first.op
    if one is None or other is None or like is None:
        return None
    one, other = one if holds else one.negated(), other if also else other.negated()
    if one.value is not other.value:
        masked = _masked_conjunction(one, other, like, gives)
        if masked is not None:
            return masked
        one, other = _before_offset(one), _before_offset(other)
    both = one.intersected(other) if one.value is other.value else None
    return None if both is None else (both if gives else both.negated()).made(like)


def _masked(arc: Arc) -> tuple[Value, int, int] | None:
    """x, m and k, if the test is `x & m == k`."""
    masked = with_constant(arc.value, And)
    if masked is None:
        return None
    value, mask = masked
    if arc.size == 1:
        return None if arc.start & ~mask else (value, mask, arc.start)
    missing = (arc.start - 1) % arc.modulus
    one_bit = mask != 0 and not mask & mask - 1
    if one_bit and arc.size == arc.modulus - 1 and not missing & ~mask:
        return value, mask, mask ^ missing
    return None


def _masked_conjunction(one: Arc, other: Arc, like: Operation, gives: bool) -> Folded:
    first, second = _masked(one), _masked(other)
    if first is None or second is None or first[0] is not second[0]:
        return None
    if (first[2] ^ second[2]) & first[1] & second[1]:
        return number(like, int(not gives))
    bits = make_with(like, And, first[0], first[1] | second[1])
    wanted = number(like, first[2] | second[2], first[0].type)
    return make_comparison(like, "eq" if gives else "ne", bits, wanted)
