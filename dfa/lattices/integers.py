"""Intervals and known bits as lattices. `dfa.arithmetic` has the facts, and computes with them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from dfa.arithmetic import bits, intervals
from dfa.arithmetic.bits import Bits
from dfa.arithmetic.intervals import Interval
from dfa.lattices.lattice import BOTTOM, TOP, Lattice

__all__ = ["AnyWidth", "Bits", "BitsLattice", "Interval", "IntervalLattice"]

Binary = Callable[[Any, Any], Any]


class AnyWidth(Lattice[Any]):
    """The base class of lattices whose facts describe integers of any one width.

    It adds `BOTTOM` and `TOP` to those facts. The lattice is lifted, so rules see neither.
    """

    bottom = BOTTOM
    top = TOP
    lifted = True

    def __init__(self, join: Binary, meet: Binary, widen: Binary) -> None:
        self._join = join
        self._meet = meet
        self._widen = widen

    def join(self, left: Any, right: Any) -> Any:
        if left is BOTTOM or right is BOTTOM:
            return right if left is BOTTOM else left
        if left is TOP or right is TOP or left.width != right.width:
            return TOP
        return self._join(left, right)

    def meet(self, left: Any, right: Any) -> Any:
        if left is TOP or right is TOP:
            return right if left is TOP else left
        if left is BOTTOM or right is BOTTOM or left.width != right.width:
            return BOTTOM
        return self._meet(left, right) or BOTTOM

    def widen(self, old: Any, new: Any) -> Any:
        return new if old is BOTTOM or new is TOP else self._widen(old, new)


class IntervalLattice(AnyWidth):
    """The lattice whose facts are `Interval`s. Narrowing takes the new fact as it is."""

    def __init__(self) -> None:
        super().__init__(intervals.union, intervals.intersection, intervals.widened)


class BitsLattice(AnyWidth):
    """The lattice of known bits, whose facts are `Bits`."""

    def __init__(self) -> None:
        super().__init__(bits.either, bits.both, bits.widened)
