"""What running an op does besides giving results. An op that declares nothing may do anything."""

from __future__ import annotations

from typing import Final

# Bits of `Behavior.effects`.
READS: Final = 1
WRITES: Final = 2
FREES: Final = 4
ALLOCATES: Final = 8
"""Each run gives a distinct object. The op can still go when it is unused."""
OBSERVABLE: Final = 16
"""It must run even if nothing uses it: it may stop the program, or tell something to a tool."""
ANYWHERE: Final = 32
"""It may read, write or free any memory that has escaped, and its operands escape."""
RECURSIVE: Final = 64
"""It also has the effects of the ops in its regions."""
TRAPS: Final = 128
"""It can be undefined behaviour, so it must not run where it did not before."""
THREAD: Final = 256
"""Its results depend on which thread runs it, and so do not last across a suspension."""

UNKNOWN: Final = READS | WRITES | FREES | ALLOCATES | OBSERVABLE | ANYWHERE | TRAPS
LASTING: Final = WRITES | FREES | OBSERVABLE | ANYWHERE
"""An op with one of these is needed even when its results are not."""


class Effects:
    """Declares all of an op's effects.

    `reads`, `writes` and `frees` name operand groups, separated by spaces: the op touches any part
    of what those point to, and does not keep the pointers, unless `keeps` names the group too. An
    op that `allocates` may give distinct results each time, but need not make a new object. Of the
    groups that it `inspects`, it takes only the sizes or the like. Memory and region-branch
    interfaces imply their own effects, and need no `Effects`.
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
    """The op has no results, and does nothing at all if its boolean `operand` is true."""

    def __init__(self, operand: str) -> None:
        self.operand = operand


class PerThread:
    """The op's results, or the address of the symbol that it defines, differ between threads."""


class Suspends:
    """Another thread may go on after this call. That goes without saying for an opaque op."""


Pure: Final = Effects()
"""No effect and no undefined behaviour."""
