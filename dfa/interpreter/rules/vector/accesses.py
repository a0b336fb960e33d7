"""The vector ops that load, store and print. A lane that is masked off touches nothing."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import Any

import numpy as np

from dfa.arithmetic import UndefinedBehavior
from dfa.arithmetic.values import unpacked
from dfa.interfaces import POISON
from dfa.interpreter.code import rule
from dfa.interpreter.frames import Frame
from dfa.interpreter.indexing import (
    Base,
    base_of,
    gather,
    grid,
    places,
    scatter,
    shifted,
    signed_elements,
)
from dfa.interpreter.memory import MemRef
from dfa.interpreter.payloads import tensor_rule
from dfa.interpreter.properties import word
from dfa.interpreter.rules.memref import memref_type
from dfa.interpreter.rules.vector.masks import mask_around
from dfa.interpreter.stops import Unsupported, indices
from dfa.interpreter.tensors import Array, Tensor, as_tensor, checked_sizes, row_major, shape_of
from dfa.ir.affine import DIM, AffineMap
from dfa.ir.attributes import ArrayAttr, IntegerAttr, StringAttr
from dfa.ir.nodes import Operation
from dfa.ir.types import TensorType, VectorType, scalar_of


class _Access:
    """The `subscripts` of each lane of an op's vector, and which lanes are `active`.

    Where the base's elements are vectors themselves, a lane is one of those.
    """

    def __init__(self, frame: Frame, op: Operation, offsets: str = "indices") -> None:
        self.frame, self.op = frame, op
        stores = any(group.name == "valueToStore" for group in op.shape.definition.operands)
        self.moved = op.operand("valueToStore") if stores else op.result
        base = op.operand("base")
        sized = isinstance(base.type, TensorType)
        self.base: Base = as_tensor(frame[base], base.type) if sized else base_of(frame[base])
        self.element = scalar_of(base.type)
        inner = (self.element.shape or ()) if isinstance(self.element, VectorType) else ()
        sizes = checked_sizes(shape_of(self.moved))
        self.sizes = sizes[: len(sizes) - len(inner)]
        if scalar_of(self.element) is not scalar_of(self.moved.type) or self.sizes + inner != sizes:
            raise Unsupported(f"cannot move {self.moved.type} to or from {base.type}")
        self.start = indices([frame[each] for each in op.group(offsets)], "an index")
        self.subscripts: list[Array] = [np.asarray(each) for each in self.start]
        self.active: Array = np.ones(self.sizes, bool)

    def operand(self, name: str) -> Tensor:
        return as_tensor(self.frame[self.op.operand(name)], self.op.operand(name).type)

    def masks(self) -> list[Array]:
        own = [self.operand("mask")] if self.op.group("mask") else []
        around = mask_around(self.frame, self.op)
        return [signed_elements(each, "a mask") != 0 for each in own + ([around] if around else [])]

    def advance(self, axis: int, steps: Array) -> None:
        self.subscripts[axis] = shifted(self.start[axis], steps)

    def _places(self) -> Array:
        if not self.start:
            return np.broadcast_to(places(self.base, []), self.sizes)[self.active]
        chosen = [np.broadcast_to(each, self.sizes)[self.active] for each in self.subscripts]
        return places(self.base, chosen)

    def read(self, other: Tensor) -> object:
        """The vector, with `other` in the lanes that are not active."""
        found = gather(self.frame.code.machine, self.base, self.element, self._places())
        lanes = other.broadcast(self.sizes).updated(self.active, found)
        if not isinstance(self.element, VectorType):
            return lanes
        return tuple([each for lane in lanes.elements() for each in unpacked(lane, self.element)])

    def write(self) -> Tensor | None:
        lanes = self.operand("valueToStore")
        if isinstance(self.element, VectorType):
            rows = lanes.reshape([prod(self.sizes), -1])
            vectors = [tuple(rows[at].elements()) for at in range(rows.sizes[0])]
            lanes = Tensor.of(vectors, self.sizes, self.element)
        return scatter(self.frame.code.machine, self.base, self._places(), lanes[self.active])

    def finish(self) -> object:
        """Stores, or else loads with the op's pass-through value."""
        return (
            self.read(self.operand("pass_thru")) if self.moved in self.op.results else self.write()
        )


def _contiguous(frame: Frame, op: Operation) -> _Access:
    """The vector lies along the last dimensions."""
    access = _Access(frame, op)
    if len(access.sizes) > len(access.start):
        raise Unsupported("the vector has more dimensions than the memref")
    for axis, steps in enumerate(grid(access.sizes), len(access.start) - len(access.sizes)):
        access.advance(axis, steps)
    return access


@tensor_rule("vector.load")
def _load(frame: Frame, op: Operation, *_: object) -> object:
    """It may run out of bounds, and nothing is known of those lanes."""
    access = _contiguous(frame, op)
    for each, size in zip(access.subscripts, access.base.sizes, strict=True):
        access.active &= (each >= 0) & (each < size)
    return access.read(Tensor.full(POISON, (), access.element))


@tensor_rule("vector.store")
def _store(frame: Frame, op: Operation, *_: object) -> None:
    _contiguous(frame, op).write()


@tensor_rule("vector.maskedload", "vector.maskedstore")
def _masked(frame: Frame, op: Operation, *_: object) -> object:
    access = _contiguous(frame, op)
    access.active &= access.masks()[0]
    return access.finish()


@tensor_rule("vector.expandload", "vector.compressstore")
def _compressed(frame: Frame, op: Operation, *_: object) -> object:
    access = _Access(frame, op)
    mask = access.masks()[0]
    if len(access.sizes) != 1 or mask.shape != access.sizes or not access.start:
        raise Unsupported("can only expand or compress a vector of one dimension")
    access.active = mask
    access.advance(-1, mask.cumsum() - 1)
    return access.finish()


@tensor_rule("vector.gather", "vector.scatter")
def _scattered(frame: Frame, op: Operation, *_: object) -> object:
    """An index may run on into the next rows, as MLIR's vectorizer has it do."""
    access = _Access(frame, op, "offsets")
    for mask in access.masks():
        access.active &= mask
    offsets = access.operand("indices")
    offsets = offsets.where(access.active, Tensor.full(0, (), offsets.element))
    carry = signed_elements(offsets, "an index")
    if not access.start and carry.any():
        raise UndefinedBehavior("an index is out of bounds for a base of rank 0")
    for axis in reversed(range(len(access.start))):
        access.advance(axis, carry)
        size = access.base.sizes[axis]
        if axis and size > 0:
            whole = access.subscripts[axis]
            carry, access.subscripts[axis] = whole // size, whole % size
    return access.finish()


def _spread(mask: Array, along: Sequence[int | None], sizes: Sequence[int]) -> Array:
    """A mask has the dimensions that are not broadcast, in the order that they have in memory."""
    axes = [axis for axis in along if axis is not None]
    ordered = mask.transpose([sorted(axes).index(axis) for axis in axes] or None)
    return ordered.reshape([1 if a is None else n for a, n in zip(along, sizes, strict=True)])


@tensor_rule("vector.transfer_read", "vector.transfer_write")
def _transfer(frame: Frame, op: Operation, *_: object) -> object:
    access, map = _Access(frame, op), op.shape.expect("permutation_map", AffineMap)
    along = [each.value if each.kind == DIM else None for each in map.expressions]
    promises = op.shape.expect("in_bounds", ArrayAttr).items
    for axis, steps, promise in zip(along, grid(access.sizes), promises, strict=True):
        if axis is not None:
            access.advance(axis, steps)
            if isinstance(promise, IntegerAttr) and not promise.value:
                access.active &= access.subscripts[axis] < access.base.sizes[axis]
    masks = [_spread(mask, along, access.sizes) for mask in access.masks()]
    for mask in masks:
        access.active &= mask
    if op.name == "vector.transfer_write":
        return access.write()
    other = Tensor.full(frame[op.operand("padding")], (), access.element)
    passed = mask_around(frame, op, "passthru")
    return access.read(other if passed is None else other.where(masks[-1], passed))


@rule("vector.type_cast")
def _type_cast(frame: Frame, op: Operation, view: object) -> object:
    if not isinstance(view, MemRef):
        return POISON
    sizes, element = shape_of(op.result), memref_type(op.result).element
    scale = frame.code.machine.encoding.stride(element)
    if scale * prod(sizes) != view.scale * prod(view.sizes):
        raise Unsupported("cannot cast between scalars and vectors that are padded or packed")
    return MemRef(view.target, view.start.offset, scale, 0, sizes, row_major(sizes))


@rule("vector.print")
def _print(frame: Frame, op: Operation, *_: Any) -> None:
    text, mark = op.attr("stringLiteral"), word(op, "punctuation")
    detail = f" {text}" if isinstance(text, StringAttr) else "" if mark == "newline" else f" {mark}"
    frame.record(f"vector.print{detail}", op.operands)
