"""An object is freed twice."""

from __future__ import annotations

from collections.abc import Iterator

from dfa.analyses.safety import (
    AnalyzedFunction,
    LifetimeFault,
    freed_positions,
    is_alive,
    lifetime_faults,
)
from dfa.ir import Diagnostic


def double_free(function: AnalyzedFunction) -> Iterator[Diagnostic]:
    for fault in lifetime_faults(function, LifetimeFault.FREED_TWICE):
        yield Diagnostic("error", fault.op, "this object is freed a second time", fault.notes)
    for op in function.ops if function.program.unproved else []:
        if not all(is_alive(function, op.operands[at], op) for at in freed_positions(function, op)):
            yield Diagnostic("warning", op, "this object is not proved to be freed only once")
