"""The functions that an indirect call may run, found by following its operand to its sources."""

from __future__ import annotations

from typing import Final

from dfa.graph.calls import CallGraph, Procedure, ScopeCalls, recursion_groups
from dfa.interfaces.arguments import returns_from
from dfa.interfaces.primitives import AddressOf, Select
from dfa.interfaces.resolved import behavior
from dfa.ir.attributes import SymbolRefAttr
from dfa.ir.nodes import Block, Operation, Value

_MOST_STEPS: Final = 2000
Functions = frozenset[Operation]


class _Sources:
    """The ops that take the addresses which a value may be, and the `arguments` of its own function
    that it may be. It is `whole` if it can be nothing else."""

    def __init__(self) -> None:
        self.addresses: set[Operation] = set()
        self.arguments: dict[Value, None] = {}
        self.whole = True


class Callees:
    """A function's address is followed through branches, regions, selects, and the arguments and
    results of direct calls, but not through memory. `steering` has the arguments of each function
    that may decide an indirect call, and `groups` is as `Procedure.group`, with those calls."""

    def __init__(self, calls: CallGraph, procedures: list[Procedure]) -> None:
        self._calls = calls
        self._homes: dict[Block | None, Procedure] = {}
        self._traced: dict[tuple[Value, bool], _Sources] = {}
        self.steering: dict[Procedure, list[Value]] = {}
        self.groups = {each: each.group if each.recursive else -1 for each in procedures}
        indirect = [
            (op, each) for each in procedures for op in each.graph.derived(ScopeCalls).indirect
        ]
        if indirect:
            self._homes = {node.block: each for each in procedures for node in each.graph.nodes}
            self._find_steering([op.operands[pointer_of(op)] for op, _ in indirect])
            successors = {each: list(each.callees) for each in procedures}
            for op, caller in indirect:
                for address in self._trace(op.operands[pointer_of(op)], True).addresses:
                    target = self._target(op, address)
                    successors[caller] += [] if target is None else [target]
            self.groups = recursion_groups(successors)

    def _find_steering(self, pending: list[Value]) -> None:
        seen: set[Value] = set()
        while pending:
            for argument in self._trace(pending.pop(), False).arguments:
                if argument not in seen:
                    seen.add(argument)
                    procedure = self._homes[argument.block]
                    self.steering.setdefault(procedure, []).append(argument)
                    pending += _passed(procedure, argument)

    def addresses(self, value: Value, given: dict[Value, Functions | None]) -> Functions | None:
        """The ops whose address a value may be, or None if they are not all known. `given` has
        that for some arguments of the value's function."""
        sources = self._trace(value, not given)
        found = set(sources.addresses)
        for argument in sources.arguments:
            more = given[argument] if argument in given else self.addresses(argument, {})
            if more is None:
                return None
            found |= more
        return frozenset(found) if sources.whole else None

    def targets(self, call: Operation, given: dict[Value, Functions | None]) -> list[Procedure]:
        """The functions that an indirect call may run, or none if one cannot be followed."""
        found: dict[Procedure, None] = {}
        for address in self.addresses(call.operands[pointer_of(call)], given) or frozenset():
            target = self._target(call, address)
            if target is None:
                return []
            found[target] = None
        return sorted(found, key=lambda each: each.number)

    def _target(self, call: Operation, address: Operation) -> Procedure | None:
        for reference in address.shape.properties.values():
            if isinstance(reference, SymbolRefAttr):
                target = self._calls.target(call, reference, address)
                return target if target in self.groups else None
        return None

    def _trace(self, start: Value, through_callers: bool) -> _Sources:
        if (start, through_callers) in self._traced:
            return self._traced[start, through_callers]
        sources = self._traced[start, through_callers] = _Sources()
        pending, seen = [(start, through_callers)], {(start, through_callers)}
        while pending and len(seen) < _MOST_STEPS:
            value, far = pending.pop()
            for step in self._steps(value, far, sources):
                if step not in seen:
                    seen.add(step)
                    pending.append(step)
        sources.whole = sources.whole and not pending
        return sources

    def _steps(self, value: Value, far: bool, sources: _Sources) -> list[tuple[Value, bool]]:
        """Where a value comes from. It is `far` if it need not be in the asker's activation."""
        procedure, op = self._homes[value.block], value.op
        node = procedure.graph.node_fed(value)
        found: list[Value | None] = [None]
        if node is not None and node in procedure.graph.entries:
            if not far:
                sources.arguments[value] = None
                return []
            found = [*_passed(procedure, value), *([] if procedure.closed else [None])]
        elif node is not None:
            found = [edge.value_for(value) for edge in node.incoming]
        elif op is not None and behavior(op).primitive is AddressOf:
            sources.addresses.add(op)
            return []
        elif op is not None and behavior(op).primitive is Select:
            found = [op.operands[1], op.operands[2]]
        elif op is not None and op in self._calls.targets:
            found, far = _returned(self._calls.targets[op], value.index), True
        sources.whole = sources.whole and None not in found
        return [(each, far) for each in found if each is not None]


def pointer_of(call: Operation) -> int:
    """The position of the operand that an indirect call calls."""
    declared = behavior(call).call
    assert declared is not None
    return call.shape.positions(declared.pointer).start


def _passed(procedure: Procedure, argument: Value) -> list[Value]:
    return [op.operands[behavior(op).arguments.start + argument.index] for op, _ in procedure.calls]


def _returned(callee: Procedure, index: int) -> list[Value | None]:
    found: list[Value | None] = []
    for node in callee.exits:
        op = node.block.last
        plain = op is not None and returns_from(op, callee.op)
        found.append(op.operands[index] if op is not None and plain else None)
    return found
