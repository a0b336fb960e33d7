"""Making masks, and `vector.mask`. The op inside it looks for its mask, with `mask_around`."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from dfa.interfaces import POISON
from dfa.interpreter.code import rule
from dfa.interpreter.frames import Frame
from dfa.interpreter.indexing import grid
from dfa.interpreter.payloads import tensor_rule
from dfa.interpreter.properties import integers
from dfa.interpreter.stops import Unsupported
from dfa.interpreter.tensors import Tensor, as_tensor, checked_sizes, shape_of
from dfa.ir.nodes import Operation
from dfa.ir.types import I1, signed

_MASKABLE = {
    f"vector.{name}"
    for name in "transfer_read transfer_write contract gather outerproduct reduction "
    "multi_reduction yield".split()
}


def mask_around(frame: Frame, op: Operation, group: str = "mask") -> Tensor | None:
    """That operand of the `vector.mask` which the op is in, if any."""
    around = op.parent_op
    if around is None or around.name != "vector.mask" or not around.group(group):
        return None
    return as_tensor(frame[around.operand(group)], around.operand(group).type)


@rule("vector.mask")
def _mask(frame: Frame, op: Operation, mask: object, *passed: object) -> Sequence[object]:
    first = op.regions[0].entry.ops[0]
    if first.name not in _MASKABLE or (passed and first.name == "vector.yield"):
        raise Unsupported(f"cannot mask '{first.name}'")
    return list(frame.run(op.regions[0]))


@tensor_rule("vector.create_mask", "vector.constant_mask")
def _create(frame: Frame, op: Operation, *operands: object) -> object:
    bounds = [signed(each, 64) for each in operands if isinstance(each, int)]
    if len(bounds) < len(operands):
        return POISON
    sizes = checked_sizes(shape_of(op.result))
    inside = np.ones(sizes or 1, bool)
    for axis, bound in zip(
        grid(sizes or [1]), bounds or integers(op, "mask_dim_sizes"), strict=True
    ):
        inside &= axis < bound
    return Tensor(I1, inside.astype("uint8").reshape(sizes))
