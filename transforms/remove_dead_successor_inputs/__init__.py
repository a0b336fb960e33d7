"""Removing block arguments, region arguments and results that are dead or redundant."""

from __future__ import annotations

from dfa.graph import is_in_order
from dfa.ir import Operation
from dfa.passes import PassContext, scope_pass
from dfa.transforms.remove_dead_successor_inputs.dead_values import remove_inputs_once


@scope_pass(
    "remove-dead-successor-inputs",
    "Remove block arguments and region results that are dead, duplicate or always the same",
)
def remove_dead_successor_inputs(scope: Operation, context: PassContext) -> None:
    while is_in_order(scope) and remove_inputs_once(scope, context):
        pass
