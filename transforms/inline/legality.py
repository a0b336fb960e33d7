"""Whether a body can take the place of a call. Each function returns the obstacle, or nothing."""

from __future__ import annotations

from dfa.interfaces import PARALLEL, SEQUENTIAL, Target, attribute_obstacle, behavior, inlining_of
from dfa.ir import (
    GRAPH_REGIONS,
    NO_TERMINATOR,
    SINGLE_BLOCK,
    Operation,
    Shape,
    SymbolTables,
    is_valid,
    nesting,
)
from dfa.limits import MAX_REGION_DEPTH
from dfa.transforms.inline.body import InlinedBody


def signature_obstacle(call: Operation, callee: Operation, caller: Operation) -> str:
    """What can be told without reading the callee's body."""
    known, function = behavior(call), behavior(callee).function
    assert known.call is not None and function is not None
    if behavior(caller).function is None or caller.parent is not callee.parent:
        return "the call is not in a function of the callee's module"
    if known.rigid_call:
        return "it is a guaranteed tail call"
    if any(operand.op is call for operand in call.operands):
        return "it is unreachable, and takes its own result"
    if function.rigid(callee.shape):
        return "the callee is variadic, or an attribute ties it to its signature"
    inputs = function.signature(callee.shape).inputs
    if (
        call.regions
        or len(callee.regions) > 1
        or len(callee.regions[0].entry.arguments) != len(inputs)
    ):
        return "the call or the callee has more than arguments and a body"
    if function.copied(callee.shape) and not inlining_of(callee).copies_arguments:
        return "an argument is passed as a copy"
    here, there = Target.of(call), Target.of(callee)
    if here.key != there.key or here.triple != there.triple:
        return "the caller and the callee differ in their target or their float mode"
    return attribute_obstacle(call.shape, known.call.callee, callee.shape, caller.shape)


def site_obstacle(
    call: Operation, body: InlinedBody, caller: Operation, symbols: SymbolTables
) -> str:
    function = behavior(body.function).function
    assert function is not None
    allocates = bool(body.fixed or body.dynamic or function.copied(body.function.shape))
    obstacle = _region_obstacle(call, body, caller, allocates) or _block_obstacle(
        call, body, caller
    )
    if obstacle:
        return obstacle
    if any(call.successors or not inlining_of(op).restores_stack for op in body.dynamic):
        return "its stack objects are dynamic, and would not be freed where it returns"
    if call.successors and not inlining_of(call).unwinds:
        return "the call is also a branch"
    if len(behavior(call).arguments) != len(call.operands) and not call.successors:
        return "the call has operands other than its arguments"
    for rules, ops in {inlining_of(call): [], **body.by_rules}.items():
        obstacle = obstacle or rules.obstacle(call, body.function, ops, symbols)
    return obstacle


def _region_obstacle(call: Operation, body: InlinedBody, caller: Operation, allocates: bool) -> str:
    owner = around = call.parent_op
    depth = nesting(body.function)
    while around is not None and around is not caller:
        known = behavior(around)
        if known.region_branch is None or known.execution not in (SEQUENTIAL, PARALLEL):
            return f"the call is inside '{around.name}', whose regions are not understood"
        if known.region_branch.sealed:
            return f"the call is inside '{around.name}', which is sealed"
        if allocates and known.execution == PARALLEL:
            return f"the iterations of '{around.name}' would share the callee's stack objects"
        around, depth = around.parent_op, depth + 1
    if depth > MAX_REGION_DEPTH // 2:
        return "regions would nest too deep"
    if caller.shape.traits & (GRAPH_REGIONS | NO_TERMINATOR):
        return "the caller's body is not ordinary control flow"
    if owner is not None and owner.shape.definition is not body.function.shape.definition:
        for op in body.ops:
            definition = op.shape.definition
            own_rule = definition.verify_op is not None and not definition.dialect.built_in
            if own_rule and op.parent_op is body.function and not behavior(op).returns:
                return f"its '{op.name}' may have to be directly inside a '{body.function.name}'"
    return ""


def _block_obstacle(call: Operation, body: InlinedBody, caller: Operation) -> str:
    owner, block = call.parent_op, call.parent
    assert owner is not None and block is not None and block.parent is not None
    if body.is_straight:
        return ""
    sure = (
        owner is caller or len(block.parent.blocks) > 1 or owner.shape.definition.dialect.built_in
    )
    if owner.shape.traits & SINGLE_BLOCK or not sure or behavior(owner).counters:
        return f"'{owner.name}' takes a single block, and the callee needs several"
    if body.returns and not (
        body.jump and is_valid(Shape.get(body.jump, call.shape.result_types, successors=1))
    ):
        return "no branch can carry its results"
    return ""
