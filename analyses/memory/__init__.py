"""Alias, escape, mod/ref and reaching-write queries. Start from `FunctionMemory`."""

from importlib import import_module
from typing import TYPE_CHECKING

from dfa.analyses.memory.analysis import Memory, accesses_of, memory_of
from dfa.analyses.memory.calls import Calls, Summary
from dfa.analyses.memory.extents import (
    ARGUMENT,
    ESCAPED,
    EVERYTHING,
    GLOBAL,
    PRIVATE,
    RESTRICTED,
    UNKNOWN,
    Extent,
    ExtentIndex,
    MemoryObject,
)
from dfa.analyses.memory.function import FunctionMemory
from dfa.analyses.memory.liveness import dead_writes
from dfa.analyses.memory.points_to import PointsTo, Uses, is_allocated, is_on_stack, symbol_of
from dfa.analyses.memory.slots import Slot, SlotAccess, Slots
from dfa.analyses.memory.summaries import summarise

if TYPE_CHECKING:
    from dfa.analyses.memory.accesses import Accesses, OpAccess, Subscripts

__all__ = [
    "ARGUMENT",
    "ESCAPED",
    "EVERYTHING",
    "GLOBAL",
    "PRIVATE",
    "RESTRICTED",
    "UNKNOWN",
    "Accesses",
    "Calls",
    "Extent",
    "ExtentIndex",
    "FunctionMemory",
    "Memory",
    "MemoryObject",
    "OpAccess",
    "PointsTo",
    "Slot",
    "SlotAccess",
    "Slots",
    "Subscripts",
    "Summary",
    "Uses",
    "accesses_of",
    "dead_writes",
    "is_allocated",
    "is_on_stack",
    "memory_of",
    "summarise",
    "symbol_of",
]


def __getattr__(name: str) -> object:
    """Linear forms take a while to import, and the scalar passes need none."""
    if name not in ("OpAccess", "Accesses", "Subscripts"):
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    return getattr(import_module(f"{__name__}.accesses"), name)
