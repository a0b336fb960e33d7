"""The integer primitives on known bits.

Sums follow Vishwanathan et al., "Sound, precise, and fast abstract interpretation with tristate
numbers". Leading bits that follow from magnitudes are left to `on_intervals`.
"""

from __future__ import annotations

from typing import Final

from dfa.arithmetic.bits import Bits, either
from dfa.interfaces import primitives as p
from dfa.interfaces.primitives import Primitive
from dfa.ir.types import signed

_SWAP_BYTES: Final = p.primitive("bswap")
_REVERSE: Final = p.primitive("bitreverse")
_MOST_SHIFTS: Final = 64
"""Shift amounts to try one by one."""


def compute_bits(primitive: Primitive, predicate: str, width: int, operands: list[Bits]) -> Bits:
    """Returns the known bits of a primitive's result of `width` bits, unless that is poison."""
    if len(operands) == 1:
        return _unary(primitive, width, operands[0])
    if len(operands) != 2:
        return Bits.full(width)
    a, b = operands[0], operands[1]
    unknown = a.unknown | b.unknown
    if primitive is p.Compare:
        if (a.ones ^ b.ones) & ~unknown and (predicate == "eq" or predicate == "ne"):
            return Bits(1, int(predicate == "ne"))
    elif primitive is p.Add:
        low = a.ones + b.ones
        return Bits(width, low, (low + a.unknown + b.unknown) ^ low | unknown)
    elif primitive is p.Sub:
        low = a.ones - b.ones
        return Bits(width, low, (low + a.unknown) ^ (low - b.unknown) | unknown)
    elif primitive is p.And:
        ones = a.ones & b.ones
        return Bits(width, ones, (a.ones | a.unknown) & (b.ones | b.unknown) & ~ones)
    elif primitive is p.Or:
        return Bits(width, a.ones | b.ones, unknown & ~(a.ones | b.ones))
    elif primitive is p.Xor:
        return Bits(width, a.ones ^ b.ones, unknown)
    elif primitive is p.Mul:
        known = min(_low_known(a) + _low_zeros(b), _low_known(b) + _low_zeros(a))
        return Bits(width, a.ones * b.ones, -1 << known)
    elif primitive is p.Shl or primitive is p.ShrU or primitive is p.ShrS:
        return _shift(primitive, a, b)
    elif primitive is p.RemU or primitive is p.RemS:
        # The remainder differs from the dividend by a multiple of the divisor.
        return Bits(width, a.ones, a.unknown | -1 << _low_zeros(b))
    elif primitive is p.DivU and not b.unknown and b.ones.bit_count() == 1:
        return _shifted(p.ShrU, a, _low_zeros(b))
    elif primitive in (p.MinS, p.MinU, p.MaxS, p.MaxU):
        return either(a, b)
    return Bits.full(width)


def _unary(primitive: Primitive, width: int, a: Bits) -> Bits:
    if primitive is p.ExtS or primitive is p.CastS:
        return Bits(width, signed(a.ones, a.width), signed(a.unknown, a.width))
    if primitive is p.ExtU or primitive is p.CastU or primitive is p.Trunc:
        return Bits(width, a.ones, a.unknown)
    if primitive is p.Abs:
        return Bits(width, 0, -1 << _low_zeros(a))
    if primitive is _REVERSE or (primitive is _SWAP_BYTES and not width % 8):
        size = 1 if primitive is _REVERSE else 8
        return Bits(width, _reversed(a.ones, width, size), _reversed(a.unknown, width, size))
    return Bits.full(width)


def _reversed(mask: int, width: int, size: int) -> int:
    return sum([(mask >> at) % (1 << size) << width - size - at for at in range(0, width, size)])


def _lowest(mask: int, width: int) -> int:
    return (mask & -mask).bit_length() - 1 if mask else width


def _low_known(a: Bits) -> int:
    return _lowest(a.unknown, a.width)


def _low_zeros(a: Bits) -> int:
    return _lowest(a.ones | a.unknown, a.width)


def _shift(primitive: Primitive, a: Bits, by: Bits) -> Bits:
    first, last = by.ones, min(by.ones | by.unknown, a.width - 1)
    if first > last:
        return Bits(a.width, 0)
    if last - first >= _MOST_SHIFTS:
        return Bits(a.width, 0, -1 << _low_zeros(a) + first if primitive is p.Shl else -1)
    result = _shifted(primitive, a, first)
    for amount in range(first + 1, last + 1):
        if result.unknown == (1 << a.width) - 1:
            break
        if amount in by:
            result = either(result, _shifted(primitive, a, amount))
    return result


def _shifted(primitive: Primitive, a: Bits, amount: int) -> Bits:
    if primitive is p.Shl:
        return Bits(a.width, a.ones << amount, a.unknown << amount)
    if primitive is p.ShrU:
        return Bits(a.width, a.ones >> amount, a.unknown >> amount)
    ones, unknown = signed(a.ones, a.width), signed(a.unknown, a.width)
    return Bits(a.width, ones >> amount, unknown >> amount)
