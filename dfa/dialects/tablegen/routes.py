"""Routes that a user adds to an imported op.

A route needs equal types at its ends, but the op's C++ may accept compatible ones, as TOSA's does.
Such an op is valid, so it becomes opaque and is not refused.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from dfa.interfaces import ARGUMENTS, OP, RegionBranch, Route, behavior
from dfa.interfaces.control import NOTHING, YIELDED
from dfa.ir import Operation, Region, Value


def tolerate_other_types(interface: object) -> None:
    if isinstance(interface, RegionBranch) and interface.routed is None:
        routes = interface.routes
        interface.routed = lambda op: all(_keeps_types(op, route) for route in routes)


def _regions(op: Operation, name: str) -> list[Region]:
    return [op.regions[at] for at in op.shape.region_positions(name) if op.regions[at].blocks]


def _forwarded(op: Operation, route: Route) -> Iterator[Sequence[Value]]:
    if route.operands == NOTHING:
        return
    if route.source == OP:
        yield op.group(route.operands)
        return
    for region in _regions(op, route.source):
        for last in [block.last for block in region.blocks]:
            yields = None if last is None else behavior(last).yields
            if route.operands == ARGUMENTS:
                yield region.entry.arguments
            elif last is not None and yields is not None:
                group = yields.operands if route.operands == YIELDED else route.operands
                yield last.group(group) if group else []


def _keeps_types(op: Operation, route: Route) -> bool:
    """A wrong number of values is left for the verifier to report."""
    targets: list[Sequence[Value]] = [op.results]
    if route.target != OP:
        targets = [region.entry.arguments for region in _regions(op, route.target)]
    return all(
        value.type is input.type
        for given in _forwarded(op, route)
        for inputs in targets
        if len(given) <= len(inputs)
        for value, input in zip(reversed(given), reversed(inputs), strict=False)
    )
