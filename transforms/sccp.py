"""Replacing the values that `Constants` knows by constant ops."""

from __future__ import annotations

from dfa.analyses.constants import Constants
from dfa.graph import ConstantPool, FlowGraph, Node, ScopeCalls, is_constant, is_in_order
from dfa.interfaces import behavior, constant_for
from dfa.ir import FIXED_REGIONS, Operation, Rewriter, Shape, Value
from dfa.passes import PassContext, module_pass
from dfa.solver import SparseFacts

Known = list[tuple[Value, object]]
Replacement = tuple[Value, Shape, Node, Operation]


def find_calls(scope: Operation, context: PassContext) -> None:
    context.analyses.graph(scope).derived(ScopeCalls)


@module_pass(
    "sccp",
    "Propagate constants across regions and calls, along the edges that can run",
    splits=True,
    prepare=find_calls,
)
def sccp(root: Operation, context: PassContext) -> None:
    replace_constants(context.solve(Constants, root), context.rewriter)


def replace_constants(facts: SparseFacts[object], rewriter: Rewriter) -> None:
    found: list[Replacement] = []
    for graph in facts.graphs:
        own = _find(graph, facts.known(graph))
        if own and is_in_order(graph.scope):
            found += own
    pool = ConstantPool()
    for value, shape, node, near in found:
        if rewriter.allow(near, "replaced a value by its constant"):
            value.replace_with(pool.of_shape(node.sequential_root, shape, near))
            op = value.op
            if op is not None and behavior(op).disposable and not op.is_used:
                op.erase()


def _is_fixed(node: Node) -> bool:
    owner = node.block.parent_op
    return owner is not None and owner.shape.traits & FIXED_REGIONS != 0


def _find(graph: FlowGraph, known: Known) -> list[Replacement]:
    found: list[Replacement] = []
    for value, fact in known:
        op = value.op
        if value.first_use is None or (op and (is_constant(op) or behavior(op).rigid_call)):
            continue
        node = graph.node_fed(value) if op is None else graph.node_of(op)
        assert node is not None
        near = op or (node.incoming[0].op if node.incoming else graph.scope)
        shape = constant_for(value, fact, near)
        if shape is not None and not _is_fixed(node):
            found.append((value, shape, node, near))
    return found
