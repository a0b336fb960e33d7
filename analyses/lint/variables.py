"""Which variables `--mem2reg` may turn into values before the checks look at a program."""

from __future__ import annotations

from dfa.analyses.memory import Slots
from dfa.analyses.reaching_definitions import ReachingDefinitions, of_slot
from dfa.graph import scopes
from dfa.ir import Operation, Rewriter
from dfa.solver import AnalysisCache


class KeepsUnwritten(Rewriter):
    """It refuses to promote a slot that may be read before it is written, which would hide that."""

    def __init__(self) -> None:
        super().__init__()
        self._analyses = AnalysisCache()
        self._unwritten: dict[Operation, bool] = {}

    def allow(self, op: Operation, what: str) -> bool:
        if what == "promoted a slot" and op not in self._unwritten:
            self._survey(op)
        return not self._unwritten.get(op, False) and super().allow(op, what)

    def _survey(self, op: Operation) -> None:
        scope = op.parent_op
        while scope is not None and not scope.is_isolated:
            scope = scope.parent_op
        assert scope is not None
        facts = self._analyses.local(ReachingDefinitions, scope)
        for slot in self._analyses.graph(scope).derived(Slots).slots:
            reads = [each.op for each in slot.accesses if each.definition < 0]
            self._unwritten[slot.op] = any(of_slot(facts.before(each), slot) & 1 for each in reads)
        self._analyses.release(scope, everything=True)


def has_slots(module: Operation, analyses: AnalysisCache) -> bool:
    return any(analyses.graph(scope).derived(Slots).slots for scope in scopes(module))
