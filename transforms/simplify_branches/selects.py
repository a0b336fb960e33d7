"""Removing branches between blocks. The blocks that this leaves over are for `--canonicalize`.

A select tells the analyses less than a branch does, so this is best done after they have run.
"""

from __future__ import annotations

from typing import Final

from dfa.graph import Link, branch_links, is_in_order, region_ops_in
from dfa.interfaces import (
    VIEW,
    Add,
    And,
    Compare,
    ExtS,
    ExtU,
    FNeg,
    Mul,
    Or,
    PointerLike,
    Select,
    Shl,
    ShrS,
    ShrU,
    Sub,
    Trunc,
    Xor,
    behavior,
    fallback_dialect,
    primitive_op,
)
from dfa.ir import (
    I1,
    Block,
    Builder,
    Operation,
    Rewriter,
    Shape,
    Value,
    bit_width,
    is_valid,
)
from dfa.passes import PassContext, scope_pass
from dfa.transforms.canonicalize.branches import (
    Route,
    boolean_operand,
    count_entrances,
    plain_jump,
    reachable_blocks,
    replace_by_jump,
    reroute,
)
from dfa.transforms.canonicalize.folds import negation_of
from dfa.transforms.simplify_branches.jump_threading import thread_jumps

_CHEAP: Final = (
    Add,
    And,
    Compare,
    ExtS,
    ExtU,
    FNeg,
    Mul,
    Or,
    Select,
    Shl,
    ShrS,
    ShrU,
    Sub,
    Trunc,
    Xor,
)
_MOST_SPECULATED: Final = 2
"""Ops in one arm."""
_MOST_SELECTS: Final = 2


@scope_pass("simplify-branches", "Thread jumps, and turn small branches into selects")
def simplify_branches(scope: Operation, context: PassContext) -> None:
    owners = [scope]
    owners += region_ops_in(scope)
    regions = [region for owner in owners for region in owner.regions if len(region.blocks) > 1]
    for region in regions if regions and is_in_order(scope) else []:
        order = reachable_blocks(region)
        if thread_jumps(order, context.rewriter):
            order = reachable_blocks(region)
        entrances = count_entrances(region, region.blocks)
        for block in order:
            if block.last is not None and _is_plain_choice(block.last):
                _simplify_choice(block.last, entrances, context.rewriter)


def _is_plain_choice(op: Operation) -> bool:
    """Whether it picks one of two blocks by a boolean, and carries no weights or annotations."""
    return boolean_operand(op) >= 0 and len(op.shape.properties) <= int(
        op.shape.definition.segmented
    )


def _simplify_choice(op: Operation, entrances: list[int], rewriter: Rewriter) -> None:
    links, tested = branch_links(op.shape), boolean_operand(op)
    for at in (0, 1):
        if _is_undefined(op.successors[at]):
            if rewriter.allow(op, "removed an edge to undefined behaviour"):
                replace_by_jump(op, op.successors[1 - at], links[1 - at].operands(op))
            return
    if _convert(op, op.operands[tested], entrances, rewriter):
        return
    positive = negation_of(op.operands[tested])
    if positive is not None and rewriter.allow(op, "swapped the successors of a negated test"):
        op.set_operand(tested, positive)
        reroute(op, {1 - at: (op.successors[at], links[at].operands(op)) for at in (0, 1)})


def _is_undefined(block: Block) -> bool:
    halts = None if block.first is None else behavior(block.first).halts
    return halts is not None and halts.unreachable


def _arm(op: Operation, at: int, link: Link, entrances: list[int]) -> tuple[list[Operation], Route]:
    """The ops that could run before the branch, and where its edge leads after them."""
    block = op.successors[at]
    jump = block.last
    if (
        jump is not None
        and entrances[block.index] == 1
        and not block.arguments
        and plain_jump(jump)
    ):
        ops = block.ops[:-1]
        if len(ops) <= _MOST_SPECULATED and all(_can_speculate(each) for each in ops):
            return ops, (jump.successors[0], jump.operands)
    return [], (block, link.operands(op))


def _can_speculate(op: Operation) -> bool:
    known = behavior(op)
    if known.effects or len(op.results) != 1:
        return False
    is_address = known.kind == VIEW and isinstance(op.results[0].type, PointerLike)
    return is_address or known.primitive in _CHEAP


def _select(op: Operation, value: Value) -> Shape | None:
    """A select of scalars, in the branch's dialect if that has one."""
    definition = primitive_op(op.shape.definition.dialect, Select)
    if definition is None and bit_width(value.type):
        definition = primitive_op(fallback_dialect(), Select)
    if definition is None or not (bit_width(value.type) or isinstance(value.type, PointerLike)):
        return None
    shape = Shape.get(definition, [I1, value.type, value.type], [value.type])
    return shape if is_valid(shape) else None


def _convert(op: Operation, condition: Value, entrances: list[int], rewriter: Rewriter) -> bool:
    """Makes a diamond or a triangle a jump, with a select for each value on which they differ."""
    links = branch_links(op.shape)
    ops, (target, chosen) = _arm(op, 0, links[0], entrances)
    other_ops, (other_target, others) = _arm(op, 1, links[1], entrances)
    if target is not other_target:
        return False
    selects = {at: _select(op, v) for at, v in enumerate(chosen) if v is not others[at]}
    if len(selects) > _MOST_SELECTS or None in selects.values():
        return False
    if not rewriter.allow(op, "turned a branch into selects"):
        return False
    builder, values = Builder.before(op), list(chosen)
    for each in ops + other_ops:
        builder.insert(each)
    for at, shape in selects.items():
        assert shape is not None
        values[at] = builder.insert(Operation(shape, [condition, chosen[at], others[at]])).result
    replace_by_jump(op, target, values)
    entrances[target.index] += 1
    return True
