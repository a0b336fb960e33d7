"""The values that come from outside a program: its arguments, and what external functions give."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from hashlib import shake_128
from math import prod
from typing import Any

import attrs

from dfa.arithmetic.values import MAX_MEMBERS, member_count, member_type
from dfa.errors import UsageError
from dfa.interfaces import ZERO, PointerLike, Special
from dfa.interfaces.target import UNSTATED, Target
from dfa.interpreter.launches import pointee_of
from dfa.interpreter.memory import Allocation, Encoding, MemRef, Pointer
from dfa.interpreter.stops import Unsupported
from dfa.interpreter.storage import is_small_float
from dfa.interpreter.tensors import Tensor, as_tensor, checked_sizes, filled, fits, row_major
from dfa.ir.attributes import StridedLayoutAttr
from dfa.ir.floats import float_bits
from dfa.ir.terms import Type
from dfa.ir.types import (
    DYNAMIC,
    I8,
    INDEX,
    INDEX_WIDTH,
    FloatType,
    MemRefType,
    ShapedType,
    TensorType,
)

_EXTERNAL_SIZE = 1 << 24
"""The bytes behind a pointer, or the length of a dynamic dimension, from an external function."""
_EXTERNAL_LENGTH = 4
"""The same for a tensor, all of whose elements must be made."""


@attrs.frozen(eq=False)
class Buffer:
    """Describes new memory to pass as a memref or a pointer, or the elements of a tensor.

    `contents` is a flat or nested list, an array, a function from an element's row-major position
    to its value, or one value for all elements. `sizes` has the size of each dynamic dimension, or
    one number for them all, and a list of contents implies it. The memory behind a pointer is one
    dynamic dimension of `element`, or of the pointer's own element type if it has one. Unless the
    buffer is `writable`, a write to it is undefined behaviour.

    A buffer that is passed twice is one object. Buffers that are `within` the same buffer share its
    memory, each from its own `offset` in elements. That memory gets the contents of the first such
    argument.
    """

    contents: Any = 0
    sizes: int | Sequence[int] | None = None
    element: Type = I8
    within: Buffer | None = None
    offset: int = 0
    writable: bool = True


def concrete(value: object, type: Type, target: Target = UNSTATED) -> object:
    """A Python value as a concrete one. Integers wrap, and a `float` is rounded to the type.

    An `int` for a float type is its bit pattern.
    """
    width = target.width(type)
    if isinstance(type, TensorType):
        return _tensor(value, type, target)
    if isinstance(value, Special):
        return value
    if isinstance(value, int) and width:
        return target.wrapped(value % (1 << width), type)
    if isinstance(value, float) and is_small_float(type):
        from dfa.interpreter.conversions import small_floats

        return small_floats(repr(value), type)[0]
    if isinstance(value, int) and pointee_of(type) is not None:
        return value % (1 << target.pointer_width)
    if isinstance(value, int) and not value and str(type).endswith(".token"):
        return ZERO
    if isinstance(value, float) and isinstance(type, FloatType) and type.fraction:
        return float_bits(value, type)
    if isinstance(value, (tuple, list)) and len(value) == member_count(type):
        parts = enumerate(value)
        return tuple(concrete(part, member_type(type, at), target) for at, part in parts)
    if isinstance(value, MemRef if isinstance(type, MemRefType) else Pointer):
        return value
    raise UsageError(f"{value!r} is not a value of type {type}")


def _tensor(value: object, type: TensorType, target: Target) -> object:
    if isinstance(value, Special):
        return value if type.count is None else as_tensor(value, type)
    if is_array(value):
        value = Tensor.from_numpy(value, type.element)
        if type.element is INDEX and target.index_width < INDEX_WIDTH:
            value = Buffer(value)
    if not isinstance(value, Tensor):
        sizes, initial = _contents(
            value if isinstance(value, Buffer) else Buffer(value), type, target
        )
        try:
            count = prod(checked_sizes(sizes))
        except Unsupported as error:
            raise UsageError(error.message) from None
        value = Tensor.of(list(map(initial, range(count))), sizes, type.element)
    if value.element is not type.element or not fits(value.sizes, type.shape):
        raise UsageError(f"a {value.type} is not a value of type {type}")
    return value


def is_memory(type: Type) -> bool:
    """Whether an argument of this type is given as a `Buffer`."""
    return isinstance(type, (MemRefType, PointerLike)) or pointee_of(type) is not None


def is_array(value: object) -> bool:
    """Whether it is one of NumPy's, without importing that."""
    return hasattr(value, "__array_interface__")


def _contents(
    buffer: Buffer, type: ShapedType, target: Target
) -> tuple[tuple[int, ...], Callable[[int], object]]:
    """The sizes, and the concrete value for each row-major number."""
    contents, element = buffer.contents, type.element
    if is_array(contents):
        contents = Tensor.from_numpy(contents, element)
    if isinstance(contents, Tensor):
        if not fits(contents.sizes, type.shape):
            raise UsageError(f"the sizes {list(contents.sizes)} do not fit {type}")
        items, sizes = contents.elements(), contents.sizes
    elif isinstance(contents, (list, bytes)):
        items, extents = _flatten(contents)
        sizes = _sizes(buffer.sizes, type, extents)
        if isinstance(type, TensorType) and 1 < len(extents) == len(sizes) and extents != [*sizes]:
            raise UsageError(f"the sizes {extents} do not fit {type}")
    else:
        return _sizes(buffer.sizes, type, []), lambda number: concrete(
            contents(number) if callable(contents) else contents, element, target
        )
    if len(items) != prod(sizes):
        raise UsageError(f"{len(items)} elements do not fill {type}")
    listed = [concrete(item, element, target) for item in items]
    return sizes, lambda number: listed[number % len(listed)]


def new_memref(
    type: MemRefType, sizes: tuple[int, ...], allocate: Callable[[int], Allocation]
) -> MemRef:
    """A view of a new object, which `allocate` makes for a number of elements."""
    offset, strides = 0, row_major(sizes)
    if isinstance(type.layout, StridedLayoutAttr):
        offset = 0 if type.layout.offset == DYNAMIC else type.layout.offset
        pairs = zip(type.layout.strides, strides, strict=True)
        strides = tuple(plain if stride == DYNAMIC else stride for stride, plain in pairs)
    last = sum((size - 1) * max(stride, 0) for size, stride in zip(sizes, strides, strict=True))
    target = allocate(offset + last + 1 if all(sizes) else 0)
    return MemRef(target, 0, target.scale, offset, sizes, strides)


def buffer_argument(buffer: Buffer, type: Type, name: str, encoding: Encoding) -> Pointer | MemRef:
    if not is_memory(type):
        raise UsageError(f"a buffer is not a value of type {type}")
    behind = MemRefType.get([DYNAMIC], pointee_of(type) or buffer.element)
    shaped = type if isinstance(type, MemRefType) else behind
    if shaped is behind and is_array(buffer.contents):
        buffer = Buffer(buffer.contents.ravel())
    element, (sizes, initial) = shaped.element, _contents(buffer, shaped, encoding.target)
    view = new_memref(
        shaped, sizes, lambda count: Allocation(encoding, name, "argument", element, count, initial)
    )
    view.target.writable = buffer.writable
    listed = isinstance(buffer.contents, (list, bytes, Tensor)) or is_array(buffer.contents)
    if shaped.layout is not None and listed:
        view.target.cells.update(zip(view.offsets(), map(initial, range(prod(sizes))), strict=True))
    return view if isinstance(type, MemRefType) else Pointer(view.target)


def moved_into(address: Pointer | MemRef, target: Allocation, offset: int) -> Pointer | MemRef:
    """The address of a fresh object, as one so many elements into `target`, which grows to fit."""
    if offset < 0:
        raise UsageError("the offset of a buffer is negative")
    start = offset * address.target.scale
    target.size = max(target.size, start + address.target.size)
    if isinstance(address, Pointer):
        return Pointer(target, start)
    return attrs.evolve(address, target=target, base=start)


def _flatten(nested: Sequence[object]) -> tuple[list[object], list[int]]:
    items, extents = list(nested), [len(nested)]
    while items and isinstance(items[0], list):
        extents.append(len(items[0]))
        rows = [row for row in items if isinstance(row, list) and len(row) == extents[-1]]
        if len(rows) != len(items):
            raise UsageError("the rows of a buffer differ in length")
        items = [item for row in rows for item in row]
    return items, extents


def _sizes(
    given: int | Sequence[int] | None, type: ShapedType, extents: list[int]
) -> tuple[int, ...]:
    shape = (DYNAMIC,) * max(len(extents), 1) if type.shape is None else type.shape
    wanted = shape.count(DYNAMIC)
    if type.shape is None and not extents and given is None and isinstance(type, TensorType):
        return ()
    if extents[-1:] == [0] and len(extents) < len(shape):
        # An empty list does not show the sizes inside it.
        extents = extents + [0] * (len(shape) - len(extents))
    if given is None and len(extents) == len(shape):
        given = [extent for extent, size in zip(extents, shape, strict=True) if size == DYNAMIC]
    elif given is None and extents and wanted == 1:
        given = prod(extents) // (prod(size for size in shape if size != DYNAMIC) or 1)
    dynamic = [given] * wanted if isinstance(given, int) else given or []
    if len(dynamic) != wanted or min(dynamic, default=0) < 0:
        raise UsageError(f"a buffer for {type} needs {wanted} dynamic sizes")
    return filled(shape, dynamic)


def external_value(seed: str, type: Type, encoding: Encoding) -> object:
    """A value that depends only on the seed. Half of the integers are small."""
    if isinstance(type, PointerLike):
        return Pointer(external_object(seed, "external", I8, _EXTERNAL_SIZE, encoding))
    if isinstance(type, MemRefType) and type.shape is not None:
        sizes = filled(type.shape, [_EXTERNAL_SIZE] * len(type.shape))
        return new_memref(
            type, sizes, lambda n: external_object(seed, "external", type.element, n, encoding)
        )
    if isinstance(type, TensorType) and type.shape is not None:
        sizes = checked_sizes(filled(type.shape, [_EXTERNAL_LENGTH] * len(type.shape)))
        items = [external_value(f"{seed}[{n}]", type.element, encoding) for n in range(prod(sizes))]
        return Tensor.of(items, sizes, type.element)
    count, width = member_count(type), encoding.target.width(type)
    if count is not None and count <= MAX_MEMBERS:
        parts = [(f"{seed}.{at}", member_type(type, at)) for at in range(count)]
        return tuple(external_value(name, part, encoding) for name, part in parts)
    if not width:
        raise Unsupported(f"cannot make up a value of type {type}")
    choice, *noise = shake_128(ascii(seed).encode()).digest(width // 8 + 2)
    if isinstance(type, FloatType) and type.fraction:
        return float_bits((choice - 128) / 4, type)
    return concrete(
        int.from_bytes(noise) if choice & 1 else choice // 16 - 4, type, encoding.target
    )


def external_object(
    name: str, kind: str, element: Type, count: int, encoding: Encoding
) -> Allocation:
    made: dict[int, object] = {}

    def initial(number: int) -> object:
        if number not in made:
            made[number] = external_value(f"{name}[{number}]", element, encoding)
        return made[number]

    return Allocation(encoding, name, kind, element, count, initial)
