"""Finds the block arguments and region results that are only copies of another value."""

from __future__ import annotations

from heapq import heappop, heappush

from dfa.graph import FlowGraph, Node
from dfa.ir import Value


class RedundantInputs:
    """Finds the block arguments and region results that always equal another value.

    `originals` maps each such input to an equal value that is in scope there. Either every edge
    feeds the input that one value, or every edge feeds it and an earlier input alike. The search is
    optimistic, so that whole cycles of copies are found: an input is assumed to be a copy until it
    has received two different values.

    It does not use the solver, because its facts do not form a lattice. An input that turns out not
    to be a copy becomes the new original of the inputs that copy it, which is not a move up in any
    order.
    """

    def __init__(self, graph: FlowGraph) -> None:
        self._graph = graph
        self._sources: dict[Value, Value] = {}
        self._inputs: list[tuple[Node, Value]] = []
        for node in graph.nodes[: graph.reachable]:
            if node.incoming:
                for input in node.inputs:
                    self._inputs.append((node, input))
        self._numbers = {input: at for at, (_, input) in enumerate(self._inputs)}
        self._solve()
        self.originals = {k: v for k, v in self._sources.items() if k is not v}

    def _solve(self) -> None:
        readers: dict[Value, list[int]] = {}
        waiting = [True] * len(self._inputs)
        heap = list(range(len(self._inputs)))
        while heap:
            at = heappop(heap)
            waiting[at] = False
            node, input = self._inputs[at]
            old = self._sources.get(input)
            if old is input:
                continue
            if old is None:
                for edge in node.incoming:
                    given = edge.value_for(input)
                    if given is not None and given in self._numbers:
                        readers.setdefault(given, []).append(at)
            new = self._only_source(node, input)
            if new is not old:
                self._sources[input] = new
                for reader in readers.get(input, []):
                    if not waiting[reader]:
                        waiting[reader] = True
                        heappush(heap, reader)

    def _only_source(self, node: Node, input: Value) -> Value:
        only = None
        for edge in node.incoming:
            given = edge.value_for(input)
            if given is None:
                return input
            fed = self._sources.get(given) if given in self._numbers else given
            if fed is None or fed is input or edge.source.index >= self._graph.reachable:
                continue
            home = fed.block
            hidden = (
                edge.leaves_region and home is not None and home.parent is edge.source.block.parent
            )
            if hidden or (only is not None and fed is not only):
                return input
            only = fed
        return only or input

    def twins(self, node: Node, inputs: list[Value]) -> dict[Value, Value]:
        """Maps each of these inputs that is fed exactly like an earlier one to that one."""
        firsts: dict[tuple[Value, ...], Value] = {}
        twins = {}
        edges = [edge for edge in node.incoming if edge.source.index < self._graph.reachable]
        for input in inputs if edges else []:
            if all(input.index >= edge.first for edge in edges):
                operands = [edge.op.operands[edge.operand_for(input)] for edge in edges]
                key = tuple([self.originals.get(operand, operand) for operand in operands])
                if firsts.setdefault(key, input) is not input:
                    twins[input] = firsts[key]
        return twins
