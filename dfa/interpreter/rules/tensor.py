"""The tensor dialect. A subscript out of bounds, or sizes that do not fit, are undefined."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import Any

import numpy as np

from dfa.arithmetic import UndefinedBehavior
from dfa.interfaces import POISON
from dfa.interpreter.code import rule
from dfa.interpreter.elementwise import reinterpreted
from dfa.interpreter.frames import Frame
from dfa.interpreter.indexing import gather, grid, places, scatter, signed_elements
from dfa.interpreter.payloads import Payload, tensor_rule
from dfa.interpreter.properties import integer, integers, reassociation
from dfa.interpreter.stops import Unsupported, assume, defined_index, indices
from dfa.interpreter.tensors import (
    ELEMENTS_PER_STEP,
    Array,
    Tensor,
    as_tensor,
    checked_sizes,
    filled,
    shape_of,
)
from dfa.ir.nodes import Operation, Value
from dfa.ir.types import INDEX, scalar_of


def mixed(frame: Frame, op: Operation, group: str) -> tuple[int, ...]:
    """The list that the property `static_GROUP` and the operands of `group` make together."""
    dynamic = indices([frame[each] for each in op.group(group)], f"an entry of '{group}'")
    return filled(integers(op, f"static_{group}"), dynamic)


def sizes_from(op: Operation, dynamic: Sequence[object]) -> tuple[int, ...]:
    return checked_sizes(filled(shape_of(op.result), indices(dynamic, "a size")))


def expect_sizes(found: Sequence[int], wanted: Sequence[int]) -> None:
    if list(found) != list(wanted):
        raise UndefinedBehavior(f"sizes {list(found)} do not fit {list(wanted)}")


def index_tensor(array: Array) -> Tensor:
    return Tensor(INDEX, array.astype("uint64"))


@tensor_rule("tensor.empty")
def _empty(frame: Frame, op: Operation, *dynamic: object) -> Tensor:
    return Tensor.full(POISON, sizes_from(op, dynamic), scalar_of(op.result.type))


@tensor_rule("tensor.splat")
def _splat(frame: Frame, op: Operation, _: object, *dynamic: object) -> Tensor:
    return Tensor.full(frame[op.operands[0]], sizes_from(op, dynamic), op.operands[0].type)


@rule("tensor.from_elements")
def _from_elements(frame: Frame, op: Operation, *elements: object) -> Tensor:
    return Tensor.of(elements, shape_of(op.result), scalar_of(op.result.type))


@tensor_rule("tensor.cast")
def _cast(frame: Frame, op: Operation, source: Tensor) -> Tensor:
    return source


@tensor_rule("tensor.bitcast")
def _bitcast(frame: Frame, op: Operation, source: Tensor) -> Tensor:
    return reinterpreted(frame.code, source, scalar_of(op.result.type))


@tensor_rule("tensor.rank")
def _rank(frame: Frame, op: Operation, source: Tensor) -> int:
    return len(source.sizes)


@tensor_rule("tensor.dim")
def _dim(frame: Frame, op: Operation, source: Tensor, index: object) -> int:
    at = defined_index(index, "the dimension")
    if not 0 <= at < len(source.sizes):
        raise UndefinedBehavior(f"the tensor has no dimension {at}")
    return source.sizes[at]


def _point(source: Tensor, subscripts: Sequence[object]) -> tuple[int, ...]:
    point = indices(subscripts, "an index")
    for index, size in zip(point, source.sizes, strict=True):
        if not 0 <= index < size:
            raise UndefinedBehavior(f"index {index} is out of bounds for size {size}")
    return tuple(point)


@tensor_rule("tensor.extract")
def _extract(frame: Frame, op: Operation, source: Tensor, *subscripts: object) -> object:
    return source.at(*_point(source, subscripts))


@tensor_rule("tensor.insert")
def _insert(frame: Frame, op: Operation, _: object, dest: Tensor, *subscripts: object) -> Tensor:
    element = Tensor.of([frame[op.operands[0]]], (), dest.element)
    return dest.updated(_point(dest, subscripts), element)


def _slice(
    frame: Frame, op: Operation, whole: Tensor, part: Value
) -> tuple[Any, tuple[int, ...], tuple[int, ...]]:
    """NumPy's key for the slice, its sizes, and those that are left in the type of `part`."""
    offsets, sizes, strides = (mixed(frame, op, name) for name in ("offsets", "sizes", "strides"))
    checked_sizes(sizes)
    kept = filled(shape_of(part), indices([frame[each] for each in op.group("sizes")], "a size"))
    key = []
    for offset, size, stride, limit in zip(offsets, sizes, strides, whole.sizes, strict=True):
        last = offset + (size - 1) * stride
        if all(sizes) and not (0 <= offset < limit and 0 <= last < limit):
            raise UndefinedBehavior(f"a slice from {offset} to {last} is outside a size of {limit}")
        key.append(slice(offset, last + 1, stride))
    if not all(sizes):
        return tuple(np.zeros(sizes, "int64") for _ in sizes), sizes, kept
    if min(strides, default=1) > 0:
        return tuple(key), sizes, kept
    axes = zip(offsets, strides, grid(sizes), strict=True)
    return tuple(offset + stride * each for offset, stride, each in axes), sizes, kept


@tensor_rule("tensor.extract_slice")
def _extract_slice(frame: Frame, op: Operation, source: Tensor, *_: object) -> Tensor:
    key, _sizes, kept = _slice(frame, op, source, op.result)
    return source[key].reshape(kept)


@tensor_rule("tensor.insert_slice")
def _insert_slice(frame: Frame, op: Operation, source: Tensor, dest: Tensor, *_: object) -> Tensor:
    key, sizes, kept = _slice(frame, op, dest, op.operands[0])
    expect_sizes(source.sizes, kept)
    return dest.updated(key, source.reshape(sizes))


@rule("tensor.parallel_insert_slice")
def _parallel_insert_slice(frame: Frame, op: Operation, source: object, *_: object) -> None:
    """While the loop runs, its results hold the shared tensors."""
    loop, dest = op.parent_op and op.parent_op.parent_op, op.operands[1]
    arguments = loop.regions[0].entry.arguments if loop and loop.name == "scf.forall" else []
    if loop is None or dest not in arguments:
        raise Unsupported("the destination is not a shared tensor of the loop")
    result = loop.results[arguments.index(dest) - len(arguments)]
    whole = as_tensor(frame[result], dest.type)
    frame.code.machine.spend(whole.bits.size // ELEMENTS_PER_STEP)
    updated = _insert_slice(frame, op, as_tensor(source, op.operands[0].type), whole)
    frame.values[frame.code.slot(result)] = updated


@tensor_rule("tensor.concat")
def _concat(frame: Frame, op: Operation, first: Tensor, *others: Tensor) -> Tensor:
    axis, sizes = integer(op, "dim"), list(first.sizes)
    for each in others:
        expect_sizes(each.sizes, [*sizes[:axis], each.sizes[axis], *sizes[axis + 1 :]])
        sizes[axis] += each.sizes[axis]
    checked_sizes(sizes)
    return first.moved(lambda *arrays: np.concatenate(arrays, axis), *others)


@tensor_rule("tensor.reshape")
def _reshape(frame: Frame, op: Operation, source: Tensor, shape: Tensor) -> Tensor:
    sizes = checked_sizes(signed_elements(shape, "a size").tolist())
    if prod(sizes) != source.bits.size:
        raise UndefinedBehavior(f"{source.bits.size} elements do not fill sizes {list(sizes)}")
    return source.reshape(sizes)


def _collapsed(op: Operation, sizes: Sequence[int]) -> list[int]:
    return [prod(sizes[at] for at in group) for group in reassociation(op)]


@tensor_rule("tensor.collapse_shape")
def _collapse(frame: Frame, op: Operation, source: Tensor) -> Tensor:
    if not reassociation(op):
        expect_sizes(source.sizes, [1] * len(source.sizes))
    return source.reshape(_collapsed(op, source.sizes))


@tensor_rule("tensor.expand_shape")
def _expand(frame: Frame, op: Operation, source: Tensor, *_: object) -> Tensor:
    sizes = checked_sizes(mixed(frame, op, "output_shape"))
    expect_sizes(source.sizes or [1], _collapsed(op, sizes) or [prod(sizes)])
    return source.reshape(sizes)


def _slices_at(whole: Tensor, coordinates: Tensor, dims: Sequence[int]) -> Array:
    """The places of the full slices that each row of coordinates picks."""
    picked, rank = signed_elements(coordinates, "an index"), len(whole.sizes)
    subscripts = grid([1 if axis in dims else size for axis, size in enumerate(whole.sizes)])
    for at, axis in enumerate(dims):
        subscripts[axis] = picked[(..., at, *[None] * rank)]
    return places(whole, subscripts)


def _reduced(part: Value, at: Array, dims: Sequence[int], rank: int) -> Array:
    dropped = tuple(axis - rank for axis in dims)
    return at if len(shape_of(part)) == at.ndim else at.squeeze(dropped)


def _expect_unique(op: Operation, coordinates: Tensor) -> None:
    rows = signed_elements(coordinates, "an index").reshape(-1, coordinates.sizes[-1]).tolist()
    if op.attr("unique") is not None and len(set(map(tuple, rows))) < len(rows):
        raise UndefinedBehavior("the indices are declared unique, but are not")


@tensor_rule("tensor.gather")
def _gather(frame: Frame, op: Operation, source: Tensor, coordinates: Tensor) -> Tensor:
    dims = integers(op, "gather_dims")
    _expect_unique(op, coordinates)
    at = _reduced(op.result, _slices_at(source, coordinates, dims), dims, len(source.sizes))
    return gather(frame.code.machine, source, source.element, at)


@tensor_rule("tensor.scatter")
def _scatter(
    frame: Frame, op: Operation, source: Tensor, dest: Tensor, coordinates: Tensor
) -> Tensor | None:
    dims = integers(op, "scatter_dims")
    _expect_unique(op, coordinates)
    at = _reduced(op.operands[0], _slices_at(dest, coordinates, dims), dims, len(dest.sizes))
    expect_sizes(source.sizes, at.shape)
    return scatter(frame.code.machine, dest, at, source)


@tensor_rule("tensor.generate")
def _generate(frame: Frame, op: Operation, *dynamic: object) -> Tensor:
    sizes, payload = sizes_from(op, dynamic), Payload.of(frame, op.regions[0])
    if not sizes:
        return Tensor.of(payload.once(frame, ()), (), payload.types[0])
    return payload.map(frame, list(map(index_tensor, grid(sizes))))[0]


@tensor_rule("tensor.pad")
def _pad(frame: Frame, op: Operation, source: Tensor, *_: object) -> Tensor:
    """The region runs only for the new elements, on their subscripts in the result."""
    low, high = mixed(frame, op, "low"), mixed(frame, op, "high")
    assume(min(low + high, default=0) >= 0, "a padding is negative")
    sizes = checked_sizes(map(sum, zip(low, source.sizes, high, strict=True)))
    if sizes == source.sizes:
        return source
    inner = tuple(slice(start, start + n) for start, n in zip(low, source.sizes, strict=True))
    outside = np.ones(sizes, bool)
    outside[inner] = False
    subscripts = list(map(index_tensor, outside.nonzero()))
    (padding,) = Payload.of(frame, op.regions[0]).map(frame, subscripts)
    return Tensor.full(0, sizes, source.element).updated(inner, source).updated(outside, padding)
