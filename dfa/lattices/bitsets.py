"""Sets of numbers as bits: an `int`, or where that would be long, a tree with short ones as leaves.

Changing one bit of an `int` copies all of it, so a fact for each block of a large function would
take quadratic time and memory. A changed tree shares all but one path with the old one.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final, TypeAlias, TypeVar

T = TypeVar("T")
_LEAF: Final = 2048
_FEW: Final = 4


class BitTree:
    """The number `low | high << half`, where `high` is not 0. It has `|`, `&`, `==` and `int`."""

    __slots__ = ("half", "high", "low", "within")

    def __init__(self, low: Bitset, high: Bitset, half: int) -> None:
        self.low = low
        self.high = high
        self.half = half
        self.within: Bitset | None = None
        """A superset. The facts of neighbouring blocks ask for the same unions of subtrees."""

    def __reduce__(self) -> tuple[object, ...]:
        return BitTree, (self.low, self.high, self.half)

    def __or__(self, other: Bitset) -> Bitset:
        return _union(self, other)

    def __ror__(self, other: Bitset) -> Bitset:
        return _union(other, self)

    def __and__(self, other: Bitset) -> Bitset:
        return _intersection(self, other)

    def __rand__(self, other: Bitset) -> Bitset:
        return _intersection(other, self)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, (int, BitTree)) and _are_equal(self, other)

    def __int__(self) -> int:
        return int(self.low) | int(self.high) << self.half

    def __hash__(self) -> int:
        return hash(int(self))

    def __repr__(self) -> str:
        return f"<bits {bit_positions(self)}>"


Bitset: TypeAlias = int | BitTree
"""A set of numbers as bits: an `int`, or for a large set a tree that shares its parts."""


def _half(bits: Bitset) -> int:
    return 0 if isinstance(bits, int) else bits.half


def _halves(bits: Bitset, half: int) -> tuple[Bitset, Bitset]:
    """`half` is no less than the tree's own."""
    if not isinstance(bits, int):
        return (bits.low, bits.high) if bits.half == half else (bits, 0)
    high = bits >> half
    return (bits ^ high << half, high) if high else (bits, 0)


def _joined(low: Bitset, high: Bitset, half: int, like: Bitset) -> Bitset:
    """It is `like` itself if that has these very halves."""
    if not high:
        return low
    if isinstance(like, BitTree) and like.half == half and like.low is low and like.high is high:
        return like
    return BitTree(low, high, half)


def _are_equal(left: Bitset, right: Bitset) -> bool:
    half = max(_half(left), _half(right))
    if left is right or not half:
        return left is right or left == right
    a, b = _halves(left, half)
    c, d = _halves(right, half)
    return _are_equal(b, d) and _are_equal(a, c)


def _union(left: Bitset, right: Bitset) -> Bitset:
    if left is right or not right or (isinstance(right, BitTree) and right.within is left):
        return left
    if not left or (isinstance(left, BitTree) and left.within is right):
        return right
    half = max(_half(left), _half(right))
    if not half or _is_long(left) or _is_long(right):
        both = int(left) | int(right)
        return left if both == left else right if both == right else both
    a, b = _halves(left, half)
    c, d = _halves(right, half)
    low, high = _union(a, c), _union(b, d)
    union = _joined(low, high, half, left if low is a and high is b else right)
    for part in (left, right):
        if isinstance(part, BitTree) and part is not union:
            part.within = union
    return union


def _is_long(bits: Bitset) -> bool:
    """Whether it is an `int` that is too long for a leaf, as top is. Such a set stays an `int`."""
    return isinstance(bits, int) and bits >> _LEAF != 0


def _intersection(left: Bitset, right: Bitset) -> Bitset:
    if left is right or not left:
        return left
    half = max(_half(left), _half(right))
    if not half or not right:
        return int(left) & int(right) if right else 0
    a, b = _halves(left, half)
    c, d = _halves(right, half)
    return _joined(_intersection(a, c), _intersection(b, d), half, left)


def with_bit(bits: Bitset, number: int) -> Bitset:
    """Returns the bitset with bit `number` set."""
    if isinstance(bits, int) and (number < _LEAF or _is_long(bits)):
        return bits if bits >> number & 1 else bits | 1 << number
    half = max(_half(bits), _LEAF)
    while number >= 2 * half:
        half *= 2
    low, high = _halves(bits, half)
    if number < half:
        return _joined(with_bit(low, number), high, half, bits)
    return _joined(low, with_bit(high, number - half), half, bits)


def without_bits(bits: Bitset, first: int, count: int = 1) -> Bitset:
    """Returns the bitset with `count` bits cleared, from bit `first` up."""
    if isinstance(bits, int):
        gone = bit_field(bits, first, count)
        return bits ^ gone << first if gone else bits
    low, high, half, end = bits.low, bits.high, bits.half, first + count
    if first < half:
        low = without_bits(low, first, min(end, half) - first)
    if end > half:
        high = without_bits(high, max(first - half, 0), end - max(first, half))
    return _joined(low, high, half, bits)


def bit_field(bits: Bitset, first: int, count: int = 1) -> int:
    """Returns `count` bits of a bitset, from bit `first` up, as an integer."""
    if isinstance(bits, int):
        above = bits >> first
        return above & (1 << count) - 1 if above >> count else above
    half, end = bits.half, first + count
    if first >= half:
        return bit_field(bits.high, first - half, count)
    low = bit_field(bits.low, first, count)
    return low if end <= half else low | bit_field(bits.high, 0, end - half) << half - first


def bit_positions(bits: Bitset) -> list[int]:
    """Returns the positions of the set bits in ascending order. `bits` must not be negative."""
    if not isinstance(bits, int):
        return bit_positions(bits.low) + [bits.half + at for at in bit_positions(bits.high)]
    # Spelling a long number out costs far more than taking a few bits off its top.
    highest: list[int] = []
    while bits and len(highest) < _FEW:
        highest.append(bits.bit_length() - 1)
        bits ^= 1 << highest[-1]
    highest.reverse()
    if not bits:
        return highest
    digits = bin(bits)
    last = len(digits) - 1
    positions = []
    at = digits.rfind("1")
    while at >= 0:
        positions.append(last - at)
        at = digits.rfind("1", 0, at)
    return positions + highest


def members(bits: Bitset, universe: Sequence[T]) -> list[T]:
    """Returns the items of `universe` whose positions are set in `bits`."""
    if isinstance(bits, int):
        bits = bit_field(bits, 0, len(universe))
    return [universe[at] for at in bit_positions(bits) if at < len(universe)]
