"""Removing the private functions that no other code can come to call."""

from __future__ import annotations

from dfa.ir import Operation
from dfa.passes import PassContext, module_pass


@module_pass(
    "remove-unused-functions", "Remove the private functions that nothing can reach", splits=True
)
def remove_unused_functions(root: Operation, context: PassContext) -> None:
    order = context.call_graph(root).order
    pending = [each for each in order if not each.closed]
    used = set(pending)
    while pending:
        for callee in pending.pop().callees:
            if callee not in used:
                used.add(callee)
                pending.append(callee)
    # Those that call each other must go at once.
    unused = [procedure.op for procedure in order if procedure not in used]
    if unused and context.rewriter.allow(unused[0], "erased the unused functions"):
        for op in unused:
            context.rewriter.remark(op, "nothing can call this function")
            op.erase()
