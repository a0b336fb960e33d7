"""The ranges of one function, given what is known of its arguments and of its callees' results."""

from __future__ import annotations

from typing import Any

from dfa.analyses.integers import RangesAndBits
from dfa.graph import CallGraph
from dfa.interfaces import Call
from dfa.ir import Operation, Value
from dfa.solver import rule

Port = tuple[Operation, bool, int]
"""A function, whether this is one of its arguments or of its results, and which."""
Ports = dict[Port, Any]


class FunctionRanges(RangesAndBits):
    """`known` has the facts of the ports of which something is known."""

    def __init__(self, calls: CallGraph, known: Ports) -> None:
        super().__init__()
        self.only_at_uses()
        self._callees = calls.targets
        self._known = known

    def entry(self, argument: Value) -> Any:
        function = None if argument.owner is None else argument.owner.parent_op
        if function is None or argument.owner not in function.regions[0].blocks[:1]:
            return self.unknown(argument)
        fact = self._known.get((function, True, argument.index))
        return self.unknown(argument) if fact is None else fact

    @rule(Call, lifted=False)
    def call(self, op: Operation, *operands: Any) -> Any:
        callee = self._callees.get(op)
        if callee is None or op.successors or not self._known:
            return None
        return [self._known.get((callee.op, False, each.index)) for each in op.results]
