"""Which variables `--mem2reg` may turn into values before the checks look at a program."""

from __future__ import annotations

from dfa.analyses.memory import Slots
from dfa.analyses.memory.accesses import window_of
from dfa.analyses.reaching_definitions import ReachingDefinitions, of_slot
from dfa.analyses.safety.stack import StackLifetimes
from dfa.arithmetic.linear import flatten, number
from dfa.graph import scopes
from dfa.interfaces import VIEW, behavior, integer_of
from dfa.ir import Operation, Rewriter
from dfa.solver import AnalysisCache


class KeepsFaults(Rewriter):
    """A rewriter that refuses to promote a slot if that could hide a fault: the slot may be read
    before it is written, be accessed out of bounds, or be accessed when it is dead."""

    def __init__(self) -> None:
        super().__init__()
        self._analyses = AnalysisCache()
        self._kept: dict[Operation, bool] = {}

    def allow(self, op: Operation, what: str) -> bool:
        if what == "promoted a slot" and op not in self._kept:
            self._survey(op)
        return not self._kept.get(op, False) and super().allow(op, what)

    def _survey(self, op: Operation) -> None:
        scope = op.parent_op
        while scope is not None and not scope.is_isolated:
            scope = scope.parent_op
        assert scope is not None
        facts = self._analyses.local(ReachingDefinitions, scope)
        graph = self._analyses.graph(scope)
        stack = StackLifetimes(graph, self._analyses)
        for slot in graph.derived(Slots).slots:
            reads = [each.op for each in slot.accesses if each.definition < 0]
            unwritten = any(of_slot(facts.before(each), slot) & 1 for each in reads)
            strays = any(_may_stray(each) for each in [a.op for a in slot.accesses] + slot.hints)
            dead = any(stack.may_be_dead(slot.op.result, each.op) for each in slot.accesses[1:])
            self._kept[slot.op] = unwritten or strays or dead
        self._analyses.release(scope, everything=True)


def _may_stray(op: Operation) -> bool:
    """A pass may take any subscript of a slot to be zero, since no other is defined."""
    window = window_of(op, behavior(op).address)
    if window is None or not window.map.expressions:
        return False
    numbers = [integer_of(each) for each in window.operands]
    if behavior(op).kind == VIEW or None in numbers:
        return True
    return any(form.constant for form in flatten(window.map, [number(n or 0) for n in numbers]))


def has_slots(module: Operation, analyses: AnalysisCache) -> bool:
    return any(analyses.graph(scope).derived(Slots).slots for scope in scopes(module))
