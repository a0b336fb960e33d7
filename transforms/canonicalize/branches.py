"""Reading and redirecting the branches between blocks, for all the passes that reshape a region."""

from __future__ import annotations

from dfa.graph import Dominators, Search, branch_links
from dfa.interfaces import Branch, Equals, behavior
from dfa.ir import I1, Block, Builder, Operation, Region, Value

Route = tuple[Block, list[Value]]
"""A successor and its operands."""


def successor_indices(region: Region) -> list[list[int]]:
    successors: list[list[int]] = []
    for block in region.blocks:
        last = block.last
        successors.append([] if last is None else [target.index for target in last.successors])
    return successors


def reachable_blocks(region: Region) -> list[Block]:
    return [region.blocks[at] for at in Search(successor_indices(region), [0]).reverse_postorder]


def loop_headers(order: list[Block]) -> set[Block]:
    """The targets of the edges that go backwards in a reverse postorder."""
    headers: set[Block] = set()
    seen: set[Block] = set()
    for block in order:
        seen.add(block)
        if block.last is not None:
            headers.update([target for target in block.last.successors if target in seen])
    return headers


def count_entrances(region: Region, sources: list[Block]) -> list[int]:
    """For each block of a region, how many edges lead to it from these."""
    entrances = [0] * len(region.blocks)
    for block in sources:
        for target in [] if block.last is None else block.last.successors:
            entrances[target.index] += 1
    return entrances


def free_branch(op: Operation | None) -> Branch | None:
    """The op's declaration, if it is a branch and nothing else, whose successors may change."""
    if op is None or not op.successors:
        return None
    known = behavior(op)
    branch = known.branch
    return branch if branch is not None and not branch.pinned and not known.effects else None


def has_metadata(op: Operation) -> bool:
    """Whether a terminator has what must stay with it, such as a loop's annotation."""
    branch = behavior(op).branch
    for name in [] if branch is None else branch.keep:
        if name in op.shape.properties:
            return True
    return bool(op.shape.attributes)


def plain_jump(op: Operation | None) -> bool:
    """Whether it is an unconditional branch that carries nothing but its operands."""
    branch = free_branch(op)
    return op is not None and branch is not None and op.name == branch.jump and not has_metadata(op)


def boolean_operand(op: Operation) -> int:
    """The position of the boolean that sends a plain branch to its first successor, or -1."""
    if len(op.successors) != 2 or free_branch(op) is None or has_metadata(op):
        return -1
    first, second = branch_links(op.shape)
    yes, no = first.condition, second.condition
    if not isinstance(yes, Equals) or not isinstance(no, Equals) or yes.operand != no.operand:
        return -1
    fits = op.operands[yes.operand].type is I1 and (yes.constant, no.constant) == (1, 0)
    alike = first.constraint is second.constraint and first.segment >= 0 and second.segment >= 0
    return yes.operand if fits and alike else -1


def replace_by_jump(
    op: Operation, target: Block, values: list[Value], dominators: Dominators | None = None
) -> None:
    """What describes a loop moves to the jump only if `dominators` show it to be the back edge."""
    branch, attributes = behavior(op).branch, dict(op.shape.attributes)
    assert branch is not None and op.parent is not None
    if dominators is not None and dominators.dominates(target.index, op.parent.index):
        attributes.update({k: v for k, v in op.shape.properties.items() if k in branch.keep})
    Builder.before(op).create(branch.jump, values, (), attributes, [target])
    op.erase()


def route_through(op: Operation, at: int, target: Block, values: list[Value]) -> Route | None:
    """For the op to go straight to where its successor `at` would send these values, if it can."""
    link, skipped = branch_links(op.shape)[at], op.successors[at]
    for value in values:
        if not link.constraint.accepts(value.type):
            return None
    if link.segment < 0:
        return None
    return target, [op.operands[link.start + v.index] if v.owner is skipped else v for v in values]


def reroute(op: Operation, routes: dict[int, Route]) -> None:
    """Replaces some of a branch's successors, given by their positions."""
    links = branch_links(op.shape)
    erased: set[int] = set()
    appended: dict[int, list[Value]] = {}
    for at, (target, values) in routes.items():
        link = links[at]
        op.set_successor(at, target)
        if link.count or values:
            erased.update(range(link.start, link.start + link.count))
            appended[link.segment] = values
    if appended:
        op.edit_operands(erased, appended)
