"""Putting a copy of a body in the place of a call."""

from __future__ import annotations

from dfa.graph import branch_links
from dfa.interfaces import Inlining, behavior, inlining_of
from dfa.ir import Block, Builder, Operation, SymbolTables, Value, called_from, clone, split_block
from dfa.transforms.inline.body import InlinedBody


def splice(call: Operation, callee: Operation, caller: Operation, symbols: SymbolTables) -> None:
    """New blocks go to the end of the call's region."""
    body = InlinedBody(clone(callee))
    for op in body.ops:
        op.location = called_from(op.location, call.location)
    for block in [block for op in [body.function, *body.ops] for block in op.blocks]:
        for argument in block.arguments:
            argument.location = called_from(argument.location, call.location)
    start = Builder(caller.regions[0].entry, caller.regions[0].entry.first, call)
    for argument, given in zip(
        body.blocks[0].arguments, _arguments(call, callee, start), strict=True
    ):
        argument.replace_with(given)
    objects = _hoist(body, start)
    dynamic = {inlining_of(op) for op in body.dynamic}
    entered = {
        rules: rules.enter(Builder.before(call), own, rules in dynamic)
        for rules, own in objects.items()
    }
    results = [] if body.is_straight else _insert_blocks(body, call)
    for op in body.blocks[0].ops[:-1] if body.is_straight else []:
        Builder.before(call).block.insert(op, call)
    for rules, own in objects.items():
        rules.leave(Builder.before(call), own, entered[rules])
    for rules, ops in {inlining_of(call): [], **body.by_rules}.items():
        rules.adapt(call, callee, [op for op in ops if op.parent is not None], symbols)
    branch = behavior(call).branch
    if branch is not None:
        passed = branch_links(call.shape)[0].operands(call)
        Builder.after(call).create(branch.jump, passed, successors=call.successors[:1])
    # `adapt` may have replaced what is returned, and the return's operands follow that.
    call.replace_with(list(body.returns[0].operands) if body.is_straight else results)
    if body.is_straight:
        body.returns[0].erase()


def _arguments(call: Operation, callee: Operation, start: Builder) -> list[Value]:
    function = behavior(callee).function
    assert function is not None
    given = [call.operands[at] for at in behavior(call).arguments]
    for at in function.copied(callee.shape):
        argument = callee.regions[0].entry.arguments[at]
        given[at] = inlining_of(callee).copy_argument(
            start, Builder.before(call), argument, given[at]
        )
    return given


def _hoist(body: InlinedBody, start: Builder) -> dict[Inlining, list[Value]]:
    """Objects that stayed where they are would pile up if the call is in a loop."""
    objects: dict[Inlining, list[Value]] = {rules: [] for rules in body.by_rules}
    first = start.block.first
    for op in body.fixed:
        for at, operand in enumerate(op.operands):
            assert operand.op is not None
            constant = clone(operand.op)
            start.block.insert(constant, first)
            op.set_operand(at, constant.result)
        start.block.insert(op, first)
        objects[inlining_of(op)].append(op.results[0])
    return objects


def _insert_blocks(body: InlinedBody, call: Operation) -> list[Value]:
    """The call starts a new block, to which each return jumps."""
    head = call.parent
    assert head is not None and head.parent is not None
    blocks: list[Block] = body.function.regions[0].take_blocks()
    for block in blocks[1:]:
        head.parent.append(block)
    tail = split_block(call)
    for op in blocks[0].ops:
        head.append(op)
    for op in body.returns:
        Builder.before(op).create(body.jump, op.operands, successors=[tail])
        op.erase()
    return tail.add_arguments(call.shape.result_types)
