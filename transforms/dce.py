"""Removing ops, inputs, blocks and branches that nothing observable depends on."""

from __future__ import annotations

from dfa.graph import is_in_order
from dfa.ir import Operation
from dfa.passes import PassContext, scope_pass
from dfa.transforms.canonicalize.idle_branches import fix_idle_branches
from dfa.transforms.canonicalize.simplification import Simplification
from dfa.transforms.remove_dead_successor_inputs.dead_values import remove_inputs_once


@scope_pass("dce", "Remove dead ops, block arguments, blocks and branch conditions")
def dce(scope: Operation, context: PassContext) -> None:
    if not is_in_order(scope):
        return
    fix_idle_branches(scope, context)
    Simplification(scope, context.rewriter, folds=False).run()
    while remove_inputs_once(scope, context):
        Simplification(scope, context.rewriter, folds=False).run()
