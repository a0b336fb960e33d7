"""How ops make, read, write and look into memory. Arguments of type `str` name operand groups."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Final

from dfa.interfaces.primitives import POISON, Special
from dfa.interfaces.target import Target
from dfa.ir.affine import AffineMap
from dfa.ir.attributes import DenseAttr
from dfa.ir.builder import Builder
from dfa.ir.nodes import Operation, Value
from dfa.ir.shape import Shape
from dfa.ir.terms import Type
from dfa.ir.types import ShapedType

Amount = Callable[[Operation], int | None]
"""Gives a number that is known at compile time, or else None."""
Test = Callable[[Shape], object]


class Allocates:
    """Declares that the op's first result points to a new object.

    The object has `count(op)` elements of the type `element(shape)`, or one element without
    `count`. It holds `initial` until it is written. A `stack` object lives until its function or
    allocation scope ends, and is called a *slot* if it has one element. `split` lets passes build
    slots and accesses of the same dialect, and is needed only for `--sroa` and for copies.

    If `shared(op)` is true, other threads can reach the object without being given its address, as
    in workgroup memory. Such an object counts as escaped from the start, and is never a slot.
    """

    def __init__(
        self,
        element: Callable[[Shape], Type],
        count: Amount | None = None,
        stack: bool = True,
        initial: Special = POISON,
        split: SlotOps | None = None,
        shared: Callable[[Operation], bool] | None = None,
    ) -> None:
        self.element = element
        self.count = count
        self.stack = stack
        self.initial = initial
        self.split = split
        self.shared = shared

    def is_shared(self, op: Operation) -> bool:
        """Returns whether other threads can reach the object that this op allocates."""
        return self.shared is not None and self.shared(op)


class Global:
    """Declares a symbol that is an object of its own, and never an alias of another.

    If the object is constant and no linker can replace it, `contents(shape)` may return the type of
    its elements, their number, and their bit patterns. A single pattern stands for a splat. If its
    address is a raw pointer, `type(shape)` may return the type of the whole object.
    """

    def __init__(
        self,
        contents: Callable[[Shape], tuple[Type, int, Sequence[int]] | None] = lambda _: None,
        type: Callable[[Shape], Type | None] = lambda _: None,
    ) -> None:
        self.contents = contents
        self.type = type


class Reallocates:
    """Declares a realloc: it frees the heap object `source`, and returns a new copy of it."""

    def __init__(self, source: str) -> None:
        self.source = source


def dense_contents(value: object) -> tuple[Type, int, Sequence[int]] | None:
    """For `Global`, from the attribute that gives an initial value."""
    if not isinstance(value, DenseAttr) or not isinstance(value.type, ShapedType):
        return None
    values, count = value.values(), value.type.count
    return (value.type.element, count, values) if values and count else None


class SlotOps:
    """The functions with which passes build a dialect's memory ops.

    `allocate(builder, like, type)` returns a new slot, modelled on the op `like`. `load(builder,
    address, type)` and `store(builder, value, address)` must assume no alignment. In a dialect with
    address arithmetic, `advance(builder, address, bytes)` adds an offset to an address.
    """

    def __init__(
        self,
        allocate: Callable[[Builder, Operation, Type], Value],
        load: Callable[[Builder, Value, Type], Value],
        store: Callable[[Builder, Value, Value], object],
        advance: Callable[[Builder, Value, int], Value] | None = None,
    ) -> None:
        self.allocate = allocate
        self.load = load
        self.store = store
        self.advance = advance


LOAD: Final = 1
STORE: Final = 2
VIEW: Final = 3
FILL: Final = 4
COPY: Final = 5
MARK: Final = 6
DESCRIBE: Final = 7


class Access:
    """The base class of `Loads`, `Stores`, `Views`, `Fills`, `Copies`, `Marks` and `Describes`.

    `kind` is the matching constant, such as `LOAD`. `address` names the address operand, and
    `other` the stored value, the fill byte or the source of a copy.
    """

    def __init__(self, kind: int, address: str, other: str = "") -> None:
        self.kind = kind
        self.address = address
        self.other = other
        self.index: Amount | None = None
        self.length: Amount | None = None
        self.volatile: Test | None = None
        self.atomic: Test | None = None
        self.subscripts: Test | None = None


class Loads(Access):
    """Declares that the op's result is read from memory at the operand `address`.

    `index(op)` says which element is read, and the default is the first. An element has the size of
    the result's type. Two loads or stores access the same element if their `subscripts(shape)` are
    equal and they have the same operands, apart from the stored value.
    """

    def __init__(
        self,
        address: str,
        index: Amount | None = None,
        volatile: Test | None = None,
        atomic: Test | None = None,
        subscripts: Test | None = None,
    ) -> None:
        super().__init__(LOAD, address)
        self.index = index
        self.volatile = volatile
        self.atomic = atomic
        self.subscripts = subscripts


class Stores(Access):
    """Declares that the op writes the operand `value` to memory. The rest is as for `Loads`."""

    def __init__(
        self,
        value: str,
        address: str,
        index: Amount | None = None,
        volatile: Test | None = None,
        atomic: Test | None = None,
        subscripts: Test | None = None,
    ) -> None:
        super().__init__(STORE, address, value)
        self.index = index
        self.volatile = volatile
        self.atomic = atomic
        self.subscripts = subscripts


class Views(Access):
    """Declares a pure op whose first result points into the same object as the operand `address`.

    `offset(op, target)` is the distance in bytes, and the default is zero. Where it returns None,
    `steps(op, target)` may give the offset as a list of terms to add up. Each term is a number of
    bytes and the value to multiply it by, read as signed, or None for 1.
    """

    def __init__(
        self,
        address: str,
        offset: Callable[[Operation, Target], int | None] | None = None,
        steps: Callable[[Operation, Target], list[tuple[int, Value | None]] | None] | None = None,
    ) -> None:
        super().__init__(VIEW, address)
        self.offset = offset
        self.steps = steps


class Window:
    """The rectangular part of an array that an op accesses.

    `map`, applied to `operands`, gives the subscripts of its first element. `sizes` has its length
    in each dimension, or None where that is unknown. It is `full` unless a mask may disable some
    elements. `strides` are the array's strides in elements, if all are known. In the dimensions
    listed in `clipped`, exactly the elements past the end of the array are skipped.
    """

    def __init__(
        self,
        map: AffineMap,
        operands: Sequence[Value],
        strides: Sequence[int] | None,
        sizes: Sequence[int | None] | None = None,
        full: bool = True,
    ) -> None:
        self.clipped: list[int] = []
        self.map = map
        self.operands = operands
        self.strides = strides
        self.sizes: Sequence[int | None] = [1] * len(map.expressions) if sizes is None else sizes
        self.full = full


class Indexes:
    """Declares that the op accesses the array `address` only inside `window(op)`.

    If that returns None, nothing is known. For an op that makes a view, the dimensions of the
    window's map are the subscripts in the result, and the window's operands are the map's symbols.
    """

    def __init__(self, address: str, window: Callable[[Operation], Window | None]) -> None:
        self.address = address
        self.window = window


class Reinterprets:
    """Declares a view that replaces its source's layout, as `memref.reinterpret_cast` does.

    `layout(op)` returns the offset and the strides, in elements from the start of the underlying
    buffer. With no strides, the view is in row-major order. The operand `shift` moves that start by
    a number of bytes.
    """

    def __init__(
        self,
        layout: Callable[[Operation], tuple[int | Value, Sequence[int | Value]]],
        shift: str = "",
    ) -> None:
        self.layout = layout
        self.shift = shift


class Slices:
    """Declares that the op extracts or replaces a slice of the tensor or the vector `array`.

    `ranges(op)` gives the offset, the size and the stride in each dimension, as numbers or
    operands. It may omit trailing dimensions that the slice covers in full.
    """

    def __init__(
        self, array: str, ranges: Callable[[Operation], Sequence[Sequence[int | Value]]]
    ) -> None:
        self.array = array
        self.ranges = ranges


class Fills(Access):
    """Declares a memset: `length(op)` bytes at `address` are set to the operand `byte`."""

    def __init__(self, address: str, byte: str, length: Amount, volatile: Test | None) -> None:
        super().__init__(FILL, address, byte)
        self.length = length
        self.volatile = volatile


class Copies(Access):
    """Declares a memcpy: `length(op)` bytes are copied from `source` to `address`."""

    def __init__(self, address: str, source: str, length: Amount, volatile: Test | None) -> None:
        super().__init__(COPY, address, source)
        self.length = length
        self.volatile = volatile


class Marks(Access):
    """Declares a hint about the object at `address`, such as a lifetime marker.

    The op can be erased together with the object, and only other marks may use its results. If it
    `clears`, the object's contents are undefined after it. Such a mark starts the lifetime of a
    stack object, or ends it if `ends` is set.
    """

    def __init__(self, address: str, clears: bool = False, ends: bool = False) -> None:
        super().__init__(MARK, address)
        self.clears = clears
        self.ends = ends


class SavesStack:
    """Declares that the op's result is the current top of the stack, for `RestoresStack`."""


class RestoresStack:
    """Declares that the op frees the stack objects allocated since its operand was saved."""


class Describes(Access):
    """Declares an op that gives debug information about the operand `address`.

    With `as_value`, a source variable is stored *at* that address, as with `dbg.declare`. Then
    `as_value(builder, op, value)` builds the op that says that the variable now has this value.
    Without `as_value`, the operand is itself the variable's value.

    When an object is split, `part(shape, start, end)` returns the shapes of the ops that describe
    the new slot for the bytes from `start` to `end`. The list is empty if the variable has none of
    those bytes. If `part` is omitted or returns None, the object is not split.
    """

    def __init__(
        self,
        address: str,
        as_value: Callable[[Builder, Operation, Value], object] | None = None,
        part: Callable[[Shape, int, int], list[Shape] | None] | None = None,
    ) -> None:
        super().__init__(DESCRIBE, address)
        self.as_value = as_value
        self.part = part
