"""The explanations that an analysis words itself, in place of those read off its solution."""

from __future__ import annotations

from typing import Final

from dfa.analyses.dependences import Dependences
from dfa.graph import Node
from dfa.ir import Operation, Value
from dfa.report.notes import Notes
from dfa.solver import SparseFacts, Step

LEFT_OUT: Final = object()
"""The fact of a step that stands for others."""
_MOST_STEPS: Final = 200
_SPARE_STEPS: Final = 50_000
_STEPS_PER_OP: Final = 20
"""An answer may be as long as its function, so all of them together need a limit to stay linear."""


class OwnSteps:
    """Answers about one graph."""

    def __init__(self, notes: Notes) -> None:
        self._notes = notes
        self._spare = _SPARE_STEPS + _STEPS_PER_OP * sum(len(n.ops) for n in notes.graph.nodes)
        if isinstance(notes.facts, SparseFacts):
            self.exist = type(notes.facts).why is not SparseFacts.why
        else:
            self.exist = notes.analysis.solver.hook("explain") is not None

    def at(self, place: Value | Operation | Node) -> list[Step]:
        """For a value, an op, or the top of a node. There are none if the solution is to answer."""
        if not self.exist:
            return []
        scope = self._notes.graph.scope
        if self._spare < 0:
            reason = "this function has too many explanations for one page; ask with --why"
            return [Step(0, None, scope, LEFT_OUT, reason)]
        steps = self._ask(place)
        self._spare -= len(steps)
        if len(steps) <= _MOST_STEPS:
            return steps
        reason = f"{len(steps) - _MOST_STEPS} more steps are left out; ask with --why"
        return [*steps[:_MOST_STEPS], Step(0, None, scope, LEFT_OUT, reason)]

    def _ask(self, place: Value | Operation | Node) -> list[Step]:
        facts, analysis = self._notes.facts, self._notes.analysis
        if isinstance(place, Node):
            return _in_loop(analysis, place) if isinstance(analysis, Dependences) else []
        if isinstance(facts, SparseFacts):
            return facts.why(place) if isinstance(place, Value) else []
        return analysis.explain(place) or []


def _in_loop(analysis: Dependences, head: Node) -> list[Step]:
    """The verdict on the loop that starts at a node, and each dependence between its accesses."""
    if head.first is None:
        return []
    function = analysis.function(head.first)
    loop = function.prover.loop_around(head.first)
    if loop is None or loop.head is not head:
        return []
    inside = dict.fromkeys([each.op for each in function.references(loop)])
    found = [d for op in inside for d in analysis.incoming(op) if d and d.source.op in inside]
    reason = f"dependences between the accesses of this loop: {len(found)}"
    steps = [Step(0, None, head.owner or head.first, head.block, reason)]
    for each in found:
        fact = repr(each).removesuffix(f": {each.reason}")
        steps.append(Step(1, None, each.sink.op, fact, each.reason))
    return steps
