"""A sparse forward analysis of a module whose functions are shared out among processes.

Each solves its own functions until nothing is left to do, and then tells the others what it has
passed to their functions and returned from its own. If the analysis is monotone and never widens,
the order does not matter, so the solution is the one that a single process finds.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Final

from dfa.graph.calls import CallGraph, Procedure
from dfa.graph.flow import FlowGraph
from dfa.interfaces.resolved import behavior
from dfa.ir.nodes import Operation, Value
from dfa.ir.symbols import symbol_name
from dfa.solver.program import ProgramPart
from dfa.solver.sparse_forward import DONE, SparseForwardSolver, stand_in_results

Exchange = Callable[[Any], list[Any]]
"""Every process calls it in step, with plain data, and gets that of the others."""
_News = list[tuple[int, bool, list[object]]]
"""A function's number, whether the facts are of its arguments or of its results, and the facts."""
_TOP: Final[object] = None
_BOTTOM: Final[object] = ...
"""Plain data that is no fact, and is the same object in every process."""


class SharedForwardSolver(SparseForwardSolver):
    """`graphs` are this process's own, the module's first. `everywhere` has the scopes of all the
    processes, in an order on which they agree. Facts must be plain data, but for top and bottom."""

    def __init__(
        self,
        analysis: Any,
        graphs: list[FlowGraph],
        everywhere: list[Operation],
        exchange: Exchange,
    ) -> None:
        own = {graph.scope for graph in graphs}
        others = [op for op in everywhere if op not in own and behavior(op).function is not None]
        calls = CallGraph(graphs, others)
        super().__init__(analysis, ProgramPart(calls.order))
        self._exchange = exchange
        self._procedures = {
            at: calls.scopes[op] for at, op in enumerate(everywhere) if op in calls.scopes
        }
        self._numbers = {procedure.graph: at for at, procedure in self._procedures.items()}
        self._elsewhere = {calls.scopes[op].graph for op in others}
        self._awaited: dict[Procedure, list[Value]] = {}
        """Stand-ins for the results of the calls that other processes make."""
        self._changed: dict[FlowGraph, None] = {}
        self._agree(calls, [calls.scopes[op] for op in others])

    def _agree(self, calls: CallGraph, others: list[Procedure]) -> None:
        called = [self._numbers[each.graph] for each in others if each.calls]
        for mentioned, numbers in self._exchange((calls.mentioned, called)):
            for procedure in calls.order:
                procedure.closed = procedure.closed and symbol_name(procedure.op) not in mentioned
            for procedure in [self._procedures[at] for at in numbers if at in self._procedures]:
                results = stand_in_results(procedure)
                if results:
                    self._awaited[procedure] = results

    def visit(self, position: int) -> None:
        node = self.program.nodes[position]
        if node.graph not in self._elsewhere:
            super().visit(position)
            return
        self._status[position] = DONE
        for value, fact, _ in self._inboxes.pop(node, []):
            self.facts[value] = self.join(self.fact(value), fact)
        if self.program.procedures[node.graph].closed:
            self._changed[node.graph] = None

    def _receivers(self, procedure: Procedure) -> list[Value] | None:
        return self._awaited.get(procedure) or super()._receivers(procedure)

    def _return(self, op: Operation) -> None:
        context = self.calls.contexts[self._graph]
        before = context.returned
        super()._return(op)
        if context.returned is not before and context.procedure in self._awaited:
            self._changed[context.graph] = None

    def resume(self) -> None:
        while not self._heap:
            news = self._news()
            received = [item for each in self._exchange(news) for item in each]
            if not news and not received:
                return
            for number, entered, plain in received:
                self._receive(
                    self._procedures.get(number), entered, list(map(self._unpacked, plain))
                )

    def _packed(self, fact: object) -> object:
        return _TOP if fact is self.top else _BOTTOM if fact is self.bottom else fact

    def _unpacked(self, plain: object) -> object:
        return self.top if plain is _TOP else self.bottom if plain is _BOTTOM else plain

    def _news(self) -> _News:
        news: _News = []
        for graph in self._changed:
            entered = graph in self._elsewhere
            arguments = [self.fact(value) for value in graph.entries[0].inputs]
            facts = arguments if entered else self.calls.contexts[graph].returned or []
            news.append((self._numbers[graph], entered, list(map(self._packed, facts))))
        self._changed = {}
        return news

    def _receive(self, procedure: Procedure | None, entered: bool, facts: list[object]) -> None:
        if procedure is None:
            return
        if not entered:
            self.calls.hand_back(self.calls.contexts[procedure.graph], facts)
        elif procedure.graph not in self._elsewhere:
            entry = procedure.graph.entries[0]
            for input in entry.inputs:
                self._deliver(entry, input, facts[input.index], -1)
            self._reach(self.program.position(entry))
