"""`--sccp` in one of the processes that share a module's functions."""

from __future__ import annotations

from dfa.analyses.constants import Constants
from dfa.graph import FlowGraph, scopes
from dfa.graph.calls import References
from dfa.interfaces import conceal_operands
from dfa.ir import Operation, Rewriter
from dfa.solver.shared import Exchange, SharedForwardSolver
from dfa.transforms.sccp import replace_known


class SharedConstants:
    """Each process adds its own ops, then all solve together, and each replaces in its own."""

    def __init__(self, rewriter: Rewriter) -> None:
        self._rewriter = rewriter
        self._graphs: dict[Operation, list[FlowGraph]] = {}
        self._solver: SharedForwardSolver | None = None

    def add(self, op: Operation) -> None:
        self._graphs[op] = [FlowGraph(scope) for scope in scopes(op)]
        for graph in self._graphs[op]:
            # Now, while the ops are in the processor's cache.
            graph.derived(References)

    def solve(self, everywhere: list[Operation], exchange: Exchange) -> None:
        """`everywhere` has the module's scopes, as they were when the processes parted."""
        own = [graph for graphs in self._graphs.values() for graph in graphs]
        analysis = Constants()
        solver = SharedForwardSolver(
            analysis, [FlowGraph(everywhere[0]), *own], everywhere, exchange
        )
        analysis.solver = self._solver = solver
        solver.solve()

    def replace(self, op: Operation) -> None:
        assert self._solver is not None
        before, graphs = self._rewriter.count, self._graphs.pop(op)
        replace_known(graphs, self._solver.known, self._rewriter)
        for graph in graphs:
            graph.dispose()
        if self._rewriter.count != before:
            conceal_operands(op)
