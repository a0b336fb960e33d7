"""The rules for one op's place, blocks and edges."""

from __future__ import annotations

from collections.abc import Sequence

from dfa.errors import VerifyError, require
from dfa.graph.links import RegionLink, branch_links, region_links
from dfa.interfaces.calls import Returns
from dfa.interfaces.resolved import behavior, declaration
from dfa.ir.definition import GRAPH_REGIONS, NO_TERMINATOR, SINGLE_BLOCK
from dfa.ir.nodes import Operation, Value
from dfa.ir.terms import Type


def check_types(given: Sequence[Type], wanted: Sequence[Type], what: str) -> None:
    if len(given) != len(wanted):
        raise VerifyError(f"has {len(given)} values for {what}, which takes {len(wanted)}")
    for at, type in enumerate(given):
        if type is not wanted[at]:
            raise VerifyError(f"has {type} as value {at} for {what}, which takes {wanted[at]}")


def _types(values: list[Value]) -> list[Type]:
    return [value.type for value in values]


def check_successors(op: Operation) -> None:
    block = op.parent
    if block is None or op.next is not None:
        raise VerifyError("has successors, so it must end its block")
    links = branch_links(op.shape)
    declared = behavior(op).branch is not None
    for at, successor in enumerate(op.successors):
        if successor.parent is not block.parent:
            raise VerifyError("branches to a block of another region")
        if not successor.index:
            raise VerifyError("branches to the entry block of its region")
        link = links[at]
        if declared and (link.count or successor.arguments):
            given = op.shape.operand_types[link.start : link.start + link.count]
            check_types(given, _types(successor.arguments), "a successor")


def check_regions(op: Operation) -> None:
    shape = op.shape
    for region in op.regions:
        several = len(region.blocks) > 1
        if several and shape.traits & (SINGLE_BLOCK | GRAPH_REGIONS):
            raise VerifyError("takes at most one block in a region")
        if several or (shape.definition.known and not shape.traits & NO_TERMINATOR):
            for block in region.blocks:
                last = block.last
                if last is None:
                    raise VerifyError("has an empty block, but each needs a terminator")
                if not last.shape.may_terminate:
                    message = f"'{last.name}' op ends a block, but is not a terminator"
                    raise VerifyError(message, last.position)
    function = behavior(op).function
    if function is not None and op.regions[0].blocks:
        arguments, inputs = _types(op.regions[0].entry.arguments), function.signature(shape).inputs
        given = arguments[: len(inputs)] if function.extra_arguments else arguments
        check_types(given, inputs, "its signature")


def _ends(op: Operation) -> object:
    """All that an op's routes depend on: its shape, and how its regions start and end."""
    parts: list[object] = [op.shape]
    for region in op.regions:
        parts.append(len(region.blocks))
        for block in region.blocks:
            parts.append(None if block.last is None else block.last.shape)
            for argument in block.arguments:
                parts.append(argument.type)
    return tuple(parts)


def check_routes(op: Operation, checked: set[object]) -> None:
    """Needs the shapes of the op's terminators to be verified. Adds to `checked` what passed."""
    declared = behavior(op).region_branch
    if declared is None or (declared.routed is not None and not declared.routed(op)):
        return
    ends = _ends(op)
    if ends in checked:
        return
    for each in region_links(op) or []:
        try:
            _check_route(op, each)
        except VerifyError as error:
            source = each.source
            raise VerifyError(f"'{source.name}' op {error.message}", source.position) from None
    checked.add(ends)


def _check_route(op: Operation, route: RegionLink) -> None:
    known, link, region = behavior(op), route.link, route.region
    assert known.region_branch is not None
    if region is not None and not region.blocks:
        require(not op.results, "has results, so it cannot leave a region empty")
        return
    inputs = op.results if region is None else region.entry.arguments
    given = _types(link.operands(route.source))
    unfed = len(known.counters) if region is op.regions[0] else 0
    if known.region_branch.leading:
        unfed = min(max(len(inputs) - len(given), 0), known.region_branch.leading)
    if link.segment >= 0 or link.count or link.hands_arguments:
        what = f"{'the results' if region is None else 'a region'} of '{op.name}'"
        check_types(given, _types(inputs[unfed:]), what)


def check_return(op: Operation) -> None:
    owner = op.parent_op
    function = None if owner is None else behavior(owner).function
    if owner is None or function is None:
        return
    declared = declaration(op, Returns)
    foreign = op.shape.definition.dialect is not owner.shape.definition.dialect
    if not (foreign and declared is not None and declared.lenient):
        results = function.signature(owner.shape).results
        check_types(op.shape.operand_types, results, "the results of its function")
