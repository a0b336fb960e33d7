"""Following a chain of slots that point to slots, which would take a round for each link."""

from __future__ import annotations

from dfa.analyses.memory import PointsTo, Slot, Slots
from dfa.analyses.memory.ssa import MemoryVariable, Positions
from dfa.graph import FlowGraph
from dfa.interfaces import DESCRIBE, behavior, moved_value
from dfa.ir import Operation, Rewriter


def forward_chains(graph: FlowGraph, rewriter: Rewriter) -> None:
    """Empties each slot whose loads see one store each, and then the slots that it pointed to.

    No block or region changes, so the graph's order and dominators serve throughout.
    """
    slots = graph.derived(Slots)
    # What `bases` knows goes out of date as loads are replaced, so it only makes suggestions.
    points_to, bases = PointsTo(graph), PointsTo(graph)
    wave = list(slots.slots)
    while wave:
        freed: dict[Operation | None, None] = {}
        for slot in wave:
            stores = _stores_seen(graph, slot)
            if stores is not None and rewriter.allow(slot.op, "forwarded the stores to a slot"):
                for load, store in stores.items():
                    load.replace_with([moved_value(store)])
                for store in slot.definitions[1:]:
                    freed[bases.base(moved_value(store)).op] = None
                    store.erase()
        found = [slots.reconsider(op, points_to) for op in freed if op is not None]
        wave = [slot for slot in found if slot is not None]


def _stores_seen(graph: FlowGraph, slot: Slot) -> dict[Operation, Operation] | None:
    """The one store that each load sees. None if the slot needs more than that to be promoted."""
    if not slot.plain or any(behavior(hint).kind == DESCRIBE for hint in slot.hints):
        return None
    positions = graph.derived(Positions)
    places: dict[Operation, int] = {}
    for access in slot.accesses:
        node = graph.node_of(access.op)
        if node.index >= graph.reachable:
            return None
        places[access.op] = positions.of(access.op, node)
    writes = {places[op]: op for op in slot.definitions}
    contents, stores = MemoryVariable(list(writes), positions), {}
    for load in [access.op for access in slot.accesses if access.definition < 0]:
        store = writes.get(contents.version(places[load]))
        if store is None or store is slot.op or not _is_in_scope(store, load, graph):
            return None
        stores[load] = store
    return stores if len(slot.definitions) > 1 else None


def _is_in_scope(store: Operation, load: Operation, graph: FlowGraph) -> bool:
    assert store.parent is not None and load.parent is not None
    return store.parent.parent is load.parent.parent or store.parent_op is graph.scope
