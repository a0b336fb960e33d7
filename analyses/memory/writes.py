"""The candidates for dead stores. Many functions have none, and then need no analysis."""

from __future__ import annotations

from dfa.analyses.memory.extents import PRIVATE, Extent
from dfa.analyses.memory.function import FunctionMemory
from dfa.analyses.memory.points_to import is_allocated, is_on_stack
from dfa.interfaces import READS, TRAPS, WRITES, behavior
from dfa.ir import Operation


def is_private(extent: Extent) -> bool:
    return all(each.kind == PRIVATE for each in extent.objects)


def is_popped(extent: Extent) -> bool:
    """Whether all its objects are on the stack, and so are freed when the function returns."""
    return all(each.address is not None and is_on_stack(each.address) for each in extent.objects)


def candidate_writes(memory: FunctionMemory) -> dict[Operation, Extent]:
    """The plain writes to an object that may end in the function, and those that overlap another
    from the same origin. Whatever any other writes is still there when the function is left."""
    graph = memory.graph
    writes: dict[Operation, Extent] = {}
    by_origin: dict[object, list[Extent]] = {}
    for node in graph.nodes[: graph.reachable]:
        for op in node.ops:
            effects = behavior(op).effects
            plain = effects & WRITES and not effects & ~(READS | WRITES | TRAPS) and not op.is_used
            extent = memory.overwritten(op) if plain else None
            if extent is not None and extent.objects:
                writes[op] = extent
                by_origin.setdefault(extent.origin, []).append(extent)
    repeated = {each for extents in by_origin.values() for each in _overlapping(extents)}
    return {op: each for op, each in writes.items() if each in repeated or _may_end(each)}


def _may_end(extent: Extent) -> bool:
    return is_private(extent) or is_popped(extent) or any(map(is_allocated, extent.anchors))


def _overlapping(extents: list[Extent]) -> list[Extent]:
    """Of extents with one origin, those that overlap another. An unknown size counts as 1."""
    if len(extents) == 1:
        return []
    found: list[Extent] = []
    extents.sort(key=lambda each: each.offset)
    furthest = extents[0]
    for each in extents[1:]:
        if each.offset < _end(furthest):
            found += [furthest, each]
        if _end(each) > _end(furthest):
            furthest = each
    return found


def _end(extent: Extent) -> int:
    return extent.offset + (extent.size or 1)
