"""Which ops the checks on bounds and lifetimes have to examine, and through which operands."""

from __future__ import annotations

from dfa.interfaces import (
    ANYWHERE,
    FREES,
    MARK,
    TRAPS,
    VIEW,
    ExtractsElement,
    Indexes,
    InsertsElement,
    PointerLike,
    Reallocates,
    RestoresStack,
    Slices,
    behavior,
    declaration,
)
from dfa.ir import (
    MemRefType,
    Operation,
    ShapedType,
    Value,
    scalar_of,
)


def is_static(value: Value) -> bool:
    return not isinstance(value.type, ShapedType) or value.type.count is not None


def indexed_positions(op: Operation) -> list[int]:
    declared = declaration(op, Indexes)
    return [] if declared is None else list(op.shape.positions(declared.address))


def is_access(op: Operation) -> bool:
    """Whether an op declares that it reads, writes or indexes one of its operands."""
    known = behavior(op)
    if known.kind == VIEW or known.kind == MARK or known.call is not None:
        return False
    kinds = (ExtractsElement, Indexes, InsertsElement, Slices)
    return bool(known.reads or known.writes) or any(isinstance(d, kinds) for d in known.declared)


def may_overrun(op: Operation) -> bool:
    """Returns whether an op could go out of bounds.

    That is so if it is an access, if its operands' sizes can mismatch, or if it takes an address
    and does not declare what it does.
    """
    known = behavior(op)
    if is_access(op) or addresses_of(op):
        return True
    if known.effects & (ANYWHERE | FREES):
        return False
    if known.primitive is not None:
        return known.on_tensors and not all(map(is_static, op.operands))
    traps = bool(known.effects & TRAPS) and not known.kind
    return traps and any(isinstance(each.type, ShapedType) for each in op.operands)


def addresses_of(op: Operation) -> list[Value]:
    """Returns the memrefs and pointers that an op may read or write through. A call has none."""
    known = behavior(op)
    if is_access(op):
        operands = [op.operands[at] for at in indexed_positions(op) + known.reads + known.writes]
        return [v for v in operands if _is_address(v) or not isinstance(v.type, ShapedType)]
    if not known.effects & ANYWHERE or known.call is not None or known.frees:
        return []
    if declaration(op, Reallocates) is not None or declaration(op, RestoresStack) is not None:
        return []
    return [each for each in op.operands if _is_address(each)]


def _is_address(value: Value) -> bool:
    return isinstance(value.type, MemRefType) or isinstance(scalar_of(value.type), PointerLike)
