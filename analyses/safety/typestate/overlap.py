"""Whether a write can give a read of the same new object its value."""

from __future__ import annotations

from dfa.analyses.memory import OpAccess
from dfa.analyses.relations import Formula, is_false
from dfa.analyses.safety.bounds.object_sizes import ObjectSizes
from dfa.analyses.safety.program import AnalyzedFunction
from dfa.arithmetic.linear import Linear
from dfa.interfaces import READS, WRITES, behavior
from dfa.ir import Operation, ShapedType, Value

Box = list[tuple[Linear, int]]
"""In each dimension, the first position and how many there are."""


class Overlap:
    """The parts of their objects that the reads and writes of one function touch."""

    def __init__(self, function: AnalyzedFunction) -> None:
        self._function = function
        self._boxes: dict[tuple[Value, Operation, int], Box] = {}
        self._meetings: dict[tuple[Value, Operation, Operation], bool] = {}

    def box(self, root: Value, op: Operation, action: int) -> Box:
        """Where an op reads or writes within an object. It is empty if that is not known."""
        if (root, op, action) not in self._boxes:
            every = (
                self._function.derived(ObjectSizes).accesses.of(op)
                if behavior(op).call is None
                else []
            )
            own = [each for each in every if each.action == action and each.extent.base is root]
            is_argument = self._function.memory.is_argument(root)
            self._boxes[root, op, action] = (
                [] if is_argument or len(own) != 1 else _box(own[0], root)
            )
        return self._boxes[root, op, action]

    def is_scalar(self, root: Value) -> bool:
        if isinstance(root.type, ShapedType):
            return root.type.count == 1
        op = root.op
        declared = None if op is None else behavior(op).allocation
        if op is None or declared is None or (declared.count and declared.count(op) != 1):
            return False
        return not hasattr(declared.element(op.shape), "member")

    def is_partial(self, root: Value, write: Operation) -> bool:
        """Whether an op writes a known part of an object that has others."""
        made_here = root.op is not None and not self._function.program.callee(root.op)
        return made_here and not self.is_scalar(root) and bool(self.box(root, write, WRITES))

    def may_meet(self, root: Value, read: Operation, write: Operation) -> bool:
        if (root, read, write) not in self._meetings:
            self._meetings[root, read, write] = self.may_meet_if(root, read, write, [])
        return self._meetings[root, read, write]

    def may_meet_if(self, root: Value, read: Operation, write: Operation, given: Formula) -> bool:
        """In any iteration of the write, and in those of the read where a formula holds."""
        wanted, written = self.box(root, read, READS), self.box(root, write, WRITES)
        if not wanted or len(wanted) != len(written):
            return True
        prover, nodes = self._function.prover, self._function.graph.nodes
        following = min(prover.node_of(root).index + 1, len(nodes) - 1)
        pair = prover.pair(read, write, nodes[following])
        formula: Formula = list(given)
        for (start, size), (first, length) in zip(wanted, written, strict=True):
            other = pair.second(first)
            formula += [start < other + length, other < start + size]
        return not is_false(formula) and pair.is_possible(formula)


def _box(access: OpAccess, root: Value) -> Box:
    for level in access.subscripts:
        if level.array is root and None not in level.sizes:
            return [(form, level.sizes[at] or 0) for at, form in enumerate(level.first)]
    if isinstance(root.type, ShapedType) or access.offset is None or access.size is None:
        return []
    return [(access.offset, access.size)]
