"""The accesses of a function, each with the loops around it."""

from __future__ import annotations

from bisect import bisect_left

from dfa.analyses.dependences.places import Footprint, byte_place, identity, subscript_places
from dfa.analyses.memory import Accesses, FunctionMemory, OpAccess
from dfa.analyses.relations import Loop, Prover
from dfa.arithmetic.linear import Linear
from dfa.graph import Node
from dfa.interfaces import DESCRIBE, FREES, MARK, OBSERVABLE, READS, WRITES, behavior
from dfa.ir import Operation, Value


class Level:
    """One dimension of a loop nest: a loop's counter, or the iterations of any other cycle.

    `depth` is the number of levels around it. `counter` is a form that rises from one iteration to
    the next. It is the value of `variable` if the loop declares an induction variable. `loop` is
    None for a cycle that has no `Loop`.
    """

    def __init__(
        self, head: Node, depth: int, loop: Loop | None, counter: Linear, variable: Value | None
    ) -> None:
        self.head = head
        self.depth = depth
        self.loop = loop
        self.counter = counter
        self.variable = variable


class Reference:
    """One `access` of an `op`, with the `levels` around it, outermost first.

    A free counts as a write. An op that must keep its order, such as a print or an unknown call,
    has a reference that `is_barrier`, which depends on every other.
    """

    def __init__(
        self, access: OpAccess, node: Node, levels: tuple[Level, ...], is_barrier: bool
    ) -> None:
        self.access = access
        self.op = access.op
        self.node = node
        self.levels = levels
        self.is_barrier = is_barrier
        self.writes = access.action != READS
        self.base: object = None
        """Equal for accesses through views of one address."""
        self.places: list[Footprint] = []
        self.bytes: Footprint | None = None
        self.pattern: object = None
        """Internal: equal for accesses that may share an `AccessGroup`. A search sets it."""

    @property
    def all_places(self) -> list[Footprint]:
        """Internal: `places`, followed by `bytes` if that is known."""
        return self.places if self.bytes is None else [*self.places, self.bytes]

    def is_before(self, other: Reference) -> bool:
        """Returns whether it runs before `other` when both run in the same iteration."""
        if self.node is not other.node:
            return self.node.index < other.node.index
        return self.op is not other.op and self.op.is_before(other.op)

    def may_share_object(self, other: Reference) -> bool:
        """Returns whether the two accesses may be to the same object."""
        others = other.access.extent.objects
        return any(one.may_be(each) for one in self.access.extent.objects for each in others)

    def common_levels(self, other: Reference) -> tuple[Level, ...]:
        """Returns the levels that enclose both references, outermost first."""
        return self.within(other.levels)

    def within(self, levels: tuple[Level, ...]) -> tuple[Level, ...]:
        """Returns those of the nested `levels` that enclose this reference."""
        count = 0
        for one, another in zip(self.levels, levels, strict=False):
            count += one is another
        return levels if count == len(levels) else levels[:count]

    def __repr__(self) -> str:
        return f"<{'write' if self.writes else 'read'} by {self.op!r}>"


def shared_places(first: Reference, second: Reference, varying: int) -> list[tuple[int, int]]:
    """The positions of the places that they can be compared by: subscripts, or else bytes.

    No node from the index `varying` on may change their coordinates.
    """
    shared = [
        (at, other_at)
        for at, place in enumerate(first.all_places)
        for other_at, other in enumerate(second.all_places)
        if place.key == other.key and place.home < varying
    ]
    return [each for each in shared if each[0] < len(first.places)] or shared


class References:
    """Of one function. Those of a node are worked out when they are first asked for."""

    def __init__(self, memory: FunctionMemory, prover: Prover, accesses: Accesses) -> None:
        self._memory = memory
        self._prover = prover
        self._accesses = accesses
        self._of_node: dict[Node, list[Reference]] = {}
        self._levels: dict[int, tuple[Level, ...]] = {-1: ()}
        self._innermost: list[int] = []
        """For each node, the head of the innermost cycle that it is in, or -1."""
        self._outer: dict[int, int] = {}
        heads, graph = [-1], memory.graph
        for index in range(graph.reachable):
            while heads[-1] >= 0 and graph.ends[heads[-1]] < index:
                heads.pop()
            if graph.ends[index] >= 0:
                self._outer[index] = heads[-1]
                heads.append(index)
            self._innermost.append(heads[-1])

    def levels(self, node: Node) -> tuple[Level, ...]:
        innermost = self._innermost[node.index] if node.index < len(self._innermost) else -1
        missing, head = [], innermost
        while head not in self._levels:
            missing.append(head)
            head = self._outer[head]
        for head in reversed(missing):
            around = self._levels[self._outer[head]]
            self._levels[head] = (*around, *self._own_levels(node.graph.nodes[head], len(around)))
        return self._levels[innermost]

    def _own_levels(self, head: Node, depth: int) -> list[Level]:
        prover = self._prover
        loop = prover.loop_around(head)
        if loop is None or loop.head is not head:
            return [Level(head, depth, None, prover.some(head), None)]
        declared = 0 if loop.op is None else len(behavior(loop.op).counters)
        if not declared:
            return [Level(head, depth, loop, loop.iteration, None)]
        if declared != len(loop.counters):
            return [Level(head, depth, loop, prover.some(head), None)]
        return [
            Level(head, depth + at, loop, prover.form(each.value, head, each.unsigned), each.value)
            for at, each in enumerate(loop.counters)
        ]

    def in_node(self, node: Node) -> list[Reference]:
        if node not in self._of_node:
            ops = node.ops if node.index < node.graph.reachable else []
            self._of_node[node] = [each for op in ops for each in self._make(op, node)]
        return self._of_node[node]

    def of(self, op: Operation) -> list[Reference]:
        """The op's own, without those in its regions."""
        node = self._memory.graph.node_of(op)
        every = self.in_node(node)
        node.block.number()
        start = bisect_left(every, op.order, key=_order)
        return every[start : bisect_left(every, op.order + 1, start, key=_order)]

    def _make(self, op: Operation, node: Node) -> list[Reference]:
        memory, effects = self._memory, self._memory.effects(op)
        is_hint = behavior(op).kind == MARK or behavior(op).kind == DESCRIBE
        if (effects & OBSERVABLE and not is_hint) or (op.regions and op.is_isolated):
            return [
                Reference(OpAccess(op, WRITES, memory.everything), node, self.levels(node), True)
            ]
        found = []
        for access in self._accesses.of(op) if effects & (READS | WRITES | FREES) else []:
            reference, extent = Reference(access, node, self.levels(node), False), access.extent
            if extent.base is None:
                reference.base = tuple(extent.objects)
            else:
                reference.base = identity(self._prover, extent.base)[0]
            reference.places = subscript_places(self._prover, memory, access)
            reference.bytes = byte_place(self._prover, memory, access)
            found.append(reference)
        return found


def _order(reference: Reference) -> int:
    return reference.op.order
