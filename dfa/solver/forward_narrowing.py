"""Narrowing a sparse forward solution, which recovers some of what widening lost."""

from __future__ import annotations

from typing import cast

from dfa.graph.flow import Edge, Node
from dfa.ir.nodes import Operation, Value
from dfa.solver.calls import Context, Site
from dfa.solver.sparse_forward import DONE, UNREACHED, SparseForwardSolver


class NarrowingForwardSolver(SparseForwardSolver):
    def sweep_down(self, sweep: int) -> bool:
        for reader in self._far.take_outdated():
            if isinstance(reader, Operation):
                self._revisit(reader, -1, self.program.graph_of(reader.parent))
        graphs = self.program.graphs
        for graph in graphs if sweep % 2 else graphs[::-1]:
            if graph.entries and self.reaches(graph.entries[0]):
                if graph.entries[0] in self._unsettled:
                    self._narrow_arguments(self.calls.contexts[graph])
                self._focus(graph)
                for node in graph.nodes:
                    if node in self._unsettled:
                        self._narrow_node(node)
                self._narrow_results(self.calls.contexts[graph])
        fell, self._fell = self._fell, False
        return fell

    def _narrow(self, value: Value, incoming: list[object]) -> None:
        old, new = self.fact(value), self.bottom
        for fact in incoming:
            new = self.join(new, fact)
        new = self.fall(old, new)
        if new is not old:
            self._change(value, new)

    def _narrow_node(self, node: Node) -> None:
        edges = [edge for edge in node.incoming if edge in self._taken]
        if (
            node.incoming
            and all(edge.goes_back for edge in edges)
            and self._is_cut_off(node, edges)
        ):
            self._status[self._base + node.index] = UNREACHED
            for edge in node.outgoing:
                self._drop(edge)
        if not self.reaches(node):
            return
        for input in node.inputs if edges else []:
            self._narrow(input, [self._carried(edge, input) for edge in edges])
        self._unsettled.discard(node)
        stop = self._waiting.get(node)
        for op in node.ops:
            if op is stop:
                return
            self._run(op, node)

    def _is_cut_off(self, node: Node, edges: list[Edge]) -> bool:
        """Whether these edges into a node come only from what it dominates."""
        return self.reaches(node) and all(
            node.graph.dominators.dominates(node.index, edge.source.index) for edge in edges
        )

    def _callers(self, context: Context) -> list[Site]:
        return [site for site in context.sites if site.caller.solver.runs(site.op)]

    def _narrow_arguments(self, context: Context) -> None:
        incoming: list[list[object]] = []
        for site in [] if context.is_open else self._callers(context):
            caller = cast(SparseForwardSolver, site.caller.solver)
            caller._focus(site.caller.graph)
            incoming.append(caller._arguments(site))
        self._focus(context.graph)
        for input in context.graph.entries[0].inputs if incoming else []:
            self._narrow(input, [each[input.index] for each in incoming])

    def _narrow_results(self, context: Context) -> None:
        returned = context.returned
        if not returned:
            return
        joined, receivers = [self.bottom] * len(returned), self._receivers(context.procedure) or []
        for node in context.procedure.exits:
            if self._status[self._base + node.index] == DONE and node.block.last is not None:
                joined = self.join_each(joined, self._results(node.block.last, receivers))
        narrow = [self.fall(old, joined[at]) for at, old in enumerate(returned)]
        if narrow != returned:
            self._fell = True
            self.calls.hand_back(context, narrow)
