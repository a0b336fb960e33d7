"""Removing ops, inputs, blocks and branches that nothing observable depends on."""

from __future__ import annotations

from dfa.analyses.control_liveness import ControlLiveness, tested
from dfa.graph import is_in_order
from dfa.interfaces import Differs, Equals, constant_of, constant_shape
from dfa.ir import Operation
from dfa.passes import PassContext, scope_pass
from dfa.transforms.constant_pool import ConstantPool
from dfa.transforms.remove_dead_successor_inputs import remove_inputs_once
from dfa.transforms.simplification import Simplification


@scope_pass("dce", "Remove the ops, inputs, blocks and conditions that nothing depends on")
def dce(scope: Operation, context: PassContext) -> None:
    if not is_in_order(scope):
        return
    fix_idle_branches(scope, context)
    Simplification(scope, context.rewriter, folds=False).run()
    while remove_inputs_once(scope, context):
        Simplification(scope, context.rewriter, folds=False).run()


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
            edge.op.set_operand(edge.condition.operand, pool.of_shape(node.zone, shape, edge.op))
