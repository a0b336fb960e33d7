"""A heap object is neither freed nor handed on."""

from __future__ import annotations

from collections.abc import Iterator

from dfa.analyses.safety import AnalyzedFunction, LifetimeFault, lifetime_faults
from dfa.ir import Diagnostic


def leak(function: AnalyzedFunction) -> Iterator[Diagnostic]:
    """It is reported where the function that loses the object got it."""
    for fault in lifetime_faults(function, LifetimeFault.LOST):
        path = [(op, note) for op, note in fault.notes if op is not fault.op]
        message = "this object is not freed on every path" if path else "this object is never freed"
        yield Diagnostic("warning", fault.op, message, path)
