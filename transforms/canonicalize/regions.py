"""Region ops whose path is known: those that run no region, or one region once."""

from __future__ import annotations

from collections.abc import Sequence

from dfa.arithmetic.decisions import decide, trip_count
from dfa.graph import RegionLink
from dfa.interfaces import ALLOCATES, RECURSIVE, Equals, behavior, constant_of, constant_shape
from dfa.ir import (
    AFFINE_SCOPE,
    NUMBER,
    Block,
    Builder,
    Operation,
    Region,
    Rewriter,
    Shape,
    Value,
    integer_width,
)
from dfa.transforms.canonicalize.folds import negation_of


def simplify_region_op(
    op: Operation, links: list[RegionLink], rewriter: Rewriter, touched: list[Operation]
) -> Operation | None:
    """Returns the first op that was inlined, if any. `touched` gains ops that may now simplify."""
    entry = _only_link(op, links)
    if not can_dissolve(op):
        return None
    if entry is None:
        _swap_if_negated(op, links, rewriter, touched)
        return None
    region = entry.region
    if region is None or not region.blocks:
        skipped = _forwarded(entry) if region is None else []
        goes = len(skipped) == len(op.results) and not _has_label(op.regions)
        if goes and rewriter.allow(op, "removed an op that runs nothing"):
            _replace(op, skipped, touched)
        return None
    terminator = region.entry.last if len(region.blocks) == 1 else None
    exit = None if terminator is None else _only_link(terminator, links)
    if exit is None or exit.region is not None or len(_forwarded(exit)) != len(op.results):
        return None
    starts = _counter_starts(op, region, entry)
    if starts is None or confines_allocation(op):
        return None
    dropped = [each for each in op.regions if each is not region]
    if _has_label(dropped) or any(behavior(inner).label for inner in region.entry.ops):
        return None
    if not rewriter.allow(op, "inlined a region that runs once"):
        return None
    at = Builder.before(op)
    counters = [
        each if isinstance(each, Value) else at.insert(Operation(each, [])).result
        for each in starts
    ]
    arguments = counters + _forwarded(entry)
    first = _inline(region.entry, arguments, at)
    _replace(op, arguments if exit.link.hands_arguments else _forwarded(exit), touched)
    return first


def _has_label(regions: Sequence[Region]) -> bool:
    ops = [op for region in regions for block in region.blocks for op in block.ops]
    return any(behavior(inner).label for op in ops for inner in op.walk())


def can_dissolve(op: Operation) -> bool:
    """Whether a region op is no more than its routes, so that its contents can take its place."""
    declared = behavior(op).region_branch
    for name in [] if declared is None else declared.keep:
        if op.attr(name) is not None:
            return False
    return behavior(op).effects == RECURSIVE and not op.shape.traits & AFFINE_SCOPE


def remove_if_no_trips(op: Operation, rewriter: Rewriter, touched: list[Operation]) -> None:
    """A parallel loop has no links to decide, but runs nothing if one counter has no value."""
    known = behavior(op)
    if op.results or known.effects != RECURSIVE:
        return
    empty = any(trip_count(op, counter, constant_of) == 0 for counter in known.counters)
    if (
        empty
        and not _has_label(op.regions)
        and rewriter.allow(op, "removed an op that runs nothing")
    ):
        _replace(op, [], touched)


def _forwarded(route: RegionLink) -> list[Value]:
    return route.link.operands(route.source)


def _only_link(source: Operation, links: list[RegionLink]) -> RegionLink | None:
    only = None
    for route in links:
        if (
            route.source is source
            and decide(route.link.condition, source, constant_of) is not False
        ):
            if only is not None:
                return None
            only = route
    return only


def _counter_starts(op: Operation, region: Region, entry: RegionLink) -> list[Value | Shape] | None:
    """The first value of each input that the entry does not feed, if all are known."""
    unfed = region.entry.arguments[: len(region.entry.arguments) - entry.link.count]
    counters = behavior(op).counters
    if [counter.argument for counter in counters] != [input.index for input in unfed]:
        return None
    starts: list[Value | Shape] = []
    for counter, input in zip(counters, unfed, strict=True):
        expressions = counter.lower.map.expressions
        if len(expressions) != 1 or expressions[0].sides:
            return None
        start: Value | Shape | None = None
        if expressions[0].kind == NUMBER:
            number = expressions[0].value % (1 << integer_width(input.type))
            start = constant_shape(op.shape.definition.dialect, number, input.type)
        elif len(counter.lower.operands) == 1:
            start = op.operands[counter.lower.operands[0]]
        if start is None:
            return None
        starts.append(start)
    return starts


def confines_allocation(op: Operation) -> bool:
    declared = behavior(op).region_branch
    if declared is None or not declared.scopes_allocations:
        return False
    pending = [op]
    for owner in pending:
        for inner in owner.children:
            known = behavior(inner)
            if known.effects & ALLOCATES and known.call is None:
                return True
            if known.region_branch is not None and not known.region_branch.scopes_allocations:
                pending.append(inner)
    return False


def _inline(block: Block, arguments: list[Value], at: Builder) -> Operation | None:
    for argument in block.arguments:
        argument.replace_with(arguments[argument.index])
    ops = block.ops[:-1]
    for op in ops:
        at.block.insert(op, at.anchor)
    return ops[0] if ops else None


def _replace(op: Operation, values: list[Value], touched: list[Operation]) -> None:
    touched += [v.op for inner in op.walk() for v in inner.operands if v.op is not None]
    touched += [use.op for result in op.results for use in result.uses]
    op.replace_with(values)


def _swap_if_negated(
    op: Operation, links: list[RegionLink], rewriter: Rewriter, touched: list[Operation]
) -> None:
    """`if not c { a } else { b }` is `if c { b } else { a }`."""
    tests = [route.link.condition for route in links if route.source is op]
    if len(op.regions) != 2 or len(tests) != 2 or len(op.operands) != 1:
        return
    one, other = op.regions
    straight = all((route.source is op) == (route.region is not None) for route in links)
    positive = negation_of(op.operands[0])
    if positive is None or not straight or not all(isinstance(test, Equals) for test in tests):
        return
    if one.blocks and other.blocks and rewriter.allow(op, "swapped the regions of a negated test"):
        first, second = one.take_blocks(), other.take_blocks()
        for region, blocks in ((one, second), (other, first)):
            for block in blocks:
                region.append(block)
        touched += [value.op for value in op.operands if value.op is not None]
        op.set_operand(0, positive)
