"""The solution of an analysis with calling contexts: its facts, joined over some contexts."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Final

from dfa.errors import AnalysisError
from dfa.graph.calls import Procedure
from dfa.graph.flow import Edge, FlowGraph, Node
from dfa.ir.nodes import Operation, Value
from dfa.solver.calls import Context
from dfa.solver.contexts import LONGEST_CHAIN, ContextCallSites, ContextTable
from dfa.solver.explanations import Cause, Step
from dfa.solver.program import ProgramPart, Solver
from dfa.solver.refinement import Refinements

_MOST_OTHERS: Final = 8
_MOST_ROUNDS: Final = 3


class Joined(Solver):
    """It answers for all the contexts of a function, unless `chosen` has some. If it has a
    `leader`, it answers for the context that goes with the one in which that analysis is working.
    """

    def __init__(self, analysis: Any, program: ProgramPart, limit: int) -> None:
        super().__init__(analysis, program, [])
        self.limit = limit
        self.table: ContextTable | None = None
        self.chosen: dict[FlowGraph, list[Context]] = {}
        self.leader: Any = None
        self._others: list[ContextTable] = []
        self._stand_ins: dict[Value, FlowGraph] = {}

    def run(self) -> None:
        """What rules ask for can tell more contexts apart, and then the solution starts again."""
        if self.guide is not None:
            self._depend_on(self.guide)
        by_site: set[Procedure] = set()
        rounds = 1
        while True:
            table = self.table = ContextTable(self, self.limit, list(self._others), by_site)
            table.solve()
            if not table.abandoned:
                wanted = _with_callers(table.asked)
                if rounds == _MOST_ROUNDS or wanted <= by_site:
                    break
                by_site, rounds = by_site | wanted, rounds + 1
        table.prune()
        for context in self._all():
            context.solver.falling = True
            self.widened = self.widened or context.solver.widened

    def solve(self) -> None:
        super().solve()
        assert self.table is not None
        self.table.prune()
        for context in self._all():
            context.solver.solved = True
        self.activate()

    def _all(self) -> list[Context]:
        return [context for graph in self.program.graphs for context in self.members(graph)]

    def sweep_down(self, sweep: int) -> bool:
        fell = False
        for context in self._all() if sweep % 2 else self._all()[::-1]:
            context.solver.activate()
            fell = context.solver.sweep_down(sweep) or fell
        return fell

    def error(self, problem: str) -> AnalysisError:
        running: Solver = self.analysis.solver
        self.op = running.op
        return super().error(problem)

    def _depend_on(self, other: Solver) -> None:
        table = other.table if isinstance(other, Joined) else None
        new = table is not None and table not in self._others and not self.falling
        if table is not None and new and len(self._others) < _MOST_OTHERS:
            self._others.append(table)
            if self.table is not None:
                self.table.abandoned = True

    def solution_of(self, other: Any) -> Solver:
        solver = super().solution_of(other)
        if not isinstance(solver, Joined):
            return solver
        self._depend_on(solver)
        follower = solver.within([])
        follower.leader = self.analysis
        return follower

    def within(self, contexts: list[Context]) -> Joined:
        view = Joined(self.analysis, self.program, self.limit)
        view.table, view.falling = self.table, True
        for context in contexts:
            view.chosen.setdefault(context.graph, []).append(context)
        return view

    def focus(self) -> Context | None:
        running: Solver | None = None if self.leader is None else self.leader.solver
        if running is None or self.table is None or not isinstance(running.calls, ContextCallSites):
            return None
        return running.calls.table.companion(running.calls.context, self.table)

    def members(self, graph: FlowGraph) -> list[Context]:
        companion = self.focus()
        if companion is not None and companion.graph is graph:
            return [companion]
        return self.chosen.get(graph) or ([] if self.table is None else self.table.of(graph))

    def _each(self, graph: FlowGraph, ask: Callable[[Solver], Any]) -> list[Any]:
        """For questions that run rules, which must see the context that they are in."""
        running: Solver = self.analysis.solver
        answers = []
        try:
            for context in self.members(graph):
                context.solver.activate()
                answers.append(ask(context.solver))
        finally:
            running.activate()
        return answers

    def _joined(self, facts: list[Any]) -> object:
        joined = self.bottom
        for fact in facts:
            joined = self.join(joined, fact)
        return joined

    def _home(self, value: Value) -> FlowGraph:
        if value.block is not None:
            return self.program.graph_of(value.block)
        for graph in [] if self._stand_ins else self.program.graphs:
            self._stand_ins.update(dict.fromkeys(graph.derived(Refinements).definitions, graph))
        return self._stand_ins[value]

    def _at(self, op: Operation) -> list[Context]:
        return self.members(self.program.graph_of(op.parent))

    def reaches(self, node: Node) -> bool:
        return any(each.solver.reaches(node) for each in self.members(node.graph))

    def runs(self, op: Operation) -> bool:
        return any(each.solver.runs(op) for each in self._at(op))

    def takes(self, edge: Edge) -> bool:
        return any(each.solver.takes(edge) for each in self.members(edge.source.graph))

    def read(self, value: Value) -> object:
        if not hasattr(self.analysis, "unknown"):
            return super().read(value)
        if self.preparing or self.guessing or not self.program.covers(value.block):
            return self.guess(value)
        return self.fact(value)

    def fact(self, value: Value) -> object:
        return self._joined([each.solver.fact(value) for each in self.members(self._home(value))])

    def fact_near(self, value: Value, op: Operation, is_operand: bool) -> object:
        running = [each.solver for each in self._at(op) if each.solver.runs(op)]
        return self._joined([each.fact_near(value, op, is_operand) for each in running])

    def refined(self, op: Operation) -> list[int]:
        return [at for each in self._at(op)[:1] for at in each.solver.refined(op)]

    def shown(self, value: Value) -> Value:
        members = self.members(self._home(value))
        return members[0].solver.shown(value) if members else value

    def causes(self, value: Value) -> list[Cause]:
        graph, found = self._home(value), {}
        for causes in self._each(graph, lambda solver: solver.causes(value)):
            found.update({(each.op, each.reason, tuple(each.sources)): each for each in causes})
        return list(found.values()) or [Cause(graph.scope, "its function is never called", [])]

    def why(self, value: Value) -> list[Step]:
        return self._explain(self._home(value), value, lambda solver: solver.why(value))

    def why_past(self, op: Operation) -> list[Step]:
        graph = self.program.graph_of(op.parent)
        return self._explain(graph, None, lambda solver: solver.why_past(op))

    def _explain(
        self, graph: FlowGraph, value: Value | None, ask: Callable[[Solver], Any]
    ) -> list[Step]:
        """For each context, the chain of calls that leads to it, and then its own explanation."""
        members, steps = self.members(graph), []
        if not members:
            return [Step(0, value, graph.scope, self.bottom, "its function is never called")]
        for context, own in zip(members, self._each(graph, ask), strict=True):
            chain = context.chain[::-1] if own else []
            for call in chain:
                reason = "when called from here" if call is chain[0] else "in turn called from here"
                reason += " (a merged context)" if context.merged and call is chain[0] else ""
                steps.append(Step(0, value, call, own[0].fact, reason))
            for step in own:
                step.depth += bool(chain)
            steps += own
        return steps

    def at_top(self, node: Node) -> object:
        return self._joined(self._each(node.graph, lambda solver: solver.at_top(node)))

    def at_bottom(self, node: Node) -> object:
        return self._joined(self._each(node.graph, lambda solver: solver.at_bottom(node)))

    def replay(self, node: Node) -> dict[Operation, tuple[object, object]]:
        each = self._each(node.graph, lambda solver: solver.replay(node))
        return {op: (self._side(each, op, 0), self._side(each, op, 1)) for op in node.ops}

    def _side(self, replays: list[Any], op: Operation, side: int) -> object:
        return self._joined([each[op][side] for each in replays if each[op][side] is not None])


def _with_callers(procedures: set[Procedure]) -> set[Procedure]:
    found = set(procedures)
    for _ in range(LONGEST_CHAIN - 1):
        found |= {caller for each in found for _, caller in each.calls}
    return found
