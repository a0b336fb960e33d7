"""Promoting slots to SSA values, through blocks and through any sequential region op.

A read takes the one definition that reaches it, or else the nearest merge that dominates it. All
of a function's slots are planned together, and then rewritten in one walk of its dominator tree.
"""

from __future__ import annotations

from typing import Final

from dfa.analyses.memory import Slot, SlotAccess, Slots
from dfa.analyses.reaching_definitions import ReachingDefinitions
from dfa.analyses.slot_liveness import SlotLiveness
from dfa.graph import Bundle, ConstantPool, Edge, FlowGraph, Forwarding, Node, is_in_order
from dfa.interfaces import (
    COPY,
    FILL,
    LOAD,
    STORE,
    Allocates,
    Describes,
    SlotOps,
    behavior,
    constant_shape,
    moved_value,
)
from dfa.ir import Builder, Constraint, Operation, Shape, Type, Value
from dfa.lattices import Bitset, bit_field, bit_positions, with_bit
from dfa.passes import PassContext, scope_pass
from dfa.transforms.mem2reg.merges import place_merges
from dfa.transforms.mem2reg.slot_bits import SlotBits
from dfa.transforms.mem2reg.variables import erase_object

_PLAIN_ROUNDS: Final = 4
"""Each takes one level of pointers to slots, and few programs have more."""


@scope_pass("mem2reg", "Promote stack slots to SSA values")
def mem2reg(scope: Operation, context: PassContext) -> None:
    rounds = 0
    while True:
        rounds += 1
        if rounds > _PLAIN_ROUNDS:
            from dfa.transforms.mem2reg.chains import forward_chains

            forward_chains(context.analyses.graph(scope), context.rewriter)
        graph = context.analyses.graph(scope)
        slots = graph.derived(Slots)
        refused = dict(slots.rejected)
        if slots.slots and is_in_order(scope) and _promote(graph, context, refused):
            continue
        for op, (blocker, reason) in refused.items() if context.rewriter.on_remark else []:
            where = "" if blocker is op else f" ('{blocker.name}' at {blocker.position})"
            context.rewriter.remark(op, f"did not promote this slot: {reason}{where}")
        return


Refusals = dict[Operation, tuple[Operation, str]]


def _promote(graph: FlowGraph, context: PassContext, refused: Refusals) -> bool:
    """Says whether another round may find more: promoting a pointer frees what it points to."""
    slots = graph.derived(Slots)
    chosen = []
    for slot in slots.slots:
        obstacle = _obstacle(slot, slots)
        if obstacle is None:
            chosen.append(slot)
        else:
            refused[slot.op] = obstacle
    if _lower_moves(chosen, slots, context):
        return True
    promotion = _Promotion(graph, context)
    for slot in chosen:
        edge = promotion.obstacles.get(slot.number)
        if edge is not None:
            refused[slot.op] = (edge.op, "an edge cannot forward its value")
        elif context.rewriter.allow(slot.op, "promoted a slot"):
            promotion.promoted[slot.number] = True
    promotion.apply()
    return any(blocker.parent is None for blocker, _ in refused.values())


def _declaration(slot: Slot) -> Allocates:
    declared = behavior(slot.op).allocation
    assert declared is not None
    return declared


def _undefined(slot: Slot, type: Type) -> Shape | None:
    return constant_shape(slot.op.shape.definition.dialect, _declaration(slot).initial, type)


def _bits(slot: Slot, slots: Slots) -> SlotBits:
    return SlotBits(slot.op.shape.definition.dialect, slots.target)


def _obstacle(slot: Slot, slots: Slots) -> tuple[Operation, str] | None:
    if _undefined(slot, slot.type) is None:
        return slot.op, "its dialect has no undefined value of its type"
    copied_in = copied_out = False
    for access in [] if slot.plain else slot.accesses:
        op, kind = access.op, behavior(access.op).kind
        if kind == LOAD or kind == STORE:
            type = moved_value(op).type
            if type is not slot.type and not _bits(slot, slots).converts(type, slot.type):
                return op, "an access has a type that its own cannot be turned into"
        elif kind == FILL or kind == COPY:
            if _declaration(slot).split is None or not _bits(slot, slots).moved_as(op, [slot]):
                return op, "a fill or a copy cannot be turned into a store"
            copied_in = copied_in or access.definition >= 0
            copied_out = copied_out or access.definition < 0
            if copied_in and copied_out and _bits(slot, slots).has_gaps(slot.type):
                return op, "its padding is copied in and out"
    return None


def _lower_moves(chosen: list[Slot], slots: Slots, context: PassContext) -> bool:
    """Turns the fills and the copies of these slots into loads and stores, if there are any."""
    moves: dict[Operation, list[Slot]] = {}
    for slot in chosen:
        for access in [] if slot.plain else slot.accesses:
            kind = behavior(access.op).kind
            if kind == FILL or kind == COPY:
                moves.setdefault(access.op, []).append(slot)
    for op, touched in moves.items():
        bits = _bits(touched[0], slots)
        type = bits.moved_as(op, touched) or bits.moved_as(op, touched[:1])
        ops: SlotOps | None = _declaration(touched[0]).split
        assert type is not None and ops is not None
        if context.rewriter.allow(op, "turned a fill or a copy into a store"):
            known, at = behavior(op), Builder.before(op)
            other = op.operands[known.other]
            value = (
                bits.filled(at, other, type) if known.kind == FILL else ops.load(at, other, type)
            )
            ops.store(at, value, op.operands[known.address])
            op.erase()
    return bool(moves) and not context.rewriter.exhausted


class _Definition:
    """A slot's contents from some place in `node` on. `value` is None while they are undefined."""

    __slots__ = ("node", "value")

    def __init__(self, node: Node, value: Value | None) -> None:
        self.node = node
        self.value = value


class _Promotion:
    def __init__(self, graph: FlowGraph, context: PassContext) -> None:
        self._graph = graph
        self._slots = slots = graph.derived(Slots)
        self._dominators = graph.dominators
        self._bundles: list[tuple[Bundle, Bitset]] = []
        self._merges: list[Bitset] = [0] * len(graph.nodes)
        self._reaching: list[Bitset] = []
        self._live_out: dict[Node, Bitset] = {}
        """It is needed only where there are regions."""
        self._misfits: dict[Constraint, Bitset] = {}
        self.obstacles: dict[int, Edge] = {}
        """By the slot's number, an edge that would have to carry its value and cannot."""
        self.promoted = [False] * len(slots.slots)
        # If only the entry writes, the latest write in the walk is the one that reaches.
        if any(slots.writers[1:]):
            live = context.analyses.local(SlotLiveness, graph.scope)
            self._reaching = context.analyses.local(ReachingDefinitions, graph.scope).at_tops(graph)
            for node in graph.nodes if graph.region_ops else []:
                self._live_out[node] = live.at_bottom(node)
            self._merges = place_merges(graph, live.at_tops(graph))
            self._plan_inputs()
        self._definitions: list[_Definition | None] = [None] * len(slots.definitions)
        self._merged: list[list[_Definition]] = [[] for _ in slots.slots]
        self._latest: list[_Definition | None] = [None] * len(slots.slots)
        self._variables: dict[Slot, list[Operation]] = {}
        self._described: set[Operation] = set()
        self._pool = ConstantPool()

    def _plan_inputs(self) -> None:
        planned: set[Node] = set()
        for node in self._graph.nodes:
            if self._merges[node.index] and node not in planned:
                bundle = Bundle(node)
                planned.update(bundle.nodes)
                carried: Bitset = 0
                for member in bundle.nodes:
                    carried |= self._merges[member.index]
                self._bundles.append((bundle, carried))
                for edge in bundle.feeds:
                    closed = edge.segment < 0 and not bundle.extensible
                    for number in bit_positions(carried if closed else carried & self._unfit(edge)):
                        self.obstacles[number] = edge

    def _unfit(self, edge: Edge) -> Bitset:
        """The slots whose type the edge's op does not take."""
        constraint = edge.constraint
        if constraint not in self._misfits:
            unfit: Bitset = 0
            for slot in self._slots.slots:
                if not constraint.accepts(slot.type):
                    unfit = with_bit(unfit, slot.number)
            self._misfits[constraint] = unfit
        return self._misfits[constraint]

    def apply(self) -> None:
        graph, forwarding = self._graph, Forwarding()
        promoted = [slot for slot in self._slots.slots if self.promoted[slot.number]]
        for slot in promoted:
            for hint in slot.hints:
                self._note_hint(slot, hint)
        inputs: dict[Node, list[tuple[Slot, Value]]] = {}
        feeds: dict[Node, list[tuple[Edge, list[Slot]]]] = {}
        for bundle, bits in self._bundles:
            carried = [self._slots.slots[at] for at in bit_positions(bits) if self.promoted[at]]
            for node in bundle.nodes if carried else []:
                added = forwarding.add_inputs(node, [slot.type for slot in carried])
                inputs[node] = list(zip(carried, added, strict=True))
            for edge in bundle.feeds if carried else []:
                feeds.setdefault(edge.source, []).append((edge, carried))
        for index in [*self._dominators.preorder, *range(graph.reachable, len(graph.nodes))]:
            node = graph.nodes[index]
            if node in inputs:
                self._merge(node, inputs[node])
            for op in self._slots.ops[index]:
                access = self._slots.accesses[op]
                if self.promoted[access.slot.number]:
                    self._rewrite(access, node)
            if node in feeds:
                for edge, carried in feeds[node]:
                    forwarding.feed(edge, [self._passed(slot, edge) for slot in carried])
        forwarding.apply()
        leftovers = [op for slot in promoted for op in [slot.op, *slot.hints]]
        erase_object(leftovers, self._described)

    def _note_hint(self, slot: Slot, hint: Operation) -> None:
        known = behavior(hint)
        declares = isinstance(known.access, Describes) and known.access.as_value is not None
        if declares and hint.operands[known.address].op is slot.op:
            self._variables.setdefault(slot, []).append(hint)

    def _merge(self, node: Node, inputs: list[tuple[Slot, Value]]) -> None:
        """An input that only a tie asked for is no definition."""
        merged = set(bit_positions(self._merges[node.index]))
        for slot, value in inputs:
            if slot.number in merged:
                self._merged[slot.number].append(_Definition(node, value))
                if slot in self._variables:
                    first = node.block.first if node.after is None else node.after.next
                    anchor = first.next if first is not None and behavior(first).anchored else first
                    self._describe(slot, Builder(node.block, anchor), value)

    def _describe(self, slot: Slot, at: Builder, value: Value) -> None:
        for variable in self._variables[slot]:
            declared = behavior(variable).access
            assert isinstance(declared, Describes) and declared.as_value is not None
            at.origin = variable
            declared.as_value(at, variable, value)
            self._described.add(variable)

    def _rewrite(self, access: SlotAccess, node: Node) -> None:
        op, slot = access.op, access.slot
        if access.definition < 0:
            value = self._contents(slot, node)
            if value.type is not op.results[0].type:
                value = _bits(slot, self._slots).read(Builder.before(op), value, op.results[0].type)
            op.results[0].replace_with(value)
            op.erase()
            return
        stored = None if op is slot.op else moved_value(op)
        if stored is not None:
            if stored.type is not slot.type:
                old = None if access.whole else self._contents(slot, node)
                stored = _bits(slot, self._slots).write(Builder.before(op), stored, old, slot.type)
            if slot in self._variables:
                self._describe(slot, Builder.before(op), stored)
            op.erase()
        definition = _Definition(node, stored)
        self._definitions[slot.first + access.definition] = self._latest[slot.number] = definition

    def _passed(self, slot: Slot, edge: Edge) -> Value:
        """A tie among regions may ask for a dead slot, whose definition need not be in scope."""
        node = edge.source
        live = bool(edge.op.successors) or bit_field(self._live_out[node], slot.number) == 1
        return self._contents(slot, node, live)

    def _contents(self, slot: Slot, node: Node, live: bool = True) -> Value:
        """What a slot holds at the point that the walk has come to."""
        reached = node.index < self._graph.reachable
        found = self._definition(slot, node) if live and reached else None
        value = None if found is None else found.value
        if value is not None:
            return value
        shape = _undefined(slot, slot.type)
        assert shape is not None
        return self._pool.of_shape(node.sequential_root, shape, slot.op)

    def _definition(self, slot: Slot, node: Node) -> _Definition | None:
        latest = self._latest[slot.number]
        if latest is not None and (latest.node is node or not self._reaching):
            return latest
        dominators, merges = self._dominators, self._merged[slot.number]
        while merges and not dominators.dominates(merges[-1].node.index, node.index):
            merges.pop()
        merge = merges[-1] if merges else None
        if latest is None or (merge is not None and self._is_earlier(latest, merge)):
            return merge
        reaching = bit_field(self._reaching[node.index], slot.first, len(slot.definitions))
        if not reaching or reaching & (reaching - 1):
            return merge
        only = self._definitions[slot.first + reaching.bit_length() - 1]
        if only is None or merge is None:
            return only or merge
        return only if dominators.dominates(merge.node.index, only.node.index) else merge

    def _is_earlier(self, one: _Definition, other: _Definition) -> bool:
        """In the order of the walk."""
        return self._dominators.number[one.node.index] < self._dominators.number[other.node.index]
