"""One sweep over the ops of a scope, and then one over its regions and branches."""

from __future__ import annotations

from dfa.graph import is_in_order, region_ops_in
from dfa.interfaces import behavior
from dfa.ir import Operation, Region
from dfa.passes import PassContext, scope_pass
from dfa.transforms.canonicalize.branches import count_entrances, reachable_blocks
from dfa.transforms.canonicalize.patterns import Folded
from dfa.transforms.canonicalize.simplification import Simplification
from dfa.transforms.combine.branches import drop_unwinding, form_switch, join_tests
from dfa.transforms.combine.common_code import Sinking, hoist
from dfa.transforms.combine.constant_memory import ConstantMemory
from dfa.transforms.combine.inputs import sink_into_inputs
from dfa.transforms.combine.regions import inline_blocks, to_selects
from dfa.transforms.combine.rules import combine_op
from dfa.transforms.remove_dead_successor_inputs.dead_values import remove_inputs_once


@scope_pass("combine", "Combine casts, sums, comparisons, addresses and branches into fewer ops")
def combine(scope: Operation, context: PassContext) -> None:
    if not is_in_order(scope):
        return
    rewriter, memory = context.rewriter, ConstantMemory(context.analyses)

    def rules(op: Operation) -> Folded:
        return memory.fold_load(op) or combine_op(op)

    Simplification(scope, rewriter, combine=rules).run()
    before, owners = rewriter.count, [scope]
    owners += region_ops_in(scope)
    for owner in reversed(owners):
        for region in owner.regions:
            inline_blocks(region, rewriter)
            if len(region.blocks) > 1:
                _combine_blocks(region, context)
        if owner is not scope:
            to_selects(owner, rewriter)
    if rewriter.count != before:
        remove_inputs_once(scope, context)
        Simplification(scope, rewriter, combine=rules).run()


def _combine_blocks(region: Region, context: PassContext) -> None:
    rewriter, order = context.rewriter, reachable_blocks(region)
    before = rewriter.count
    for block in order:
        if block.last is not None and behavior(block.last).call is not None:
            drop_unwinding(block.last, context)
    entrances = count_entrances(region, region.blocks)
    for block in order:
        op = block.last
        if op is not None and len(op.successors) > 1 and (entrances[block.index] or block.is_entry):
            hoist(op, entrances, context)
            while not form_switch(op, entrances, rewriter) and join_tests(op, entrances, rewriter):
                pass
    if rewriter.count != before:
        order, entrances = reachable_blocks(region), count_entrances(region, region.blocks)
    sink_into_inputs(order, region.blocks, rewriter)
    Sinking(region, entrances, context).run(order)
