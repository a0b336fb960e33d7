"""The ops that apply a region to elements: reductions, windows, maps and sorts.

A reduction starts from its initial value, and takes the elements in row-major order.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product
from math import prod

import numpy as np

from dfa.arithmetic import UndefinedBehavior
from dfa.interpreter.elementwise import map_elements, same_sizes
from dfa.interpreter.frames import Frame
from dfa.interpreter.payloads import Payload, tensor_rule
from dfa.interpreter.properties import integer, integers
from dfa.interpreter.rules.stablehlo.elementwise import ordinals
from dfa.interpreter.rules.stablehlo.indexing import promoted, scattered, without
from dfa.interpreter.rules.stablehlo.movement import numbers_of
from dfa.interpreter.rules.stablehlo.windows import SlidingWindow, padding_of
from dfa.interpreter.stops import assume
from dfa.interpreter.tensors import Array, Tensor, as_tensor
from dfa.ir.nodes import Operation
from dfa.ir.types import I32, I64

_MALFORMED = "the operands do not fit the custom call"


def _halves(frame: Frame, op: Operation, operands: Sequence[Tensor]) -> list[list[Tensor]]:
    """The inputs and the initial values, in the types of the region."""
    count = len(op.results)
    return [promoted(frame, op.regions[0], each) for each in (operands[:count], operands[count:])]


@tensor_rule("stablehlo.reduce")
def _reduce(frame: Frame, op: Operation, *operands: Tensor) -> list[Tensor]:
    inputs, initial = _halves(frame, op, operands)
    sizes, reduced = same_sizes(inputs), sorted(integers(op, "dimensions"))
    kept = without(range(len(sizes)), reduced)
    flat = [*[sizes[at] for at in kept], prod([sizes[at] for at in reduced])]
    rows = [each.transpose(kept + reduced).reshape(flat) for each in inputs]
    return Payload.of(frame, op.regions[0]).reduce(frame, initial, rows)


def _window(op: Operation, rank: int) -> SlidingWindow:
    names = "window_dimensions window_strides base_dilations window_dilations".split()
    sizes, strides, *dilations = (integers(op, name, [1] * rank) for name in names)
    return SlidingWindow(sizes, strides, padding_of(op, rank), *dilations)


def _members(views: Sequence[Tensor], window: SlidingWindow) -> Iterator[list[Tensor]]:
    """For each place in a window, the elements that all the windows have there."""
    for place in product(*map(range, window.sizes)) if views[0].bits.size else ():
        yield [each[(..., *place)] for each in views]


@tensor_rule("stablehlo.reduce_window")
def _reduce_window(frame: Frame, op: Operation, *operands: Tensor) -> list[Tensor]:
    inputs, initial = _halves(frame, op, operands)
    rank, payload = len(same_sizes(inputs)), Payload.of(frame, op.regions[0])
    window = _window(op, rank)
    views = list(map(window.over, inputs, initial))
    totals = [each.broadcast(views[0].sizes[:rank]) for each in initial]
    for items in _members(views, window):
        totals = payload.map(frame, totals + items)
    return totals


def dynamic_reduce_window(frame: Frame, op: Operation, *operands: Tensor) -> list[Tensor]:
    """The last five operands are the window, and the reducer is a function."""
    machine, count = frame.code.machine, len(op.results)
    called = getattr(op.attr("called_computations"), "items", ())
    function = machine.symbols.resolve(op, called[0]) if called else None
    if function is None or not count or len(operands) != 2 * count + 5:
        raise UndefinedBehavior(_MALFORMED)
    inputs, initial = operands[:count], operands[count : 2 * count]
    rank, (*lists, padding) = len(same_sizes(inputs)), map(numbers_of, operands[-5:])
    positive = all(len(each) == rank and min(each, default=1) > 0 for each in lists)
    assume(positive and len(padding) == 2 * rank and not same_sizes(initial), _MALFORMED)
    window, types = (
        SlidingWindow(lists[0], lists[1], padding, *lists[2:]),
        [t.type for t in initial],
    )
    call = machine.caller_of(function, types * 2, types)

    def combine(*items: object) -> object:
        results = call(list(map(as_tensor, items, types * 2)))
        elements = [as_tensor(*each).at() for each in zip(results, types, strict=True)]
        return elements if count > 1 else elements[0]

    views = list(map(window.over, inputs, initial))
    totals = [each.broadcast(views[0].sizes[:rank]) for each in initial]
    for items in _members(views, window):
        totals = map_elements(combine, totals + items, [each.element for each in initial])
    return totals


def _holds(frame: Frame, comparator: Payload, arguments: Sequence[Tensor]) -> Array:
    (answers,) = comparator.map(frame, arguments)
    assume(not answers.has_poison, "a comparison is poison")
    return answers.numpy()


@tensor_rule("stablehlo.select_and_scatter")
def _select_and_scatter(
    frame: Frame, op: Operation, x: Tensor, source: Tensor, initial: Tensor
) -> list[Tensor]:
    """Padding is never selected."""
    rank, select = len(x.sizes), Payload.of(frame, op.regions[0])
    window, values = _window(op, rank), x.reshape([-1])
    numbers = Tensor.from_numpy(np.arange(x.bits.size).reshape(x.sizes), I64)
    view = window.over(numbers, Tensor.from_numpy(-1, I64))
    assume(view.sizes[:rank] == source.sizes, "the source must have an element for each window")
    best = np.full(source.bits.size, -1)
    for (member,) in _members([view], window):
        rival = member.numpy().ravel()
        both, wins = (best >= 0) & (rival >= 0), best < 0
        wins[both] = ~_holds(frame, select, [values[best[both]], values[rival[both]]])
        best = np.where(wins, rival, best)
    return scattered(frame, op.regions[1], [initial.broadcast(x.sizes)], best, [source])


@tensor_rule("stablehlo.map")
def _map(frame: Frame, op: Operation, *inputs: Tensor) -> list[Tensor]:
    same_sizes(inputs)
    return Payload.of(frame, op.regions[0]).map(frame, inputs)


def top_k(x: Tensor, count: int) -> list[Tensor]:
    """Of equal elements, the first comes first."""
    assume(x.sizes and 0 <= count <= x.sizes[-1], f"there are not {count} elements")
    assume(not x.has_poison, "a comparison is poison")
    places = np.argsort(~ordinals(x), kind="stable")[..., :count]
    values = x.moved(lambda array: np.take_along_axis(array, places, -1))
    return [values, Tensor.from_numpy(places, I32)]


def dynamic_top_k(frame: Frame, op: Operation, *operands: Tensor) -> list[Tensor]:
    assume([t.sizes for t in operands[1:]] == [()] and len(op.results) == 2, _MALFORMED)
    return top_k(operands[0], numbers_of(operands[1])[0])


def _network(length: int) -> Iterator[tuple[Array, Array]]:
    """The pairs of each stage of a bitonic sorter (Batcher, "Sorting networks").

    All its comparators point one way, so those that reach past the end can be left out.
    """
    places = np.arange(length)
    for level in range(max(length - 1, 0).bit_length()):
        for mask in [(2 << level) - 1, *[1 << at for at in reversed(range(level))]]:
            low = places[(places < places ^ mask) & (places ^ mask < length)]
            yield low, low ^ mask


@tensor_rule("stablehlo.sort")
def _sort(frame: Frame, op: Operation, *inputs: Tensor) -> list[Tensor]:
    """A network sorts all rows at once. Ties go by the original place, so it is always stable."""
    same_sizes(inputs)
    axis, comparator = integer(op, "dimension", -1), Payload.of(frame, op.regions[0])
    rows = [each.moved(lambda array: np.moveaxis(array, axis, -1)) for each in inputs]
    sizes = rows[0].sizes
    order = np.arange(prod(sizes)).reshape(sizes)
    columns = [each.reshape([-1]) for each in rows]

    def less(left: Array, right: Array) -> Array:
        return _holds(frame, comparator, [each[at] for each in columns for at in (left, right)])

    for low, high in _network(sizes[-1]):
        first, second = order[..., low], order[..., high]
        falls = less(second, first)
        swap = np.where(falls == less(first, second), second < first, falls)
        order[..., low] = np.where(swap, second, first)
        order[..., high] = np.where(swap, first, second)
    return [each[np.moveaxis(order, -1, axis)] for each in columns]
