"""Simplifying one region's blocks: decided branches, unreachable, forwarding and chained blocks."""

from __future__ import annotations

from dfa.analyses.constants import decide

from dfa.graph import Link, Search, branch_links
from dfa.interfaces import Branch, behavior, constant_of
from dfa.ir import Block, Builder, Operation, Region, Rewriter, Value


def simplify_blocks(
    region: Region, rewriter: Rewriter, reshapes: bool, touched: list[Operation]
) -> list[Block]:
    """Returns the blocks that can run, each after its dominators. Unless it `reshapes`, it only
    erases the others. `touched` gains the ops that may have become unused."""
    if reshapes:
        for block in region.blocks:
            if block.last is not None and len(block.last.successors) > 1:
                _decide_branch(block.last, rewriter, touched)
    order = _reachable(region)
    if reshapes and _bypass_forwarders(order, rewriter, touched):
        order = _reachable(region)
    if len(order) < len(region.blocks) and not _erase_unreachable(region, order, rewriter, touched):
        return order
    return _merge_chains(region, order, rewriter) if reshapes else order


def _is_anchored(block: Block) -> bool:
    return block.first is not None and behavior(block.first).anchored


def _reachable(region: Region) -> list[Block]:
    blocks = region.blocks
    successors: list[list[int]] = []
    for block in blocks:
        last = block.last
        successors.append([] if last is None else [target.index for target in last.successors])
    return [blocks[index] for index in Search(successors, [0]).reverse_postorder]


def _erase_unreachable(
    region: Region, order: list[Block], rewriter: Rewriter, touched: list[Operation]
) -> bool:
    """A block whose address is taken must stay, and is left with the others around it."""
    reached = set(order)
    dead = [block for block in region.blocks if block not in reached]
    ops = [op for block in dead for op in block.ops]
    for op in ops:
        if behavior(op).anchored and not op.results:
            return False
    if not rewriter.allow(ops[0], "erased unreachable blocks"):
        return False
    for op in ops:
        for inner in op.walk() if op.regions else [op]:
            _touch(inner.operands, touched)
    region.erase_blocks(dead)
    return True


def _touch(values: list[Value], touched: list[Operation]) -> None:
    for value in values:
        if value.op is not None:
            touched.append(value.op)


def free_branch(op: Operation | None) -> Branch | None:
    """The op's declaration, if it is a branch and nothing else, whose successors may change."""
    if op is None or not op.successors:
        return None
    known = behavior(op)
    branch = known.branch
    return branch if branch is not None and not branch.pinned and not known.effects else None


def passed(op: Operation, link: Link) -> list[Value]:
    return op.operands[link.start : link.start + link.count]


def _has_metadata(op: Operation, branch: Branch) -> bool:
    for name in branch.keep:
        if name in op.shape.properties:
            return True
    return bool(op.shape.attributes)


def plain_jump(op: Operation | None) -> bool:
    """Whether it is an unconditional branch that carries nothing but its operands."""
    branch = free_branch(op)
    return (
        op is not None
        and branch is not None
        and op.name == branch.jump
        and not _has_metadata(op, branch)
    )


def replace_by_jump(op: Operation, branch: Branch, target: Block, values: list[Value]) -> None:
    kept = {name: op.shape.properties[name] for name in branch.keep if name in op.shape.properties}
    Builder.before(op).create(branch.jump, values, (), {**op.shape.attributes, **kept}, [target])
    op.erase()


def _decide_branch(op: Operation, rewriter: Rewriter, touched: list[Operation]) -> None:
    branch = free_branch(op)
    if branch is None:
        return
    links = branch_links(op.shape)
    only = -1
    for at, link in enumerate(links):
        if decide(link.condition, op, constant_of) is False:
            continue
        if only < 0:
            only = at
        elif op.successors[at] is not op.successors[only] or passed(op, link) != passed(
            op, links[only]
        ):
            return
    if only >= 0 and rewriter.allow(op, "replaced a branch by a jump"):
        _touch(op.operands, touched)
        replace_by_jump(op, branch, op.successors[only], passed(op, links[only]))


def _forwards(block: Block) -> Operation | None:
    """The block's jump, if that is all of the block, and nothing else uses its arguments."""
    jump = block.first
    if (
        jump is None
        or jump is not block.last
        or not plain_jump(jump)
        or jump.successors[0] is block
    ):
        return None
    for argument in block.arguments:
        use = argument.first_use
        while use is not None:
            if use.op is not jump:
                return None
            use = use.next
    return jump


def _bypass_forwarders(order: list[Block], rewriter: Rewriter, touched: list[Operation]) -> bool:
    """Goes against the order, so that a forwarder's own target is final by the time it is used."""
    headers: set[Block] = set()
    for block in order:
        last = block.last
        branch = None if last is None else behavior(last).branch
        if last is not None and branch is not None and _has_metadata(last, branch):
            headers.update(last.successors)
    changed = False
    for block in reversed(order):
        op = block.last
        if op is None or free_branch(op) is None:
            continue
        jumps: dict[int, Operation] = {}
        for at, target in enumerate(op.successors):
            jump = None if target in headers else _forwards(target)
            if jump is not None and jump is not op and _can_pass(branch_links(op.shape)[at], jump):
                jumps[at] = jump
        if jumps and rewriter.allow(op, "bypassed a forwarding block"):
            _bypass(op, jumps, touched)
            if len(op.successors) > 1:
                _decide_branch(op, rewriter, touched)
            changed = True
    return changed


def _can_pass(link: Link, jump: Operation) -> bool:
    for value in jump.operands:
        if not link.constraint.accepts(value.type):
            return False
    return link.segment >= 0


def _bypass(op: Operation, jumps: dict[int, Operation], touched: list[Operation]) -> None:
    links = branch_links(op.shape)
    erased: set[int] = set()
    appended: dict[int, list[Value]] = {}
    for at, jump in jumps.items():
        link, target = links[at], op.successors[at]
        if link.count or jump.operands:
            given = passed(op, link)
            _touch(given, touched)
            erased.update(range(link.start, link.start + link.count))
            appended[link.segment] = [
                given[v.index] if v.owner is target else v for v in jump.operands
            ]
    targets = {at: jump.successors[0] for at, jump in jumps.items()}
    for at, target in targets.items():
        op.set_successor(at, target)
    if appended:
        op.edit_operands(erased, appended)


def _merge_chains(region: Region, order: list[Block], rewriter: Rewriter) -> list[Block]:
    entrances = [0] * len(region.blocks)
    for block in order:
        for target in [] if block.last is None else block.last.successors:
            entrances[target.index] += 1
    kept: list[Block] = []
    merged: list[Block] = []
    for block in order:
        jump = block.last
        (merged if jump is None else kept).append(block)
        while jump is not None and plain_jump(jump):
            target = jump.successors[0]
            if entrances[target.index] != 1 or _is_anchored(target):
                break
            if not rewriter.allow(jump, "merged a block into its predecessor"):
                break
            for argument in target.arguments:
                argument.replace_with(jump.operands[argument.index])
            jump.erase()
            while target.first is not None:
                block.insert(target.first, None)
            jump = block.last
    if merged:
        region.erase_blocks(merged)
    return kept
