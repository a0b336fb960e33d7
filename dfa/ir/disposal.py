"""Freeing IR that is done with, without the cyclic collector."""

from __future__ import annotations

from dfa.ir.nodes import NO_BLOCKS, NO_REGIONS, NO_VALUES, Block, Region, Value


def dispose_of_body(region: Region) -> None:
    """Leaves one empty block in an isolated region. Nothing that was in it can be used again."""
    pending = region.take_blocks()
    region.append(Block())
    while pending:
        block = pending.pop()
        _drop_uses(block.arguments)
        op = block.first
        block.arguments = NO_VALUES
        block.first = block.last = block.parent = None
        while op is not None:
            _drop_uses(op.results)
            for inner in op.regions:
                pending += inner.blocks
            following = op.next
            op.results = op.operands = NO_VALUES
            op.successors, op.regions = NO_BLOCKS, NO_REGIONS
            op.next = None
            op.uses.clear()
            if following is not None:
                following.previous = None
            op = following


def _drop_uses(values: list[Value]) -> None:
    for value in values:
        use = value.first_use
        value.first_use = None
        while use is not None:
            following = use.next
            use.next = use.previous = None
            use = following
