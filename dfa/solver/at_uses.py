"""A quicker forward solver, for a client that asks only about definitions and uses."""

from __future__ import annotations

from dfa.graph.flow import FlowGraph
from dfa.solver.forward_narrowing import NarrowingForwardSolver
from dfa.solver.refinement import Refinements


class AtUsesSolver(NarrowingForwardSolver):
    """It assumes nothing of a value whose one use is the test itself, which most tested values are.

    So the analysis should decide edges with `feasible`. It has no contexts and no `why`.
    """

    def refinements(self, graph: FlowGraph) -> Refinements:
        return graph.derived(_of_reused_values)


def _of_reused_values(graph: FlowGraph) -> Refinements:
    return Refinements(graph, only_reused=True)
