"""Intervals of fixed-width integers, signed and unsigned at once.

The patterns that lie within both pairs of bounds form one run with the sign bit clear and one with
it set. Neither run wraps in either order, so arithmetic is exact on each, and wraps afterwards.
"""

from __future__ import annotations

from typing import Final


class Interval:
    """A range of integers, with inclusive unsigned and signed bounds at once.

    It stands for the bit patterns that lie within both pairs of bounds, and each bound is one of
    those patterns. Make one with `full`, `exactly`, `between`, `bounded` or `wrapped`. An empty
    interval is represented by None.
    """

    __slots__ = ("smax", "smin", "umax", "umin", "width")

    def __init__(self, width: int, umin: int, umax: int, smin: int, smax: int) -> None:
        self.width = width
        self.umin = umin
        self.umax = umax
        self.smin = smin
        self.smax = smax

    @staticmethod
    def full(width: int) -> Interval:
        """Returns the interval of all integers of this width."""
        known = _FULL.get(width)
        if known is None:
            sign = 1 << width - 1
            known = _FULL.setdefault(width, Interval(width, 0, 2 * sign - 1, -sign, sign - 1))
        return known

    @staticmethod
    def exactly(width: int, number: int) -> Interval:
        """Returns the interval that holds only `number`, wrapped to this width."""
        bits = number & (1 << width) - 1
        value = bits - (bits >> width - 1 << width)
        return Interval(width, bits, bits, value, value)

    @property
    def constant(self) -> int | None:
        """The bit pattern if the interval has only one, and otherwise None."""
        return self.umin if self.umin == self.umax else None

    def limits(self, signed: bool) -> tuple[int, int]:
        """Returns the signed or the unsigned minimum and maximum."""
        return (self.smin, self.smax) if signed else (self.umin, self.umax)

    def runs(self, signed: bool) -> list[tuple[int, int]]:
        """Splits the interval by the sign bit, and returns the first and last number of each part.

        There are one or two parts. The one with the sign bit clear comes first.
        """
        if self.smin >= 0 or self.smax < 0:
            return [self.limits(signed)]
        size = 1 << self.width
        high = (self.smin, self.umax - size) if signed else (self.smin + size, self.umax)
        return [(self.umin, self.smax), high]

    def __contains__(self, bits: int) -> bool:
        value = bits - (bits >> self.width - 1 << self.width)
        return self.umin <= bits <= self.umax and self.smin <= value <= self.smax

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Interval)
            and self.umax == other.umax
            and self.umin == other.umin
            and self.smin == other.smin
            and self.smax == other.smax
            and self.width == other.width
        )

    def __hash__(self) -> int:
        return hash((self.width, self.umin, self.umax, self.smin, self.smax))

    def __reduce__(self) -> tuple[object, ...]:
        return Interval, (self.width, self.umin, self.umax, self.smin, self.smax)

    def __repr__(self) -> str:
        if self.smin >= 0:
            return f"[{self.umin}, {self.umax}]"
        return f"signed [{self.smin}, {self.smax}] unsigned [{self.umin}, {self.umax}]"


_FULL: Final[dict[int, Interval]] = {}


def _of_runs(width: int, low: int, high: int, least: int, most: int) -> Interval | None:
    """From the run that is not negative and the one that is. Either may be empty."""
    size = 1 << width
    if least > most:
        return None if low > high else Interval(width, low, high, low, high)
    if low > high:
        return Interval(width, least + size, most + size, least, most)
    if low == 0 and most == -1 and high - least == size - 1:
        return Interval.full(width)
    return Interval(width, low, most + size, least, high)


def bounded(width: int, umin: int, umax: int, smin: int, smax: int) -> Interval | None:
    """Returns the interval within four bounds, which need not be tight or fit the width."""
    sign = 1 << width - 1
    low, high = max(umin, smin, 0), min(umax, smax, sign - 1)
    least, most = max(umin - 2 * sign, smin, -sign), min(umax - 2 * sign, smax, -1)
    return _of_runs(width, low, high, least, most)


def between(width: int, low: int, high: int, signed: bool = True) -> Interval | None:
    """Returns the interval of the numbers from `low` to `high` that fit the width."""
    sign = 1 << width - 1
    if signed:
        return _of_runs(width, max(low, 0), min(high, sign - 1), max(low, -sign), min(high, -1))
    return bounded(width, low, high, -sign, sign - 1)


def wrapped(width: int, low: int, high: int) -> Interval | None:
    """Returns the interval of the numbers from `low` to `high`, taken modulo `2**width`."""
    size = 1 << width
    if high - low >= size - 1:
        return Interval.full(width)
    first = (low + (size >> 1)) % size - (size >> 1)
    last = first + high - low
    if last < size >> 1:
        return between(width, first, last)
    return union(between(width, first, last), between(width, first - size, last - size))


def union(left: Interval | None, right: Interval | None) -> Interval | None:
    """Returns the smallest interval that contains both. None is the empty interval."""
    if left is None or right is None:
        return right if left is None else left
    if _covers(left, right):
        return left
    if _covers(right, left):
        return right
    umin, umax = min(left.umin, right.umin), max(left.umax, right.umax)
    return bounded(left.width, umin, umax, min(left.smin, right.smin), max(left.smax, right.smax))


def intersection(left: Interval | None, right: Interval | None) -> Interval | None:
    """Returns the interval of the bit patterns in both, or None if there is none."""
    if left is None or right is None:
        return None
    if _covers(right, left):
        return left
    if _covers(left, right):
        return right
    umin, umax = max(left.umin, right.umin), min(left.umax, right.umax)
    return bounded(left.width, umin, umax, max(left.smin, right.smin), min(left.smax, right.smax))


def _covers(outer: Interval, inner: Interval) -> bool:
    return (
        outer.umin <= inner.umin
        and inner.umax <= outer.umax
        and outer.smin <= inner.smin
        and inner.smax <= outer.smax
    )


def widened(old: Interval, new: Interval) -> Interval:
    """Widens an interval: a bound that has moved goes as far as it can without changing sign."""
    sign = 1 << new.width - 1
    low, high, least, most = new.umin, new.smax, new.smin, new.umax - 2 * sign
    if old.smax >= 0:
        low, high = low if low == old.umin else 0, high if high == old.smax else sign - 1
    if old.smin < 0:
        least, most = least if least == old.smin else -sign, most if new.umax == old.umax else -1
    if new.smin >= 0:
        least, most = 0, -1
    return _of_runs(new.width, low, high, least, most) or new


def compare(predicate: str, a: Interval, b: Interval) -> bool | None:
    """Returns whether a comparison always holds (True), never holds (False), or neither (None)."""
    if predicate == "eq" or predicate == "ne":
        if a.umin == a.umax == b.umin == b.umax:
            return predicate == "eq"
        return predicate == "ne" if intersection(a, b) is None else None
    left, right = a.limits(predicate[0] == "s"), b.limits(predicate[0] == "s")
    if predicate[1] == "g":
        left, right = right, left
    gap = 1 if predicate[2] == "t" else 0
    return True if left[1] + gap <= right[0] else False if left[0] + gap > right[1] else None


def restrict(a: Interval, predicate: str, b: Interval) -> Interval | None:
    """Returns the part of `a` for which `a predicate b` holds with some value of `b`."""
    if predicate == "eq":
        return intersection(a, b)
    if predicate == "ne":
        if b.umin != b.umax:
            return a
        return union(restrict(a, "ult", b), restrict(a, "ugt", b))
    signed, gap = predicate[0] == "s", 1 if predicate[2] == "t" else 0
    (low, high), (least, most) = a.limits(signed), b.limits(signed)
    low, high = (low, most - gap) if predicate[1] == "l" else (least + gap, high)
    return intersection(a, between(a.width, low, high, signed))
