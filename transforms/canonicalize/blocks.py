"""Simplifying one region's blocks: decided branches, unreachable, forwarding and chained blocks."""

from __future__ import annotations

from dfa.arithmetic.decisions import decide
from dfa.graph import Dominators, branch_links
from dfa.interfaces import behavior, constant_of
from dfa.ir import Block, Operation, Region, Rewriter, Value
from dfa.transforms.canonicalize.branches import (
    Route,
    count_entrances,
    free_branch,
    has_metadata,
    plain_jump,
    reachable_blocks,
    replace_by_jump,
    reroute,
    route_through,
    successor_indices,
)


def simplify_blocks(
    region: Region, rewriter: Rewriter, reshapes: bool, touched: list[Operation]
) -> list[Block]:
    """Returns the blocks that can run, each after its dominators. Unless it `reshapes`, it only
    erases the others. `touched` gains the ops that may have become unused."""
    if reshapes:
        dominators = None
        for block in region.blocks:
            last = block.last
            if last is not None and len(last.successors) > 1:
                if dominators is None and has_metadata(last):
                    dominators = Dominators(successor_indices(region))
                _decide_branch(last, rewriter, touched, dominators)
    order = reachable_blocks(region)
    if reshapes and _bypass_forwarders(order, rewriter, touched):
        order = reachable_blocks(region)
    if len(order) < len(region.blocks) and not _erase_unreachable(region, order, rewriter, touched):
        return order
    return _merge_chains(region, order, rewriter) if reshapes else order


def _is_anchored(block: Block) -> bool:
    op = block.first
    while op is not None and not behavior(op).anchored:
        op = op.next
    return op is not None


def _erase_unreachable(
    region: Region, order: list[Block], rewriter: Rewriter, touched: list[Operation]
) -> bool:
    """A block whose address is taken must stay, and is left with the others around it."""
    reached = set(order)
    dead = [block for block in region.blocks if block not in reached]
    ops = [op for block in dead for op in block.ops]
    ops += [inner for op in ops if op.regions for inner in op.walk()[1:]]
    for op in ops:
        if behavior(op).label:
            return False
    if not rewriter.allow(ops[0], "erased unreachable blocks"):
        return False
    for op in ops:
        _touch(op.operands, touched)
    region.erase_blocks(dead)
    return True


def _touch(values: list[Value], touched: list[Operation]) -> None:
    for value in values:
        if value.op is not None:
            touched.append(value.op)


def _decide_branch(
    op: Operation, rewriter: Rewriter, touched: list[Operation], dominators: Dominators | None
) -> None:
    if free_branch(op) is None:
        return
    links = branch_links(op.shape)
    only = -1
    for at, link in enumerate(links):
        if decide(link.condition, op, constant_of) is False:
            continue
        if only < 0:
            only = at
            continue
        same_block = op.successors[at] is op.successors[only]
        if not same_block or link.operands(op) != links[only].operands(op):
            return
    if only >= 0 and rewriter.allow(op, "replaced a branch by a jump"):
        _touch(op.operands, touched)
        replace_by_jump(op, op.successors[only], links[only].operands(op), dominators)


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
        if last is not None and has_metadata(last):
            headers.update(last.successors)
    changed = False
    for block in reversed(order):
        op = block.last
        if op is None or free_branch(op) is None:
            continue
        routes: dict[int, Route] = {}
        for at, target in enumerate(op.successors):
            jump = None if target in headers else _forwards(target)
            if jump is not None and jump is not op:
                route = route_through(op, at, jump.successors[0], jump.operands)
                if route is not None:
                    routes[at] = route
        if routes and rewriter.allow(op, "bypassed a forwarding block"):
            _touch(op.operands, touched)
            reroute(op, routes)
            if len(op.successors) > 1:
                _decide_branch(op, rewriter, touched, None)
            changed = True
    return changed


def _merge_chains(region: Region, order: list[Block], rewriter: Rewriter) -> list[Block]:
    entrances = count_entrances(region, order)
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


class Cascade:
    """Decides branches during a sweep, so that a chain of them that hang on each other takes one.

    Call `enter` and `leave` round the folding of each block, in the order of `simplify_blocks`.
    """

    def __init__(self, order: list[Block], rewriter: Rewriter, touched: list[Operation]) -> None:
        self._rewriter = rewriter
        self._touched = touched
        self._entrances = dict.fromkeys(order, 0)
        self._taken: dict[Block, tuple[Operation, int]] = {}
        for block in order:
            self._count(block, 1)

    def _count(self, block: Block, change: int) -> None:
        for target in [] if block.last is None else block.last.successors:
            self._entrances[target] += change

    def enter(self, block: Block) -> bool:
        """Says whether the block can still run. If one edge is left, its values take over."""
        if not self._entrances[block] and not block.is_entry:
            self._count(block, -1)
            return False
        if self._entrances[block] == 1 and block in self._taken:
            op, at = self._taken[block]
            values = branch_links(op.shape)[at].operands(op)
            for argument in block.arguments if len(values) == len(block.arguments) else []:
                if argument.first_use and self._rewriter.allow(op, "bypassed a successor input"):
                    argument.replace_with(values[argument.index])
        return True

    def leave(self, block: Block) -> None:
        op = block.last
        if op is not None and len(op.successors) > 1 and not has_metadata(op):
            self._count(block, -1)
            _decide_branch(op, self._rewriter, self._touched, None)
            self._count(block, 1)
        op = block.last
        if op is not None and free_branch(op) is not None:
            for at, target in enumerate(op.successors):
                self._taken[target] = (op, at)
