"""Which values are surely neither poison nor undef, in whole or in part."""

from __future__ import annotations

from typing import Final

from dfa.interfaces.arguments import argument_attributes
from dfa.interfaces.primitives import (
    Add,
    And,
    ExtS,
    ExtU,
    Freeze,
    Mul,
    Or,
    Shl,
    ShrS,
    ShrU,
    Sub,
    Trunc,
    Xor,
)
from dfa.interfaces.resolved import behavior, constant_of
from dfa.ir.nodes import Value
from dfa.ir.types import VectorType, integer_width, scalar_of

_DEEPEST: Final = 6


def is_well_defined(value: Value, depth: int = 0) -> bool:
    """Returns whether a value is known to be neither undef nor poison.

    All the uses of such a value see the same bits, and freezing it does nothing.
    """
    op = value.op
    if op is None:
        return "llvm.noundef" in argument_attributes(value)
    known = behavior(op)
    kind, width = known.primitive, integer_width(scalar_of(value.type))
    if kind is Freeze or _greatest(value) >= 0:
        return True
    if depth == _DEEPEST or known.flags or known.on_index or not width:
        return False
    if kind in (Shl, ShrS, ShrU):
        if not 0 <= _greatest(op.operands[1]) < width:
            return False
    elif kind not in (Add, Sub, Mul, And, Or, Xor, ExtS, ExtU, Trunc):
        return False
    return all(is_well_defined(each, depth + 1) for each in op.operands)


def _greatest(value: Value) -> int:
    """The greatest lane of a constant, or -1 unless every lane is a known bit pattern."""
    constant = constant_of(value)
    if not isinstance(constant, tuple) or not isinstance(value.type, VectorType):
        return constant if isinstance(constant, int) else -1
    lanes = [lane for lane in constant if isinstance(lane, int)]
    return max(lanes) if lanes and len(lanes) == len(constant) else -1
