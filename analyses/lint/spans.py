"""What must hold for an op to stay inside the arrays and the objects that it touches."""

from __future__ import annotations

from collections.abc import Sequence

from dfa.analyses.lint.program import Function
from dfa.analyses.lint.rooms import Rooms
from dfa.analyses.memory import Subscripts
from dfa.analyses.memory.accesses import window_of
from dfa.analyses.relations import Formula
from dfa.arithmetic.linear import Linear, flatten, number
from dfa.interfaces import (
    COPY,
    FILL,
    MARK,
    VIEW,
    ExtractsElement,
    Indexes,
    InsertsElement,
    Slices,
    Window,
    behavior,
    declaration,
)
from dfa.ir import MemRefType, Operation, ShapedType, Value


class Span:
    """The op touches `first` to `last` in one `dimension` of `array`, if all of `when` holds.

    Those must lie in `[0, size)`. A dimension of -1 counts the bytes of a pointer's object. Unless
    it is `certain`, the op may leave some of that out.
    """

    def __init__(
        self, array: Value, dimension: int, first: Linear, last: Linear, size: Linear
    ) -> None:
        self.array = array
        self.dimension = dimension
        self.first = first
        self.last = last
        self.size = size
        self.when: Formula = []
        self.certain = True


class Reach:
    """The `spans` of an op. If it is `complete`, the op is in bounds wherever they are, provided
    that each memref in `trusted` lies within its object."""

    def __init__(self, function: Function, op: Operation) -> None:
        self._function = function
        self._op = op
        self.spans: list[Span] = []
        self.trusted: list[Value] = []
        self.complete = True
        known = behavior(op)
        indexes, slices = declaration(op, Indexes), declaration(op, Slices)
        element = declaration(op, ExtractsElement) or declaration(op, InsertsElement)
        if slices is not None:
            self._slice(op.operand(slices.array), slices.ranges(op))
        elif element is not None:
            name = element.source if isinstance(element, ExtractsElement) else element.dest
            first = [self._form(each) for each in op.group(element.indices)]
            self._box(op.operand(name), first, first)
        elif known.kind != VIEW and known.kind != MARK:
            indexed = [] if indexes is None else list(op.shape.positions(indexes.address))
            for position in dict.fromkeys(indexed + known.reads + known.writes):
                self._through(position, position in indexed)

    def _form(self, amount: int | Value) -> Linear:
        if isinstance(amount, int):
            return number(amount)
        return self._function.prover.form(amount, self._op)

    def _through(self, position: int, indexed: bool) -> None:
        address, window = self._op.operands[position], window_of(self._op, position)
        if window is not None:
            self._window(address, window)
        elif not isinstance(address.type, ShapedType):
            self._bytes(position)
        elif isinstance(address.type, MemRefType):
            self.whole(address)
            self.complete &= not indexed and _takes_all(self._op)

    def _window(self, array: Value, window: Window) -> None:
        first = flatten(window.map, [self._form(each) for each in window.operands])
        last = [form + ((window.sizes[at] or 1) - 1) for at, form in enumerate(first)]
        self.complete &= None not in window.sizes
        spans = self._box(array, first, last)
        for span in spans:
            span.certain = window.full or bool(window.clipped)
            if span.dimension in window.clipped:
                span.last, span.when = span.first, [span.first < span.size]
            else:
                span.when = [first[at] < spans[at].size for at in window.clipped]
        if window.clipped:
            self.trusted += [array] if isinstance(array.type, MemRefType) else []
        else:
            self._outwards(array, first, last, [], window.full)

    def whole(self, array: Value) -> None:
        """Adds the spans for touching every element of a memref."""
        shape = array.type.shape if isinstance(array.type, ShapedType) else None
        if shape is None:
            self.trusted.append(array)
            return
        sizes = [self._function.prover.size(array, at, self._op) for at in range(len(shape))]
        last = [size - 1 for size in sizes]
        self._outwards(array, [number(0)] * len(shape), last, [size > 0 for size in sizes], True)

    def _outwards(
        self, array: Value, first: list[Linear], last: list[Linear], when: Formula, certain: bool
    ) -> None:
        """A view may be larger than what it is a view of. Two corners stand for a box only as
        long as each view moves them apart in step."""
        if not isinstance(array.type, MemRefType):
            return
        accesses, ones = self._function.derived(Rooms).accesses, [1] * len(first)
        lows = accesses.through_views(Subscripts(array, first, ones))
        is_point = all(low.key == last[at].key for at, low in enumerate(first))
        highs = lows if is_point else accesses.through_views(Subscripts(array, last, ones))
        for low, high in zip(lows[1:], highs[1:], strict=False):
            for span in self._box(low.array, low.first, high.first):
                span.when, span.certain = when, certain
                wraps = [term for term in span.last.terms if term.kind == "mod"]
                self.complete &= is_point or (not wraps and _is_monotone(low.array, lows))
            array = low.array
        self.trusted.append(array)

    def _box(self, array: Value, first: list[Linear], last: list[Linear]) -> list[Span]:
        prover = self._function.prover
        spans = [
            Span(array, at, form, last[at], prover.size(array, at, self._op))
            for at, form in enumerate(first)
        ]
        self.spans += spans
        return spans

    def _slice(self, array: Value, ranges: Sequence[Sequence[int | Value]]) -> None:
        forms = [[self._form(each) for each in one] for one in ranges]
        last = [offset + (size - 1) * stride for offset, size, stride in forms]
        for span in self._box(array, [each[0] for each in forms], last):
            span.when = [each[1] > 0 for each in forms]

    def _bytes(self, position: int) -> None:
        function, op = self._function, self._op
        address = op.operands[position]
        room = function.derived(Rooms).around(address)
        size = function.memory.extent(op, position).size if room else None
        length = None if size is None else number(size)
        if room and length is None and behavior(op).kind in (COPY, FILL) and len(op.operands) == 3:
            length = function.prover.form(op.operands[2], op, True)
        if length is None:
            self.complete = False
            return
        span = Span(
            function.memory.base(address), -1, room[0], room[0] + length - 1, sum(room, number(0))
        )
        span.when = [length > 0]
        self.spans.append(span)


def _takes_all(op: Operation) -> bool:
    """Whether an op that gives no subscripts is sure to keep to its operands' sizes. Those of a
    copy or a structured op must agree, which the verifier checks only if they are static."""
    types = [each.type for each in op.operands]
    shaped = [each for each in types if isinstance(each, MemRefType)]
    return len(shaped) > 1 - bool(op.regions) and all(each.count is not None for each in shaped)


def _is_monotone(array: Value, levels: list[Subscripts]) -> bool:
    """Whether no view on the way to an array can turn one dimension of a box against another."""
    for level in levels:
        view = level.array.op
        if level.array is array or view is None:
            break
        window = window_of(view, behavior(view).address)
        if window is None or any("mod" in str(each) for each in window.map.expressions):
            return False
    return True


def is_access(op: Operation) -> bool:
    known = behavior(op)
    if known.kind == VIEW or known.kind == MARK or known.call is not None:
        return False
    kinds = (ExtractsElement, Indexes, InsertsElement, Slices)
    return bool(known.reads or known.writes) or any(isinstance(d, kinds) for d in known.declared)


def addresses_of(op: Operation) -> list[Value]:
    """The memrefs and the pointers through which an op reads or writes."""
    known, indexes = behavior(op), declaration(op, Indexes)
    indexed = [] if indexes is None else list(op.shape.positions(indexes.address))
    operands = [op.operands[at] for at in indexed + known.reads + known.writes if is_access(op)]
    return [
        v for v in operands if isinstance(v.type, MemRefType) or not isinstance(v.type, ShapedType)
    ]
