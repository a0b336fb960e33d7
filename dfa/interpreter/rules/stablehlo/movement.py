"""The ops that make, reshape, cut and join tensors."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

import numpy as np

from dfa.interpreter.casts import converted
from dfa.interpreter.frames import Frame
from dfa.interpreter.indexing import grid, placed
from dfa.interpreter.payloads import tensor_rule
from dfa.interpreter.properties import integer, integers
from dfa.interpreter.stops import assume
from dfa.interpreter.tensors import Tensor, checked_sizes, shape_of
from dfa.ir.nodes import Operation
from dfa.ir.types import I32, I64, scalar_of


def numbers_of(tensor: Tensor) -> list[int]:
    """The elements of a tensor of sizes or indices."""
    assume(not tensor.has_poison, "a size or an index is poison")
    return list(map(int, tensor.numpy().flat))


def _result_sizes(op: Operation, given: Sequence[Tensor]) -> tuple[int, ...]:
    static = shape_of(op.result)
    sizes = checked_sizes(numbers_of(given[0]) if given else static)
    assume(len(sizes) == len(static), f"the sizes {list(sizes)} do not fit {op.result.type}")
    return sizes


@tensor_rule("stablehlo.iota", "stablehlo.dynamic_iota")
def _iota(frame: Frame, op: Operation, *given: Tensor) -> Tensor:
    sizes = _result_sizes(op, given)
    indices = Tensor.from_numpy(grid(sizes)[integer(op, "iota_dimension")], I64)
    return converted(frame, indices, scalar_of(op.result.type)).broadcast(sizes)


@tensor_rule("stablehlo.broadcast")
def _broadcast(frame: Frame, op: Operation, x: Tensor) -> Tensor:
    return x.broadcast((*integers(op, "broadcast_sizes"), *x.sizes))


@tensor_rule("stablehlo.broadcast_in_dim", "stablehlo.dynamic_broadcast_in_dim")
def _broadcast_in_dim(frame: Frame, op: Operation, x: Tensor, *given: Tensor) -> Tensor:
    sizes = _result_sizes(op, given)
    x = placed(x, integers(op, "broadcast_dimensions"), len(sizes))
    fit = all(old in (1, new) for old, new in zip(x.sizes, sizes, strict=True))
    assume(fit, f"the sizes {list(x.sizes)} do not broadcast to {list(sizes)}")
    return x.broadcast(sizes)


@tensor_rule("stablehlo.reshape", "stablehlo.dynamic_reshape")
def _reshape(frame: Frame, op: Operation, x: Tensor, *given: Tensor) -> Tensor:
    sizes = _result_sizes(op, given)
    assume(prod(sizes) == prod(x.sizes), f"cannot reshape {list(x.sizes)} to {list(sizes)}")
    return x.reshape(sizes)


@tensor_rule("stablehlo.transpose")
def _transpose(frame: Frame, op: Operation, x: Tensor) -> Tensor:
    return x.transpose(integers(op, "permutation"))


@tensor_rule("stablehlo.reverse")
def _reverse(frame: Frame, op: Operation, x: Tensor) -> Tensor:
    return x.moved(lambda array: np.flip(array, tuple(integers(op, "dimensions"))))


def joined(parts: Sequence[Tensor], axis: int) -> Tensor:
    sizes = {each.sizes[:axis] + each.sizes[axis + 1 :] for each in parts}
    assume(len(sizes) == 1, "the operands differ in their sizes")
    checked_sizes([sum([each.bits.size for each in parts])])
    return parts[0].moved(lambda *arrays: np.concatenate(arrays, axis), *parts[1:])


@tensor_rule("stablehlo.concatenate")
def _concatenate(frame: Frame, op: Operation, *parts: Tensor) -> Tensor:
    return joined(parts, integer(op, "dimension"))


def _lists(op: Operation, names: str, given: Sequence[Tensor], rank: int) -> list[list[int]]:
    """Numbers for each dimension, from operands if there are any, and else from properties."""
    lists = list(map(numbers_of, given)) or [integers(op, name) for name in names.split()]
    assume(all(len(each) == rank for each in lists), f"there must be {rank} numbers in each list")
    return lists


@tensor_rule("stablehlo.slice", "stablehlo.real_dynamic_slice")
def _slice(frame: Frame, op: Operation, x: Tensor, *given: Tensor) -> Tensor:
    lists = _lists(op, "start_indices limit_indices strides", given, len(x.sizes))
    for size, start, limit, stride in zip(x.sizes, *lists, strict=True):
        inside = 0 <= start <= limit <= size and stride > 0
        assume(inside, f"cannot take {start}:{limit}:{stride} of a dimension of size {size}")
    return x[tuple(map(slice, *lists))]


def _clamped(x: Tensor, starts: Sequence[Tensor], window: Sequence[int]) -> tuple[slice, ...]:
    key = []
    for size, index, taken in zip(x.sizes, starts, window, strict=True):
        assume(taken <= size, f"a slice of size {taken} does not fit in {size}")
        start = max(0, min(numbers_of(index)[0], size - taken))
        key.append(slice(start, start + taken))
    return tuple(key)


@tensor_rule("stablehlo.dynamic_slice")
def _dynamic_slice(frame: Frame, op: Operation, x: Tensor, *starts: Tensor) -> Tensor:
    return x[_clamped(x, starts, integers(op, "slice_sizes"))]


@tensor_rule("stablehlo.dynamic_update_slice")
def _update(frame: Frame, op: Operation, x: Tensor, part: Tensor, *starts: Tensor) -> Tensor:
    return x.updated(_clamped(x, starts, part.sizes), part)


def padded(
    x: Tensor, filler: Tensor, low: Sequence[int], high: Sequence[int], interior: Sequence[int]
) -> Tensor:
    """Negative padding at an edge removes elements."""
    if not any([*low, *high, *interior]):
        return x
    assume(min(interior) >= 0, "the interior padding is negative")
    sizes, sources, targets = [], [], []
    for size, before, after, gap in zip(x.sizes, low, high, interior, strict=True):
        sizes.append(before + size + max(size - 1, 0) * gap + after)
        step = gap + 1
        first = max(0, -(before // step))
        count = max(0, min(size, -((before - sizes[-1]) // step)) - first)
        sources.append(slice(first, first + count))
        targets.append(slice(before + first * step, before + (first + count) * step, step))
    return filler.broadcast(checked_sizes(sizes)).updated(tuple(targets), x[tuple(sources)])


@tensor_rule("stablehlo.pad", "stablehlo.dynamic_pad")
def _pad(frame: Frame, op: Operation, x: Tensor, filler: Tensor, *given: Tensor) -> Tensor:
    names = "edge_padding_low edge_padding_high interior_padding"
    return padded(x, filler, *_lists(op, names, given, len(x.sizes)))


@tensor_rule("stablehlo.get_dimension_size")
def _size(frame: Frame, op: Operation, x: Tensor) -> Tensor:
    return Tensor.full(x.sizes[integer(op, "dimension")], (), I32)


@tensor_rule("stablehlo.set_dimension_size")
def _resize(frame: Frame, op: Operation, x: Tensor, size: Tensor) -> Tensor:
    axis, (wanted,) = integer(op, "dimension"), numbers_of(size)
    assume(wanted >= 0, "a size is negative")
    zeros = [0] * len(x.sizes)
    high = [wanted - old if at == axis else 0 for at, old in enumerate(x.sizes)]
    return padded(x, Tensor.full(0, (), x.element).poisoned(np.array(True)), zeros, high, zeros)
