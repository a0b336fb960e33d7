"""Branches on which nothing observable depends."""

from __future__ import annotations

from dfa.analyses.control_liveness import ControlLiveness, tested
from dfa.graph import ConstantPool
from dfa.interfaces import Differs, Equals, constant_of, constant_shape
from dfa.ir import Operation
from dfa.passes import PassContext


def fix_idle_branches(scope: Operation, context: PassContext) -> None:
    """Where it does not matter which way a branch goes, it tests a constant instead."""
    graph = context.analyses.graph(scope)
    if not graph.conditional:
        return
    live = context.analyses.local(ControlLiveness, scope)
    idle = []
    for node in graph.nodes[: graph.reachable]:
        value = tested(node)
        if value is not None and not live[value] and constant_of(value) is None:
            idle.append((node, value))
    pool = ConstantPool()
    for node, value in idle:
        edge = node.outgoing[0]
        shape = constant_shape(edge.op.shape.definition.dialect, 0, value.type)
        assert isinstance(edge.condition, (Equals, Differs))
        if shape is not None and context.rewriter.allow(edge.op, "fixed a branch that is idle"):
            edge.op.set_operand(
                edge.condition.operand, pool.of_shape(node.sequential_root, shape, edge.op)
            )
