"""What a pass is, and what it is handed."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, TypeVar

from dfa.graph import CallGraph, scopes
from dfa.interfaces import conceal_operands
from dfa.ir import Diagnostic, Operation, Rewriter

if TYPE_CHECKING:
    from dfa.passes.partition import Partition
    from dfa.solver import AnalysisCache, SparseFacts

T = TypeVar("T")


class PassContext:
    """What a pass is given: the `rewriter`, the cache of `analyses`, and its own `options`.

    A pass that declares `splits` may reach function bodies only through `scopes`, `gather`,
    `call_graph` and `solve`. Those give the same results in one process as in several.
    """

    def __init__(
        self,
        rewriter: Rewriter | None = None,
        analyses: AnalysisCache | None = None,
        options: Mapping[str, str] | None = None,
        partition: Partition | None = None,
    ) -> None:
        if analyses is None:
            # A run without passes does not pay for importing the solver.
            from dfa.solver import AnalysisCache

            analyses = AnalysisCache()
        self.rewriter = Rewriter() if rewriter is None else rewriter
        self.analyses = analyses
        self.options = options or {}
        self.partition = partition

    def scopes(self, root: Operation) -> Iterator[Operation]:
        """Yields the root, and the scopes inside it whose bodies this process holds."""
        for op in scopes(root) if self.partition is None else self.partition.scopes():
            # The pass may have erased this scope while it worked on an outer one.
            if op is root or op.parent is not None:
                yield op

    def gather(
        self,
        root: Operation,
        summarise: Callable[[Operation], T],
        among: Iterable[Operation] | None = None,
    ) -> dict[Operation, T]:
        """Returns `summarise(scope)` for every scope, or those in `among`, from all processes.

        A summary is pickled. It may refer to the ops directly in the root, but to nothing inside
        them.
        """
        wanted, partition = scopes(root) if among is None else list(among), self.partition
        if partition is None:
            return {op: summarise(op) for op in wanted if op is root or op.parent is not None}
        found = {op: summarise(op) for op in partition.scopes(wanted)}
        for others in partition.exchange(found):
            found.update(others)
        return {op: found[op] for op in wanted}

    def call_graph(self, root: Operation) -> CallGraph:
        """Returns the call graph. It has all `callees`, but only this process's `calls`."""
        if self.partition is None:
            return self.analyses.call_graph(root)
        return self.partition.call_graph(self.analyses)

    def solve(self, analysis: Any, root: Operation) -> SparseFacts[Any]:
        """Solves a class of sparse forward analysis across calls, and across processes.

        The results cover the ops in `scopes`. The analysis must be monotone, never widen and read
        no other analysis, so that the order of solving does not matter.
        """
        if self.partition is None:
            facts: SparseFacts[Any] = self.analyses.get(analysis, root)
            return facts
        return self.partition.solve(analysis, self.analyses)

    def report(self, *diagnostics: Diagnostic) -> None:
        """Reports errors, warnings or remarks to the user. See `Rewriter.report`."""
        for diagnostic in diagnostics:
            self.rewriter.report(diagnostic)


PassFunction = Callable[[Operation, PassContext], object]


class Pass:
    """A registered pass. Make one with `scope_pass` or `module_pass`.

    `options` has the default of each option that it takes. If `splits` is set, it may run in
    several processes. `prepare` runs on each scope before the pass does.
    """

    def __init__(
        self,
        name: str,
        summary: str,
        function: PassFunction,
        per_scope: bool,
        options: Mapping[str, str],
        splits: bool = False,
        prepare: PassFunction | None = None,
    ) -> None:
        self.name = name
        self.summary = summary
        self.function = function
        self.per_scope = per_scope
        self.options = options
        self.splits = splits
        self.prepare = (
            None if prepare is None else Pass(name, summary, prepare, True, options, True)
        )

    def run(self, root: Operation, context: PassContext) -> None:
        """Runs the pass on an op, or on each scope in it if `per_scope` is set."""
        # In a partition, each function was prepared as it arrived.
        if self.prepare is not None and context.partition is None:
            self.prepare.run(root, context)
        before = context.rewriter.count
        for op in context.scopes(root) if self.per_scope else [root]:
            if context.rewriter.exhausted:
                break
            self.function(op, context)
            context.analyses.release(op)
        if context.rewriter.count != before:
            conceal_operands(root)

    def __repr__(self) -> str:
        return f"<pass {self.name}>"
