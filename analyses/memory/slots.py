"""Finding the slots of a function: the stack objects that are used like variables."""

from __future__ import annotations

from dfa.analyses.memory.points_to import PointsTo
from dfa.graph import FlowGraph
from dfa.interfaces import (
    COPY,
    DESCRIBE,
    FILL,
    LOAD,
    MARK,
    VIEW,
    Allocates,
    Behavior,
    behavior,
    moved_value,
)
from dfa.ir import Operation, Type


class Slot:
    """A stack object of one element that is used like a variable.

    All its uses are known and can be ordered. `definitions` has the allocation, followed by each op
    that writes the slot. In `Slots.definitions` they start at the position `first`. `hints` are the
    ops that neither read nor write it (views, marks and debug information), each before any that
    uses its result. The slot is `plain` if it is accessed only by loads and stores of its own type.
    """

    __slots__ = ("accesses", "definitions", "first", "hints", "number", "op", "plain", "type")

    def __init__(self, op: Operation, type: Type) -> None:
        self.op = op
        self.type = type
        self.number = 0
        self.first = 0
        self.plain = True
        self.definitions = [op]
        self.accesses: list[SlotAccess] = []
        self.hints: list[Operation] = []


class SlotAccess:
    """One op's read or write of a slot. A write that is not `whole` keeps some old bytes.

    `definition` is its position in the slot's `definitions`, or -1 for a read. A copy from one slot
    to another is a read whose `then` is the write.
    """

    __slots__ = ("definition", "op", "slot", "then", "whole")

    def __init__(self, op: Operation, slot: Slot, definition: int, whole: bool) -> None:
        self.op = op
        self.slot = slot
        self.definition = definition
        self.whole = whole
        self.then: SlotAccess | None = None

    @property
    def write(self) -> SlotAccess | None:
        """The op's write: this access, its `then`, or None."""
        return self if self.definition >= 0 else self.then


def _among(ops: list[Operation], table: dict[Operation, SlotAccess]) -> list[Operation]:
    return [op for op in ops if op in table] if ops else ops


class Slots:
    """All the slots of one function. Get them with `graph.derived(Slots)`.

    `accesses` has each op's access, where an allocation counts as a whole write. `writes` has only
    the writes. `rejected` maps the allocation of each other stack object to the op that prevents it
    from being a slot, and the reason.
    """

    def __init__(self, graph: FlowGraph) -> None:
        self.slots: list[Slot] = []
        self.definitions: list[Operation] = []
        self.accesses: dict[Operation, SlotAccess] = {}
        self.writes: dict[Operation, SlotAccess] = {}
        self.rejected: dict[Operation, tuple[Operation, str]] = {}
        self.ops: list[list[Operation]] = []
        """For each node, its ops that are in `accesses`."""
        points_to = PointsTo(graph)
        self.target = points_to.target
        candidates: list[list[Operation]] = []
        allocations: list[tuple[Operation, Allocates]] = []
        for node in graph.nodes:
            ops = []
            op = node.first
            while op is not None:
                known = behavior(op)
                if known.allocation is not None and known.allocation.stack:
                    allocations.append((op, known.allocation))
                    ops.append(op)
                elif known.kind:
                    ops.append(op)
                op = None if op is node.last else op.next
            candidates.append(ops)
        for allocation, declared in allocations:
            self._consider(allocation, declared, points_to)
        self.ops = [_among(ops, self.accesses) for ops in candidates]
        self.writers = [_among(ops, self.writes) for ops in self.ops]
        """For each node, its ops that are in `writes`."""

    def dispose(self) -> None:
        """Internal: breaks reference cycles when the graph is disposed of."""
        for slot in self.slots:
            slot.accesses = []

    def reconsider(self, op: Operation, points_to: PointsTo) -> Slot | None:
        """Examines a rejected object again after its uses changed. Returns its slot, or None."""
        declared = behavior(op).allocation
        if declared is None or self.rejected.pop(op, None) is None:
            return None
        self._consider(op, declared, points_to)
        return None if op in self.rejected else self.slots[-1]

    def _consider(self, op: Operation, declared: Allocates, points_to: PointsTo) -> None:
        if declared.count is not None and declared.count(op) != 1:
            self.rejected[op] = (op, "it does not have exactly one element")
            return
        found = points_to.trace(op.results[0])
        if found.culprit is not None:
            self.rejected[op] = (found.culprit, found.reason)
            return
        slot = Slot(op, declared.element(op.shape))
        slot.accesses.append(SlotAccess(op, slot, 0, True))
        for use in found.uses:
            reason = self._add_use(slot, use.op, use.index, points_to)
            if reason:
                self.rejected[op] = (use.op, reason)
                return
        slot.number, slot.first = len(self.slots), len(self.definitions)
        self.slots.append(slot)
        self.definitions += slot.definitions
        for access in slot.accesses:
            if access.definition >= 0:
                self.writes[access.op] = access
            other = self.accesses.setdefault(access.op, access)
            if other is not access:
                read, write = (other, access) if other.definition < 0 else (access, other)
                read.then = write
                self.accesses[access.op] = read

    def _add_use(self, slot: Slot, user: Operation, index: int, points_to: PointsTo) -> str:
        """Takes one use of an address into the slot, or says why that cannot be done."""
        known = behavior(user)
        kind, access = known.kind, known.access
        if access is None or (index != known.address and (kind != COPY or index != known.other)):
            return "its address escapes"
        if kind == VIEW or kind == MARK or kind == DESCRIBE:
            slot.hints.append(user)
            # A mark may close what this one has opened.
            others = user.results[1:] if kind == VIEW else user.results
            closing = [use.op for result in others for use in result.uses]
            slot.hints += closing
            closed = all(behavior(each).kind == MARK and not each.results for each in closing)
            return "" if closed else "its address escapes"
        # No other thread can see the slot, so an atomic access to it is an ordinary one.
        if known.volatile:
            return "an access is volatile"
        address = user.operands[index]
        place = None if address.op is slot.op else points_to.place(address)
        at_start = place is None or (place.origin is place.base and not place.offset)
        if not at_start or (access.index is not None and access.index(user) != 0):
            return "an access is not known to be at its start"
        whole = self._covers(user, known, slot)
        if whole is None:
            return "an access is not known to fit in it"
        if kind == LOAD or index != known.address:
            slot.accesses.append(SlotAccess(user, slot, -1, whole))
        else:
            slot.accesses.append(SlotAccess(user, slot, len(slot.definitions), whole))
            slot.definitions.append(user)
        return ""

    def _covers(self, op: Operation, known: Behavior, slot: Slot) -> bool | None:
        """Whether an access is to all of the slot. None if it may reach past the end."""
        if known.kind == FILL or known.kind == COPY:
            length = None if known.access is None else known.access.length
            size = None if length is None else length(op)
        else:
            accessed = moved_value(op)
            if accessed.type is slot.type:
                return True
            size = self.target.size(accessed.type)
        room, slot.plain = self.target.size(slot.type), False
        return None if not size or room is None or not 0 < size <= room else size == room
