"""Inputs that are only another name for some value."""

from __future__ import annotations

from heapq import heappop, heappush

from dfa.graph import FlowGraph, Node
from dfa.ir import Value


class RedundantInputs:
    """`originals` maps an input to a value that is in scope there and always equals it.

    Either every edge feeds the input that one value, or the input has a twin that every edge
    feeds alike. It starts from the hope that each input is a copy, so that whole cycles of
    copies are found; once an input has met two values it stands for itself.

    It cannot run on the solver: its facts form no lattice. An input that gives up becomes the new
    original of those that copy it, which is a move sideways and no rise.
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
        """Of these inputs of a node, each that is fed just like an earlier one, with that one."""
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
