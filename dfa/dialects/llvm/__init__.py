"""The llvm dialect of MLIR 22: its types, its ops and its intrinsics."""

from dfa.dialects.llvm import (
    addresses,
    aggregates,
    arithmetic,
    calls,
    constants,
    control,
    functions,
    inlining,
    intrinsics,
    memory,
    symbols,
)

__all__ = [
    "addresses",
    "aggregates",
    "arithmetic",
    "calls",
    "constants",
    "control",
    "functions",
    "inlining",
    "intrinsics",
    "memory",
    "symbols",
]
