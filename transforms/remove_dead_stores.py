"""Removing the writes that nothing can read, and the objects that are only written."""

from __future__ import annotations

from typing import Final

from dfa.analyses.objects import Extent, Objects, is_allocated, is_shared
from dfa.analyses.slot_liveness import SlotLiveness
from dfa.analyses.slots import Slots
from dfa.graph import FlowGraph, Node, is_in_order
from dfa.interfaces import (
    ANYWHERE,
    COPY,
    DESCRIBE,
    FILL,
    FREES,
    MARK,
    OBSERVABLE,
    READS,
    STORE,
    TRAPS,
    VIEW,
    WRITES,
    behavior,
)
from dfa.ir import Operation, Use
from dfa.lattices import bit_field
from dfa.passes import PassContext, scope_pass
from dfa.transforms.variables import erase_object

_EFFORT: Final = 128
"""How many nodes and ops the search from one write may look at."""
_ROUNDS: Final = 8
"""A write that goes may have been all that read an object, or let its address escape."""


@scope_pass("remove-dead-stores", "Remove the stores that no path reads")
def remove_dead_stores(scope: Operation, context: PassContext) -> None:
    for _ in range(_ROUNDS if is_in_order(scope) else 0):
        if not _remove(context.analyses.graph(scope), context):
            break


def _remove(graph: FlowGraph, context: PassContext) -> bool:
    """Says whether another round may find more."""
    objects = Objects(graph, context.analyses)
    search = _Search(graph, objects)
    dead = _dead_in_slots(graph, context)
    unread: list[list[Operation]] = []
    for node in graph.nodes:
        for at, op in enumerate(search.ops[node.index]):
            if behavior(op).allocation is not None:
                lifetime = objects.lifetime(op.result)
                alone = not lifetime.escapes and not lifetime.merges and len(op.results) == 1
                if alone and behavior(op).removable and all(map(_only_writes, lifetime.uses)):
                    unread.append([op, *dict.fromkeys([use.op for use in lifetime.uses])])
            elif _is_plain_write(op) and op not in dead and search.is_dead(op, node, at):
                dead[op] = None
    again = False
    for ops in unread:
        if context.rewriter.allow(ops[0], "erased an object that is never read"):
            erase_object(ops)
            again = True
    for op in dead:
        if op.parent is not None and context.rewriter.erase(op, "erased a dead store"):
            again = True
    return again


def _is_plain_write(op: Operation) -> bool:
    known = behavior(op)
    writes = known.kind == STORE or known.kind == FILL or known.kind == COPY
    return writes and not known.effects & ~(READS | WRITES | TRAPS) and not op.is_used


def _only_writes(use: Use) -> bool:
    """Whether the op can go with the object that this operand points into."""
    op, known = use.op, behavior(use.op)
    if known.kind == VIEW:
        return all(result.first_use is None for result in op.results[1:])
    if known.kind == MARK or known.kind == DESCRIBE:
        users = [each.op for result in op.results for each in result.uses]
        return all(user.operands[behavior(user).address] is use.value for user in users)
    plain = known.removable or not known.effects & ~(READS | WRITES | FREES | TRAPS)
    alone = plain and not op.is_used and not op.regions and not op.shape.may_terminate
    return alone and known.writes + known.frees == [use.index] and use.index not in known.reads


def _dead_in_slots(graph: FlowGraph, context: PassContext) -> dict[Operation, None]:
    slots = graph.derived(Slots)
    dead: dict[Operation, None] = {}
    if slots.slots:
        live = context.analyses.local(SlotLiveness, graph.scope)
        for ops in slots.writers:
            for op in ops:
                number = slots.writes[op].slot.number
                if _is_plain_write(op) and not bit_field(live.after(op), number):
                    dead[op] = None
    return dead


class _Search:
    """Follows every path from a write until it is overwritten, or might be read."""

    def __init__(self, graph: FlowGraph, objects: Objects) -> None:
        self._objects = objects
        self.ops = [
            [op for op in node.ops if behavior(op).effects & ~TRAPS] for node in graph.nodes
        ]
        """For each node, its ops that have an effect."""

    def is_dead(self, write: Operation, node: Node, position: int) -> bool:
        objects = self._objects
        extent = objects.extent(write, behavior(write).address)
        identity = objects.identity(write, extent) if behavior(write).kind == STORE else None
        private = objects.is_private(extent.base)
        # In the next trip of a loop, the same operands may give another address.
        steady = private and extent.offset is not None and not objects.lifetime(extent.base).merges
        effort = _EFFORT
        pending = [(node, position + 1)]
        seen: set[Node] = set()
        while pending:
            node, at = pending.pop()
            ops = self.ops[node.index]
            while at < len(ops):
                effort -= 1
                if effort < 0 or self._may_see(ops[at], extent, private):
                    return False
                if self._ends(ops[at], extent, identity):
                    break
                at += 1
            if at < len(ops):
                continue
            effort -= len(node.outgoing)
            if effort < 0 or not (node.outgoing or private or _pops(node, extent)):
                return False
            for edge in node.outgoing:
                if edge.foreign or (edge.goes_back and not steady):
                    return False
                # An op with regions may have effects of its own between and after them.
                owner = edge.op.parent_op if edge.leaves_region else None
                if owner is not None and self._may_see(owner, extent, private):
                    return False
                if edge.target not in seen:
                    seen.add(edge.target)
                    pending.append((edge.target, 0))
        return True

    def _may_see(self, op: Operation, extent: Extent, private: bool) -> bool:
        """An op that may stop the program shows all memory that has escaped."""
        known = behavior(op)
        stops = known.effects & OBSERVABLE and known.kind != MARK and known.kind != DESCRIBE
        return (not private and bool(stops)) or self._objects.may_read(op, extent)

    def _ends(self, op: Operation, extent: Extent, identity: object) -> bool:
        """Whether nothing is left of the write after an op."""
        known, objects = behavior(op), self._objects
        if known.effects & ANYWHERE:
            return False
        if known.kind == STORE or known.kind == FILL or known.kind == COPY:
            later = objects.extent(op, known.address)
            if extent.offset is not None:
                return later.covers(extent)
            return known.kind == STORE and objects.identity(op, later) == identity
        whole = known.writes if known.kind == MARK else known.frees
        return is_allocated(extent.base) and any(op.operands[at] is extent.base for at in whole)


def _pops(node: Node, extent: Extent) -> bool:
    """Whether the node returns, and so ends the stack object that the extent is in."""
    maker, last = extent.base.op, node.block.last
    allocation = None if maker is None else behavior(maker).allocation
    on_stack = allocation is not None and allocation.stack and is_allocated(extent.base)
    return on_stack and last is not None and behavior(last).returns and not is_shared(extent.base)
