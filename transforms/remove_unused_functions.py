"""Removing the private functions that no other code can come to call."""

from __future__ import annotations

from dfa.graph import CallGraph
from dfa.ir import Operation, Rewriter
from dfa.passes import PassContext, module_pass


@module_pass(
    "remove-unused-functions", "Remove the private functions that nothing can reach", splits=True
)
def remove_unused_functions(root: Operation, context: PassContext) -> None:
    erase_unused(context.call_graph(root), context.rewriter)


def erase_unused(calls: CallGraph, rewriter: Rewriter) -> None:
    order = calls.order
    pending = [each for each in order if not each.closed]
    used = set(pending)
    while pending:
        for callee in pending.pop().callees:
            if callee not in used:
                used.add(callee)
                pending.append(callee)
    erase_symbols([each.op for each in order if each not in used], rewriter, "function", "can call")


def erase_symbols(unused: list[Operation], rewriter: Rewriter, kind: str, verb: str) -> None:
    """It is one rewrite, since those that name each other must go at once."""
    if unused and rewriter.allow(unused[0], f"erased the unused {kind}s"):
        for op in unused:
            rewriter.remark(op, f"nothing {verb} this {kind}")
            op.erase()
