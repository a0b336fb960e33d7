"""A quicker forward solver, for a client that asks only about definitions and uses."""

from __future__ import annotations

from dfa.graph.flow import FlowGraph
from dfa.solver.forward_narrowing import NarrowingForwardSolver
from dfa.solver.refinement import Refinements


class AtUsesSolver(NarrowingForwardSolver):
    """See `SparseForward.only_at_uses`. Most tested values have no other use."""

    def refinements(self, graph: FlowGraph) -> Refinements:
        return graph.derived(_of_reused_values)


def _of_reused_values(graph: FlowGraph) -> Refinements:
    return Refinements(graph, only_reused=True)
