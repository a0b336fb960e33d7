"""The signed and unsigned range of each integer."""

from __future__ import annotations

from collections.abc import Sequence

from dfa.analyses.integers import IntegerAnalysis
from dfa.arithmetic.on_intervals import compute_interval
from dfa.interfaces import Primitive
from dfa.lattices import BOTTOM, Interval, IntervalLattice
from dfa.solver import Namer


class Ranges(IntegerAnalysis):
    """Finds the signed and the unsigned range of each integer.

    A fact is an `Interval`, which contains the value unless it is poison. An op with `nsw` or `nuw`
    gives poison on overflow, and any other op wraps around.
    """

    summary = "The signed and unsigned range of each integer"
    lattice = IntervalLattice()

    def enclose(self, interval: Interval) -> Interval:
        return interval

    def hull(self, fact: Interval) -> Interval:
        return fact

    def compute(
        self,
        primitive: Primitive,
        flags: int,
        predicate: str,
        width: int,
        operands: Sequence[Interval],
    ) -> object:
        return compute_interval(primitive, flags, predicate, width, list(operands)) or BOTTOM

    def to_json(self, fact: object, name: Namer) -> object:
        if not isinstance(fact, Interval):
            return str(fact)
        return {"smin": fact.smin, "smax": fact.smax, "umin": fact.umin, "umax": fact.umax}
