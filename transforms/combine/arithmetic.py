"""Sums, shifts and masks that fewer ops can compute. The new ops wrap, and carry no flags."""

from __future__ import annotations

from typing import Final

from dfa.interfaces import (
    EXACT,
    NSW,
    NUW,
    UNDEF,
    Add,
    And,
    DivS,
    DivU,
    Mul,
    Or,
    PointerLike,
    Primitive,
    PtrToInt,
    Shl,
    ShrS,
    ShrU,
    Sub,
    Target,
    Views,
    Xor,
    behavior,
    constant_of,
    primitive,
)
from dfa.ir import Operation, Value
from dfa.transforms.canonicalize.patterns import Folded, made_by, number, sides, splat
from dfa.transforms.combine.terms import (
    make,
    make_with,
    owned,
    primitive_of,
    shift_amount,
    width_of,
    with_constant,
)

_MOST_ABSORBED: Final = 8
"""The ops of one sum that are looked at together. A longer one shrinks a part at a time."""
_FUNNEL_SHIFT: Final = primitive("fshl")


class _Sum:
    """A tree of ops as a constant plus multiples of values, modulo the width."""

    def __init__(self, root: Operation) -> None:
        self._root = root
        self._modulus = 1 << width_of(root.results[0].type)
        self._factors: dict[Value, int] = {}
        self._constant = 0
        self._absorbed = 0
        self._absorb(root, 1)

    def _absorb(self, op: Operation, factor: int) -> bool:
        kind = behavior(op).primitive
        if kind is Add or kind is Sub:
            self._absorbed += 1
            self._add(op.operands[0], factor)
            self._add(op.operands[1], factor if kind is Add else -factor)
            return True
        scaled = with_constant(op.results[0], Mul)
        if kind is Shl and shift_amount(op) >= 0:
            scaled = (op.operands[0], 1 << shift_amount(op))
        if scaled is not None:
            self._absorbed += 1
            self._add(scaled[0], factor * scaled[1])
        return scaled is not None

    def _add(self, value: Value, factor: int) -> None:
        constant = splat(value)
        if constant is not None:
            self._constant = (self._constant + factor * constant) % self._modulus
            return
        op = owned(value, self._root) if self._absorbed < _MOST_ABSORBED else None
        if op is None or not self._absorb(op, factor):
            self._factors[value] = (self._factors.get(value, 0) + factor) % self._modulus

    def rebuilt(self) -> Folded:
        """The same sum, if that takes fewer ops."""
        if self._absorbed < 2:
            return None
        root, minus = self._root, self._modulus - 1
        type = root.results[0].type
        taken = [value for value, factor in self._factors.items() if factor == minus]
        added = [(v, factor) for v, factor in self._factors.items() if 0 < factor < minus]
        has_constant = self._constant != 0 or not added
        products = len([factor for _, factor in added if factor != 1])
        if len(added) + len(taken) + int(has_constant) - 1 + products >= self._absorbed:
            return None
        parts: list[Folded] = [v if k == 1 else make_with(root, Mul, v, k) for v, k in added]
        if has_constant:
            parts.append(number(root, self._constant))
        total = parts[0]
        for part in parts[1:]:
            total = make(root, Add, type, [total, part])
        for value in taken:
            total = make(root, Sub, type, [total, value])
        return total


def add(op: Operation, _: Primitive) -> Folded:
    return _Sum(op).rebuilt()


def subtract(op: Operation, _: Primitive) -> Folded:
    distance = _distance(op)
    return _Sum(op).rebuilt() if distance is None else number(op, distance)


def _distance(op: Operation) -> int | None:
    """The difference of two addresses that lie at constant offsets from one pointer."""
    left, right = made_by(op.operands[0], PtrToInt), made_by(op.operands[1], PtrToInt)
    if left is None or right is None:
        return None
    target, type = Target.of(op), left.operands[0].type
    if not isinstance(type, PointerLike) or not target.is_integral(type):
        return None
    # An offset wraps at its own width, which a wider integer would show.
    if width_of(op.results[0].type) > target.offset_width(type):
        return None
    base, end = _origin(left.operands[0], target)
    other, start = _origin(right.operands[0], target)
    return end - start if base is other else None


def _origin(address: Value, target: Target) -> tuple[Value, int]:
    """A pointer, and how many bytes after it this one is. Constant steps have been joined."""
    view = address.op
    access = None if view is None else behavior(view).access
    if view is not None and isinstance(access, Views) and access.offset is not None:
        base, step = view.operands[behavior(view).address], access.offset(view, target)
        if step is not None and base.type is address.type:
            return base, step
    return address, 0


def multiply(op: Operation, _: Primitive) -> Folded:
    """An exact quotient times its divisor is the dividend."""
    left, right, _constant = sides(op, Mul)
    quotient = made_by(left, DivS) or made_by(left, DivU)
    if quotient is not None and behavior(quotient).flags & EXACT and quotient.operands[1] is right:
        return quotient.operands[0]
    return _Sum(op).rebuilt()


def divide(op: Operation, kind: Primitive) -> Folded:
    """A product that did not wrap, divided by one factor, is the other."""
    product, divisor = made_by(op.operands[0], Mul), op.operands[1]
    if product is None or not behavior(product).flags & (NSW if kind is DivS else NUW):
        return None
    first, second = product.operands[0], product.operands[1]
    return first if second is divisor else second if first is divisor else None


def same_in(value: Value, mask: int) -> Value:
    """An earlier value with the same bits under a mask, or else this one."""
    op, kind = value.op, primitive_of(value)
    if op is None or kind is None or kind not in (And, Or, Xor, Add, Sub):
        return value
    left, right, constant = sides(op, kind)
    # A carry reaches every bit above its own.
    reach = (1 << mask.bit_length()) - 1 if kind is Add or kind is Sub else mask
    if kind is And:
        return left if constant is not None and not mask & ~constant else value
    if not _possible_ones(right) & reach:
        return left
    return right if kind is not Sub and not _possible_ones(left) & reach else value


def _possible_ones(value: Value) -> int:
    constant = splat(value)
    if constant is not None:
        return constant
    masked, shift = with_constant(value, And), made_by(value, Shl)
    if masked is not None:
        return masked[1]
    return -1 if shift is None else -1 << max(shift_amount(shift), 0)


def mask(op: Operation, _: Primitive) -> Folded:
    left, right, constant = sides(op, And)
    if constant_of(left) is UNDEF or constant_of(right) is UNDEF:
        return number(op, 0)
    earlier = left if constant is None else same_in(left, constant)
    return None if earlier is left else make(op, And, left.type, [earlier, right])


def shift(op: Operation, kind: Primitive) -> Folded:
    value, amount = op.operands[0], shift_amount(op)
    width, inner, first = width_of(value.type), value.op, primitive_of(value)
    if amount < 0 or inner is None:
        return None
    ones = (1 << width) - 1
    earlier = shift_amount(inner) if first in (Shl, ShrS, ShrU) else -1
    if earlier >= 0 and first is kind:
        if earlier + amount >= width and kind is not ShrS:
            return number(op, 0)
        return make_with(op, kind, inner.operands[0], min(earlier + amount, width - 1))
    if earlier == amount and (kind is Shl or (kind is ShrU and first is Shl)):
        kept = ones << amount if kind is Shl else ones >> amount
        return make_with(op, And, inner.operands[0], kept)
    source = same_in(value, ones >> amount if kind is Shl else ones >> amount << amount)
    if source is not value:
        return make_with(op, kind, source, amount)
    return _Sum(op).rebuilt() if kind is Shl else None


def funnel(op: Operation, _: Primitive) -> Folded:
    """`x << k | y >> width - k` is one op, and a rotation if x is y."""
    for at in (0, 1):
        high, low = owned(op.operands[at], op), owned(op.operands[1 - at], op)
        if high is None or low is None:
            return None
        if behavior(high).primitive is Shl and behavior(low).primitive is ShrU:
            type = op.results[0].type
            if shift_amount(high) + shift_amount(low) == width_of(type):
                operands: list[Folded] = [high.operands[0], low.operands[0], high.operands[1]]
                return make(op, _FUNNEL_SHIFT, type, operands)
    return None
