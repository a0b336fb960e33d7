"""Which memory spaces belong to one thread."""

from __future__ import annotations

from dfa.interfaces import Target
from dfa.ir import Attribute, IntegerAttr, Operation

_PRIVATE = (
    "#gpu.address_space<private>",
    "#nvvm.memory_space<local>",
    "#spirv.storage_class<Function>",
    "#spirv.storage_class<Private>",
)


def is_shared(op: Operation, space: Attribute | int | None) -> bool:
    """Whether other threads may see an object that an op makes in this space.

    A number means what the target says, and only that of its stack is known to be private.
    """
    if isinstance(space, IntegerAttr):
        space = space.value
    if not space:
        return False
    if isinstance(space, int):
        return space != Target.of(op).stack_space()
    return "".join(str(space).split()) not in _PRIVATE
