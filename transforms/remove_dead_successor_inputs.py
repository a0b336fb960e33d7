"""Removing block arguments, region arguments and results that are dead or redundant."""

from __future__ import annotations

from dfa.analyses.liveness import Liveness
from dfa.graph import is_in_order
from dfa.ir import Operation
from dfa.passes import PassContext, scope_pass
from dfa.transforms.dead_values import DeadValues


@scope_pass(
    "remove-dead-successor-inputs",
    "Remove block arguments and region results that are dead, duplicate or always the same",
)
def remove_dead_successor_inputs(scope: Operation, context: PassContext) -> None:
    while is_in_order(scope) and remove_inputs_once(scope, context):
        pass


def remove_inputs_once(scope: Operation, context: PassContext) -> bool:
    """Says whether anything changed."""
    graph, before = context.analyses.graph(scope), context.rewriter.count
    if any(node.inputs and node not in graph.entries for node in graph.nodes):
        dead = DeadValues(context.analyses.local(Liveness, scope), context.rewriter)
        dead.add_inputs(graph)
        dead.decide()
        dead.apply()
    return context.rewriter.count != before
