"""Replacing the values that `Constants` knows by constant ops."""

from __future__ import annotations

from collections.abc import Callable

from dfa.analyses.constants import Constants
from dfa.graph import FlowGraph, Node, is_in_order, scopes
from dfa.graph.calls import References
from dfa.interfaces import behavior, conceal_operands, constant_shape
from dfa.ir import Operation, Rewriter, Shape, Value
from dfa.passes import PassContext, module_pass
from dfa.solver import SparseFacts
from dfa.solver.shared import Exchange, SharedForwardSolver
from dfa.transforms.constant_pool import ConstantPool, is_constant

Known = list[tuple[Value, object]]
Replacement = tuple[Value, Shape, Node, Operation]


@module_pass("sccp", "Propagate constants across regions and calls, along the edges that can run")
def sccp(root: Operation, context: PassContext) -> None:
    replace_constants(context.analyses.get(Constants, root), context.rewriter)


class SharedConstants:
    """`sccp` in one of the processes that share a module's functions.

    Each adds its own isolated ops, then all solve together, and then each replaces in its own.
    """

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
        _replace(graphs, self._solver.known, self._rewriter)
        for graph in graphs:
            graph.dispose()
        if self._rewriter.count != before:
            conceal_operands(op)


def replace_constants(facts: SparseFacts[object], rewriter: Rewriter) -> None:
    _replace(facts.graphs, facts.known, rewriter)


def _replace(
    graphs: list[FlowGraph], known: Callable[[FlowGraph], Known], rewriter: Rewriter
) -> None:
    found: list[Replacement] = []
    for graph in graphs:
        own = _find(graph, known(graph))
        if own and is_in_order(graph.scope):
            found += own
    pool = ConstantPool()
    for value, shape, node, near in found:
        if rewriter.allow(near, "replaced a value by its constant"):
            value.replace_with(pool.of_shape(node.zone, shape, near))
            op = value.op
            if op is not None and behavior(op).disposable and not op.is_used:
                op.erase()


def _find(graph: FlowGraph, known: Known) -> list[Replacement]:
    found: list[Replacement] = []
    for value, fact in known:
        op = value.op
        if value.first_use is None or (op and (is_constant(op) or behavior(op).rigid_call)):
            continue
        node = graph.node_fed(value) if op is None else graph.node_of(op)
        assert node is not None
        near = op or (node.incoming[0].op if node.incoming else graph.scope)
        shape = constant_shape(near.shape.definition.dialect, fact, value.type)
        if shape is not None:
            found.append((value, shape, node, near))
    return found
