"""Which memory spaces belong to one thread."""

from __future__ import annotations

import re

from dfa.ir import Attribute, IntegerAttr, Operation

_PRIVATE = (
    "#gpu.address_space<private>",
    "#nvvm.memory_space<local>",
    "#spirv.storage_class<Function>",
    "#spirv.storage_class<Private>",
)
_STACK = r'"dlti.alloca_memory_space" ?[=,] ?(\d+)|["-]A(\d+)["-]'


def is_shared(op: Operation, space: Attribute | int | None) -> bool:
    """Whether other threads may see an object that an op makes in this space.

    A number means what the target says, and only that of its stack is known to be private.
    """
    if isinstance(space, IntegerAttr):
        space = space.value
    if not space:
        return False
    if isinstance(space, int):
        return space != _stack_space(op)
    return "".join(str(space).split()) not in _PRIVATE


def _stack_space(op: Operation) -> int:
    around = op.parent_op
    while around is not None:
        for stated in (around.attr("dlti.dl_spec"), around.attr("llvm.data_layout")):
            found = None if stated is None else re.search(_STACK, str(stated))
            if found is not None:
                return int(found[1] or found[2])
        around = around.parent_op
    return 0
