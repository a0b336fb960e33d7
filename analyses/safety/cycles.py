"""The cycles around each node of a function's graph."""

from __future__ import annotations

from dfa.graph import Edge, FlowGraph, Node


class Cycles:
    """A cycle is identified by the index of its head. Get this with `graph.derived(Cycles)`."""

    def __init__(self, graph: FlowGraph) -> None:
        self._ends = graph.ends
        self._around: list[tuple[int, ...]] = []
        for node in graph.nodes[: graph.reachable]:
            outer = self._around[-1] if self._around else ()
            outer = tuple([head for head in outer if graph.ends[head] >= node.index])
            self._around.append((*outer, node.index) if graph.ends[node.index] >= 0 else outer)

    def around(self, node: Node) -> tuple[int, ...]:
        """The cycles that contain a node, outermost first."""
        return self._around[node.index] if node.index < len(self._around) else ()

    def horizon(self, use: Node, home: int) -> int:
        """The last node from which a use can be reached without passing the definition again."""
        heads = [head for head in self.around(use) if head > home]
        return self._ends[heads[0]] if heads else use.index

    def left_by(self, edge: Edge) -> list[int]:
        """The cycles that an edge leaves, outermost first."""
        return [head for head in self.around(edge.source) if edge.target.index > self._ends[head]]

    def completed_by(self, edge: Edge) -> list[int]:
        """The cycles that an edge leaves, skips or repeats."""
        ends, target = self._ends, edge.target.index
        heads = list(self.around(edge.source))
        heads += [each.target.index for each in edge.source.outgoing]
        return [h for h in heads if 0 <= ends[h] < target or (target == h and edge.goes_back)]
