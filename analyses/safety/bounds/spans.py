"""What must hold for an op to stay inside the arrays and the objects that it touches."""

from __future__ import annotations

from collections.abc import Sequence

from dfa.analyses.memory import Subscripts, is_allocated
from dfa.analyses.memory.accesses import window_of
from dfa.analyses.relations import Formula
from dfa.analyses.safety.accesses import indexed_positions, is_access, is_static
from dfa.analyses.safety.bounds.object_sizes import ObjectSizes
from dfa.analyses.safety.program import AnalyzedFunction
from dfa.arithmetic.linear import Linear, flatten, number, product_of, variable
from dfa.interfaces import (
    ANYWHERE,
    COPY,
    FILL,
    VIEW,
    ExtractsElement,
    HasSizes,
    InsertsElement,
    Measures,
    MovesElements,
    Reinterprets,
    Slices,
    Window,
    behavior,
    declaration,
    indexing_maps,
    integer_of,
)
from dfa.ir import (
    DIM,
    INDEX,
    AffineMap,
    MemRefType,
    Operation,
    ShapedType,
    Value,
    VectorType,
    integer_width,
    scalar_of,
)


class SubscriptRange:
    """The subscripts from `first` to `last` that an op accesses in one `dimension` of `array`.

    They must lie in `[0, size)`. The access happens only if the formula `when` holds. A dimension
    of -1 means the bytes of a pointer's object. Unless the span is `certain`, the op may skip some
    of it.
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


class Bounds:
    """The `spans` that one op accesses, which must be within their arrays.

    If `complete` is set, the op is in bounds whenever all its spans are, provided that each memref
    in `trusted` lies within its object.
    """

    def __init__(self, function: AnalyzedFunction, op: Operation) -> None:
        self._function = function
        self._op = op
        self.spans: list[SubscriptRange] = []
        self.trusted: list[Value] = []
        self.complete = True
        known, maps = behavior(op), indexing_maps(op)
        slices, indexed = declaration(op, Slices), indexed_positions(op)
        element = declaration(op, ExtractsElement) or declaration(op, InsertsElement)
        if slices is not None:
            self._slice(op.operand(slices.array), slices.ranges(op))
        elif element is not None:
            name = element.source if isinstance(element, ExtractsElement) else element.dest
            first = [self._form(each) for each in op.group(element.indices)]
            self._box(op.operand(name), first, first)
        elif maps is not None:
            self._loops(maps)
        elif is_access(op):
            for position in dict.fromkeys(indexed + known.reads + known.writes):
                self._through(position, position in indexed)
        elif known.kind != VIEW:
            self._without_subscripts()

    def _form(self, amount: int | Value) -> Linear:
        """A position of a fixed width counts as unsigned."""
        if isinstance(amount, int):
            return number(amount)
        return self._function.prover.form(amount, self._op, amount.type is not INDEX)

    def _size(self, array: Value, dimension: int) -> Linear:
        return self._function.prover.size(array, dimension, self._op)

    def _through(self, position: int, indexed: bool) -> None:
        address, window = self._op.operands[position], window_of(self._op, position)
        if window is not None:
            self._window(address, window)
        elif not isinstance(address.type, ShapedType):
            self._bytes(position)
        elif isinstance(address.type, MemRefType):
            self.whole(address)
            operands = self._op.operands
            self.complete &= not indexed and all(isinstance(v.type, MemRefType) for v in operands)
            if address is not operands[0] and not all(map(is_static, operands)):
                self._same_sizes(operands[0], address, False)
        else:
            self.complete = False

    def _without_subscripts(self) -> None:
        """The verifier has checked static sizes, but not dynamic ones, nor operands that select."""
        op, known = self._op, behavior(self._op)
        measures, moves = declaration(op, Measures), declaration(op, MovesElements)
        arrays = [each for each in op.operands if isinstance(each.type, ShapedType)]
        if known.effects & ANYWHERE:
            self.complete = False
        elif measures is not None:
            named = (
                [] if measures.dimension in op.shape.properties else op.group(measures.dimension)
            )
            rank = len(measures.sizes(op.shape) or ())
            self.complete = all(integer_of(each) in range(rank) for each in named)
        elif known.primitive is not None:
            for other in arrays[1:]:
                self._same_sizes(arrays[0], other, False)
        elif moves is not None and moves.in_order and declaration(op, HasSizes) is not None:
            if _shape(op.result) is not None:
                self._same_sizes(op.result, arrays[0], True)
        else:
            others = [each for at, each in enumerate(op.operands) if at not in known.moved]
            types = [scalar_of(each.type) if known.moved else each.type for each in others]
            selects = any(integer_width(each) for each in types)
            self.complete = not selects and all(map(is_static, op.operands + op.results))

    def _same_sizes(self, leader: Value, array: Value, certain: bool) -> None:
        """The op runs over all of `leader`, and `array` must have the same sizes."""
        one, other = _shape(leader), _shape(array)
        if one is None or other is None or len(one) != len(other):
            self.complete = False
            return
        for at in range(len(one)):
            self._same_size(leader, at, array, at, []).certain = certain

    def _same_size(
        self, leader: Value, along: int, array: Value, at: int, when: Formula
    ) -> SubscriptRange:
        """Gives the span for an `array` that is too short. One that is too long is not overrun."""
        wanted, size = self._size(leader, along), self._size(array, at)
        short = SubscriptRange(array, at, number(0), wanted - 1, size)
        long = SubscriptRange(leader, along, number(0), size - 1, wanted)
        short.when, long.when, long.certain = [*when, wanted > 0], [*when, size > 0], False
        self.spans += [short, long] if wanted.key != size.key else []
        return short

    def _loops(self, maps: Sequence[AffineMap]) -> None:
        """Each loop runs over the first dimension whose subscript is that loop's variable alone."""
        operands = self._op.operands
        subscripts = [
            (v, at, e)
            for v, m in zip(operands, maps, strict=False)
            for at, e in enumerate(m.expressions)
        ]
        leaders = {e.value: (v, at) for v, at, e in reversed(subscripts) if e.kind == DIM}
        if not maps or len(leaders) < maps[0].dims:
            self.complete = False
            return
        trips = [self._size(leaders[loop][0], leaders[loop][1]) for loop in range(len(leaders))]
        runs: Formula = [each > 0 for each in trips]
        for array, at, subscript in subscripts:
            if subscript.kind == DIM:
                leader, along = leaders[subscript.value]
                self._same_size(leader, along, array, at, runs)
            else:
                self._subscript(array, at, AffineMap.get(len(trips), 0, [subscript]), trips)
        for array in [each for each in operands if isinstance(each.type, MemRefType)]:
            self.whole(array)

    def _subscript(self, array: Value, at: int, map: AffineMap, trips: list[Linear]) -> None:
        """A linear subscript has its extremes at corners. For another, any iteration must do."""
        [form] = flatten(map, [variable(loop) for loop in range(len(trips))])
        first = last = number(form.constant)
        when: Formula = [each > 0 for each in trips]
        is_linear = all(not term.sides for term in form.terms)
        if is_linear:
            for term, factor in form.terms.items():
                first = first.plus(trips[term.number] - 1, min(factor, 0))
                last = last.plus(trips[term.number] - 1, max(factor, 0))
        else:
            node = self._function.graph.node_of(self._op)
            counters = [self._function.prover.some(node) for _ in trips]
            first = last = flatten(map, counters)[0]
            when = [end for n, c in enumerate(counters) for end in (c >= 0, c < trips[n])]
        span = SubscriptRange(array, at, first, last, self._size(array, at))
        span.when, span.certain = when, is_linear
        self.spans.append(span)

    def _window(self, array: Value, window: Window) -> None:
        first = flatten(
            window.map, [self._function.prover.form(each, self._op) for each in window.operands]
        )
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
        """Adds the spans for an access to every element of a memref."""
        shape = _shape(array)
        if shape is None:
            self.trusted.append(array)
            return
        sizes = [self._size(array, at) for at in range(len(shape))]
        last = [size - 1 for size in sizes]
        self._outwards(array, [number(0)] * len(shape), last, [size > 0 for size in sizes], True)

    def _outwards(
        self, array: Value, first: list[Linear], last: list[Linear], when: Formula, certain: bool
    ) -> None:
        """A view may be larger than what it is a view of. Two corners stand for a box only as
        long as each view moves them apart in step."""
        if not isinstance(array.type, MemRefType):
            return
        accesses, ones = self._function.derived(ObjectSizes).accesses, [1] * len(first)
        lows = accesses.through_views(Subscripts(array, first, ones))
        is_point = all(low.key == last[at].key for at, low in enumerate(first))
        highs = lows if is_point else accesses.through_views(Subscripts(array, last, ones))
        for low, high in zip(lows[1:], highs[1:], strict=False):
            for span in self._box(low.array, low.first, high.first):
                span.when, span.certain = when, certain
                wraps = [term for term in span.last.terms if term.kind == "mod"]
                self.complete &= is_point or (not wraps and _is_monotone(low.array, lows))
        reached = min(len(lows), len(highs)) - 1
        inner, beneath = lows[reached], self._in_buffer(lows[reached], highs[reached])
        if beneath is None:
            self.trusted.append(inner.array)
            return
        beneath.when, beneath.certain = when, certain and beneath.certain
        self.complete &= is_point or _is_monotone(inner.array, lows)
        self.spans.append(beneath)
        self.trusted.append(beneath.array)

    def _in_buffer(self, low: Subscripts, high: Subscripts) -> SubscriptRange | None:
        """For a box in a view with a layout of its own, the bytes of the memref beneath it."""
        view, target = low.array.op, self._function.memory.target
        declared = None if view is None else declaration(view, Reinterprets)
        if view is None or declared is None:
            return None
        buffer, shifts = _buffer_of(low.array)
        shape, is_dense = _shape(buffer), getattr(buffer.type, "layout", None) is None
        width, scale = [target.stride(scalar_of(each.type)) for each in (low.array, buffer)]
        if shape is None or not is_dense or width is None or scale is None:
            return None
        offset, stated = declared.layout(view)
        sizes = [self._size(low.array, at) for at in range(len(low.first))]
        strides = [self._form(each) for each in stated] or [
            product_of(sizes[at + 1 :]) for at in range(len(sizes))
        ]
        first = last = sum([self._form(each) for each in shifts], self._form(offset) * width)
        for at, stride in enumerate(strides):
            first, last = (
                first + low.first[at] * stride * width,
                last + high.first[at] * stride * width,
            )
            is_rising = stride.bounds()[0] >= 0 or not stated
            self.complete &= is_rising or low.first[at].key == high.first[at].key
        size = product_of([self._size(buffer, at) for at in range(len(shape))]) * scale
        span = SubscriptRange(buffer, -1, first, last + (width - 1), size)
        # A memref of rank 0 often stands for the start of a buffer of any size.
        span.certain = bool(shape) or is_allocated(buffer)
        return span

    def _box(self, array: Value, first: list[Linear], last: list[Linear]) -> list[SubscriptRange]:
        spans = [
            SubscriptRange(array, at, form, last[at], self._size(array, at))
            for at, form in enumerate(first)
        ]
        self.spans += spans
        return spans

    def _slice(self, array: Value, ranges: Sequence[Sequence[int | Value]]) -> None:
        forms = [[self._form(each) for each in one] for one in ranges]
        last = [offset + (size - 1) * stride for offset, size, stride in forms]
        for span in self._box(array, [each[0] for each in forms], last):
            span.when = [each[1] > 0 for each in forms]
            span.certain = not isinstance(array.type, VectorType) or is_static(array)

    def _bytes(self, position: int) -> None:
        function, op = self._function, self._op
        address = op.operands[position]
        sides = function.derived(ObjectSizes).around(address)
        size = function.memory.extent(op, position).size if sides else None
        length = None if size is None else number(size)
        if sides and length is None and behavior(op).kind in (COPY, FILL) and len(op.operands) == 3:
            length = function.prover.form(op.operands[2], op, True)
        if length is None:
            self.complete = False
            return
        span = SubscriptRange(
            function.memory.base(address),
            -1,
            sides[0],
            sides[0] + length - 1,
            sum(sides, number(0)),
        )
        span.when = [length > 0]
        self.spans.append(span)


def _shape(value: Value) -> Sequence[int] | None:
    return value.type.shape if isinstance(value.type, ShapedType) else None


def _buffer_of(array: Value) -> tuple[Value, list[Value]]:
    """The memref beneath some views, and the shifts in bytes that those make to its buffer."""
    shifts: list[Value] = []
    seen: set[Value] = set()
    while array not in seen and array.op is not None and behavior(array.op).kind == VIEW:
        seen.add(array)
        view, declared = array.op, declaration(array.op, Reinterprets)
        if array.index or (declared is None and not indexed_positions(view)):
            break
        shifts += view.group(declared.shift) if declared is not None and declared.shift else []
        array = view.operands[behavior(view).address]
    return array, shifts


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
