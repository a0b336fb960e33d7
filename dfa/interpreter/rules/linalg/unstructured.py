"""Packing, unpacking and softmax."""

from __future__ import annotations

from collections.abc import Sequence

from dfa.interpreter.frames import Frame
from dfa.interpreter.indexing import base_of, contents, overwritten
from dfa.interpreter.payloads import compute, tensor_rule
from dfa.interpreter.properties import integer, integers
from dfa.interpreter.rules.tensor import expect_sizes, mixed
from dfa.interpreter.stops import Unsupported, assume
from dfa.interpreter.tensors import Tensor
from dfa.ir.nodes import Operation
from dfa.ir.types import FloatType, scalar_of


def _tiling(
    frame: Frame, op: Operation, plain: Sequence[int], packed: Sequence[int]
) -> tuple[list[int], list[int], list[int]]:
    """The padded sizes, those with each tiled one split in two, and the order that packs these."""
    tiled = integers(op, "inner_dims_pos")
    tiles = dict(zip(tiled, mixed(frame, op, "inner_tiles"), strict=True))
    assume(min(tiles.values(), default=1) > 0, "the size of a tile is not positive")
    padded, outer = [], []
    split: list[int] = []
    for axis, size in enumerate(plain):
        count = -(-size // tiles.get(axis, 1))
        padded.append(count * tiles.get(axis, 1))
        outer.append(len(split))
        split += [count, tiles[axis]] if axis in tiles else [count]
    order = [outer[axis] for axis in integers(op, "outer_dims_perm") or range(len(plain))]
    order += [outer[axis] + 1 for axis in tiled]
    expect_sizes(packed, [split[axis] for axis in order])
    return padded, split, order


@tensor_rule("linalg.pack")
def _pack(frame: Frame, op: Operation, source: Tensor, dest: Tensor, *_: object) -> Tensor:
    padded, split, order = _tiling(frame, op, source.sizes, dest.sizes)
    if padded != list(source.sizes):
        assume(op.group("padding_value"), "a tile is partial, and there is no padding value")
        padding = Tensor.full(frame[op.operand("padding_value")], padded, source.element)
        source = padding.updated(tuple(map(slice, source.sizes)), source)
    return source.reshape(split).transpose(order)


@tensor_rule("linalg.unpack")
def _unpack(frame: Frame, op: Operation, source: Tensor, dest: Tensor, *_: object) -> Tensor:
    padded, _split, order = _tiling(frame, op, dest.sizes, source.sizes)
    inverse = sorted(range(len(order)), key=order.__getitem__)
    return source.transpose(inverse).reshape(padded)[tuple(map(slice, dest.sizes))]


@tensor_rule("linalg.softmax")
def _softmax(frame: Frame, op: Operation, input: object, output: object) -> Tensor | None:
    """It rounds as MLIR's decomposition does: `exp(x - max) / sum`, added up from the left."""
    machine, element = frame.code.machine, scalar_of(op.operands[0].type)
    if not isinstance(element, FloatType):
        raise Unsupported(f"cannot compute a softmax of {element}")
    values = contents(machine, base_of(input), element)
    axis = integer(op, "dimension")

    def folded(name: str, tensor: Tensor) -> Tensor:
        before = [slice(None)] * axis
        total, *rest = [tensor[(*before, slice(at, at + 1))] for at in range(tensor.sizes[axis])]
        for each in rest:
            total = compute(frame, name, total, each)
        return total

    if values.bits.size:
        values = compute(frame, "arith.subf", values, folded("arith.maxnumf", values))
        values = compute(frame, "math.exp", values)
        values = compute(frame, "arith.divf", values, folded("arith.addf", values))
    return overwritten(machine, base_of(output), values)
