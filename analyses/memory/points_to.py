"""Which objects an address may point into, and whether an object's address escapes.

Views are followed directly. A *merge* is a value that may take several addresses: the result of a
select or of a call, or a successor input. What merges point into, and what escapes through them,
are equations for the solver. Each is solved when it is first asked for.
"""

from __future__ import annotations

from typing import Final

from dfa.analyses.memory.calls import Calls
from dfa.analyses.memory.extents import (
    ARGUMENT,
    ESCAPED,
    GLOBAL,
    PRIVATE,
    RESTRICTED,
    UNKNOWN,
    Extent,
    MemoryObject,
)
from dfa.caches import new_cache
from dfa.graph import FlowGraph, Node, handed_to
from dfa.interfaces import (
    ANYWHERE,
    DESCRIBE,
    MARK,
    VIEW,
    AddressOf,
    Behavior,
    Compare,
    Global,
    PointerLike,
    Select,
    Target,
    Views,
    behavior,
    distinct_arguments,
)
from dfa.ir import MemRefType, Operation, Shape, SymbolRefAttr, Use, Value
from dfa.lattices import MayBits, MaySet
from dfa.solver import solve_equations

# Bits of `Uses.fate`.
LEAKS: Final = 1
RETURNED: Final = 2
ORDERED: Final = 4
"""An access is volatile or atomic."""
CONCURRENT: Final = 8
"""A parallel region may write it, whose iterations may wait for each other."""
_ESCAPES: Final = LEAKS | RETURNED | ORDERED

_WIDEST: Final = 8
"""A merge of more objects than this may point anywhere, and they escape."""
_SETS: Final = MaySet[object]()
_BITS: Final = MayBits()
_MOVES: Final[dict[object, tuple[int | None, int]]] = new_cache()
"""The offset and its width, for the views whose other operands are constants."""


class Uses:
    """The uses of an address and of its views, up to the first op that leaks the address.

    In `uses`, a view comes before the uses of its result. `merges` are the selects, call results
    and successor inputs that the address flows into. `culprit` is an op that leaks, returns, merges
    or concurrently writes it, and `reason` says which.
    """

    __slots__ = ("culprit", "fate", "merges", "reason", "uses")

    def __init__(self) -> None:
        self.uses: list[Use] = []
        self.merges: list[Value] = []
        self.fate = 0
        """Bit flags for what happens to the address, such as being leaked or returned."""
        self.culprit: Operation | None = None
        self.reason = ""

    @property
    def are_confined(self) -> bool:
        """Whether `uses` has every op that can touch the object, and all are plain accesses."""
        return not self.fate & _ESCAPES and not self.merges

    def blame(self, fate: int, op: Operation, reason: str = "its address escapes") -> Uses:
        """Internal: records that an op gives the address this fate."""
        self.fate |= fate
        if self.culprit is None or fate & LEAKS:
            self.culprit, self.reason = op, reason
        return self


def is_allocated(value: Value) -> bool:
    """Returns whether the value is the result of an allocation."""
    return value.op is not None and value.index == 0 and behavior(value.op).allocation is not None


def is_on_stack(value: Value) -> bool:
    """Returns whether the value is the result of a stack allocation that is not shared."""
    op = value.op
    declared = None if op is None or value.index else behavior(op).allocation
    return op is not None and declared is not None and declared.stack and not declared.is_shared(op)


def symbol_of(value: Value) -> SymbolRefAttr | None:
    """Returns the symbol whose address the value is, or None."""
    op = value.op
    if op is not None and behavior(op).primitive is AddressOf:
        for reference in op.shape.properties.values():
            if isinstance(reference, SymbolRefAttr):
                return reference
    return None


class PointsTo:
    """Points-to and escape analysis for one function, computed on demand.

    Without `calls`, it assumes that any call may do anything, and that any two globals may be the
    same.
    """

    def __init__(
        self, graph: FlowGraph, calls: Calls | None = None, target: Target | None = None
    ) -> None:
        self.graph = graph
        self.calls = calls
        self.target = target or Target.of(graph.scope)
        nodes = graph.nodes if graph.region_ops else graph.entries
        self._nested = len({node.sequential_root for node in nodes}) > 1
        self._places: dict[Value, Extent] = {}
        self._addresses: dict[Shape, Extent] = {}
        self._objects: dict[object, MemoryObject] = {}
        self._pointees: dict[Value, list[MemoryObject]] = {}
        self._roots: dict[Value, frozenset[Value | None]] = {}
        self._uses: dict[Value, Uses] = {}
        self._fates: dict[Value, int] = {}
        self._fed: dict[Operation, dict[int, list[Value]]] = {}
        self._distinct: set[int] | None = None

    def place(self, address: Value) -> Extent:
        """Returns the `base`, `origin` and `offset` of an address. `objects` may be left empty."""
        place = self._places.get(address)
        if place is not None:
            return place
        views: list[Operation] = []
        while place is None:
            op = address.op
            place = self._places[address] = Extent([], address, address)
            if op is None or address.index:
                break
            known = behavior(op)
            if known.kind == VIEW:
                views.append(op)
                address = op.operands[known.address]
                place = self._places.get(address)
            elif known.primitive is AddressOf:
                place = self._places[address] = self._addresses.setdefault(op.shape, place)
        while views:
            view = views.pop()
            result, offset = view.results[0], self.advance(place.offset, view)
            origin = result if offset is None else place.origin
            place = self._places[result] = Extent([], place.base, origin, offset or 0)
        return place

    def base(self, address: Value) -> Value:
        """Returns the address with all views stripped off."""
        base = self.place(address).base
        assert base is not None
        return base

    def advance(self, offset: int, view: Operation) -> int | None:
        """Adds a view's offset to `offset`, or returns None if the sum is not known.

        Addresses wrap around, so two offsets that are far apart may be the same address.
        """
        access = behavior(view).access
        if not isinstance(access, Views) or access.offset is None:
            return offset
        known, key = behavior(view), [view.shape, self.target]
        for at, operand in enumerate(view.operands):
            maker = operand.op
            if at != known.address and maker is not None and behavior(maker).constant is not None:
                key.append(maker.shape)
        fixed = tuple(key) if len(key) == len(view.operands) + 1 else None
        move = _MOVES.get(fixed)
        if move is None:
            bits = self.target.offset_width(view.results[0].type)
            move = access.offset(view, self.target), bits
            if fixed is not None:
                _MOVES[fixed] = move
        step, bits = move
        return None if step is None or (offset + step).bit_length() >= bits - 1 else offset + step

    def forget(self, value: Value, other: Value) -> bool:
        """Drops what is cached about a value, before it is replaced by an equal one.

        It returns whether `place` had been asked about the value.
        """
        if other in self._uses:
            # What is known of `other` will not have the uses that it gains, so they count here.
            self.fate(value)
        stale = [value] if self._places.pop(value, None) is not None else []
        for each in stale:
            for use in each.uses:
                if behavior(use.op).kind == VIEW and use.op.results[0] in self._places:
                    del self._places[use.op.results[0]]
                    stale.append(use.op.results[0])
        return bool(stale)

    def objects(self, address: Value) -> list[MemoryObject]:
        """Returns the objects that an address may point into."""
        base = self.base(address)
        found = self._pointees.get(base)
        if found is None:
            roots = self._roots_of(base)
            if None in roots:
                found = [self.intern(base, UNKNOWN, base)]
            else:
                found = [self._object_at(root) for root in roots if root is not None]
            self._pointees[base] = found
        return found

    def intern(
        self, key: object, kind: int, address: Value | None = None, symbol: Operation | None = None
    ) -> MemoryObject:
        """Internal: returns the one `MemoryObject` for a key."""
        found = self._objects.get(key)
        if found is None:
            found = self._objects[key] = MemoryObject(kind, len(self._objects), address, symbol)
        return found

    def _object_at(self, root: Value) -> MemoryObject:
        op, calls, reference = root.op, self.calls, symbol_of(root)
        if op is not None and reference is not None:
            symbol = None if calls is None else calls.symbols.find(op, reference)
            if symbol is not None and symbol.shape.definition.interface(Global) is not None:
                return self.intern(symbol, GLOBAL, None, symbol)
            return self.intern(root, ARGUMENT, root)
        if is_allocated(root):
            fate = self.fate(root)
            return self.intern(
                root, ESCAPED if fate & _ESCAPES else RESTRICTED if fate else PRIVATE, root
            )
        if self._is_promised_distinct(root):
            return self.intern(root, ESCAPED if self.escapes(root) else RESTRICTED, root)
        return self.intern(root, ARGUMENT if self.is_argument(root) else UNKNOWN, root)

    def is_argument(self, value: Value) -> bool:
        """Returns whether the value is an argument of this function."""
        block = value.owner
        return block is not None and block.parent_op is self.graph.scope and block.is_entry

    def _is_promised_distinct(self, root: Value) -> bool:
        op, calls = root.op, self.calls
        if not isinstance(root.type, (PointerLike, MemRefType)):
            return False
        if op is not None:
            is_call = behavior(op).call is not None and len(op.results) == 1
            return is_call and calls is not None and calls.is_fresh(op)
        if self._distinct is None:
            self._distinct = set(distinct_arguments(self.graph.scope.shape))
        return root.index in self._distinct and self.is_argument(root)

    def _roots_of(self, base: Value) -> frozenset[Value | None]:
        """The bases, other than merges, that flow into `base`. None stands for too many."""
        if base not in self._roots and self.sources(base) == [None]:
            self._roots[base] = frozenset([base])
        elif base not in self._roots:
            solve_equations(self._roots, [base], _SETS, self._other_sources, self._merged_roots)
        return self._roots[base]

    def _other_sources(self, base: Value) -> list[Value]:
        return [self.base(each) for each in self.sources(base) if each is not None]

    def _merged_roots(self, base: Value) -> frozenset[Value | None]:
        roots: set[Value | None] = set()
        for source in self.sources(base):
            roots.update([base] if source is None else self._roots[self.base(source)])
        return frozenset([None] if len(roots) > _WIDEST else roots)

    def sources(self, base: Value) -> list[Value | None]:
        """Returns the addresses that flow into a base, with None for one that its op creates."""
        op, node = base.op, self.graph.node_fed(base)
        if node is not None:
            return [edge.value_for(base) for edge in node.incoming] or [None]
        assert op is not None
        known = behavior(op)
        if known.primitive is Select:
            return [op.operands[1], op.operands[2]]
        summary = None if known.call is None or self.calls is None else self.calls.summary(op)
        if summary is None:
            return [None]
        start, numbers = known.arguments.start, summary.sources.get(base.index, [])
        return [op.operands[start + n] if isinstance(n, int) else None for n in numbers]

    def escapes(self, base: Value) -> bool:
        """Returns whether a call, or an address of unknown origin, may reach a base's object."""
        return self.fate(base) & _ESCAPES != 0

    def fate(self, base: Value) -> int:
        """Returns the `fate` of a base's `Uses`, combined with those of all merges it reaches."""
        if base not in self._fates:
            solve_equations(self._fates, [base], _BITS, self._merges, self._merged_fate)
        return self._fates[base]

    def _merges(self, base: Value) -> list[Value]:
        return self.uses(base).merges

    def _merged_fate(self, base: Value) -> int:
        fate = self.uses(base).fate
        for merge in self.uses(base).merges:
            fate |= LEAKS if None in self._roots_of(merge) else self._fates[merge]
        return fate

    def uses(self, base: Value) -> Uses:
        """Returns the `Uses` of a base, and caches them."""
        uses = self._uses.get(base)
        if uses is None:
            uses = self._uses[base] = self.trace(base)
        return uses

    def trace(self, base: Value) -> Uses:
        """Like `uses`, but without the cache."""
        found, graph, maker, block = Uses(), self.graph, base.op, base.block
        assert block is not None
        declared = None if maker is None else behavior(maker).allocation
        if maker is not None and declared is not None and declared.is_shared(maker):
            return found.blame(LEAKS, maker, "other threads may see its memory space")
        home, owner = graph.nodes_of(block)[0], block.parent_op if maker is None else None
        if owner is not None and owner is not graph.scope and handed_to(home):
            return found.blame(LEAKS, owner)
        addresses, nested = [base], self._nested
        for address in addresses:
            use = address.first_use
            while use is not None:
                op, known, index = use.op, behavior(use.op), use.index
                found.uses.append(use)
                merges, kind = len(found.merges) if nested else 0, known.kind
                if index == known.address and kind == VIEW:
                    addresses.append(op.results[0])
                elif (
                    known.kind
                    and (index in known.reads or index in known.writes)
                    and not known.keeps
                ):
                    found.fate |= ORDERED if known.effects & ANYWHERE else 0
                else:
                    self._follow(use, known, found)
                if nested:
                    self._cross(use, home, len(found.merges) > merges, found)
                if found.fate & LEAKS:
                    return found
                use = use.next
        return found

    def _cross(self, use: Use, home: Node, merged: bool, found: Uses) -> None:
        op, known = use.op, behavior(use.op)
        node = self.graph.node_of(op)
        if node.border is not home.border:
            found.blame(LEAKS, op, "it is used in a region of which it is not known when it runs")
        elif node.sequential_root is not home.sequential_root and (
            merged or known.call or use.index in known.writes
        ):
            found.blame(CONCURRENT, op, "it is written in a parallel region")

    def _follow(self, use: Use, known: Behavior, found: Uses) -> None:
        """Takes in a use that is neither a view nor a plain access."""
        op, index = use.op, use.index
        merges: list[Value] | None = None
        if known.call is not None:
            summary = None if self.calls is None else self.calls.summary(op)
            number = index - known.arguments.start
            if summary is not None and index in known.arguments and summary.keeps_nothing(number):
                merges = [op.results[n] for n, each in summary.sources.items() if number in each]
        elif known.returns and op.parent_op is self.graph.scope:
            found.blame(RETURNED, op)
            return
        elif not known.effects & ANYWHERE:
            hint = known.kind == MARK or known.kind == DESCRIBE or known.primitive is Compare
            touches = index in known.reads + known.writes + known.frees + known.inspects
            if hint or (touches and index not in known.keeps):
                return
            merges = op.results if known.primitive is Select and index else self._inputs(use)
        if merges is None:
            found.blame(LEAKS, op)
        elif merges:
            found.blame(0, op).merges += merges

    def _inputs(self, use: Use) -> list[Value] | None:
        """The inputs that an operand is forwarded to."""
        op = use.op
        if op not in self._fed:
            fed = self._fed[op] = {}
            node = self.graph.node_of(op)
            for edge in node.outgoing if node.last is op and not behavior(op).returns else []:
                for at in range(edge.start, edge.start + edge.count):
                    fed.setdefault(at, []).append(edge.input_for(at))
        return self._fed[op].get(use.index)
