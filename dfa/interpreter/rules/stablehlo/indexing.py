"""Gathers and scatters, whose dimension numbers mirror each other."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from math import prod
from typing import Any, NamedTuple

import numpy as np

from dfa.interfaces import POISON
from dfa.interpreter.casts import converted
from dfa.interpreter.elementwise import same_sizes
from dfa.interpreter.frames import Frame
from dfa.interpreter.indexing import grid, placed
from dfa.interpreter.payloads import Payload, tensor_rule
from dfa.interpreter.properties import integer, integers, parameters
from dfa.interpreter.rules.stablehlo.movement import joined, numbers_of
from dfa.interpreter.stops import assume
from dfa.interpreter.tensors import Array, Tensor, checked_sizes
from dfa.ir.nodes import Operation, Region
from dfa.ir.types import scalar_of

_FAR = 1 << 40
"""Beyond any size, and far from overflow."""


class _Numbers(NamedTuple):
    """The parameters of `#stablehlo.gather` and of `#stablehlo.scatter`, in their order."""

    window: Sequence[int]
    collapsed: Sequence[int]
    batching: Sequence[int]
    index_batching: Sequence[int]
    mapped: Sequence[int]
    vector: int

    def kept(self, rank: int) -> list[int]:
        """The operand's dimensions along which a window runs."""
        return without(range(rank), [*self.collapsed, *self.batching])

    def batch(self, indices: Tensor) -> list[int]:
        return [size for at, size in enumerate(indices.sizes) if at != self.vector]


def without(items: Iterable[int], dropped: Sequence[int]) -> list[int]:
    return [each for each in items if each not in dropped]


def _places(
    numbers: _Numbers,
    indices: Tensor,
    operand: Sequence[int],
    sizes: Sequence[int],
    limits: Sequence[int] | None,
) -> list[Any]:
    """For each dimension of the operand, the index that each element of the slices has in it.

    `sizes` are those of all the slices together. A start is clamped from 0 to its limit, if any.
    """
    assume(not indices.has_poison, "an index is poison")
    if numbers.vector == len(indices.sizes):
        indices = indices[..., None]
    assume(indices.sizes[numbers.vector] == len(numbers.mapped), "an index has the wrong length")
    batch = without(range(len(sizes)), numbers.window)
    assume([sizes[at] for at in batch] == numbers.batch(indices), "the indices do not fit")
    places: list[Any] = [0] * len(operand)
    axes = grid(sizes)
    for at, axis in enumerate(numbers.mapped):
        column = indices[(slice(None),) * numbers.vector + (at,)]
        starts = placed(column, batch, len(sizes)).numpy().astype("float64")
        bounds = (-_FAR, _FAR) if limits is None else (0, limits[axis])
        places[axis] = np.clip(starts, *bounds).astype("int64")
    for axis, at in zip(numbers.batching, numbers.index_batching, strict=True):
        assume(operand[axis] == indices.sizes[at], "the batching dimensions differ in size")
        places[axis] = axes[batch[at - (at > numbers.vector)]]
    for axis, at in zip(numbers.kept(len(operand)), numbers.window, strict=True):
        places[axis] = places[axis] + axes[at]
    return places


def _flat(places: Sequence[Any], operand: Sequence[int], sizes: Sequence[int]) -> Array:
    """The row-major number of each place. It is -1 for one that is out of bounds."""
    flat, inside = np.zeros(sizes, "int64"), np.ones(sizes, bool)
    for place, size in zip(places, operand, strict=True):
        inside = inside & (place >= 0) & (place < size)
        flat = flat * size + place * inside
    return np.where(inside, flat, -1)


@tensor_rule("stablehlo.gather", "stablehlo.dynamic_gather")
def _gather(frame: Frame, op: Operation, x: Tensor, indices: Tensor, *given: Tensor) -> Tensor:
    numbers = _Numbers(*parameters(op, "dimension_numbers").values())
    window = numbers_of(given[0]) if given else integers(op, "slice_sizes")
    assume(len(window) == len(x.sizes), "the slice and the operand differ in rank")
    limits = [size - taken for size, taken in zip(x.sizes, window, strict=True)]
    assume(min([0, *limits, *window]) == 0, f"a slice of {window} does not fit in the operand")
    listed = numbers.batch(indices)
    for at, axis in zip(numbers.window, numbers.kept(len(window)), strict=True):
        listed.insert(at, window[axis])
    sizes = checked_sizes(listed)
    flat = _flat(_places(numbers, indices, x.sizes, sizes, limits), x.sizes, sizes)
    if not x.bits.size:
        return Tensor.full(POISON, sizes, x.element)
    # Only a dropped dimension of slice size 0 can lead out of bounds.
    return x.reshape([-1])[flat].poisoned(flat < 0)


@tensor_rule("stablehlo.torch_index_select")
def _index_select(frame: Frame, op: Operation, x: Tensor, indices: Tensor) -> Tensor:
    axis, shared = integer(op, "dim"), integer(op, "batch_dims")
    axis += len(x.sizes) * (axis < 0)
    shared += len(indices.sizes) * (shared < 0)
    fit = 0 <= shared <= axis < len(x.sizes) and x.sizes[:shared] == indices.sizes[:shared]
    assume(fit and x.sizes[axis], "the indices do not fit")
    sizes = checked_sizes([*x.sizes[:axis], *indices.sizes[shared:], *x.sizes[axis + 1 :]])
    places = np.array(numbers_of(indices), "float64").clip(0, x.sizes[axis] - 1).astype("int64")
    batch = prod(x.sizes[:shared])
    rows = x.reshape([batch, prod(x.sizes[shared:axis]), x.sizes[axis], prod(x.sizes[axis + 1 :])])
    places = places.reshape([batch, 1, prod(indices.sizes[shared:]), 1])
    return rows.moved(lambda array: np.take_along_axis(array, places, 2)).reshape(sizes)


def promoted(frame: Frame, region: Region, tensors: Sequence[Tensor]) -> list[Tensor]:
    """A region may combine elements in a wider type than they have."""
    types = [scalar_of(each.type) for each in region.entry.arguments]
    return [converted(frame, each, type) for each, type in zip(tensors, types, strict=False)]


def scattered(
    frame: Frame, region: Region, inputs: Sequence[Tensor], flat: Array, updates: Sequence[Tensor]
) -> list[Tensor]:
    """Combines each update, in order, with the element whose number `flat` has for it, if any.

    Round `n` applies the `n`th update of every element that has so many. The elements are sorted
    by that count, so those still in play are a prefix, and the work is linear.
    """
    payload, flat = Payload.of(frame, region), flat.ravel()
    order = np.argsort(flat, kind="stable")[np.count_nonzero(flat < 0) :]
    targets, firsts, counts = np.unique(flat[order], return_index=True, return_counts=True)
    busiest = np.argsort(-counts, kind="stable")
    targets, firsts, counts = targets[busiest], firsts[busiest], counts[busiest]
    wholes = [each.reshape([-1]) for each in promoted(frame, region, inputs)]
    news = [each.reshape([-1]) for each in promoted(frame, region, updates)]
    totals, finished = [each[targets] for each in wholes], []
    playing = np.searchsorted(-counts, -np.arange(counts.max(initial=0)))
    for turn, count in enumerate(playing.tolist()):
        if count < totals[0].sizes[0]:
            finished.append([each[count:] for each in totals])
        chosen = order[firsts[:count] + turn]
        totals = payload.map(frame, [t[:count] for t in totals] + [each[chosen] for each in news])
    columns = zip(totals, *reversed(finished), strict=True)
    return [
        whole.updated(targets, joined(parts, 0)).reshape(inputs[0].sizes)
        for whole, parts in zip(wholes, columns, strict=True)
    ]


@tensor_rule("stablehlo.scatter")
def _scatter(frame: Frame, op: Operation, *operands: Tensor) -> list[Tensor]:
    count = len(op.results)
    inputs, indices, updates = operands[:count], operands[count], operands[count + 1 :]
    numbers = _Numbers(*parameters(op, "scatter_dimension_numbers").values())
    operand, sizes = same_sizes(inputs), same_sizes(updates)
    flat = _flat(_places(numbers, indices, operand, sizes, None), operand, sizes)
    if integer(op, "unique_indices"):
        hit = flat[flat >= 0]
        frame.code.machine.encoding.arbitrary |= len(np.unique(hit)) < len(hit)
    return scattered(frame, op.regions[0], inputs, flat, updates)
