"""What running an op does besides giving results. An op that declares nothing may do anything."""

from __future__ import annotations

from typing import Final

# Bits of `Behavior.effects`.
READS: Final = 1
"""Effect bit: the op reads memory through some of its operands."""
WRITES: Final = 2
"""Effect bit: the op writes memory through some of its operands."""
FREES: Final = 4
"""Effect bit: the op frees memory through some of its operands."""
ALLOCATES: Final = 8
"""Effect bit: each execution gives a distinct object. The op can still be erased if unused."""
OBSERVABLE: Final = 16
"""Effect bit: the op must run even if unused, since it may stop the program or inform a tool."""
ANYWHERE: Final = 32
"""Effect bit: the op may read, write or free any escaped memory, and its operands escape."""
RECURSIVE: Final = 64
"""Effect bit: the op also has the effects of the ops in its regions."""
TRAPS: Final = 128
"""Effect bit: the op can have undefined behaviour, so it must not be speculated."""
THREAD: Final = 256
"""Effect bit: the results depend on the thread, so they cannot be reused across a suspension."""

UNKNOWN: Final = READS | WRITES | FREES | ALLOCATES | OBSERVABLE | ANYWHERE | TRAPS
LASTING: Final = WRITES | FREES | OBSERVABLE | ANYWHERE
"""The effects that make an op necessary even when its results are unused."""


class Effects:
    """Declares all the side effects of an op.

    `reads`, `writes` and `frees` name operand groups, separated by spaces. The op may touch any
    part of the memory that those operands point to. It does not capture the pointers, unless
    `keeps` names the group too. For a group in `inspects`, it reads only metadata such as sizes.

    An op that `allocates` may give a different result each time, though not necessarily a new
    object. An `observable` op must run even if it is unused, and one that `traps` can have
    undefined behaviour.

    The memory interfaces and `RegionBranch` imply their own effects, and need no `Effects`.
    """

    def __init__(
        self,
        reads: str = "",
        writes: str = "",
        frees: str = "",
        observable: bool = False,
        traps: bool = False,
        keeps: str = "",
        allocates: bool = False,
        inspects: str = "",
    ) -> None:
        self.reads = reads.split()
        self.writes = writes.split()
        self.frees = frees.split()
        self.inspects = inspects.split()
        self.observable = observable
        self.traps = traps
        self.keeps = keeps.split()
        self.allocates = allocates


class Asserts:
    """Declares an op without results that does nothing if its boolean `operand` is true."""

    def __init__(self, operand: str) -> None:
        self.operand = operand


class PerThread:
    """Declares that the op's results, or the address of its symbol, differ between threads."""


class Suspends:
    """Declares that execution may resume on another thread after this call, as in a coroutine.

    This is always assumed of an opaque op.
    """


Pure: Final = Effects()
"""Declares that an op has no side effects and no undefined behaviour."""
