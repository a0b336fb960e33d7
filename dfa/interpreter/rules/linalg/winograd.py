"""The three transforms of Lavin and Gray, "Fast algorithms for convolutional neural networks".

Each multiplies a tile by a matrix from the left, and by its transpose from the right, but leaves
alone an axis of size 1. The matrices are scaled as MLIR's decomposition scales them.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from dfa.interpreter.frames import Frame
from dfa.interpreter.indexing import gather, grid, places, scatter
from dfa.interpreter.payloads import compute, tensor_rule
from dfa.interpreter.properties import integer
from dfa.interpreter.rules.tensor import expect_sizes
from dfa.interpreter.stops import Unsupported
from dfa.interpreter.tensors import Array, Tensor
from dfa.ir.nodes import Operation
from dfa.ir.types import FloatType


def _matrix(divisor: int, rows: str) -> Array:
    numerators = np.array([row.split() for row in rows.split(",")], "float64")
    return np.asarray(numerators / divisor, "float32")


class _Algorithm(NamedTuple):
    filter: Array
    input: Array
    output: Array
    scale: int


_ALGORITHMS = [
    _Algorithm(
        _matrix(2, "-2 0 0, 1 -1 1, 1 1 1, 0 0 2"),
        _matrix(1, "-1 0 1 0, 0 -1 1 0, 0 1 1 0, 0 -1 0 1"),
        _matrix(1, "1 1 1 0, 0 -1 1 1"),
        1,
    ),
    _Algorithm(
        _matrix(12, "12 0 0, -4 4 -4, -4 -4 -4, 1 -2 4, 1 2 4, 0 0 12"),
        _matrix(
            16,
            "4 0 -5 0 1 0, 0 4 -4 -1 1 0, 0 -4 -4 1 1 0, "
            "0 4 -2 -4 2 0, 0 -4 -2 4 2 0, 0 4 0 -5 0 1",
        ),
        _matrix(8, "1 2 2 1 1 0, 0 -2 2 -2 2 0, 0 2 2 4 4 0, 0 -2 2 -8 8 4"),
        32,
    ),
    _Algorithm(
        _matrix(
            60,
            "60 0 0 0 0, 10 -10 10 -10 10, -10 -10 -10 -10 -10, "
            "-16 8 -4 2 -1, 1 2 4 8 16, 0 0 0 0 60",
        ),
        _matrix(
            16,
            "2 3 -4 -3 2 0, 0 2 1 -5 2 0, 0 -2 -5 -1 2 0, "
            "0 4 -2 -4 2 0, 0 -2 -4 2 4 0, 0 2 3 -4 -3 2",
        ),
        _matrix(2, "1 2 2 4 2 0, 0 -2 2 -2 4 1"),
        16,
    ),
]
"""F(2, 3), F(4, 3) and F(2, 5), by their numbers in the property `fmr`."""


def _transformed(frame: Frame, matrix: Array, tiles: Tensor, start: Tensor | None = None) -> Tensor:
    """The first two axes are those of a tile. The last product is added up from `start`."""
    if not isinstance(tiles.element, FloatType) or not tiles.element.fraction:
        raise Unsupported(f"cannot transform elements of type {tiles.element}")
    rest = range(2, len(tiles.sizes))
    weights = Tensor.from_numpy(matrix, tiles.element)[(..., None, *[None for _ in rest])]
    last = int(tiles.sizes[1] != 1)
    for axis in range(2):
        if tiles.sizes[0] != 1:
            expect_sizes(tiles.sizes[:1], matrix.shape[1:])
            total = Tensor.full(0, (), tiles.element)
            if start is not None and axis == last:
                total = start.transpose([axis, 1 - axis, *rest])
            for at in range(tiles.sizes[0]):
                term = compute(frame, "arith.mulf", weights[:, at], tiles[at])
                total = compute(frame, "arith.addf", total, term)
            tiles = total
        tiles = tiles.transpose([1, 0, *rest])
    return tiles


def _tiles(image: Tensor, sizes: tuple[int, ...], step: int) -> Array:
    """The places in an NHWC image of tiles with these sizes: two of a tile, two counts, N and C."""
    expect_sizes(image.sizes[::3], sizes[4:])
    row, column, down, across, batch, channel = grid(sizes)
    steps = [1 if size == 1 else step for size in sizes[:2]]
    return places(image, [batch, down * steps[0] + row, across * steps[1] + column, channel])


@tensor_rule("linalg.winograd_filter_transform")
def _filter(frame: Frame, op: Operation, filter: Tensor, dest: Tensor) -> Tensor:
    matrix = _ALGORITHMS[integer(op, "fmr")].filter
    result = _transformed(frame, matrix, filter.transpose([1, 2, 3, 0]))
    expect_sizes(result.sizes, dest.sizes)
    return result


@tensor_rule("linalg.winograd_input_transform")
def _input(frame: Frame, op: Operation, image: Tensor, dest: Tensor) -> Tensor:
    algorithm = _ALGORITHMS[integer(op, "fmr")]
    at = _tiles(image, dest.sizes, len(algorithm.output))
    return _transformed(
        frame, algorithm.input, gather(frame.code.machine, image, image.element, at)
    )


@tensor_rule("linalg.winograd_output_transform")
def _output(frame: Frame, op: Operation, value: Tensor, dest: Tensor) -> Tensor | None:
    """It adds to its destination."""
    algorithm, machine = _ALGORITHMS[integer(op, "fmr")], frame.code.machine
    count = len(algorithm.output)
    at = _tiles(
        dest, (*[1 if size == 1 else count for size in value.sizes[:2]], *value.sizes[2:]), count
    )
    start, axes = gather(machine, dest, dest.element, at), sum(n != 1 for n in value.sizes[:2])
    if axes and algorithm.scale == 1:
        return scatter(machine, dest, at, _transformed(frame, algorithm.output, value, start))
    scale = Tensor.from_numpy(algorithm.scale**axes, dest.element)
    scaled = compute(frame, "arith.mulf", scale, _transformed(frame, algorithm.output, value))
    return scatter(machine, dest, at, compute(frame, "arith.addf", scaled, start))
