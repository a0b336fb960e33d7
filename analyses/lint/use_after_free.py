"""An object is used after it was freed, or after its lifetime on the stack has ended."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Final

from dfa.analyses.safety import (
    AnalyzedFunction,
    LifetimeFault,
    addresses_of,
    is_alive,
    lifetime_faults,
)
from dfa.ir import Diagnostic

_MESSAGES: Final = {
    LifetimeFault.USED_FREED: "this object is used after it was freed",
    LifetimeFault.USED_ENDED: "this stack object is used after its lifetime has ended",
    LifetimeFault.RETURNED: "this returns the address of a stack object, whose lifetime ends here",
}


def use_after_free(function: AnalyzedFunction) -> Iterator[Diagnostic]:
    for kind, message in _MESSAGES.items():
        for fault in lifetime_faults(function, kind):
            yield Diagnostic("error", fault.op, message, fault.notes)
    for op in function.ops if function.program.unproved else []:
        if not all(is_alive(function, address, op) for address in addresses_of(op)):
            yield Diagnostic("warning", op, "this object is not proved to be alive")
