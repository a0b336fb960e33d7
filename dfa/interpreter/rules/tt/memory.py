"""The ops of tt that touch memory: through pointers, block pointers and descriptors.

Lanes access memory one after another, in row-major order. A lane that is masked off reads poison.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import attrs
import numpy as np

from dfa.arithmetic import UndefinedBehavior
from dfa.interfaces import POISON
from dfa.interpreter.code import rule
from dfa.interpreter.conversions import from_floats
from dfa.interpreter.elementwise import map_elements
from dfa.interpreter.frames import Frame
from dfa.interpreter.launches import pointee_of
from dfa.interpreter.memory import Pointer
from dfa.interpreter.outcomes import Event
from dfa.interpreter.payloads import tensor_rule
from dfa.interpreter.properties import integer, integers
from dfa.interpreter.rules.primitives import binary
from dfa.interpreter.stops import OutOfFuel, Unsupported, assume, defined
from dfa.interpreter.tensors import Array, Tensor, as_tensor, checked_sizes
from dfa.ir.nodes import Operation
from dfa.ir.terms import Type
from dfa.ir.types import I1, I64, FloatType, bit_width, scalar_of, signed

_NAN_PADDING = 2


def _moved(pointer: Any, offset: Any) -> object:
    if type(offset) is not int:
        return POISON
    if isinstance(pointer, Pointer):
        return Pointer(pointer.target, signed((pointer.offset + offset) % (1 << 64), 64))
    return (pointer + offset) % (1 << 64) if type(pointer) is int else POISON


def _advanced(frame: Frame, pointers: Tensor, counts: Tensor, pointee: Type) -> Tensor:
    machine = frame.code.machine
    stride, width = machine.encoding.stride(pointee), bit_width(counts.element)

    def advance(pointer: object, count: object) -> object:
        return _moved(pointer, signed(count, width) * stride if type(count) is int else count)

    machine.spend(counts.bits.size)
    return map_elements(advance, [pointers, counts], [pointers.element])[0]


@tensor_rule("tt.addptr", elementwise=True)
def _add_pointer(frame: Frame, op: Operation, pointers: Tensor, offsets: Tensor) -> Tensor:
    pointee = pointee_of(pointers.element)
    assert pointee is not None
    return _advanced(frame, pointers, offsets, pointee)


@tensor_rule("tt.ptr_to_int", "tt.int_to_ptr", elementwise=True)
def _cast(frame: Frame, op: Operation, source: Tensor) -> Tensor:
    encoding = frame.code.machine.encoding

    def cast(value: object) -> object:
        if isinstance(value, Pointer):
            encoding.arbitrary = True
            return encoding.address(value)
        to_pointer = op.name == "tt.int_to_ptr" and isinstance(value, int)
        return encoding.pointer_at(defined(value, "an address")) if to_pointer else value

    return map_elements(cast, [source], [scalar_of(op.result.type)])[0]


@attrs.frozen
class _Block:
    """A block pointer or a descriptor: a strided array, and where in it the block starts."""

    base: Tensor
    sizes: tuple[int, ...]
    strides: tuple[int, ...]
    offsets: tuple[int, ...] = ()
    padding: int = 0

    def lanes(
        self, frame: Frame, indices: Sequence[Array], checked: Sequence[int], element: Type
    ) -> tuple[Tensor, Tensor]:
        """The pointers and the mask, for all combinations of these indices along each dimension."""
        if not len(indices) == len(self.sizes) == len(self.strides):
            raise UndefinedBehavior("the block and its array differ in rank")
        counts = np.zeros(checked_sizes(map(len, indices)), "int64")
        inside = np.ones(counts.shape, bool)
        for at, index in enumerate(np.ix_(*indices)):
            counts += index * self.strides[at]
            if at in checked:
                inside &= (index >= 0) & (index < self.sizes[at])
        pointers = _advanced(frame, self.base, Tensor.from_numpy(counts, I64), element)
        return pointers, Tensor.from_numpy(inside, I1)


def _numbers(frame: Frame, op: Operation, group: str) -> tuple[int, ...]:
    values = [op.operands[at] for at in op.shape.positions(group)]
    return tuple(
        [signed(defined(frame[v], f"one of '{group}'"), bit_width(v.type)) for v in values]
    )


@rule("tt.make_tensor_ptr", "tt.make_tensor_descriptor")
def _make_block(frame: Frame, op: Operation, base: object, *_: object) -> _Block:
    offsets = _numbers(frame, op, "offsets") if op.name.endswith("ptr") else ()
    layout = _numbers(frame, op, "shape"), _numbers(frame, op, "strides")
    return _Block(as_tensor(base, op.operands[0].type), *layout, offsets, integer(op, "padding"))


def _block(value: object) -> _Block:
    if not isinstance(value, _Block):
        raise Unsupported(f"{value} was not made as a block pointer or as a descriptor")
    return value


@rule("tt.advance")
def _advance(frame: Frame, op: Operation, pointer: object, *_: object) -> _Block:
    block, steps = _block(pointer), _numbers(frame, op, "offsets")
    assume(len(steps) == len(block.offsets), "the block and its offsets differ in rank")
    pairs = zip(block.offsets, steps, strict=True)
    return attrs.evolve(block, offsets=tuple([signed((a + b) % (1 << 32), 32) for a, b in pairs]))


def _spans(starts: Sequence[int], sizes: Sequence[int]) -> list[Array]:
    assume(len(starts) == len(sizes), "the block and its offsets differ in rank")
    return [start + np.arange(size) for start, size in zip(starts, sizes, strict=True)]


def _operand(frame: Frame, op: Operation, group: str) -> Tensor | None:
    if all(each.name != group for each in op.shape.definition.operands):
        return None
    values = [op.operands[at] for at in op.shape.positions(group)]
    return as_tensor(frame[values[0]], values[0].type) if values else None


def _addressed(frame: Frame, op: Operation, data: Type) -> tuple[Tensor, Tensor | None]:
    """The pointer and the mask of each lane of an access, however the op gives them."""
    address, element = frame[op.operands[0]], scalar_of(data)
    sizes = checked_sizes(getattr(data, "shape", ()))
    if op.name.startswith("tt.descriptor"):
        block, rows = _block(address), _operand(frame, op, "x_offsets")
        whole = getattr(op.operands[0].type, "parameters", {})["shape"]
        if rows is None:
            indices = _spans(_numbers(frame, op, "indices"), whole)
        else:
            starts = [
                signed(defined(x, "an offset"), bit_width(rows.element)) for x in rows.elements()
            ]
            indices = [np.array(starts), *_spans(_numbers(frame, op, "y_offset"), whole[1:])]
        pointers, mask = block.lanes(frame, indices, range(len(indices)), element)
        if pointers.bits.size != math.prod(sizes):
            raise UndefinedBehavior("the block and the data differ in their sizes")
        return pointers.reshape(sizes), mask.reshape(sizes)
    if sizes and pointee_of(op.operands[0].type) is not None:
        block = _block(address)
        return block.lanes(
            frame, _spans(block.offsets, sizes), integers(op, "boundaryCheck"), element
        )
    return as_tensor(address, op.operands[0].type), _operand(frame, op, "mask")


def _active(frame: Frame, pointers: Tensor, mask: Tensor | None) -> Iterator[tuple[int, object]]:
    """The number and the pointer of each lane that is not masked off.

    Kernels combine a mask with tests of what it has kept from being loaded. So a mask that is
    poison is no error: its lane is off, by a choice.
    """
    machine, lanes = frame.code.machine, enumerate(pointers.elements())
    machine.spend(pointers.bits.size)
    if mask is None:
        return lanes
    bits = mask.elements()
    machine.encoding.arbitrary |= bool(set(bits) - {0, 1})
    return ((at, pointer) for at, pointer in lanes if bits[at] == 1)


def _masked_off(frame: Frame, op: Operation, sizes: Sequence[int], element: Type) -> Tensor:
    other, address = _operand(frame, op, "other"), frame[op.operands[0]]
    if other is not None:
        return other
    padding = integer(op, "padding") or getattr(address, "padding", 0)
    if padding == _NAN_PADDING and isinstance(element, FloatType):
        return from_floats(np.array(math.nan), element).broadcast(sizes)
    return Tensor.full(0 if padding else POISON, sizes, element)


@tensor_rule("tt.load", "tt.atomic_load", "tt.descriptor_load", "tt.descriptor_gather")
def _load(frame: Frame, op: Operation, *_: object) -> Tensor:
    element, volatile = scalar_of(op.result.type), integer(op, "isVolatile")
    pointers, mask = _addressed(frame, op, op.result.type)
    values = _masked_off(frame, op, pointers.sizes, element).elements()
    for at, pointer in _active(frame, pointers, mask):
        values[at] = frame.load(pointer, element)
        if volatile:
            frame.code.machine.record(Event("read", "", (pointer,), (pointers.element,)))
    loaded = Tensor.of(values, pointers.sizes, element)
    return loaded if mask is None else loaded.poisoned(mask.poison)


def _data(frame: Frame, op: Operation) -> tuple[Tensor, Type]:
    value = op.operands[-1 if op.name.endswith(("scatter", "cas")) else 1]
    return as_tensor(frame[value], value.type), value.type


@rule("tt.store", "tt.atomic_store", "tt.descriptor_store", "tt.descriptor_scatter")
def _store(frame: Frame, op: Operation, *_: object) -> None:
    data, type = _data(frame, op)
    values = data.elements()
    for at, pointer in _active(frame, *_addressed(frame, op, type)):
        frame.store(values[at], pointer, data.element)


def _modify(frame: Frame, op: Operation, update: Callable[[int, Any, Any], object]) -> Tensor:
    """Stores `update(lane, old, operand)` in each lane, and gives what was there."""
    data, type = _data(frame, op)
    values = data.elements()
    found: list[object] = [POISON] * len(values)
    for at, pointer in _active(frame, *_addressed(frame, op, type)):
        found[at] = frame.load(pointer, data.element)
        frame.store(update(at, found[at], values[at]), pointer, data.element)
    return Tensor.of(found, data.sizes, data.element)


_ATOMICS = "- andi ori xori addi addf maxsi minsi maxui minui".split()
"""By the number of the kind. The next exchanges."""


@tensor_rule("tt.atomic_rmw")
def _atomic(frame: Frame, op: Operation, *_: object) -> Tensor:
    kind = integer(op, "atomic_rmw_op")
    if kind == len(_ATOMICS):
        return _modify(frame, op, lambda at, old, new: new)
    combine = binary("arith." + _ATOMICS[kind], scalar_of(op.result.type), frame.code)
    return _modify(frame, op, lambda at, old, new: combine(old, new))


@tensor_rule("tt.atomic_cas")
def _compare_and_swap(frame: Frame, op: Operation, _: object, wanted: object, __: object) -> Tensor:
    expected = as_tensor(wanted, op.result.type).elements()

    def update(at: int, old: object, new: object) -> object:
        same = defined(old, "what is compared") == defined(expected[at], "what is compared")
        return new if same else old

    return _modify(frame, op, update)


@tensor_rule("tt.atomic_poll")
def _poll(frame: Frame, op: Operation, _: object, wanted: object, *timeout: object) -> Tensor:
    expected = as_tensor(wanted, op.operands[1].type)
    pointers = as_tensor(frame[op.operands[0]], op.operands[0].type)
    found = [frame.load(pointer, expected.element) for pointer in pointers.elements()]
    same = [int(a == b) for a, b in zip(found, expected.elements(), strict=True)]
    if not timeout and not all(same):
        raise OutOfFuel("no other program runs, so this waits for ever")
    return Tensor.of(same, expected.sizes, I1)


_REDUCTIONS = "- add min max inc dec and or xor".split()


@rule("tt.descriptor_reduce")
def _reduce(frame: Frame, op: Operation, *_: object) -> None:
    name, element = _REDUCTIONS[integer(op, "kind")], scalar_of(op.operands[1].type)
    if name in ("inc", "dec"):
        raise Unsupported(f"no rule says how to reduce by '{name}'")
    stored = getattr(op.operands[0].type, "parameters", {})["element_type"]
    if isinstance(element, FloatType):
        name += "numf" if name in ("min", "max") else "f"
    else:
        name += ("ui" if stored.signedness == "u" else "si") if name in ("min", "max") else "i"
    combine = binary("arith." + name, element, frame.code)
    _modify(frame, op, lambda at, old, new: combine(old, new))
