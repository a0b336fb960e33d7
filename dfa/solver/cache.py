"""Results that a pipeline shares. An edit costs only the functions that it can affect."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypeVar

from dfa.graph.calls import CallGraph, Procedure
from dfa.graph.flow import FlowGraph
from dfa.graph.scoping import scopes
from dfa.ir.attributes import SymbolRefAttr
from dfa.ir.nodes import Operation, nesting
from dfa.ir.snapshot import Snapshot
from dfa.ir.symbols import SymbolTables
from dfa.limits import in_bulk
from dfa.solver.program import ProgramPart, context_limit
from dfa.solver.registry import find_analysis
from dfa.verifier.redeclared import verify_if_redeclared

if TYPE_CHECKING:
    from dfa.solver.analysis import Analysis
    from dfa.solver.results import Facts

R = TypeVar("R", bound="Facts[Any]")


class AnalysisCache:
    """Caches graphs and analysis results, like MLIR's `AnalysisManager`.

    It never returns a stale result: whatever an edit has affected is solved again on the next
    request. Give an analysis as a class or as an instance. An instance must not be changed
    afterwards.
    """

    def __init__(self) -> None:
        self._graphs: dict[Operation, FlowGraph] = {}
        self._alone: dict[Operation, ProgramPart] = {}
        self._joint: dict[tuple[Operation, bool], dict[object, ProgramPart]] = {}
        self._calls: dict[Operation, tuple[Snapshot, CallGraph]] = {}
        self._retired: list[FlowGraph | ProgramPart] = []
        self.symbols = SymbolTables()

    def graph(self, scope: Operation) -> FlowGraph:
        """Returns the current `FlowGraph` of a function or another isolated op."""
        graph = self._graphs.get(scope)
        if graph is None or graph.stale:
            self._retire(scope)
            graph = self._graphs[scope] = FlowGraph(scope)
        return graph

    def _retire(self, scope: Operation) -> None:
        for table in (self._graphs, self._alone):
            if scope in table:
                self._retired.append(table.pop(scope))
                self._calls.clear()

    def release(self, scope: Operation, everything: bool = False) -> None:
        """Frees the stale results for a scope, or `everything`. Call it only between passes.

        The garbage collector is paused while passes run, and reusing memory is faster than getting
        more.
        """
        graph = self._graphs.get(scope)
        if graph is not None and (everything or graph.stale):
            self._retire(scope)
        while self._retired:
            self._retired.pop().dispose()

    def symbol(self, user: Operation, reference: SymbolRefAttr) -> Operation | None:
        """Returns the op that a reference names. Edits inside functions keep its cache valid."""
        return self.symbols.find(user, reference)

    def call_graph(self, root: Operation) -> CallGraph:
        """Returns the current call graph of the functions inside `root`."""
        if root not in self._calls or self._calls[root][0].stale:
            calls = CallGraph([self.graph(scope) for scope in scopes(root)])
            self._calls[root] = Snapshot(root), calls
        return self._calls[root][1]

    def local(self, analysis: type[Analysis[Any, R]] | Analysis[Any, R], scope: Operation) -> R:
        """Returns the results for one scope, without following calls or solving inner scopes."""
        verify_if_redeclared(scope)
        facts = analysis.facts_class([self._program(scope).solver(analysis)], scope)
        facts.recipe = _solve_locally, (analysis, scope)
        return facts

    def get(
        self,
        analysis: type[Analysis[Any, R]] | Analysis[Any, R],
        root: Operation,
        *,
        interprocedural: bool = True,
        contexts: int | None = None,
    ) -> R:
        """Returns the results of an analysis for an op and all the scopes inside it."""
        facts: R = in_bulk(nesting(root), self._get, analysis, root, interprocedural, contexts)
        return facts

    def _get(
        self, analysis: Any, root: Operation, interprocedural: bool, contexts: int | None
    ) -> Any:
        verify_if_redeclared(root)
        inside, limit = scopes(root), context_limit(analysis, contexts)
        if analysis.interprocedural and interprocedural and len(inside) > 1:
            programs = self._programs(root, limit > 0)
        else:
            programs = [self._program(scope) for scope in inside]
        solvers = [program.solver(analysis, limit) for program in programs]
        facts = analysis.facts_class(solvers, root)
        facts.recipe = _solve, (analysis, root, interprocedural, contexts)
        return facts

    def named(self, name: str, root: Operation) -> Facts[Any]:
        """Like `get`, for an analysis that is given by name, such as "ranges"."""
        analysis: type[Analysis[Any, Facts[Any]]] = find_analysis(name)
        return self.get(analysis, root)

    def _program(self, scope: Operation) -> ProgramPart:
        graph = self.graph(scope)
        if scope not in self._alone:
            self._alone[scope] = ProgramPart([Procedure(graph)], self.symbols)
        return self._alone[scope]

    def _programs(self, root: Operation, as_one: bool) -> list[ProgramPart]:
        """One for each component of the call graph. It is kept if nothing in it has changed.

        With contexts there is one for all, since an indirect call may lead to any function.
        """
        calls = self.call_graph(root)
        old, new = self._joint.get((root, as_one), {}), {}
        for component in [calls.order] if as_one else calls.components():
            key: object = (
                calls
                if as_one
                else frozenset([(p.graph, p.closed, len(p.calls)) for p in component])
            )
            new[key] = old.get(key) or ProgramPart(
                component, self.symbols, calls if as_one else None
            )
        self._joint[root, as_one] = new
        return list(new.values())


def _solve(analysis: Any, root: Operation, interprocedural: bool, contexts: int | None) -> Any:
    return AnalysisCache().get(analysis, root, interprocedural=interprocedural, contexts=contexts)


def _solve_locally(analysis: Any, scope: Operation) -> Any:
    return in_bulk(nesting(scope), AnalysisCache().local, analysis, scope)
