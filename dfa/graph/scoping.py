"""Scopes: the isolated ops that are analysed and transformed one at a time."""

from __future__ import annotations

from dfa.ir.definition import GRAPH_REGIONS
from dfa.ir.nodes import Operation, Value


def scopes(root: Operation) -> list[Operation]:
    """Returns `root` and each isolated op with a body inside it, in the order of the text."""
    found = []
    pending = [root]
    while pending:
        op = pending.pop()
        blocks = op.blocks
        if op is root or (blocks and op.is_isolated):
            found.append(op)
        pending += [each for block in blocks if block.nested for each in block.region_ops][::-1]
    return found


def region_ops_in(scope: Operation) -> list[Operation]:
    """Returns a scope's ops that have regions and are not isolated, each before those in it."""
    found: list[Operation] = []
    pending = [scope]
    while pending:
        owner = pending.pop()
        found.append(owner)
        inner = [op for block in owner.blocks if block.nested for op in block.region_ops]
        pending += [op for op in inner if not op.is_isolated][::-1]
    return found[1:]


def free_values(op: Operation) -> list[Value]:
    """Returns an op's operands, and then the values from outside that its regions use."""
    if not op.regions:
        return list(op.operands)
    ops = op.walk()
    blocks = {block for each in ops if each.regions for block in each.blocks}
    return [value for each in ops for value in each.operands if value.block not in blocks]


def is_in_order(scope: Operation) -> bool:
    """Returns whether every value in a scope is defined before it is used.

    Only a graph region can break that. Values there may depend on themselves, so most passes skip
    such a scope.
    """
    suspects: list[Operation] = []
    pending = [scope]
    while pending:
        owner = pending.pop()
        unordered = owner.shape.traits & GRAPH_REGIONS or not owner.shape.definition.known
        for region in owner.regions:
            for block in region.blocks:
                op = block.first if unordered or block.nested else None
                while op is not None:
                    if unordered and op.is_used:
                        suspects.append(op)
                    if op.regions and not op.is_isolated:
                        pending.append(op)
                    op = op.next
    places = {op: at for at, op in enumerate(scope.walk())} if suspects else {}
    for op in suspects:
        if (
            op.parent is not None
            and op.parent.parent is not None
            and len(op.parent.parent.blocks) == 1
        ):
            after = len(places) if op.next is None else places[op.next]
            if any(places[use.op] < after for result in op.results for use in result.uses):
                return False
    return True
