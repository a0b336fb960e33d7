"""The bits of a fixed-width integer that are known."""

from __future__ import annotations

from typing import Final

from dfa.arithmetic.intervals import Interval


class Bits:
    """The known bits of an integer, as the masks `ones`, `zeros` and `unknown`.

    It stands for the bit patterns that equal `ones` outside `unknown`. The masks share no bit.
    """

    __slots__ = ("ones", "unknown", "width")

    def __init__(self, width: int, ones: int, unknown: int = 0) -> None:
        mask = (1 << width) - 1
        self.width = width
        self.unknown = unknown & mask
        self.ones = ones & mask & ~unknown

    @staticmethod
    def full(width: int) -> Bits:
        """Returns the fact in which no bit is known."""
        known = _FULL.get(width)
        if known is None:
            known = _FULL.setdefault(width, Bits(width, 0, -1))
        return known

    @staticmethod
    def spanning(width: int, low: int, high: int) -> Bits:
        """Returns the leading bits that all bit patterns from `low` to `high` share."""
        varying = (low ^ high).bit_length()
        return Bits.full(width) if varying == width else Bits(width, low, (1 << varying) - 1)

    @property
    def zeros(self) -> int:
        """The mask of the bits that are known to be zero."""
        return (1 << self.width) - 1 & ~(self.ones | self.unknown)

    @property
    def constant(self) -> int | None:
        """The bit pattern if every bit is known, and otherwise None."""
        return None if self.unknown else self.ones

    def hull(self) -> Interval:
        """Returns the smallest interval that contains all these bit patterns."""
        sign, most = 1 << self.width - 1, self.ones | self.unknown
        smin = (self.ones & sign - 1) - (most & sign)
        return Interval(self.width, self.ones, most, smin, (most & sign - 1) - (self.ones & sign))

    def __contains__(self, bits: int) -> bool:
        return bits & ~self.unknown == self.ones

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Bits)
            and self.unknown == other.unknown
            and self.ones == other.ones
            and self.width == other.width
        )

    def __hash__(self) -> int:
        return hash((self.width, self.ones, self.unknown))

    def __reduce__(self) -> tuple[object, ...]:
        return Bits, (self.width, self.ones, self.unknown)

    def __repr__(self) -> str:
        """Most significant bit first, with `?` for one that is not known."""
        places = range(self.width - 1, -1, -1)
        return "".join(
            ["?" if self.unknown >> at & 1 else str(self.ones >> at & 1) for at in places]
        )


_FULL: Final[dict[int, Bits]] = {}


def either(left: Bits, right: Bits) -> Bits:
    """Returns the join: the bits that both facts know and agree on."""
    unknown = left.unknown | right.unknown | left.ones ^ right.ones
    if unknown == left.unknown or unknown == right.unknown:
        return left if unknown == left.unknown else right
    return Bits(left.width, left.ones, unknown)


def both(left: Bits, right: Bits) -> Bits | None:
    """Returns the meet: the bits that either fact knows, or None if they contradict each other."""
    if (left.ones ^ right.ones) & ~(left.unknown | right.unknown):
        return None
    unknown = left.unknown & right.unknown
    if unknown == left.unknown or unknown == right.unknown:
        return left if unknown == left.unknown else right
    return Bits(left.width, left.ones | right.ones, unknown)


def widened(old: Bits, new: Bits) -> Bits:
    """Widens known bits, so that a counter does not take one iteration to lose each bit.

    If the unknown bits have spread up or down, all remaining bits on that side become unknown,
    except the sign bit.
    """
    mask = (1 << new.width - 1) - 1
    before, after = old.unknown & mask, new.unknown & mask
    lost = 0
    if before and after.bit_length() > before.bit_length():
        lost |= mask & -(1 << after.bit_length())
    if after & -after < before & -before:
        lost |= (after & -after) - 1
    return Bits(new.width, new.ones, new.unknown | lost) if lost else new
