"""An object is used after it was freed."""

from __future__ import annotations

from collections.abc import Iterator

from dfa.analyses.lint.assurance import is_alive
from dfa.analyses.lint.lifetimes import USED, faults
from dfa.analyses.lint.program import Function
from dfa.analyses.lint.spans import addresses_of
from dfa.ir import Diagnostic


def use_after_free(function: Function) -> Iterator[Diagnostic]:
    for fault in faults(function, USED):
        yield Diagnostic("error", fault.op, "this object is used after it was freed", fault.notes)
    for op in function.ops if function.program.unproved else []:
        if not all(is_alive(function, address, op) for address in addresses_of(op)):
            yield Diagnostic("warning", op, "this object is not proved to be alive")
