"""Region ops that plain ops or blocks can replace."""

from __future__ import annotations

from typing import Final

from dfa.graph import RegionLink, region_links
from dfa.interfaces import Equals, Select, behavior, fallback_dialect, primitive_op
from dfa.ir import (
    GRAPH_REGIONS,
    I1,
    SINGLE_BLOCK,
    Block,
    Builder,
    Operation,
    Region,
    Rewriter,
    Shape,
    Value,
    bit_width,
    is_valid,
    lookup,
)
from dfa.transforms.canonicalize.regions import can_dissolve, confines_allocation

_MOST_SPECULATED: Final = 2
"""Ops in one region."""
_MOST_SELECTS: Final = 3
"""As many as the op and its two terminators, which go."""


def _is_cheap(op: Operation) -> bool:
    known = behavior(op)
    scalar = len(op.results) == 1 and bit_width(op.results[0].type) > 0
    return scalar and known.primitive is not None and not known.effects and not op.regions


def _arm(entry: RegionLink, links: list[RegionLink]) -> tuple[list[Operation], list[Value]] | None:
    """The few cheap ops on one way through a region op, and the results that it then has."""
    region = entry.region
    if region is None:
        return [], entry.link.operands(entry.source)
    if len(region.blocks) != 1 or region.entry.arguments:
        return None
    ops = region.entry.ops
    exits = [link for link in links if link.source is ops[-1]]
    if len(exits) != 1 or exits[0].region is not None or len(ops) > _MOST_SPECULATED + 1:
        return None
    cheap = all(_is_cheap(op) for op in ops[:-1])
    return (ops[:-1], exits[0].link.operands(ops[-1])) if cheap else None


def to_selects(op: Operation, rewriter: Rewriter) -> None:
    """An op that picks one of two small regions by a boolean runs both, and selects the results."""
    links = (region_links(op) or []) if op.results and can_dissolve(op) else []
    arms: dict[int, tuple[list[Operation], list[Value]]] = {}
    tested: set[Value] = set()
    for entry in [link for link in links if link.source is op]:
        test, arm = entry.link.condition, _arm(entry, links)
        if not isinstance(test, Equals) or test.constant in arms or arm is None:
            return
        arms[test.constant] = arm
        tested.add(op.operands[test.operand])
    if len(arms) != 2 or len(tested) != 1:
        return
    condition = tested.pop()
    definition = primitive_op(op.shape.definition.dialect, Select)
    definition = definition or primitive_op(fallback_dialect(), Select)
    if condition.type is not I1 or definition is None:
        return
    (first, chosen), (second, others) = arms[1], arms[0]
    if len(chosen) != len(op.results) or len(others) != len(op.results):
        return
    shapes = {
        at: Shape.get(definition, [I1, value.type, value.type], [value.type])
        for at, value in enumerate(chosen)
        if value is not others[at]
    }
    if len(shapes) > _MOST_SELECTS or not all(is_valid(shape) for shape in shapes.values()):
        return
    if rewriter.allow(op, "turned a region op into selects"):
        builder, values = Builder.before(op), list(chosen)
        for each in first + second:
            builder.block.insert(each, op)
        for at, shape in shapes.items():
            values[at] = builder.insert(
                Operation(shape, [condition, chosen[at], others[at]])
            ).result
        op.replace_with(values)


def inline_blocks(region: Region, rewriter: Rewriter) -> None:
    """The blocks of each op that just runs its region take its place, where blocks may stand."""
    owner = region.parent
    if owner is None or owner.shape.traits & (SINGLE_BLOCK | GRAPH_REGIONS):
        return
    if len(region.blocks) < 2 and behavior(owner).function is None:
        return
    blocks: list[Block] = []
    for block in region.blocks:
        # From the last to the first, so that no op moves twice.
        pieces = [_split(op, rewriter) for op in reversed(block.region_ops)]
        blocks += [block] + [each for piece in reversed(pieces) for each in piece]
    if len(blocks) > len(region.blocks):
        region.take_blocks()
        for block in blocks:
            region.append(block)


def _split(op: Operation, rewriter: Rewriter) -> list[Block]:
    """Gives the op's blocks and one for what followed it, or none if the op stays."""
    if len(op.regions) != 1 or len(op.regions[0].blocks) < 2 or not can_dissolve(op):
        return []
    inner, links = op.regions[0], region_links(op) or []
    start = inner.entry.last
    branch = None if start is None else behavior(start).branch
    entries = [link for link in links if link.source is op]
    exits = [link for link in links if link.source is not op]
    if branch is None or len(entries) != 1 or entries[0].region is None or confines_allocation(op):
        return []
    arguments, types = entries[0].link.operands(op), op.shape.result_types
    if len(arguments) != len(inner.entry.arguments) or len({e.source for e in exits}) < len(exits):
        return []
    for exit in exits:
        if exit.region is not None or exit.link.hands_arguments or exit.link.count != len(types):
            return []
    enter = Shape.get(lookup(branch.jump), [value.type for value in arguments], (), None, 1)
    leave = Shape.get(lookup(branch.jump), types, (), None, 1)
    if not is_valid(enter) or not is_valid(leave):
        return []
    if not rewriter.allow(op, "inlined the blocks of a region"):
        return []
    rest = Block(types)
    while op.next is not None:
        rest.append(op.next)
    for exit in exits:
        Builder.before(exit.source).insert(
            Operation(leave, exit.link.operands(exit.source), [rest])
        )
        exit.source.erase()
    blocks = inner.take_blocks()
    Builder.before(op).insert(Operation(enter, arguments, [blocks[0]]))
    op.replace_with(rest.arguments)
    return [*blocks, rest]
