"""Which object an address points into, whether that escapes, and which accesses may overlap.

Everything is worked out when it is first asked for, so a client pays only for what it looks at.
"""

from __future__ import annotations

from typing import Final

from dfa.caches import new_cache
from dfa.graph import FlowGraph, handed_to
from dfa.interfaces import (
    ANYWHERE,
    DESCRIBE,
    LOAD,
    MARK,
    STORE,
    VIEW,
    AddressOf,
    Compare,
    Global,
    Select,
    Target,
    Views,
    behavior,
    moved_value,
)
from dfa.ir import Operation, Shape, SymbolRefAttr, Use, Value
from dfa.solver import AnalysisCache

_MOST_MERGES: Final = 64
"""An object whose address flows into more values is taken to escape, to keep the time linear."""
_FIXED_OFFSETS: Final[dict[tuple[Shape, Target], int | None]] = new_cache()
"""Those of the views that have no operand but the address."""


class Extent:
    """`size` bytes that start `offset` bytes from where `base` points. None is for not known.

    `base` is what the address is a view of: an allocation, or any other value.
    """

    __slots__ = ("base", "offset", "size")

    def __init__(self, base: Value, offset: int | None, size: int | None) -> None:
        self.base = base
        self.offset = offset
        self.size = size

    def covers(self, other: Extent) -> bool:
        """Whether it surely has every byte of another."""
        if self.offset is None or self.size is None or other.offset is None or other.size is None:
            return False
        inside = self.offset <= other.offset <= self.offset + self.size - other.size
        return inside and self.base is other.base


class Lifetime:
    """Where the address of a new object goes. If it `escapes`, the other fields are not complete.

    `merges` are the results of selects and the successor inputs that may point into it. `uses` are
    those of its address, of these, and of their views; a view's comes before those of its result.
    It is `concurrent` if a parallel region writes it, whose iterations may wait for each other.
    """

    __slots__ = ("concurrent", "escapes", "merges", "uses")

    def __init__(self) -> None:
        self.escapes = False
        self.concurrent = False
        self.merges: set[Value] = set()
        self.uses: list[Use] = []


def is_allocated(value: Value) -> bool:
    """Whether the value is the address of a new object."""
    return value.op is not None and value.index == 0 and behavior(value.op).allocation is not None


def is_shared(value: Value) -> bool:
    """Whether the value is the address of a new object in a space that other threads may see."""
    op = value.op
    declared = None if op is None or value.index else behavior(op).allocation
    return op is not None and declared is not None and declared.is_shared(op)


def symbol_of(value: Value) -> SymbolRefAttr | None:
    """The symbol of which the value is the address."""
    op = value.op
    if op is not None and behavior(op).primitive is AddressOf:
        for reference in op.shape.properties.values():
            if isinstance(reference, SymbolRefAttr):
                return reference
    return None


def view_offset(op: Operation, layout: Target) -> int | None:
    """How many bytes a view moves its address."""
    access = behavior(op).access
    if not isinstance(access, Views) or access.offset is None:
        return 0
    if len(op.operands) > 1:
        return access.offset(op, layout)
    key = (op.shape, layout)
    offset = _FIXED_OFFSETS.get(key)
    if offset is None:
        offset = _FIXED_OFFSETS[key] = access.offset(op, layout)
    return offset


class Objects:
    """The alias queries for one graph. Without `analyses`, any two globals may be the same.

    Two accesses are compared for the same run of their bases' definitions: if one of those can run
    again between the two, only the answer for different objects holds.
    """

    def __init__(
        self, graph: FlowGraph, analyses: AnalysisCache | None = None, target: Target | None = None
    ) -> None:
        self.layout = target or Target.of(graph.scope)
        self._graph = graph
        self._analyses = analyses
        self._places: dict[Value, Extent] = {}
        self._extents: dict[Use, Extent] = {}
        self._globals: dict[Shape, Extent] = {}
        self._owners: dict[Value, Operation | None] = {}
        self._lifetimes: dict[Value, Lifetime] = {}
        self._fed: dict[Operation, dict[int, list[Value]]] = {}

    def place(self, address: Value) -> Extent:
        """Where a value points. It has no size."""
        views: list[Operation] = []
        place = self._places.get(address)
        while place is None:
            op = address.op
            place = self._places[address] = Extent(address, 0, None)
            if op is None or address.index:
                break
            known = behavior(op)
            if known.kind == VIEW:
                views.append(op)
                address = op.operands[known.address]
                place = self._places.get(address)
            elif known.primitive is AddressOf:
                place = self._places[address] = self._globals.setdefault(op.shape, place)
        while views:
            view = views.pop()
            start, step = place.offset, view_offset(view, self.layout)
            offset = None if start is None or step is None else self.near(start + step, view)
            place = self._places[view.results[0]] = Extent(place.base, offset, None)
        return place

    def near(self, offset: int, view: Operation) -> int | None:
        """Addresses wrap, so two offsets that are far apart may still be one place."""
        bits = self.layout.offset_width(view.results[0].type)
        return offset if offset.bit_length() < bits - 1 else None

    def extent(self, op: Operation, position: int) -> Extent:
        """What an op may touch through one of its operands."""
        use = op.uses[position]
        extent = self._extents.get(use)
        if extent is None:
            extent = self._extents[use] = self._measure(op, position)
        return extent

    def _measure(self, op: Operation, position: int) -> Extent:
        known, place = behavior(op), self.place(op.operands[position])
        access, start = known.access, place.offset
        if access is None or start is None:
            return Extent(place.base, None, None)
        if known.kind != LOAD and known.kind != STORE:
            size = None if access.length is None else access.length(op)
            return Extent(place.base, None if size is None else start, size)
        type = moved_value(op).type
        index = 0 if access.index is None else access.index(op)
        stride = self.layout.stride(type) if index else 0
        if index is None or stride is None:
            return Extent(place.base, None, None)
        return Extent(place.base, start + index * stride, self.layout.size(type))

    def identity(self, op: Operation, extent: Extent) -> object:
        """A key that two loads or stores share only if they move one type at the same place."""
        known = behavior(op)
        type = moved_value(op).type
        if extent.offset is not None:
            return (extent.base, extent.offset, type)
        access = known.access
        assert access is not None
        if access.index is None:
            return (op.operands[known.address], type)
        others = [operand for at, operand in enumerate(op.operands) if at != known.other]
        return (op.shape if access.subscripts is None else access.subscripts(op.shape), *others)

    def may_alias(self, one: Operation, other: Operation) -> bool:
        """Whether two ops may touch the same byte, each by reading, writing or freeing it."""
        for op, second in ((one, other), (other, one)):
            known = behavior(op)
            for position in known.reads + known.writes + known.frees:
                extent = self.extent(op, position)
                if self.may_read(second, extent) or self.may_change(second, extent):
                    return True
        return behavior(one).effects & behavior(other).effects & ANYWHERE != 0

    def may_read(self, op: Operation, extent: Extent) -> bool:
        """The ops in its regions are not counted, here or in `may_change`."""
        return self._may_touch(op, behavior(op).reads, extent)

    def may_change(self, op: Operation, extent: Extent) -> bool:
        known = behavior(op)
        return self._may_touch(
            op, known.writes + known.frees if known.frees else known.writes, extent
        )

    def _may_touch(self, op: Operation, positions: list[int], extent: Extent) -> bool:
        if behavior(op).effects & ANYWHERE:
            return not self.is_private(extent.base)
        for position in positions:
            if self.may_overlap(self.extent(op, position), extent):
                return True
        return False

    def may_overlap(self, one: Extent, other: Extent) -> bool:
        if one.base is not other.base:
            return not (self._apart(one.base, other.base) or self._apart(other.base, one.base))
        if one.offset is None or one.size is None or other.offset is None or other.size is None:
            return True
        return one.offset < other.offset + other.size and other.offset < one.offset + one.size

    def _apart(self, base: Value, other: Value) -> bool:
        if not is_allocated(base):
            owner = self._owner(base)
            second = None if owner is None else self._owner(other)
            return second is not None and second is not owner
        if is_allocated(other) or symbol_of(other) is not None or self._is_argument(other):
            return True
        lifetime = self.lifetime(base)
        return not lifetime.escapes and other not in lifetime.merges

    def _is_argument(self, value: Value) -> bool:
        block = value.owner
        return block is not None and block.parent_op is self._graph.scope and block.is_entry

    def _owner(self, base: Value) -> Operation | None:
        """The global that a value is the address of, unless it may be a name for another."""
        op = base.op
        if op is None or self._analyses is None or behavior(op).primitive is not AddressOf:
            return None
        if base not in self._owners:
            reference = symbol_of(base)
            symbol = None if reference is None else self._analyses.symbol(op, reference)
            owns = symbol is not None and symbol.shape.definition.interface(Global) is not None
            self._owners[base] = symbol if owns else None
        return self._owners[base]

    def is_private(self, base: Value) -> bool:
        """Whether it is a new object that only the ops which name it can touch, one at a time."""
        if not is_allocated(base):
            return False
        lifetime = self.lifetime(base)
        return not lifetime.escapes and not lifetime.concurrent

    def lifetime(self, allocated: Value) -> Lifetime:
        lifetime = self._lifetimes.get(allocated)
        if lifetime is None:
            lifetime = self._lifetimes[allocated] = Lifetime()
            lifetime.escapes = is_shared(allocated) or not self._trace(allocated, lifetime)
        return lifetime

    def _trace(self, allocated: Value, lifetime: Lifetime) -> bool:
        graph = self._graph
        assert allocated.op is not None
        home = graph.node_of(allocated.op)
        addresses = [allocated]
        for address in addresses:
            if address.owner is not None and handed_to(graph.nodes_of(address.owner)[0]):
                return False
            use = address.first_use
            while use is not None:
                op, known = use.op, behavior(use.op)
                if known.effects & ANYWHERE:
                    return False
                node = graph.node_of(op)
                if node.border is not home.border:
                    return False
                if node.zone is not home.zone and use.index in known.writes:
                    lifetime.concurrent = True
                lifetime.uses.append(use)
                if known.kind == VIEW and use.index == known.address:
                    addresses.append(op.results[0])
                elif not _keeps_nothing(op, use.index):
                    merges = op.results if known.primitive is Select else self._inputs(use)
                    if not merges or len(lifetime.merges) + len(merges) > _MOST_MERGES:
                        return False
                    addresses += [merge for merge in merges if merge not in lifetime.merges]
                    lifetime.merges.update(merges)
                use = use.next
        return True

    def _inputs(self, use: Use) -> list[Value] | None:
        """The inputs that an operand is forwarded to."""
        op = use.op
        if op not in self._fed:
            fed = self._fed[op] = {}
            node = self._graph.node_of(op)
            for edge in node.outgoing if node.last is op and not behavior(op).returns else []:
                for at in range(edge.start, edge.start + edge.count):
                    fed.setdefault(at, []).append(edge.input_for(at))
        return self._fed[op].get(use.index)


def _keeps_nothing(op: Operation, position: int) -> bool:
    """Whether an op is done with an address once it has run."""
    known = behavior(op)
    if known.kind == MARK or known.kind == DESCRIBE or known.primitive is Compare:
        return True
    touches = position in known.reads or position in known.writes or position in known.frees
    return touches and position not in known.keeps
