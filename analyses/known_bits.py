"""The bits of each integer that are always the same."""

from __future__ import annotations

from collections.abc import Sequence

from dfa.analyses.integers import IntegerAnalysis
from dfa.arithmetic.bits import Bits
from dfa.arithmetic.bounded_bits import BoundedBits, compute_bounded
from dfa.arithmetic.intervals import Interval
from dfa.interfaces import Primitive
from dfa.lattices import BOTTOM, BitsLattice
from dfa.solver import Namer


class KnownBits(IntegerAnalysis):
    """Finds the bits of each integer that are always 0 or always 1.

    A fact is a `Bits`, which the value matches unless it is poison.
    """

    summary = "The bits of each integer that are always 0 or always 1"
    lattice = BitsLattice()

    def enclose(self, interval: Interval) -> Bits:
        return Bits.spanning(interval.width, interval.umin, interval.umax)

    def hull(self, fact: Bits) -> Interval:
        return fact.hull()

    def compute(
        self, primitive: Primitive, flags: int, predicate: str, width: int, operands: Sequence[Bits]
    ) -> object:
        """Also uses intervals and overflow flags, which can determine the leading bits."""
        both = [BoundedBits(bits.hull(), bits) for bits in operands]
        result = compute_bounded(primitive, flags, predicate, width, both)
        return BOTTOM if result is None else result.bits

    def to_json(self, fact: object, name: Namer) -> object:
        if not isinstance(fact, Bits):
            return str(fact)
        return {"width": fact.width, "zeros": fact.zeros, "ones": fact.ones}
