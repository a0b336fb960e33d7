"""Loads and stores of one element of a memref."""

from __future__ import annotations

from dfa.interfaces import LOAD, STORE, Indexes, Window, behavior
from dfa.ir import DIM, MemRefType, Operation, Value


def element_of(op: Operation) -> Window | None:
    """The element of a plain load or store, whose subscripts are its last operands or its `map`."""
    known, declared = behavior(op), op.shape.definition.interface(Indexes)
    if known.kind not in (LOAD, STORE) or known.volatile or known.atomic or declared is None:
        return None
    window, type = declared.window(op), op.operands[known.address].type
    moved = op.results[0] if known.kind == LOAD else op.operands[known.other]
    if window is None or not isinstance(type, MemRefType) or moved.type is not type.element:
        return None
    last = op.operands[len(op.operands) - len(window.operands) :]
    plain = [(e.kind, e.value) for e in window.map.expressions] == [
        (DIM, at) for at in range(len(last))
    ]
    return window if last == list(window.operands) and (plain or has_map(op, window)) else None


def has_map(op: Operation, window: Window) -> bool:
    """Whether an access applies a map of its own to its subscripts, as `affine.load` does."""
    return op.attr("map") is window.map


def address_of(op: Operation) -> list[Value]:
    """The operands of a load or a store, without the value that is stored."""
    return [each for at, each in enumerate(op.operands) if at != behavior(op).other]
