"""Where an op touches memory, as linear forms of SSA values."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Final

from dfa.analyses.memory.extents import Extent
from dfa.analyses.memory.function import FunctionMemory
from dfa.analyses.memory.variables import Variables
from dfa.arithmetic.linear import Linear, flatten, number
from dfa.interfaces import (
    FREES,
    READS,
    VIEW,
    WRITES,
    Indexes,
    Views,
    Window,
    behavior,
    indexing_maps,
)
from dfa.ir import DIM, NUMBER, AffineExpr, AffineMap, MemRefType, Operation, Value, scalar_of

_MOST_TERMS: Final = 64
"""A longer form is not kept, so that a chain of views takes linear time."""


class Subscripts:
    """The elements of `array` that an op accesses, as linear forms.

    In dimension n they are `sizes[n]` elements, starting at `first[n]`. An unknown size is None.
    """

    def __init__(self, array: Value, first: list[Linear], sizes: Sequence[int | None]) -> None:
        self.array = array
        self.first = first
        self.sizes = sizes


class OpAccess:
    """One memory access: `op` may do `action` (`READS`, `WRITES` or `FREES`) within `extent`.

    `subscripts` is empty if they are unknown. Otherwise it starts with the subscripts in the op's
    own array, and continues with those in each array that this is a view of, as far as they are
    known.

    `offset` is the distance in bytes from `extent.base` to the first element, modulo the width of
    an address. `size` is the number of bytes from there. Either may be None. If `full` is set, the
    op accesses all of that, and not just some.
    """

    def __init__(self, op: Operation, action: int, extent: Extent) -> None:
        self.op = op
        self.action = action
        self.extent = extent
        self.subscripts: list[Subscripts] = []
        self.offset: Linear | None = None
        self.size: int | None = None
        self.full = False


class Accesses:
    """Works out the `OpAccess`es of the ops in one function.

    `form(value)` gives the linear form of an operand, and is usually `Prover.form`. Without it,
    each operand is a variable of its own, and `variables` says which.

    With `whole_operands`, an op such as `linalg.fill` has subscripts too, for the whole of each
    operand whose sizes are static.
    """

    def __init__(
        self,
        memory: FunctionMemory,
        form: Callable[[Value], Linear] | None = None,
        whole_operands: bool = False,
    ) -> None:
        self._memory = memory
        self._whole_operands = whole_operands
        self.variables = memory.graph.derived(Variables)
        self._form = form or self.variables.form
        self._offsets: dict[Value, Linear | None] = {}

    def of(self, op: Operation) -> list[OpAccess]:
        """Returns an op's accesses. A volatile or atomic op also has one to `everything`."""
        known, found = behavior(op), []
        for action, own in ((READS, known.reads), (WRITES, known.writes), (FREES, known.frees)):
            found += [self._through(op, position, action) for position in own]
            if not own or known.call or known.volatile or known.atomic:
                found += [OpAccess(op, action, each) for each in self._memory.touched(op, action)]
        return found

    def _through(self, op: Operation, position: int, action: int) -> OpAccess:
        memory, address = self._memory, op.operands[position]
        access = OpAccess(op, action, memory.extent(op, position))
        window, extent, start = window_of(op, position), access.extent, self.offset(address)
        if window is None and self._whole_operands:
            window = _whole_operand(op, position)
        if window is not None:
            own = Subscripts(address, self._apply(window, []), window.sizes)
            access.subscripts, access.full = self.through_views(own), window.full
            access.offset = self._moved(start, own.first, window, address)
            access.size = self._length(window, address)
        elif extent.size is not None or (
            extent.type is not None and isinstance(extent.origin, Value)
        ):
            within = extent.offset - memory.place(address).offset
            access.offset = None if start is None else start.shifted(within)
            access.size, access.full = extent.size, True
        return access

    def _apply(self, window: Window, dimensions: list[Linear]) -> list[Linear]:
        operands = [self._form(each) for each in window.operands]
        return flatten(window.map, dimensions + operands)

    def through_views(self, inner: Subscripts) -> list[Subscripts]:
        """Returns `inner`, and then the same elements in each array that it is a view of."""
        found, seen = [inner], {inner.array}
        while (view := inner.array.op) is not None and behavior(view).kind == VIEW:
            source = view.operands[behavior(view).address]
            window = None if inner.array.index else window_of(view, behavior(view).address)
            if window is None or source in seen:
                break
            first = self._apply(window, inner.first)
            sizes = self._sizes(window, inner, first)
            if sizes is None or any(len(form.terms) > _MOST_TERMS for form in first):
                break
            inner = Subscripts(source, first, sizes)
            found.append(inner)
            seen.add(source)
        return found

    def _sizes(self, view: Window, inner: Subscripts, first: list[Linear]) -> list[int] | None:
        """A box stays a box only if each of its sides runs along one dimension, with no gaps."""
        sizes = [1] * len(first)
        for axis, size in enumerate(inner.sizes):
            if size != 1:
                nudged = [form.shifted(1 if n == axis else 0) for n, form in enumerate(inner.first)]
                after = self._apply(view, nudged)
                steps = [form.plus(first[n], -1) for n, form in enumerate(after)]
                moved = [n for n, step in enumerate(steps) if step.terms or step.constant]
                if (
                    size is None
                    or len(moved) != 1
                    or not all(map(_is_linear, view.map.expressions))
                ):
                    return None
                if steps[moved[0]].terms or steps[moved[0]].constant != 1 or sizes[moved[0]] != 1:
                    return None
                sizes[moved[0]] = size
        return sizes

    def offset(self, address: Value) -> Linear | None:
        """Returns an address's byte offset from its base, modulo the width of an address."""
        views: list[Operation] = []
        while address not in self._offsets:
            self._offsets[address], op = number(0), address.op
            if op is not None and not address.index and behavior(op).kind == VIEW:
                views.append(op)
                address = op.operands[behavior(op).address]
        offset = self._offsets[address]
        for view in reversed(views):
            offset = None if offset is None else self._advanced(offset, view)
            offset = None if offset is None or len(offset.terms) > _MOST_TERMS else offset
            self._offsets[view.results[0]] = offset
        return offset

    def _advanced(self, offset: Linear, view: Operation) -> Linear | None:
        known, fixed = behavior(view), self._memory.advance(0, view)
        if fixed is not None:
            return offset.shifted(fixed)
        window, declared = window_of(view, known.address), known.access
        if window is not None:
            corner = self._apply(window, [number(0)] * window.map.dims)
            return self._moved(offset, corner, window, view.operands[known.address])
        assert isinstance(declared, Views)
        steps = None if declared.steps is None else declared.steps(view, self._memory.target)
        if steps is None:
            return None
        for size, value in steps:
            offset = offset.plus(number(1) if value is None else self._form(value), size)
        return offset

    def _moved(
        self, offset: Linear | None, subscripts: list[Linear], window: Window, array: Value
    ) -> Linear | None:
        size = self._memory.target.stride(scalar_of(array.type))
        if offset is None or size is None or window.strides is None:
            return None
        for subscript, stride in zip(subscripts, window.strides, strict=True):
            offset = offset.plus(subscript, stride * size)
        return offset

    def _length(self, window: Window, array: Value) -> int | None:
        """The size in bytes of a window that is one element, or one row without padding."""
        target, element = self._memory.target, scalar_of(array.type)
        size = target.size(element)
        if all(each == 1 for each in window.sizes):
            return size
        count, rows = window.sizes[-1], any(each != 1 for each in window.sizes[:-1])
        if rows or size is None or count is None or not window.strides or window.strides[-1] != 1:
            return None
        return count * size if size == target.stride(element) else None


def window_of(op: Operation, position: int) -> Window | None:
    """Where an op reaches into the array that is one of its operands, if it says so."""
    declared = op.shape.definition.interface(Indexes)
    indexed = declared is not None and position in op.shape.positions(declared.address)
    return declared.window(op) if declared is not None and indexed else None


def _whole_operand(op: Operation, position: int) -> Window | None:
    """The window of a structured op that runs over every element of a static operand."""
    maps, type = indexing_maps(op), op.operands[position].type
    if maps is None or not isinstance(type, MemRefType) or type.shape is None or not type.count:
        return None
    subscripts = maps[position].expressions
    if len({each.value for each in subscripts if each.kind == DIM}) < len(subscripts):
        return None
    corner = AffineMap.get(0, 0, [AffineExpr(NUMBER, 0) for _ in subscripts])
    return Window(corner, [], None, type.shape)


def _is_linear(expression: AffineExpr) -> bool:
    plain = not expression.sides or expression.kind in ("+", "*")
    return plain and all(map(_is_linear, expression.sides))
