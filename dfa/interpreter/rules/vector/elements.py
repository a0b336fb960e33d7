"""The vector ops that rearrange elements. A position out of bounds gives poison."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

import numpy as np

from dfa.arithmetic.structure import recut
from dfa.interfaces import POISON
from dfa.interpreter.code import rule
from dfa.interpreter.elementwise import reinterpreted
from dfa.interpreter.frames import Frame
from dfa.interpreter.indexing import grid
from dfa.interpreter.payloads import tensor_rule
from dfa.interpreter.properties import integers
from dfa.interpreter.rules.tensor import index_tensor
from dfa.interpreter.stops import Unsupported
from dfa.interpreter.tensors import Tensor, as_tensor, filled, shape_of
from dfa.ir.nodes import Operation
from dfa.ir.types import scalar_of, signed


@tensor_rule("vector.step")
def _step(frame: Frame, op: Operation) -> Tensor:
    return index_tensor(grid(shape_of(op.result))[0])


@tensor_rule("vector.broadcast")
def _broadcast(frame: Frame, op: Operation, source: object) -> Tensor:
    return as_tensor(source, op.operands[0].type).broadcast(shape_of(op.result))


@tensor_rule("vector.shape_cast")
def _shape_cast(frame: Frame, op: Operation, source: Tensor) -> Tensor:
    return source.reshape(shape_of(op.result))


@tensor_rule("vector.bitcast")
def _bitcast(frame: Frame, op: Operation, source: Tensor) -> object:
    target, element = frame.code.target, scalar_of(op.result.type)
    old, new = target.width(source.element), target.width(element)
    unordered = old != new and target.big_endian is None
    if not old or unordered or old * source.bits.size != new * prod(shape_of(op.result)):
        raise Unsupported(f"cannot cut {source.element} into {element} on this target")
    lanes = reinterpreted(frame.code, source, element).elements()
    order = -1 if target.big_endian else 1
    lanes = [each % (1 << old) if isinstance(each, int) else each for each in lanes[::order]]
    return target.wrapped(recut(tuple(lanes), old, new)[::order], op.result.type)


@tensor_rule("vector.transpose")
def _transpose(frame: Frame, op: Operation, source: Tensor) -> Tensor:
    return source.transpose(integers(op, "permutation"))


def _position(op: Operation, whole: Tensor, dynamic: Sequence[object]) -> tuple[int, ...] | None:
    given = [signed(each, 64) if isinstance(each, int) else -1 for each in dynamic]
    position = filled(integers(op, "static_position"), given)
    inside = all(0 <= at < size for at, size in zip(position, whole.sizes, strict=False))
    return position if inside else None


@tensor_rule("vector.extract")
def _extract(frame: Frame, op: Operation, source: Tensor, *dynamic: object) -> object:
    position = _position(op, source, dynamic)
    return POISON if position is None else source[position].reshape(shape_of(op.result))


@tensor_rule("vector.insert")
def _insert(frame: Frame, op: Operation, part: object, dest: Tensor, *dynamic: object) -> object:
    position, tensor = _position(op, dest, dynamic), as_tensor(part, op.operands[0].type)
    return POISON if position is None else dest.updated(position, tensor)


@rule("vector.from_elements")
def _from_elements(frame: Frame, op: Operation, *elements: object) -> object:
    return elements


@tensor_rule("vector.to_elements")
def _to_elements(frame: Frame, op: Operation, source: Tensor) -> list[object]:
    return source.elements()


@tensor_rule("vector.shuffle")
def _shuffle(frame: Frame, op: Operation, first: Tensor, second: Tensor) -> Tensor:
    # The row that -1 picks is the last.
    poison = Tensor.full(POISON, (1, *first.sizes[1:]), first.element)
    rows = first.moved(lambda *arrays: np.concatenate(np.atleast_1d(*arrays)), second, poison)
    return rows[integers(op, "mask")]


@tensor_rule("vector.interleave")
def _interleave(frame: Frame, op: Operation, left: Tensor, right: Tensor) -> Tensor:
    return left.moved(lambda *arrays: np.stack(arrays, -1), right).reshape(shape_of(op.result))


@tensor_rule("vector.deinterleave")
def _deinterleave(frame: Frame, op: Operation, source: Tensor) -> list[Tensor]:
    return [source[..., 0::2], source[..., 1::2]]


def _window(op: Operation, sizes: Sequence[int]) -> tuple[slice, ...]:
    offsets = integers(op, "offsets")
    return tuple(slice(at, at + size) for at, size in zip(offsets, sizes, strict=False))


@tensor_rule("vector.extract_strided_slice")
def _extract_slice(frame: Frame, op: Operation, source: Tensor) -> Tensor:
    return source[_window(op, shape_of(op.result))]


@tensor_rule("vector.insert_strided_slice")
def _insert_slice(frame: Frame, op: Operation, part: Tensor, dest: Tensor) -> Tensor:
    outer = [1] * (len(dest.sizes) - len(part.sizes))
    return dest.updated(_window(op, [*outer, *part.sizes]), part)
