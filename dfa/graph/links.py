"""From an op's declarations to its edges: which operands go where, and under what condition."""

from __future__ import annotations

from typing import Final

from dfa.errors import VerifyError
from dfa.interfaces.conditions import Condition, Guard
from dfa.interfaces.control import ARGUMENTS, OP, SEQUENTIAL, YIELDED, RegionBranch
from dfa.interfaces.resolved import behavior, shape_behavior
from dfa.ir.constraints import ANY, Constraint
from dfa.ir.definition import find_group
from dfa.ir.nodes import Operation, Region, Value
from dfa.ir.shape import Shape


class Link:
    """What an edge forwards, worked out from an op's shape: `count` operands from position `start`.

    They form the op's operand segment number `segment`, which is -1 if the edge cannot take more
    operands. Any new operand must meet `constraint`. If `hands_arguments` is set, the edge forwards
    the entry arguments of the region that holds the op instead.
    """

    __slots__ = ("condition", "constraint", "count", "hands_arguments", "segment", "start")

    def __init__(self, segment: int, start: int, count: int, condition: Condition | None) -> None:
        self.segment = segment
        self.start = start
        self.count = count
        self.condition = condition
        self.constraint: Constraint = ANY
        self.hands_arguments = False

    def operands(self, op: Operation) -> list[Value]:
        """Returns the values that this op forwards along the edge."""
        if self.hands_arguments:
            assert op.parent is not None and op.parent.parent is not None
            return list(op.parent.parent.entry.arguments)
        return op.operands[self.start : self.start + self.count]


BARE: Final = Link(-1, 0, 0, None)


def _link(shape: Shape, group: str, guard: Guard | None, index: int) -> Link:
    condition = None if guard is None else guard(shape, index)
    if not group or group == ARGUMENTS:
        bare = Link(-1, 0, 0, condition)
        bare.hands_arguments = group == ARGUMENTS
        return bare
    at = find_group(shape.definition.operands, group)
    if at < 0:
        raise VerifyError(f"needs '{shape.name}' to have the operands '{group}'")
    numbers = shape.segments_of(group)
    nested = shape.definition.operands[at].sizes
    if nested and index >= len(numbers):
        raise VerifyError(f"needs one list of '{group}' for each successor")
    segment = numbers[index if nested else 0]
    positions = shape.segments[segment]
    declared = shape.definition.operands[at]
    link = Link(-1 if declared.single else segment, positions.start, len(positions), condition)
    link.constraint = declared.rule if isinstance(declared.rule, Constraint) else ANY
    return link


def branch_links(shape: Shape) -> list[Link]:
    """Returns the `Link` to each successor of a terminator."""
    known = shape_behavior(shape)
    links: list[Link] | None = known.routing
    if links is None:
        links = []
        if known.branch is None or shape.regions:
            links = [BARE] * shape.successors
        else:
            for at, goes in enumerate(known.branch.successors):
                count = len(shape.successor_positions(shape.definition.successors[at].name))
                links += [_link(shape, goes.operands, goes.when, index) for index in range(count)]
        known.routing = links
    return links


class RegionLink:
    """An edge from `source`, a region op or a terminator in it, to `region`.

    If `region` is None or empty, the edge leads to the op's results.
    """

    __slots__ = ("link", "region", "source")

    def __init__(self, source: Operation, region: Region | None, link: Link) -> None:
        self.source = source
        self.region = region
        self.link = link


def exits(region: Region) -> list[Operation]:
    """The terminators that may hand control back to the op around a region."""
    found = []
    for block in region.blocks:
        last = block.last
        if last is not None and not last.successors and behavior(last).halts is None:
            found.append(last)
    return found


def region_links(op: Operation) -> list[RegionLink] | None:
    """Returns the edges of a sequential region op.

    It returns None for any other op, and for one that has an unknown terminator.
    """
    declared = behavior(op).region_branch
    if declared is None or declared.kind != SEQUENTIAL:
        return None
    if declared.routed is not None and not declared.routed(op):
        return None
    leaving = [exits(region) for region in op.regions]
    for terminators in leaving:
        for terminator in terminators:
            if behavior(terminator).yields is None or terminator.regions:
                return None
    return _routes(op, declared, leaving)


def _routes(
    op: Operation, declared: RegionBranch, leaving: list[list[Operation]]
) -> list[RegionLink]:
    links = []
    for route in declared.routes:
        sources = [op]
        if route.source != OP:
            sources = [
                each for at in op.shape.region_positions(route.source) for each in leaving[at]
            ]
        targets: list[Region | None] = [None]
        if route.target != OP:
            targets = [op.regions[at] for at in op.shape.region_positions(route.target)]
        for source in sources:
            yields = behavior(source).yields
            group = yields.operands if yields and route.operands == YIELDED else route.operands
            for index, region in enumerate(targets):
                links.append(
                    RegionLink(source, region, _link(source.shape, group, route.when, index))
                )
    return links
