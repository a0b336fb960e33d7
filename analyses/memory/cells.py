"""Telling the cells of one object apart by the relations between their subscripts."""

from __future__ import annotations

from typing import Final

from dfa.analyses.memory.accesses import Access, Accesses
from dfa.analyses.memory.function import FunctionMemory
from dfa.analyses.relations import Prover
from dfa.interfaces import READS, behavior
from dfa.ir import MemRefType, Operation, Value

_MOST_WRITES: Final = 32
"""That may be to the cell as far as objects and constant offsets tell. Each takes a proof."""


class Cells:
    """For one function, until it is edited."""

    def __init__(self, memory: FunctionMemory) -> None:
        self._memory = memory
        self._prover = Prover(memory.graph)
        self._accesses = Accesses(memory, self._prover.form)
        self._origins: dict[Value | None, set[object]] = {}
        """By the base, those of the writes."""
        for node in memory.graph.nodes:
            for op in node.ops:
                for position in behavior(op).writes:
                    extent = memory.extent(op, position)
                    self._origins.setdefault(extent.base, set()).add(extent.origin)

    def has_neighbours(self, op: Operation) -> bool:
        """Whether a load's or a store's base is written at a distance from it that is not constant.

        If not, a proof adds nothing to what its extent tells.
        """
        position = behavior(op).address
        origins = self._origins.get(self._memory.base(op.operands[position]))
        if origins is None or len(origins) > 1:
            return origins is not None
        return self._memory.extent(op, position).origin not in origins

    def is_unchanged(self, first: Operation, second: Operation) -> bool:
        """Whether nothing writes to the cell of a load, since an access to it that dominates it.

        Every write in between is dominated by the first op, so the cell's subscripts still have
        the same values there.
        """
        memory = self._memory
        extent = memory.touched(second, READS)[0]
        between: list[Operation] = []
        # The nearest write is usually a call or to another base, so that is looked at first.
        for most in (1, _MOST_WRITES):
            writes = [
                each for each in memory.reaching_writes(second, extent, most) if each is not None
            ]
            between = [each for each in writes if self._follows(first, each)]
            if len(writes) >= _MOST_WRITES or any(each.regions for each in writes):
                return False
            touched = [each for op in between for each in memory.touched(op)]
            if any(each.base is not extent.base or each.covers(extent) for each in touched):
                return False
        [cell] = self._accesses.of(second)
        return all(self._misses(each, cell) for op in between for each in self._accesses.of(op))

    def _follows(self, first: Operation, other: Operation) -> bool:
        graph = self._memory.graph
        above, below = graph.node_of(first), graph.node_of(other)
        if above is below:
            return first.is_before(other)
        return graph.dominators.dominates(above.index, below.index)

    def _misses(self, write: Access, cell: Access) -> bool:
        prover, op, base = self._prover, write.op, cell.extent.base
        for one in write.subscripts:
            for other in cell.subscripts:
                type = one.array.type
                # Under another layout, different subscripts may name one element.
                plain = isinstance(type, MemRefType) and type.layout is None
                if one.array is other.array and plain and {*one.sizes, *other.sizes} == {1}:
                    same = [a.equals(b) for a, b in zip(one.first, other.first, strict=True)]
                    return not prover.is_possible(same, op)
        if write.offset is None or cell.offset is None or write.size is None or cell.size is None:
            return False
        width = 0 if base is None else self._memory.target.offset_width(base.type)
        if not width:
            return False
        distance = prover.wrapped(write.offset - cell.offset, width, op)
        return not prover.is_possible([distance > -write.size, distance < cell.size], op)
