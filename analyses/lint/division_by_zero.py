"""An integer is divided by zero."""

from __future__ import annotations

from collections.abc import Iterator

from dfa.analyses.lint.program import Function
from dfa.interfaces import behavior, constant_of
from dfa.ir import Diagnostic


def division_by_zero(function: Function) -> Iterator[Diagnostic]:
    for op in function.ops:
        primitive = behavior(op).primitive
        if primitive is not None and primitive.traps and constant_of(op.operands[1]) == 0:
            yield Diagnostic("error", op, "division by zero")
