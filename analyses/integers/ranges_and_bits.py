"""Ranges and known bits in one solution, which knows more than the two do apart."""

from __future__ import annotations

from collections.abc import Sequence

from dfa.analyses.integers.base import IntegerAnalysis
from dfa.arithmetic import bounded_bits
from dfa.arithmetic.bits import Bits
from dfa.arithmetic.bounded_bits import BoundedBits, compute_bounded
from dfa.arithmetic.intervals import Interval
from dfa.interfaces import Primitive
from dfa.lattices import BOTTOM, AnyWidth


class RangesAndBits(IntegerAnalysis):
    """Ranges and known bits in one analysis, which is more precise than the two apart.

    A fact is a `BoundedBits`. The value is in its `interval` and matches its `bits`, unless it is
    poison.
    """

    lattice = AnyWidth(bounded_bits.join, bounded_bits.meet, bounded_bits.widened)

    def enclose(self, interval: Interval) -> BoundedBits:
        return BoundedBits(interval, Bits.spanning(interval.width, interval.umin, interval.umax))

    def hull(self, fact: BoundedBits) -> Interval:
        return fact.interval

    def compute(
        self,
        primitive: Primitive,
        flags: int,
        predicate: str,
        width: int,
        operands: Sequence[BoundedBits],
    ) -> object:
        return compute_bounded(primitive, flags, predicate, width, list(operands)) or BOTTOM
