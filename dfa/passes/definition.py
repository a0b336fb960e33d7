"""What a pass is, and what it is handed."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from dfa.ir import Diagnostic, Operation, Rewriter

if TYPE_CHECKING:
    from dfa.solver import AnalysisCache


class PassContext:
    """The gate for a pass's rewrites, the analyses of the IR, and the pass's own options."""

    def __init__(
        self,
        rewriter: Rewriter | None = None,
        analyses: AnalysisCache | None = None,
        options: Mapping[str, str] | None = None,
    ) -> None:
        # A run without passes does not pay for importing the solver.
        from dfa.solver import AnalysisCache

        self.rewriter = Rewriter() if rewriter is None else rewriter
        self.analyses = AnalysisCache() if analyses is None else analyses
        self.options = options or {}

    def report(self, *diagnostics: Diagnostic) -> None:
        """Tells the user of errors, warnings or remarks. See `Rewriter.report`."""
        for diagnostic in diagnostics:
            self.rewriter.report(diagnostic)


PassFunction = Callable[[Operation, PassContext], object]


class Pass:
    """A named function on IR. `options` has the default of each option that it takes."""

    def __init__(
        self,
        name: str,
        summary: str,
        function: PassFunction,
        per_scope: bool,
        options: Mapping[str, str],
    ) -> None:
        self.name = name
        self.summary = summary
        self.function = function
        self.per_scope = per_scope
        self.options = options

    def run(self, root: Operation, context: PassContext) -> None:
        from dfa.graph import scopes
        from dfa.interfaces import conceal_operands

        before = context.rewriter.count
        for op in scopes(root) if self.per_scope else [root]:
            if context.rewriter.exhausted:
                break
            # The pass may have erased this scope while it worked on an outer one.
            if op is root or op.parent is not None:
                self.function(op, context)
                context.analyses.release(op)
        if context.rewriter.count != before:
            conceal_operands(root)

    def __repr__(self) -> str:
        return f"<pass {self.name}>"
