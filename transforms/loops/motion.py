"""What a pass must know of an op, besides its dependences, before it runs it at another time."""

from __future__ import annotations

from dfa.interfaces import DESCRIBE, MARK, OBSERVABLE, PARALLEL, SEQUENTIAL, behavior
from dfa.ir import Operation
from dfa.transforms.loops.counted import CountedLoop


def nested_effects(op: Operation) -> int:
    """Those that it declares, with those of all the ops inside it."""
    effects = 0
    for each in op.walk():
        effects |= behavior(each).effects
    return effects


def unknown_inside(loop: CountedLoop) -> str:
    """Names an op that keeps the body from being copied or moved, if there is one."""
    for op in loop.op.walk():
        known = behavior(op)
        if op.regions and known.execution not in (SEQUENTIAL, PARALLEL):
            return f"it is not known how '{op.name}' runs its regions"
        if known.anchored or op.attr("sym_name") is not None:
            return f"'{op.name}' must stay where it is"
    return ""


def observable_inside(op: Operation) -> str:
    """Names an op, among this one and those inside it, that may be seen or may stop the program."""
    for each in op.walk():
        known = behavior(each)
        is_seen = known.effects & OBSERVABLE and known.kind != MARK and known.kind != DESCRIBE
        if is_seen or known.halts is not None or known.anchored:
            return f"'{each.name}' must run in its turn"
    return ""
