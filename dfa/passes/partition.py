"""One process's part of a module whose functions are shared out among several.

Every process has the module's outline, runs the same passes on it, and makes the same edits to it.
Only the process that holds a function reads or edits its body.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from dfa.errors import UsageError
from dfa.graph import CallGraph, FlowGraph
from dfa.graph.calls import outline_graph
from dfa.ir import Module, Operation, symbol_name
from dfa.passes.messages import Messages
from dfa.passes.processes import ProcessGroup

if TYPE_CHECKING:
    from dfa.solver import AnalysisCache, SparseFacts


class Stopped(BaseException):
    """Some process has met an error. It is no `Exception`, so that it passes through a pass."""


class Partition:
    """`members` are the module's isolated ops, and `held` those of this process."""

    def __init__(self, module: Module, members: list[Operation], group: ProcessGroup) -> None:
        self.module = module
        self.members = members
        self.held: set[Operation] = set()
        self.messages = Messages(module)
        self.step = 0
        """The place in the pipeline."""
        self.current: Operation = module
        """The scope that a pass is working on."""
        self.failed = False
        self.size = 1
        """How many processes took part in the last exchange."""
        self._group = group
        self._outlines: dict[Operation, FlowGraph] = {}

    def scopes(self, among: Iterable[Operation] | None = None) -> Iterator[Operation]:
        """The module, and the members that this process holds."""
        for op in [self.module, *self.members] if among is None else among:
            if op is self.module or (op in self.held and op.parent is not None):
                self.current = op
                yield op
        self.current = self.module

    def exchange(self, message: object) -> list[Any]:
        """Gives the other processes' messages. Raises `Stopped` in all if one has `failed`."""
        own = self.messages.encode((self.step, self.failed, message))
        others = [self.messages.decode(each) for each in self._group.exchange(own)]
        self.size = len(others) + 1
        if self.failed or any(failed for _, failed, _ in others):
            raise Stopped
        if any(step != self.step for step, _, _ in others):
            raise Stopped(
                UsageError("a pass that splits must gather equally often in each process")
            )
        return [each for _, _, each in others]

    def call_graph(self, analyses: AnalysisCache) -> CallGraph:
        """Each procedure has all its `callees`, but only the `calls` that this process holds."""
        others = {op: self._outline(op) for op in self.members if op not in self.held and op.parent}
        calls = CallGraph([analyses.graph(op) for op in self.scopes()], others)
        own = {op: [each.op for each in calls.scopes[op].callees] for op in self.scopes()}
        endless = {op for op in own if not calls.scopes[op].may_return}
        for mentioned, callees, never in self.exchange((calls.mentioned, own, endless)):
            for procedure in calls.scopes.values():
                procedure.closed = procedure.closed and symbol_name(procedure.op) not in mentioned
            for op, called in callees.items():
                calls.scopes[op].callees = [calls.scopes[each] for each in called]
                calls.scopes[op].may_return = op not in never
        calls.sort([op for op in [self.module, *self.members] if op in calls.scopes])
        return calls

    def _outline(self, op: Operation) -> FlowGraph:
        graph = self._outlines.get(op)
        if graph is None or graph.scope.shape is not op.shape:
            graph = self._outlines[op] = outline_graph(op)
        return graph

    def solve(self, kind: Any, analyses: AnalysisCache) -> SparseFacts[Any]:
        from dfa.solver import SparseFacts
        from dfa.solver.shared import SharedForwardSolver

        analysis, held = kind(), {self.module, *self.held}
        solver = SharedForwardSolver(analysis, self.call_graph(analyses), held, self.exchange)
        analysis.solver = solver
        solver.solve()
        return SparseFacts([solver], self.module)
