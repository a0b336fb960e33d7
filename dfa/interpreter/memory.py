"""Memory objects, and the two kinds of value that point into them.

An object is addressed in bytes. As long as it is accessed in whole elements of one type, its cells
hold whole values. The first access of another kind breaks them into bytes for good. Only cells that
were written take room.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, product
from typing import Any, NamedTuple

import attrs

from dfa.arithmetic import UndefinedBehavior
from dfa.arithmetic.floats import is_computed_nan
from dfa.arithmetic.structure import recut
from dfa.arithmetic.values import (
    ARBITRARY_BYTE,
    MAX_MEMBERS,
    member_count,
    member_type,
    scalar_width,
    unpacked,
)
from dfa.interfaces import POISON, UNDEF, ZERO, Aggregate, PointerLike, Special, Target
from dfa.interpreter.stops import Unsupported, defined
from dfa.interpreter.tensors import Tensor
from dfa.ir.nodes import Operation
from dfa.ir.terms import Type
from dfa.ir.types import I8, FloatType, VectorType, signed

_OPAQUE_SIZE = 8
_PAGE = 4096
_MANY_OBJECTS = 256


@attrs.frozen(repr=False)
class Pointer:
    """A concrete pointer, `offset` bytes into the object `target`.

    A pointer into no object, such as null, is a plain integer instead.
    """

    target: Allocation
    offset: int = 0

    def __repr__(self) -> str:
        return f"&{self.target.name}" + (f"{self.offset:+}" if self.offset else "")


@attrs.frozen(repr=False)
class MemRef:
    """A concrete memref: a strided view of the object `target`.

    `offset` and `strides` count elements of `scale` bytes, starting from the byte `base`.
    """

    target: Allocation
    base: int
    scale: int
    offset: int
    sizes: tuple[int, ...]
    strides: tuple[int, ...]

    @property
    def start(self) -> Pointer:
        """The pointer to the element whose indices are all zero."""
        return Pointer(self.target, self.base + self.offset * self.scale)

    def locate(self, indices: Sequence[Any]) -> int:
        """Returns the byte offset of the element at these indices."""
        offset, sizes, strides = self.offset, self.sizes, self.strides
        if len(indices) == 2:
            # Most accesses of a kernel are to a matrix, and this is twice as fast as the loop.
            i, j = indices
            if type(i) is int and type(j) is int and 0 <= i < sizes[0] and 0 <= j < sizes[1]:
                return self.base + (offset + i * strides[0] + j * strides[1]) * self.scale
        for at, index in enumerate(indices):
            if type(index) is not int or not 0 <= index < sizes[at]:
                shown = signed(defined(index, "an index") % (1 << 64), 64)
                raise UndefinedBehavior(f"index {shown} is out of bounds for size {sizes[at]}")
            offset += index * strides[at]
        return self.base + offset * self.scale

    def offsets(self) -> Iterator[int]:
        """Yields the byte offset of each element, in row-major order."""
        return map(self.locate, product(*map(range, self.sizes)) if all(self.sizes) else ())

    def __repr__(self) -> str:
        return f"memref({self.start}, sizes {list(self.sizes)}, strides {list(self.strides)})"


class Fragment(NamedTuple):
    """One byte of a stored value that is not a bit pattern, such as a pointer. 0 is the lowest."""

    whole: Any
    position: int


class Encoding:
    """How values lie in bytes during one run, and which addresses its objects have.

    `arbitrary` is set once the run has depended on a choice that the program leaves open, and
    `inexact` where that choice is a fast-math result.
    """

    def __init__(self, target: Target) -> None:
        self.target = target
        self.arbitrary = False
        self.inexact = False
        self._order = -1 if target.big_endian else 1
        self._placed: list[Allocation] = []
        """The objects that have an address, in its order."""
        self._merge_at = _MANY_OBJECTS
        # Few addresses must go further, so objects are then packed tightly.
        self._page = _PAGE if target.pointer_width >= 32 else 16
        self._free_address = 1 << 28 if target.pointer_width >= 32 else self._page

    def size(self, type: Type) -> int:
        size = self.target.size(type)
        return self._room(type) if size is None else size

    def stride(self, type: Type) -> int:
        stride = self.target.stride(type)
        return self._room(type) if stride is None else stride

    def _room(self, type: Type) -> int:
        count, row = _rows(type)
        return count * self.stride(row) if count else _OPAQUE_SIZE

    def address(self, pointer: Pointer) -> int:
        target = pointer.target
        if not target.address:
            if len(self._placed) > self._merge_at:
                self._merge_dead()
            target.address = self._free_address
            self._placed.append(target)
            self._free_address += (target.size // self._page + 2) * self._page
        return (target.address + pointer.offset) % (1 << self.target.pointer_width)

    def _merge_dead(self) -> None:
        """Lets go of the dead objects. One stands for each run of them, and cannot be accessed."""
        placed: list[Allocation] = []
        for alive, group in groupby(self._placed, lambda each: each.alive):
            run = list(group)
            if not alive:
                first, last = run[0], run[-1]
                size = last.address + last.size - first.address
                run = [Allocation(self, first.name, first.kind, I8, size, POISON)]
                run[0].address, run[0].alive = first.address, False
            placed += run
        self._placed, self._merge_at = placed, 2 * len(placed) + _MANY_OBJECTS

    def pointer_at(self, address: int) -> Pointer | int:
        """The pointer with this address, if an object whose address was taken lies there."""
        at = bisect_right(self._placed, address, key=lambda each: each.address)
        if at:
            target = self._placed[at - 1]
            if address - target.address <= target.size:
                return Pointer(target, address - target.address)
        return address

    def encode(self, value: object, type: Type) -> list[object]:
        size = self.size(type)
        if size > 16 * MAX_MEMBERS:
            raise Unsupported(f"a value of type {type} is too large to take apart")
        if isinstance(value, Special):
            return [0 if value is ZERO else value] * size
        if isinstance(value, int):
            if isinstance(type, FloatType) and is_computed_nan(value, type):
                self.arbitrary = True
            bits = value % (1 << 8 * size)
            return list(bits.to_bytes(size, "little")[:: self._order])
        if not isinstance(value, tuple):
            return [Fragment(value, at) for at in range(size)[:: self._order]]
        count, row = _rows(type)
        if count:
            lanes, padding = len(value) // count, [UNDEF] * (self.stride(row) - self.size(row))
            rows = [value[at : at + lanes] for at in range(0, len(value), lanes)]
            return [byte for each in rows for byte in self.encode(each, row) + padding]
        if lane := self._packed_lane(type):
            self.arbitrary |= 0 < value.count(UNDEF) < len(value)
            return list(recut(value[:: self._order], lane, 8)[:: self._order])
        data: list[object] = [UNDEF] * size
        for at, part in enumerate(unpacked(value, type)):
            data[self._span(type, at)] = self.encode(part, member_type(type, at))
        return data

    def decode(self, data: list[object], type: Type) -> object:
        rows, row = _rows(type)
        if rows:
            starts, size = range(0, len(data), len(data) // rows), self.size(row)
            parts = [unpacked(self.decode(data[at : at + size], row), row) for at in starts]
            return tuple([lane for part in parts for lane in part])
        count = member_count(type)
        if count is not None and (lane := self._packed_lane(type)):
            data = [self._byte(each) if isinstance(each, Fragment) else each for each in data]
            self.arbitrary |= 0 < data.count(UNDEF) < len(data)
            return recut(tuple(data[:: self._order]), 8, lane)[:count][:: self._order]
        if count is not None:
            spans = [(self._span(type, at), member_type(type, at)) for at in range(count)]
            return tuple([self.decode(data[span], part) for span, part in spans])
        if POISON in data:
            return POISON
        if data.count(UNDEF) == len(data):
            return UNDEF
        first, width = data[0], self.target.width(type)
        pointer = isinstance(type, PointerLike)
        whole = first.whole if isinstance(first, Fragment) and (pointer or not width) else None
        if whole is not None and data == self.encode(whole, type):
            return whole
        if not width:
            raise Unsupported(f"cannot read bytes as {type}")
        bits = int.from_bytes(map(self._byte, data[:: self._order]), "little") % (1 << width)
        return self.pointer_at(bits) if pointer else self.target.wrapped(bits, type)

    def _packed_lane(self, type: Type) -> int:
        """The bits of a lane, in a vector whose lanes share bytes. It is stored as one integer."""
        lane = self.target.width(type.element) if isinstance(type, VectorType) else 0
        return lane if lane % 8 and self.target.size(type) else 0

    def _byte(self, byte: object) -> int:
        if isinstance(byte, int):
            return byte
        self.arbitrary = True
        if isinstance(byte, Fragment) and isinstance(byte.whole, Pointer):
            return self.address(byte.whole) >> 8 * byte.position & 0xFF
        return ARBITRARY_BYTE

    def _span(self, type: Type, index: int) -> slice:
        part = member_type(type, index)
        size = self.size(part)
        if isinstance(type, VectorType) and self.target.size(type):
            return slice(index * size, (index + 1) * size)
        start = self.target.offset(type, index) if isinstance(type, Aggregate) else None
        if start is None:
            raise Unsupported(f"the bytes of {type} are not known")
        return slice(start, start + size)


def _rows(type: Type) -> tuple[int, Type]:
    """A vector of several dimensions lies in memory as an array of its rows. Others have none."""
    if not isinstance(type, VectorType) or not type.count or not type.shape or not type.shape[1:]:
        return 0, type
    return type.count // type.shape[-1], VectorType.get(type.shape[-1:], type.element)


class Allocation:
    """A concrete memory object of `size` bytes, which `op` allocated.

    `kind` is "stack", "heap", "argument", "global", "external" or "function". The `name` of a stack
    or heap object is `#` and a serial number. Any other object has the same name in every run.
    """

    __slots__ = (
        "address",
        "alive",
        "cell_type",
        "cells",
        "element",
        "encoding",
        "ended",
        "frozen",
        "initial",
        "kind",
        "name",
        "op",
        "scale",
        "size",
        "unwritten",
        "writable",
    )

    def __init__(
        self,
        encoding: Encoding,
        name: str,
        kind: str,
        element: Type,
        count: int,
        initial: Special | Callable[[int], object],
        op: Operation | None = None,
    ) -> None:
        """`initial` is what unwritten memory holds, or gives that for an element's number."""
        self.encoding = encoding
        self.name = name
        self.kind = kind
        self.element = element
        self.scale = encoding.stride(element) or 1
        self.size = count * encoding.stride(element)
        self.initial = initial
        self.op = op
        self.address = 0
        """Its numeric address, which is 0 until the program has asked for it."""
        self.alive = True
        self.ended = 0
        """How many stack and heap objects had been allocated when its lifetime ended."""
        self.writable = True
        self.cells: dict[int, object] = {}
        self.unwritten: dict[int, object] = {}
        """The initial elements that have been read, by their offsets."""
        self.cell_type: Type | None = element
        """The type of the values in `cells`, or None once they are split into bytes."""
        self.frozen: tuple[Allocation, list[Allocation]] | None = None
        """Internal: the last snapshot, until the next write."""

    def read(self, offset: int, type: Type) -> object:
        """Returns the value of this type at a byte offset."""
        size = self.encoding.size(type)
        self.check(offset, size, "read")
        if type is self.cell_type and not offset % self.scale:
            value = self.cells.get(offset)
            if value is None:
                value = self.unwritten[offset] = self._initial_element(offset // self.scale)
            return value
        if size > 16 * MAX_MEMBERS:
            raise Unsupported(f"a value of type {type} is too large to read")
        if self.cells and isinstance(self.cell_type, Aggregate):
            # Or else each read of a member would take the whole aggregate apart again.
            self.write_bytes(0, ())
        return self.encoding.decode(self.read_bytes(offset, size), type)

    def write(self, offset: int, type: Type, value: object) -> None:
        """Writes a value of this type at a byte offset."""
        self.check(offset, self.encoding.size(type), "write")
        if type is self.cell_type and not offset % self.scale:
            self.cells[offset] = value
            self.frozen = None
        else:
            self.write_bytes(offset, self.encoding.encode(value, type))

    def read_bytes(self, offset: int, size: int) -> list[object]:
        """Returns bytes, each a number, `POISON`, `UNDEF` or a `Fragment`.

        The bounds are not checked.
        """
        cells, scale = self.cells, self.scale
        if self.cell_type is None:
            found = [cells.get(at) for at in range(offset, offset + size)]
            if None not in found:
                return found
        if isinstance(self.initial, Special) and (self.cell_type is None or not cells):
            data: list[object] = [0 if self.initial is ZERO else self.initial] * size
        else:
            data = []
            for start in range(offset - offset % scale, offset + size, scale):
                whole = None if self.cell_type is None else cells.get(start)
                value = self._initial_element(start // scale) if whole is None else whole
                part = self.encoding.encode(value, self.element)
                data += part + [UNDEF] * (scale - len(part))
            data = data[offset % scale :][:size]
        if self.cell_type is None:
            return [old if new is None else new for old, new in zip(data, found, strict=True)]
        return data

    def write_bytes(self, offset: int, data: Sequence[object]) -> None:
        """Writes such bytes. The bounds are not checked."""
        if self.cell_type is not None:
            wholes, self.cells, self.cell_type = self.cells, {}, None
            for start, value in wholes.items():
                self.cells.update(enumerate(self.encoding.encode(value, self.element), start))
        self.cells.update(enumerate(data, offset))
        self.frozen = None

    def check(self, offset: int, size: int, action: str) -> None:
        """Raises `UndefinedBehavior` unless the program may "read" or "write" these bytes."""
        if not self.alive:
            raise UndefinedBehavior(f"{action} of {self.kind} memory whose lifetime has ended")
        if offset < 0 or offset + size > self.size:
            place = f"{size} bytes at offset {signed(offset % (1 << 64), 64)}"
            raise UndefinedBehavior(f"{action} of {place} is outside an object of {self.size}")
        if action == "write" and not self.writable:
            raise UndefinedBehavior(f"write to the constant {self.name}")

    def precedes(self, other: Allocation) -> bool:
        """Returns whether this stack or heap object died before `other` was allocated."""
        return not self.alive and self.ended < int(other.name[1:])

    def clear(self, initial: Special) -> None:
        """Resets all the contents to `initial`."""
        self.cells, self.cell_type, self.initial, self.frozen = {}, self.element, initial, None
        self.unwritten = {}

    def values(self, type: Type | None = None) -> list[object]:
        """Returns the whole object as a list of its own elements, or of this type."""
        type = type or self.element
        stride = self.encoding.stride(type)
        return [self.read(at, type) for at in range(0, self.size - stride + 1, stride or 1)]

    def snapshot(self) -> tuple[Allocation, list[Allocation]]:
        """Returns a copy that later writes do not change, and the objects it points to."""
        if self.frozen is None:
            copy = Allocation(self.encoding, self.name, self.kind, I8, self.size, self.initial)
            copy.element, copy.scale, copy.op = self.element, self.scale, self.op
            copy.cell_type, copy.cells = self.cell_type, dict(self.cells)
            self.frozen = copy, targets(list(self.cells.values()))
        return self.frozen

    def _initial_element(self, number: int) -> object:
        if not isinstance(self.initial, Special):
            return self.initial(number)
        return 0 if self.initial is ZERO and scalar_width(self.element) else self.initial

    def __repr__(self) -> str:
        return f"<{self.kind} object {self.name} of {self.size} bytes>"


def targets(values: Sequence[object]) -> list[Allocation]:
    """The objects that these values point into."""
    found: dict[Allocation, None] = {}
    pending = list(values)
    while pending:
        value = pending.pop()
        if isinstance(value, (Pointer, MemRef)):
            found[value.target] = None
        elif isinstance(value, tuple):
            pending += value
        elif isinstance(value, Tensor) and value.bits.dtype == object:
            pending += value.elements()
    return list(found)
