"""The passes on loads and stores, with a summary of what each function may do to memory."""

from __future__ import annotations

from dfa.analyses.memory import summarise
from dfa.ir import Operation
from dfa.passes import Pass, PassContext, module_pass
from dfa.transforms.cse import cse
from dfa.transforms.remove_dead_stores import remove_dead_stores


@module_pass("optimize-memory", "Reuse loads and remove dead stores, across calls too")
def optimize_memory(root: Operation, context: PassContext) -> None:
    calls = summarise(context.analyses.call_graph(root).targets, context.analyses.symbols)

    def run(scope: Operation, inner: PassContext) -> None:
        cse(scope, inner, calls)
        remove_dead_stores(scope, inner, calls)

    Pass("optimize-memory", "", run, True, {}).run(root, context)
