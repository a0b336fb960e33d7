"""An interval and known bits together, each sharpened by the other: a reduced product."""

from __future__ import annotations

from dfa.arithmetic import bits as known
from dfa.arithmetic import intervals
from dfa.arithmetic.bits import Bits
from dfa.arithmetic.intervals import Interval
from dfa.arithmetic.on_bits import compute_bits
from dfa.arithmetic.on_intervals import compute_interval
from dfa.interfaces.primitives import Primitive


class BoundedBits:
    """The bit patterns that are in `interval` and also match the known `bits`."""

    __slots__ = ("bits", "constant", "interval", "width")

    def __init__(self, interval: Interval, bits: Bits) -> None:
        self.interval = interval
        self.bits = bits
        self.width = bits.width
        self.constant: int | None = interval.umin if interval.umin == interval.umax else None

    def __reduce__(self) -> tuple[object, ...]:
        return BoundedBits, (self.interval, self.bits)

    def __contains__(self, pattern: int) -> bool:
        return pattern in self.interval and pattern in self.bits

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, BoundedBits):
            return False
        return self.interval == other.interval and self.bits == other.bits

    def __hash__(self) -> int:
        return hash((self.interval, self.bits))

    def __repr__(self) -> str:
        return f"{self.interval!r} {self.bits!r}"


def reduced(interval: Interval | None, bits: Bits | None) -> BoundedBits | None:
    """Combines an interval and known bits, and makes each more precise by the other.

    It returns None if it finds that they contradict each other.
    """
    if interval is None or bits is None:
        return None
    if bits.unknown != (1 << bits.width) - 1:
        interval = intervals.intersection(interval, bits.hull())
        if interval is None:
            return None
    bits = known.both(bits, Bits.spanning(bits.width, interval.umin, interval.umax))
    if bits is None:
        return None
    return BoundedBits(interval if bits.unknown else bits.hull(), bits)


def compute_bounded(
    primitive: Primitive, flags: int, predicate: str, width: int, operands: list[BoundedBits]
) -> BoundedBits | None:
    """Returns the fact for a primitive's result of `width` bits, unless that is poison.

    It returns None if the result is always poison.
    """
    interval = compute_interval(primitive, flags, predicate, width, [x.interval for x in operands])
    return reduced(interval, compute_bits(primitive, predicate, width, [x.bits for x in operands]))


def join(left: BoundedBits, right: BoundedBits) -> BoundedBits:
    """Returns the join. Like a widening it is not reduced, since that could prevent termination."""
    interval = intervals.union(left.interval, right.interval) or left.interval
    bits = known.either(left.bits, right.bits)
    if interval is left.interval and bits is left.bits:
        return left
    return BoundedBits(interval, bits)


def meet(left: BoundedBits, right: BoundedBits) -> BoundedBits | None:
    """Returns the reduced meet, or None if it is found to be empty."""
    interval = intervals.intersection(left.interval, right.interval)
    return reduced(interval, known.both(left.bits, right.bits))


def widened(old: BoundedBits, new: BoundedBits) -> BoundedBits:
    """Widens the interval and the known bits separately."""
    interval = intervals.widened(old.interval, new.interval)
    return BoundedBits(interval, known.widened(old.bits, new.bits))
