"""Removing the private functions and globals that nothing names."""

from __future__ import annotations

from dfa.interfaces import Global, behavior, is_private
from dfa.ir import SYMBOL_TABLE, Mentions, Operation, symbols_in
from dfa.passes import PassContext, module_pass
from dfa.transforms.remove_unused_functions import erase_symbols


@module_pass("symbol-dce", "Remove the private functions, declarations and globals that are unused")
def symbol_dce(root: Operation, context: PassContext) -> None:
    """Names are compared without their tables, so a symbol stays if any of its name is used."""
    unused: dict[str, list[Operation]] = {}
    for table in [op for op in _outside_functions(root) if op.shape.traits & SYMBOL_TABLE]:
        for name, op in symbols_in(table).items():
            if _is_discardable(op) and (table is not root or root.parent is None):
                unused.setdefault(name, []).append(op)
    candidates = {op for ops in unused.values() for op in ops}
    mentions, pending = Mentions(), [root]
    while pending:
        op = pending.pop()
        mentions.add_shape(op.shape)
        pending += [each for each in op.children if each not in candidates]
        while mentions.names:
            pending += unused.pop(mentions.names.pop(), [])
    dead = [op for ops in unused.values() for op in ops]
    erase_symbols(dead, context.rewriter, "symbol", "names")


def _outside_functions(root: Operation) -> list[Operation]:
    found = [root]
    for op in found:
        if behavior(op).function is None:
            found += op.children
    return found


def _is_discardable(op: Operation) -> bool:
    function = behavior(op).function
    if function is not None:
        return function.private(op.shape)
    return op.shape.definition.interface(Global) is not None and is_private(op.shape)
