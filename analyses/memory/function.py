"""The questions about memory that can be asked of one function."""

from __future__ import annotations

from typing import Final

from dfa.analyses.memory.calls import Calls, Summary
from dfa.analyses.memory.extents import EVERYTHING, GLOBAL, Extent
from dfa.analyses.memory.points_to import PointsTo, is_allocated
from dfa.analyses.memory.ssa import ENTRY, MemorySSA, Positions
from dfa.graph import FlowGraph, Node
from dfa.interfaces import (
    ANYWHERE,
    COPY,
    FILL,
    FREES,
    LOAD,
    READS,
    STORE,
    WRITES,
    Target,
    behavior,
    moved_value,
)
from dfa.ir import Operation, Value
from dfa.solver import AnalysisCache

CHANGES: Final = WRITES | FREES


class FunctionMemory(PointsTo):
    """Answers alias, mod/ref and reaching-write queries about one function.

    Each answer is computed on first use. The effects of an op with regions do not include those of
    the ops inside it.
    """

    def __init__(
        self, graph: FlowGraph, calls: Calls | None = None, target: Target | None = None
    ) -> None:
        super().__init__(graph, calls, target)
        self.everything = Extent([self.intern(None, EVERYTHING)], None)
        """The extent of all the memory that an unknown op may touch."""
        self._ssa: MemorySSA | None = None
        self._writes: dict[int, Operation] = {}
        self._outdated: set[Value] = set()
        """Some writes through these bases are indexed under a base that has been replaced."""
        self._detours = 0

    def current(self, analyses: AnalysisCache) -> FunctionMemory:
        """Returns this object with its caches, or a new one if the function was edited."""
        graph = analyses.graph(self.graph.scope)
        return self if graph is self.graph else FunctionMemory(graph, self.calls, self.target)

    def extent(self, op: Operation, position: int) -> Extent:
        """Returns the memory that an op may touch through the operand at `position`."""
        address = op.operands[position]
        place = self.place(address)
        place.objects = place.objects or self.objects(address)
        return self._extent(op, place)

    def key(self, op: Operation, position: int) -> object:
        """Returns the `key` of that `extent`, without finding out what the address points into."""
        return self._extent(op, self.place(op.operands[position])).key

    def _extent(self, op: Operation, place: Extent) -> Extent:
        known, objects = behavior(op), place.objects
        access = known.access
        if access is None or (known.kind != LOAD and known.kind != STORE):
            size = None if access is None or access.length is None else access.length(op)
            return Extent(objects, place.base, place.origin, place.offset, size)
        type = moved_value(op).type
        index = 0 if access.index is None else access.index(op)
        stride = self.target.stride(type) if index else 0
        if index is not None and stride is not None:
            offset = place.offset + index * stride
            return Extent(objects, place.base, place.origin, offset, self.target.size(type), type)
        others = [operand for at, operand in enumerate(op.operands) if at != known.other]
        subscripts = op.shape if access.subscripts is None else access.subscripts(op.shape)
        return Extent(objects, place.base, (subscripts, *others), 0, None, type)

    def whole(self, address: Value) -> Extent:
        """Returns the extent for any part of the objects that an address points into."""
        return Extent(self.objects(address), self.base(address))

    def summary(self, op: Operation) -> Summary | None:
        """Returns the summary of a call, or None if there is none or it is not a call."""
        return None if self.calls is None or behavior(op).call is None else self.calls.summary(op)

    def effects(self, op: Operation) -> int:
        """Like `behavior(op).effects`, but a call has the effects of its summary."""
        summary = self.summary(op)
        return behavior(op).effects if summary is None else summary.effects

    def touched(self, op: Operation, actions: int = READS | CHANGES) -> list[Extent]:
        """Returns what an op may touch. `actions` selects `READS`, `WRITES` or `FREES`."""
        known = behavior(op)
        summary = None if known.call is None or self.calls is None else self.calls.summary(op)
        if summary is not None:
            targets = summary.reads if actions & READS else []
            targets = targets + summary.writes if actions & WRITES else targets
            targets = targets + summary.frees if actions & FREES else targets
            return [self._passed(op, target) for target in dict.fromkeys(targets)]
        if known.effects & ANYWHERE:
            return [self.everything]
        positions = known.reads if actions & READS else []
        positions = positions + known.writes if actions & WRITES else positions
        positions = positions + known.frees if actions & FREES else positions
        return [self.extent(op, position) for position in positions]

    def _passed(self, call: Operation, target: int | Operation | None) -> Extent:
        if target is None:
            return self.everything
        if isinstance(target, int):
            return self.whole(call.operands[behavior(call).arguments.start + target])
        return Extent([self.intern(target, GLOBAL, None, target)], None)

    def overwritten(self, op: Operation) -> Extent | None:
        """Returns the extent that a plain store, fill or copy writes, or None.

        Whatever this extent `covers` is certain to be overwritten.
        """
        known = behavior(op)
        writes = known.kind == STORE or known.kind == FILL or known.kind == COPY
        return self.extent(op, known.address) if writes and not known.effects & ANYWHERE else None

    def may_touch(self, op: Operation, extent: Extent, actions: int = READS | CHANGES) -> bool:
        """Returns whether an op may do one of `actions` to some of an extent."""
        return any(each.may_overlap(extent) for each in self.touched(op, actions))

    def may_alias(self, one: Operation, other: Operation) -> bool:
        """Returns whether two ops may touch the same byte.

        Two reads may overlap even under `llvm.noalias`.
        """
        return any(self.may_touch(other, extent) for extent in self.touched(one))

    def replace(self, value: Value, other: Value) -> None:
        """Replaces the uses of a value by an equal value, and keeps the answers valid."""
        if self.forget(value, other) and self._ssa is not None:
            self._outdated.add(self.base(other))
        value.replace_with(other)

    def _form(self) -> MemorySSA:
        if self._ssa is not None and self._detours <= len(self._writes):
            return self._ssa
        graph, positions = self.graph, self.graph.derived(Positions)
        places: list[int] = []
        extents: list[Extent] = []
        for node in graph.nodes[: graph.reachable]:
            owner = node.owner
            if owner is not None and owner is not graph.scope:
                self._add_write(owner, positions.of_owner(node), places, extents)
            op = node.first
            while op is not None:
                if behavior(op).effects & CHANGES:
                    self._add_write(op, positions.of(op, node), places, extents)
                op = None if op is node.last else op.next
        self._ssa, self._outdated, self._detours = MemorySSA(positions, places, extents), set(), 0
        return self._ssa

    def _add_write(self, op: Operation, at: int, places: list[int], extents: list[Extent]) -> None:
        for extent in self.touched(op, CHANGES):
            self._writes[at] = op
            places.append(at)
            extents.append(extent)

    def is_unchanged(self, extent: Extent, first: Operation, second: Operation) -> bool:
        """Returns whether nothing can change an extent between `first` and `second`.

        `first` must dominate `second`.
        """
        graph, ssa = self.graph, self._form()
        positions = graph.derived(Positions)
        since = positions.of(first, graph.node_of(first))
        until = positions.of(second, graph.node_of(second))
        if extent.base in self._outdated:
            return not self._search(extent, until, since, 1)[0]
        return ssa.version(extent, until, since) <= since

    def writes_between(
        self, extent: Extent, first: Operation, second: Operation, most: int
    ) -> list[Operation]:
        """Returns up to `most` ops that may change an extent between two ops.

        `first` must dominate `second`.
        """
        graph, positions = self.graph, self.graph.derived(Positions)
        since = positions.of(first, graph.node_of(first))
        found = self._search(extent, positions.of(second, graph.node_of(second)), since, most)[0]
        return [self._writes[at] for at in sorted(found, reverse=True)]

    def reaching_writes(
        self, op: Operation, extent: Extent, most: int = 0
    ) -> list[Operation | None]:
        """Returns the ops that may have last written or freed part of an extent before `op`.

        The list includes None if some of the extent may be unchanged since the function was entered
        or the object was allocated. With `most`, the search may stop once it has that many ops.
        """
        node = self.graph.node_of(op)
        if node.index >= self.graph.reachable:
            return []
        self._form()
        positions, base = self.graph.derived(Positions), extent.base
        # Above the definition of an anchor, the same origin may be another place.
        moving = [] if all(each.symbol for each in extent.objects) else [base]
        anchors = [each for each in extent.anchors if each is not base or each in moving]
        since = max([ENTRY] + [positions.of_definition(each) for each in anchors])
        found, passes = self._search(extent, positions.of(op, node), since, most)
        if passes and since != ENTRY:
            made = positions.of_definition(base) if base and is_allocated(base) else ENTRY
            more, passes = self._search(Extent(extent.objects, base), since + 1, made, most)
            found.update(more)
        writes: list[Operation | None] = [None] if passes else []
        return writes + list(dict.fromkeys([self._writes[at] for at in sorted(found)]))

    def _search(self, extent: Extent, start: int, since: int, most: int) -> tuple[set[int], bool]:
        """The writes, or `most` of them, that reach `start` from after `since`, which dominates it.

        It also says whether `since` itself reaches.
        """
        ssa, positions = self._form(), self.graph.derived(Positions)
        found: set[int] = set()
        seen: set[int] = set()
        pending, passes = [start], False
        while pending and not 0 < most <= len(found):
            version = ssa.version(extent, pending.pop())
            passes = passes or version <= since
            if version <= since or version in seen:
                continue
            seen.add(version)
            self._detours += 1 if most == 1 else 0
            op = self._writes.get(version)
            if op is None:
                pending += [positions.bottom(each) for each in _sources(positions.node(version))]
                continue
            if self.may_touch(op, extent, CHANGES):
                found.add(version)
            written = self.overwritten(op)
            if written is None or not written.covers(extent):
                pending.append(version)
        return found, passes


def _sources(node: Node) -> list[Node]:
    return [edge.source for edge in node.incoming if edge.source.index < node.graph.reachable]
