"""What a pass must know of an op, besides its dependences, before it runs it at another time."""

from __future__ import annotations

from dfa.interfaces import OBSERVABLE, behavior
from dfa.ir import Operation, Value
from dfa.transforms.loops.nests import Nests


def inputs_of(op: Operation) -> list[Value]:
    """Its operands, and the values from outside that its regions use."""
    if not op.regions:
        return list(op.operands)
    ops = op.walk()
    blocks = {block for each in ops for region in each.regions for block in region.blocks}
    return [value for each in ops for value in each.operands if value.block not in blocks]


def effects_of(op: Operation) -> int:
    """Those that it declares, with those of all the ops inside it."""
    effects = 0
    for each in op.walk():
        effects |= behavior(each).effects
    return effects


def interruption(nests: Nests, op: Operation) -> str:
    """Names what may be observed in an op, or may keep it from ending, if anything may.

    Undefined behaviour that comes after such an op must not be moved before it.
    """
    for each in op.walk():
        known = behavior(each)
        if known.effects & OBSERVABLE or known.halts is not None or known.anchored:
            return f"'{each.name}' must run in its turn"
    return nests.endless(op)
