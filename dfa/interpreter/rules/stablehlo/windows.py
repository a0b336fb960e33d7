"""The sliding windows of reductions and convolutions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dfa.interfaces.target import UNSTATED
from dfa.interpreter.constants import dense_tensor
from dfa.interpreter.rules.stablehlo.movement import numbers_of, padded
from dfa.interpreter.stops import assume
from dfa.interpreter.tensors import Array, Tensor, checked_sizes
from dfa.ir.attributes import DenseAttr
from dfa.ir.nodes import Operation


def padding_of(op: Operation, count: int, given: Sequence[Tensor] = ()) -> list[int]:
    """The low and the high padding of each of `count` dimensions, in turn."""
    table = op.attr("padding")
    if not given and isinstance(table, DenseAttr):
        given = [dense_tensor(table, UNSTATED)]
    numbers = (numbers_of(given[0]) if given else []) or [0] * 2 * count
    assume(len(numbers) == 2 * count, f"the padding must have {count} pairs")
    return numbers


class SlidingWindow(NamedTuple):
    """Each list has a number for each dimension, and `padding` has two."""

    sizes: Sequence[int]
    strides: Sequence[int]
    padding: Sequence[int]
    base_dilations: Sequence[int]
    dilations: Sequence[int]

    def over(self, x: Tensor, filler: Tensor) -> Tensor:
        """A view whose first dimensions say which window, and whose last say where in it."""
        low, high = self.padding[::2], list(self.padding[1::2])
        counts = []
        for at, size in enumerate(x.sizes):
            extent = low[at] + max((size - 1) * self.base_dilations[at] + 1, 0) + high[at]
            reach = max((self.sizes[at] - 1) * self.dilations[at] + 1, 0)
            counts.append(
                (extent - reach) // self.strides[at] + 1 if extent >= max(reach, 1) else 0
            )
        sizes = (*counts, *self.sizes)
        checked_sizes(counts)
        if 0 in sizes:
            return filler.broadcast(sizes)
        whole = padded(x, filler, low, high, [each - 1 for each in self.base_dilations])
        steps = [*self.strides, *self.dilations]

        def view(array: Array) -> Array:
            rows = zip(array.strides * 2, steps, sizes, strict=True)
            strides = [stride * step * (size > 1) for stride, step, size in rows]
            return np.lib.stride_tricks.as_strided(array, sizes, strides, writeable=False)

        return whole.moved(view)
