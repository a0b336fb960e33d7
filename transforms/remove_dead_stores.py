"""Removing the writes that nothing can read, and the objects that are only written."""

from __future__ import annotations

from dfa.analyses.memory import Calls, FunctionMemory, dead_writes, is_allocated
from dfa.graph import is_in_order
from dfa.interfaces import DESCRIBE, FREES, MARK, READS, TRAPS, VIEW, WRITES, behavior
from dfa.ir import Operation, Use, Value
from dfa.passes import PassContext, scope_pass
from dfa.transforms.mem2reg.variables import erase_object


@scope_pass("remove-dead-stores", "Remove the stores that no path reads")
def remove_dead_stores(scope: Operation, context: PassContext) -> None:
    if is_in_order(scope):
        graph = context.analyses.graph(scope)
        erase_dead_stores(FunctionMemory(graph, Calls(context.analyses.symbols)), context)


def erase_dead_stores(memory: FunctionMemory, context: PassContext) -> None:
    """A write that goes may have been all that let an address escape, so there may be more."""
    again = True
    while again:
        memory = memory.current(context.analyses)
        graph = memory.graph
        made = [op.results[0] for node in graph.nodes for op in node.ops if behavior(op).allocation]
        dead = dead_writes(memory, context.analyses)
        again = _erase_unread(made, memory, context)
        for op in dead:
            stored = _other_bases(op, memory)
            if op.parent is not None and context.rewriter.erase(op, "erased a dead store"):
                again = again or bool(stored)


def _other_bases(op: Operation, memory: FunctionMemory) -> list[Value]:
    """The new objects whose addresses a write stores or copies from."""
    known = behavior(op)
    others = (
        [] if op.parent is None else [each for each in op.uses if each.index not in known.writes]
    )
    return [base for each in others if is_allocated(base := memory.base(each.value))]


def _erase_unread(pending: list[Value], memory: FunctionMemory, context: PassContext) -> bool:
    """Says whether an object that stays has lost a use."""
    freed: set[Value] = set()
    pending.reverse()
    while pending:
        address = pending.pop()
        op = address.op
        if op is None or op.parent is None or len(op.results) > 1 or not behavior(op).removable:
            continue
        found = memory.trace(address)
        if found.are_confined and all(map(_only_writes, found.uses)):
            users = list(dict.fromkeys([use.op for use in found.uses]))
            if context.rewriter.allow(op, "erased an object that is never read"):
                others = [base for user in users for base in _other_bases(user, memory)]
                erase_object([op, *users])
                freed.update(others)
                pending += others
    return any(each.op is not None and each.op.parent is not None for each in freed)


def _only_writes(use: Use) -> bool:
    """Whether the op can go with the object that this operand points into."""
    op, known = use.op, behavior(use.op)
    if known.kind == VIEW:
        return all(result.first_use is None for result in op.results[1:])
    if known.kind == MARK or known.kind == DESCRIBE:
        users = [each.op for result in op.results for each in result.uses]
        return all(user.operands[behavior(user).address] is use.value for user in users)
    plain = known.removable or not known.effects & ~(READS | WRITES | FREES | TRAPS)
    alone = plain and not op.is_used and not op.regions and not op.shape.may_terminate
    return alone and known.writes + known.frees == [use.index] and use.index not in known.reads
