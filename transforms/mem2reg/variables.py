"""Keeping a source variable in the debug information when the object that it refers to goes."""

from __future__ import annotations

from collections.abc import Container

from dfa.interfaces import DESCRIBE, UNDEF, behavior, build_constant
from dfa.ir import Builder, Operation, erase_together


def erase_object(ops: list[Operation], replaced: Container[Operation] = ()) -> None:
    """Erases allocations with their users.

    A debugger shows a variable as optimised out, unless its description has been `replaced`.
    """
    erase_together([op for op in ops if op in replaced or not _detach(op)])


def _detach(op: Operation) -> bool:
    known = behavior(op)
    if known.kind != DESCRIBE:
        return False
    type = op.operands[known.address].type
    nothing = build_constant(Builder.before(op), op.shape.definition.dialect, UNDEF, type)
    if nothing is not None:
        op.set_operand(known.address, nothing)
    return nothing is not None
