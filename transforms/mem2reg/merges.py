"""Where the definitions of slots meet, so that a new block argument or result must carry them.

This is the iterated dominance frontier, pruned by liveness (Cytron et al., "Efficiently computing
static single assignment form"), for all slots at once as bitsets. Regions add one rule: a value
cannot be seen outside its region, so a slot that is written anywhere in an op also merges at the
exits of each of its regions.
"""

from __future__ import annotations

from dfa.analyses.memory import Slots
from dfa.graph import FlowGraph
from dfa.ir import Operation
from dfa.lattices import Bitset, with_bit


def place_merges(graph: FlowGraph, live: list[Bitset]) -> list[Bitset]:
    """For each node, the slots that need an input there. `live` has those that are live there."""
    slots = graph.derived(Slots)
    nodes = graph.nodes
    written: list[Bitset] = [0] * len(nodes)
    for node in nodes[: graph.reachable]:
        for op in slots.writers[node.index]:
            written[node.index] = with_bit(written[node.index], slots.writes[op].slot.number)
    merges = _region_exits(graph, written, live)
    frontiers = graph.dominators.frontiers()
    defined = [written[at] | merged if merged else written[at] for at, merged in enumerate(merges)]
    # Not on the engine, which would need an order of the frontier graph: the nodes' own serves.
    waiting = [True] * graph.reachable
    again = True
    while again:
        again = False
        for at in range(graph.reachable):
            if waiting[at] and defined[at]:
                waiting[at] = False
                for join in frontiers[at]:
                    wanted = defined[at] & live[join]
                    merged = merges[join] | wanted
                    if merged != merges[join]:
                        merges[join] = merged
                        defined[join] |= wanted
                        waiting[join] = True
                        again = again or join <= at
    return merges


def _region_exits(graph: FlowGraph, written: list[Bitset], live: list[Bitset]) -> list[Bitset]:
    merges: list[Bitset] = [0] * len(graph.nodes)
    if not graph.region_ops:
        return merges
    nested = [node for node in graph.nodes if node.block.parent_op is not graph.scope]
    inside: dict[Operation | None, Bitset] = {}
    for node in nested:
        inside[node.block.parent_op] = inside.get(node.block.parent_op, 0) | written[node.index]
    for op in reversed(graph.region_ops):
        inside[op.parent_op] = inside.get(op.parent_op, 0) | inside.get(op, 0)
    for node in nested:
        for edge in node.outgoing if node.index < graph.reachable else []:
            if edge.leaves_region:
                merges[edge.target.index] |= inside[node.block.parent_op] & live[edge.target.index]
    return merges
