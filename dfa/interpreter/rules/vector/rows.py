"""A quick way for the transfers that fill a vectorised loop: one unmasked row, inside a memref.

Any other transfer, and any run of one that is not wholly in bounds, follows the general rule.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import dfa.interpreter.rules.vector.accesses  # noqa: F401
from dfa.interpreter.code import Code, Translation, Values, translates, translation_of
from dfa.interpreter.memory import MemRef
from dfa.ir.affine import DIM, AffineMap
from dfa.ir.nodes import Operation
from dfa.ir.types import MemRefType, VectorType


def _quick(general: Translation) -> Translation:
    def translate(op: Operation, code: Code) -> Callable[[Values], Any]:
        slow, base, machine = general(op, code), op.operand("base"), code.machine
        reads = op.name == "vector.transfer_read"
        moved = op.result if reads else op.operand("valueToStore")
        along = op.shape.expect("permutation_map", AffineMap).expressions
        masked = op.group("mask") or (op.parent_op and op.parent_op.name == "vector.mask")
        type = moved.type
        if masked or not (isinstance(base.type, MemRefType) and isinstance(type, VectorType)):
            return slow
        count, element = type.count, type.element
        if not count or len(type.shape or ()) != 1 or base.type.element is not element:
            return slow
        axis = along[0].value if along[0].kind == DIM else None
        memref, slot = code.slot(base), code.slot(moved)
        subscripts = code.reader(op.group("indices"))

        def step(v: Values) -> None:
            view, at, lanes = v[memref], subscripts(v), v[slot]
            if not (
                isinstance(view, MemRef)
                and all(isinstance(x, int) and x < n for x, n in zip(at, view.sizes, strict=True))
                and (axis is None or at[axis] + count <= view.sizes[axis])
                and (reads or (isinstance(lanes, tuple) and len(lanes) == count))
            ):
                slow(v)
                return
            machine.spend(count)
            start, target = view.locate(at), view.target
            stride = 0 if axis is None else view.strides[axis] * view.scale
            offsets = [start + lane * stride for lane in range(count)]
            if reads:
                v[slot] = tuple([machine.read(target, offset, element) for offset in offsets])
                return
            for offset, lane in zip(offsets, lanes, strict=True):
                machine.write(target, offset, element, lane)

        return step

    return translate


for _name in ("vector.transfer_read", "vector.transfer_write"):
    _general = translation_of(_name)
    assert _general is not None
    translates(_name)(_quick(_general))
