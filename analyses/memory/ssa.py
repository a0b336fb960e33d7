"""Memory SSA (Novillo, "Memory SSA: a unified approach for sparsely representing memory
operations"), with a partition of memory that follows the questions.

An `ExtentIndex` orders a function's writes so that those which may overlap an extent are a few
ranges. Each range is cut into aligned blocks, as in a segment tree, and each block is one variable
that is put into SSA form when it is first needed. So finding the write or the merge that last
changed an extent takes a logarithmic number of searches, however many other writes lie between.

A *position* is a node's number in the dominator tree's preorder, and then a place in that node. A
*version* is the position of a write or of a merge, or `ENTRY`.
"""

from __future__ import annotations

from bisect import bisect_right
from typing import Final

from dfa.analyses.memory.extents import Extent, ExtentIndex
from dfa.graph import FlowGraph, Node
from dfa.ir import Operation, Value

ENTRY: Final = -1
_SHIFT: Final = 28
_BOTTOM: Final = (1 << _SHIFT) - 1
_OWNER: Final = 1
"""Where an op with regions has effects of its own, between and after them. A merge is at 0."""


class Positions:
    """Get them with `graph.derived(Positions)`. They are for reachable nodes."""

    def __init__(self, graph: FlowGraph) -> None:
        self._graph = graph
        dominators = graph.dominators
        self._numbers = dominators.number
        self._preorder = dominators.preorder
        self.frontiers = dominators.frontiers()
        self._ends = list(range(1, len(self._preorder) + 1))
        for index in reversed(self._preorder):
            if dominators.parent[index] >= 0:
                above = self._numbers[dominators.parent[index]]
                self._ends[above] = max(self._ends[above], self._ends[self._numbers[index]])

    def top(self, node: Node) -> int:
        return self._numbers[node.index] << _SHIFT

    def of_owner(self, node: Node) -> int:
        return self.top(node) + _OWNER

    def bottom(self, node: Node) -> int:
        return self.top(node) + _BOTTOM

    def of(self, op: Operation, node: Node) -> int:
        node.block.number()
        return self.top(node) + _OWNER + 1 + op.order

    def of_definition(self, value: Value) -> int:
        node = self._graph.node_fed(value)
        if node is not None:
            return self.top(node)
        assert value.op is not None
        return self.of(value.op, self._graph.node_of(value.op))

    def node(self, position: int) -> Node:
        return self._graph.nodes[self._preorder[position >> _SHIFT]]

    def end(self, position: int) -> int:
        """The first later position that it does not dominate."""
        return self._ends[position >> _SHIFT] << _SHIFT

    def with_merges(self, writes: list[int]) -> list[int]:
        """Adds the iterated dominance frontier, and sorts."""
        pending = list({self._preorder[write >> _SHIFT] for write in writes})
        merges: set[int] = set()
        while pending:
            for join in self.frontiers[pending.pop()]:
                if join not in merges:
                    merges.add(join)
                    pending.append(join)
        return sorted(writes + [self._numbers[join] << _SHIFT for join in merges])


class MemoryVariable:
    """Some writes in SSA form: `versions[n]` is the current one from `starts[n]` on."""

    __slots__ = ("starts", "versions")

    def __init__(self, writes: list[int], positions: Positions) -> None:
        self.starts = [ENTRY]
        self.versions = [ENTRY]
        dominating = [ENTRY]
        for version in [*positions.with_merges(writes), 1 << 2 * _SHIFT]:
            while len(dominating) > 1 and positions.end(dominating[-1]) <= version:
                self.starts.append(positions.end(dominating.pop()))
                self.versions.append(dominating[-1])
            dominating.append(version)
            self.starts.append(version + 1)
            self.versions.append(version)

    def version(self, position: int) -> int:
        return self.versions[bisect_right(self.starts, position) - 1]


class MemorySSA:
    """The SSA form of some writes, each given as its position and an extent that it may change."""

    def __init__(self, positions: Positions, places: list[int], extents: list[Extent]) -> None:
        self._positions = positions
        self._index = ExtentIndex(extents)
        self._places = [places[number] for number in self._index.entries]
        self._variables: dict[int, MemoryVariable] = {}

    def version(self, extent: Extent, position: int, enough: int = 1 << 2 * _SHIFT) -> int:
        """The nearest write or merge that dominates a position and may change an extent.

        Any such version that is later than `enough` may be given instead.
        """
        latest = ENTRY
        for low, high in self._index.overlapping(extent):
            while low < high:
                size = 1 << (high - low).bit_length() - 1
                size = min(size, low & -low) if low else size
                variable = self._variables.get(2 * low + size)
                if variable is None:
                    variable = MemoryVariable(self._places[low : low + size], self._positions)
                    self._variables[2 * low + size] = variable
                latest = max(latest, variable.version(position))
                if latest > enough:
                    return latest
                low += size
        return latest
