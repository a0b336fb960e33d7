"""The integer primitives on intervals. None means that the result is always poison or undefined.

Each operand is split into its runs. On one run of each, most primitives are monotone in both
operands, so their extremes are at the corners.
"""

from __future__ import annotations

from typing import Final

from dfa.arithmetic.bits import Bits
from dfa.arithmetic.intervals import Interval, between, intersection, union, wrapped
from dfa.arithmetic.intervals import compare as compare
from dfa.arithmetic.intervals import restrict as restrict
from dfa.arithmetic.on_bits import compute_bits
from dfa.interfaces import primitives as p
from dfa.interfaces.primitives import DISJOINT, EDGE_IS_POISON, NNEG, NSW, NUW, Primitive

Limits = tuple[int, int]
"""The inclusive bounds of a range of unbounded integers."""

_RING: Final = frozenset([p.Add, p.Sub, p.Mul])
_BITWISE: Final = frozenset([p.And, p.Or, p.Xor])
_SHIFTS: Final = frozenset([p.Shl, p.ShrS, p.ShrU])
_SIGNED: Final = frozenset([p.DivS, p.CeilDivS, p.FloorDivS, p.RemS, p.ShrS, p.MinS, p.MaxS])
_UNSIGNED: Final = frozenset([p.DivU, p.CeilDivU, p.RemU, p.ShrU, p.MinU, p.MaxU])
_SATURATING: Final = {
    p.primitive(f"{ring.name}{order}-sat"): (ring, order == "s")
    for ring in (p.Add, p.Sub)
    for order in "su"
}
_THREE_WAY: Final = frozenset([p.primitive("scmp"), p.primitive("ucmp")])
_FALSE: Final = Interval.exactly(1, 0)
_TRUE: Final = Interval.exactly(1, 1)


def compute_interval(
    primitive: Primitive, flags: int, predicate: str, width: int, operands: list[Interval]
) -> Interval | None:
    """Returns the interval of a primitive's result of `width` bits, unless that is poison.

    It returns None if the result is always poison or undefined.
    """
    if len(operands) == 1:
        return _unary(primitive, flags, width, operands[0])
    if len(operands) != 2:
        return Interval.full(width)
    a, b = operands[0], operands[1]
    if primitive is p.Compare:
        verdict = compare(predicate, a, b)
        return Interval.full(1) if verdict is None else _TRUE if verdict else _FALSE
    if primitive in _RING:
        return _ring(primitive, flags, a, b)
    if primitive in _BITWISE:
        result = _bitwise(primitive, a, b)
        return intersection(result, _ring(p.Add, NSW | NUW, a, b)) if flags & DISJOINT else result
    if primitive in _SHIFTS and b.umin >= width:
        return None
    if primitive is p.Shl:
        return _shift_left(flags, a, (1 << b.umin, 1 << min(b.umax, width - 1)))
    if primitive in _SIGNED or primitive in _UNSIGNED:
        return _ordered(primitive, primitive in _SIGNED, a, b)
    if primitive in _SATURATING:
        ring, signed = _SATURATING[primitive]
        low, high = exact(ring, a.limits(signed), b.limits(signed))
        least, most = Interval.full(width).limits(signed)
        return between(width, min(low, most), max(high, least), signed)
    return wrapped(width, -1, 1) if primitive in _THREE_WAY else Interval.full(width)


def exact(primitive: Primitive, a: Limits, b: Limits) -> Limits:
    """Returns the range of a primitive on unbounded integers.

    A divisor's range must exclude zero.
    """
    if primitive is p.Add:
        return a[0] + b[0], a[1] + b[1]
    if primitive is p.Sub:
        return a[0] - b[1], a[1] - b[0]
    if primitive is p.RemS or primitive is p.RemU:
        return _remainder(a, b)
    corners = [_apply(primitive, left, right) for left in (a[0], a[1]) for right in (b[0], b[1])]
    return min(corners), max(corners)


def _apply(primitive: Primitive, left: int, right: int) -> int:
    if primitive is p.Mul:
        return left * right
    if primitive is p.ShrS or primitive is p.ShrU:
        return left >> right
    if primitive is p.MinS or primitive is p.MinU:
        return min(left, right)
    if primitive is p.MaxS or primitive is p.MaxU:
        return max(left, right)
    up = primitive is p.CeilDivS or primitive is p.CeilDivU
    return -(-left // right) if up or (primitive is p.DivS and left * right < 0) else left // right


def _remainder(a: Limits, b: Limits) -> Limits:
    """Each range has one sign."""
    if b[0] < 0:
        b = (-b[1], -b[0])
    if a[0] < 0:
        low, high = _remainder((-a[1], -a[0]), b)
        return -high, -low
    quotient = a[0] // b[1]
    if quotient == a[1] // b[0]:
        return a[0] - quotient * b[1], a[1] - quotient * b[0]
    return 0, min(a[1], b[1] - 1)


def _fitted(width: int, flags: int, signed: Limits, unsigned: Limits) -> Interval | None:
    """From the exact results for signed and for unsigned operands, which agree once wrapped."""
    result = (between if flags & NSW else wrapped)(width, signed[0], signed[1])
    if flags & NUW:
        return intersection(result, between(width, unsigned[0], unsigned[1], False))
    return result


def _unsigned(run: Limits, width: int) -> Limits:
    return run if run[0] >= 0 else (run[0] + (1 << width), run[1] + (1 << width))


def _ring(primitive: Primitive, flags: int, a: Interval, b: Interval) -> Interval | None:
    width, full = a.width, Interval.full(a.width)
    if not flags and primitive is not p.Mul and (a is full or b is full):
        return full
    result: Interval | None = None
    for left in a.runs(True):
        for right in b.runs(True):
            signed = unsigned = exact(primitive, left, right)
            if flags & NUW:
                unsigned = exact(primitive, _unsigned(left, width), _unsigned(right, width))
            result = union(result, _fitted(width, flags, signed, unsigned))
    return result


def _shift_left(flags: int, a: Interval, factor: Limits) -> Interval | None:
    result: Interval | None = None
    for run in a.runs(True):
        signed, unsigned = exact(p.Mul, run, factor), exact(p.Mul, _unsigned(run, a.width), factor)
        result = union(result, _fitted(a.width, flags, signed, unsigned))
    return intersection(result, Bits(a.width, 0, -factor[0]).hull())


def _ordered(primitive: Primitive, signed: bool, a: Interval, b: Interval) -> Interval | None:
    rights = b.runs(signed)
    if primitive in _SHIFTS:
        rights = [(b.umin, min(b.umax, a.width - 1))]
    elif primitive.traps:
        rights = [(run[0] or 1, run[1]) for run in rights if run[1]]
    result: Interval | None = None
    for left in a.runs(signed):
        for right in rights:
            low, high = exact(primitive, left, right)
            result = union(result, between(a.width, low, high, signed))
    return result


def _bitwise(primitive: Primitive, a: Interval, b: Interval) -> Interval | None:
    width = a.width
    if primitive is p.Xor and (a.smin == a.smax == -1 or b.smin == b.smax == -1):
        return _ring(p.Sub, 0, a, b) if a.smin == a.smax == -1 else _ring(p.Sub, 0, b, a)
    result: Interval | None = None
    for left in a.runs(False):
        for right in b.runs(False):
            bits = [
                Bits.spanning(width, left[0], left[1]),
                Bits.spanning(width, right[0], right[1]),
            ]
            known = compute_bits(primitive, "", width, bits)
            low, high = known.ones, min(known.ones | known.unknown, left[1] + right[1])
            if primitive is p.And:
                high = min(high, left[1], right[1])
            elif primitive is p.Or:
                low = max(low, left[0], right[0])
            result = union(result, between(width, low, high, False))
    return result


def _unary(primitive: Primitive, flags: int, width: int, a: Interval) -> Interval | None:
    result: Interval | None = None
    for run in a.runs(True):
        result = union(result, _unary_run(primitive, flags, width, a.width, run))
    return result


def _unary_run(
    primitive: Primitive, flags: int, width: int, source: int, run: Limits
) -> Interval | None:
    unsigned = _unsigned(run, source)
    low, high = unsigned
    if primitive is p.ExtS or primitive is p.CastS or primitive is p.Trunc:
        return _fitted(width, flags, run, unsigned)
    if primitive is p.ExtU or primitive is p.CastU:
        return None if flags & NNEG and run[0] < 0 else wrapped(width, low, high)
    if primitive is p.Abs:
        low, high = run if run[0] >= 0 else (-run[1], -run[0])
        return between(width, low, high, flags & EDGE_IS_POISON != 0)
    if primitive is p.CountOnes:
        bits = Bits.spanning(source, low, high)
        least = max(bits.ones.bit_count(), min(low, 1))
        return wrapped(width, least, (bits.ones | bits.unknown).bit_count())
    if primitive is not p.LeadingZeros and primitive is not p.TrailingZeros:
        return Interval.full(width)
    low = max(low, 1) if flags & EDGE_IS_POISON else low
    if low > high:
        return None
    if primitive is p.LeadingZeros:
        return wrapped(width, source - high.bit_length(), source - low.bit_length())
    return wrapped(width, 0, high.bit_length() - 1 if low else source)
