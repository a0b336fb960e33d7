"""Which writes no later op can read."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from dfa.analyses.memory.extents import Extent, ExtentIndex
from dfa.analyses.memory.function import FunctionMemory
from dfa.analyses.memory.points_to import is_allocated, symbol_of
from dfa.analyses.memory.summaries import returning_nodes
from dfa.analyses.memory.writes import candidate_writes, is_popped, is_private
from dfa.graph import Edge, FlowGraph, Node
from dfa.interfaces import DESCRIBE, MARK, OBSERVABLE, READS, TRAPS, behavior
from dfa.ir import Operation, Value
from dfa.lattices import Bitset, MustBits, bit_field, with_bit, without_bits
from dfa.solver import AnalysisCache, DenseBackward, rule


def dead_writes(memory: FunctionMemory, analyses: AnalysisCache) -> list[Operation]:
    """Returns the plain stores, fills and copies that are never read, except by each other."""
    writes = candidate_writes(memory)
    if not writes:
        return []
    analysis = _DeadCells(memory, writes)
    facts = analyses.local(analysis, memory.graph.scope)
    return [op for op in analysis.cells if analysis.is_dead(op, facts.after(op))]


class _DeadCells(DenseBackward[Any]):
    """A *cell* is an extent that is written, and has a bit for each of its objects. If those are
    set, nothing that the cell now holds is read later."""

    lattice: Any = MustBits()
    interprocedural = False
    reachability = None
    gen_kill = True

    def __init__(self, memory: FunctionMemory, writes: dict[Operation, Extent]) -> None:
        self._memory = memory
        self.cells: dict[Operation, int] = {}
        numbers: dict[object, int] = {}
        extents: list[Extent] = []
        for op, extent in writes.items():
            self.cells[op] = numbers.setdefault(extent.key, len(extents))
            extents += [extent] * (self.cells[op] == len(extents))
        self._index = ExtentIndex(extents)
        self._bits: list[list[int]] = [[] for _ in extents]
        self._anchored: dict[Value, list[int]] = {}
        self._private: Bitset = 0
        self._popped: Bitset = 0
        for bit, number in enumerate(self._index.entries):
            extent = extents[number]
            self._bits[number].append(bit)
            for anchor in dict.fromkeys(extent.anchors):
                if symbol_of(anchor) is None:
                    self._anchored.setdefault(anchor, []).append(bit)
            if is_private(extent):
                self._private = with_bit(self._private, bit)
            if is_popped(extent):
                self._popped = with_bit(self._popped, bit)
        self._returning = returning_nodes(memory.graph)
        self._relevant = [self._touching(node) for node in memory.graph.nodes]

    def is_dead(self, write: Operation, after: Bitset) -> bool:
        return all(bit_field(after, bit) for bit in self._bits[self.cells[write]])

    def boundary(self, graph: FlowGraph) -> Bitset:
        return self._private

    def relevant(self, node: Node) -> list[Operation]:
        return self._relevant[node.index]

    def _touching(self, node: Node) -> list[Operation]:
        anchored = self._anchored.keys()
        return [
            op
            for op in node.ops
            if behavior(op).effects & ~TRAPS
            or behavior(op).returns
            or not anchored.isdisjoint(op.results)
        ]

    def along(self, edge: Edge, dead: Bitset) -> Bitset:
        """Other threads may look in a region that is not sequential, or in an endless loop."""
        target, owner = edge.target, edge.target.owner
        if edge.foreign or (edge.goes_back and not self._returning[target.index]):
            dead &= self._private
        if owner is not None:
            dead = self._read(owner, dead)
        return self._define(target.inputs, dead)

    @rule(Operation)
    def step(self, op: Operation, dead: Bitset) -> Bitset:
        known, memory = behavior(op), self._memory
        if known.returns and not known.effects:
            return dead | self._popped if op.parent_op is memory.graph.scope else 0
        if op in self.cells:
            if self.is_dead(op, dead):
                return dead
            extent = memory.extent(op, known.address)
            covered = [range(*span) for span in self._index.covered(extent)]
            for bits in [*covered, self._bits[self.cells[op]] if extent.covers(extent) else []]:
                dead = _with_bits(dead, bits)
        elif not op.regions and not known.effects & READS:
            for position in known.writes if known.kind == MARK else known.frees:
                if is_allocated(op.operands[position]):
                    dead = _with_bits(dead, self._anchored.get(op.operands[position], []))
        return self._read(op, self._define(op.results, dead))

    def _define(self, values: list[Value], dead: Bitset) -> Bitset:
        """Before an anchor is defined again, its cells are other places, and any op may read those.

        But the last object that an allocation made is out of reach, if nothing kept its address.
        """
        for value in values:
            bits = self._anchored.get(value, [])
            uses = self._memory.uses(value) if bits and is_allocated(value) else None
            if uses is not None and not uses.fate and not uses.merges:
                dead = _with_bits(dead, bits)
                continue
            for bit in bits:
                dead = without_bits(dead, bit)
        return dead

    def _read(self, op: Operation, dead: Bitset) -> Bitset:
        """An op that may stop the program shows all the memory that has escaped."""
        if not dead:
            return dead
        memory, kind = self._memory, behavior(op).kind
        extents = memory.touched(op, READS)
        if memory.effects(op) & OBSERVABLE and kind != MARK and kind != DESCRIBE:
            extents.append(memory.everything)
        for extent in extents:
            for low, high in self._index.overlapping(extent):
                dead = without_bits(dead, low, high - low)
        return dead


def _with_bits(bits: Bitset, numbers: Sequence[int]) -> Bitset:
    for number in numbers:
        bits = with_bit(bits, number)
    return bits
