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
from dfa.ir.nodes import Operation, Value
from dfa.solver.program import ProgramPart
from dfa.solver.sparse_forward import DONE, SparseForwardSolver, stand_in_results

Exchange = Callable[[Any], list[Any]]
"""Every process calls it in step, with a message, and gets those of the others."""
_News = list[tuple[Operation, bool, list[object]]]
"""A function, whether the facts are of its arguments or of its results, and the facts."""
_TOP: Final[object] = None
_BOTTOM: Final[object] = ...
"""Plain data that is no fact, and is the same object in every process."""


class SharedForwardSolver(SparseForwardSolver):
    """This process has the bodies of the scopes in `held`. Facts must survive pickling."""

    def __init__(
        self, analysis: Any, calls: CallGraph, held: set[Operation], exchange: Exchange
    ) -> None:
        super().__init__(analysis, ProgramPart(calls.order))
        self._exchange = exchange
        self._procedures = calls.scopes
        others = [each for each in calls.order if each.op not in held]
        self._elsewhere = {each.graph for each in others}
        self._awaited: dict[Procedure, list[Value]] = {}
        """Stand-ins for the results of the calls that other processes make."""
        self._changed: dict[FlowGraph, None] = {}
        for callee in {callee for each in others for callee in each.callees}:
            results = stand_in_results(callee) if callee.op in held else None
            if results:
                self._awaited[callee] = results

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
            for op, entered, plain in received:
                self._receive(self._procedures[op], entered, list(map(self._unpacked, plain)))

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
            news.append(
                (self.program.procedures[graph].op, entered, list(map(self._packed, facts)))
            )
        self._changed = {}
        return news

    def _receive(self, procedure: Procedure, entered: bool, facts: list[object]) -> None:
        if not entered:
            self.calls.hand_back(self.calls.contexts[procedure.graph], facts)
        elif procedure.graph not in self._elsewhere:
            entry = procedure.graph.entries[0]
            for input in entry.inputs:
                self._deliver(entry, input, facts[input.index], -1)
            self._reach(self.program.position(entry))
