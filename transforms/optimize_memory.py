"""The passes on loads and stores, with a summary of what each function may do to memory."""

from __future__ import annotations

from dfa.analyses.memory import Calls, FunctionMemory
from dfa.analyses.memory.calls import Effect
from dfa.analyses.memory.cells import Cells
from dfa.analyses.memory.summaries import effects_of, summary_of
from dfa.graph import BottomUp, is_in_order
from dfa.interfaces import (
    ANYWHERE,
    LOAD,
    STORE,
    PointerLike,
    Views,
    behavior,
    integer_of,
    moved_value,
)
from dfa.ir import Operation, Rewriter, Value
from dfa.passes import PassContext, module_pass
from dfa.transforms.cse import cse_across_calls
from dfa.transforms.remove_dead_stores import erase_dead_stores


@module_pass(
    "optimize-memory", "Reuse addresses and loads and remove dead stores, across calls", splits=True
)
def optimize_memory(root: Operation, context: PassContext) -> None:
    calls = summarise_calls(root, context)
    for scope in context.scopes(root):
        optimize_function(scope, context, calls)
        context.analyses.release(scope)


def summarise_calls(root: Operation, context: PassContext) -> Calls:
    """As `summarise`, in batches that do not depend on how the functions are shared out."""
    graph = context.call_graph(root)
    calls, schedule = Calls(context.analyses.symbols, graph.targets), BottomUp(graph)
    effects = {op: frozenset[Effect]() for op in schedule.called}
    for op in effects:
        calls.summaries[op] = summary_of(graph.scopes[op], effects[op])

    def evaluate(op: Operation) -> frozenset[Effect]:
        return effects_of(FunctionMemory(graph.scopes[op].graph, calls))

    while batch := schedule.take():
        for op, found in context.gather(root, evaluate, batch).items():
            if not found <= effects[op]:
                effects[op] |= found
                calls.summaries[op] = summary_of(graph.scopes[op], effects[op])
                schedule.changed(op)
    return calls


def optimize_function(scope: Operation, context: PassContext, calls: Calls) -> None:
    if not is_in_order(scope) or context.rewriter.exhausted:
        return
    memory = FunctionMemory(context.analyses.graph(scope), calls)
    cse_across_calls(memory, context)
    memory = memory.current(context.analyses)
    _forward_past_other_cells(memory, context.rewriter)
    erase_dead_stores(memory, context)
    graph = context.analyses.graph(scope)
    nodes = graph.nodes[: graph.reachable]
    values = [each for node in nodes if node.after is None for each in node.inputs]
    values += [each for node in nodes for op in node.ops for each in op.results]
    for value in values:
        _share_offsets(value, context.rewriter)


def _forward_past_other_cells(memory: FunctionMemory, rewriter: Rewriter) -> None:
    """Reuses what a cell holds where only a proof shows that the writes in between miss it."""
    graph, dominators = memory.graph, memory.graph.dominators
    cells = Cells(memory)
    earlier: dict[object, list[tuple[int, Operation]]] = {}
    sources: dict[Operation, Operation] = {}
    for node in [graph.nodes[index] for index in dominators.preorder]:
        for op in node.ops:
            known = behavior(op)
            plain = (known.kind == LOAD or known.kind == STORE) and not known.effects & ANYWHERE
            if not plain or not cells.has_neighbours(op):
                continue
            stack = earlier.setdefault((node.sequential_root, memory.key(op, known.address)), [])
            while stack and not dominators.dominates(stack[-1][0], node.index):
                stack.pop()
            repeats = stack and known.kind == LOAD and known.removable and _sees(op, stack[-1][1])
            if repeats and cells.is_unchanged(stack[-1][1], op):
                sources[op] = sources.get(stack[-1][1], stack[-1][1])
            stack.append((node.index, op))
    for load, source in sources.items():
        rewriter.replace(load, [moved_value(source)], "reused a cell that other writes miss")


def _sees(op: Operation, earlier: Operation) -> bool:
    """Whether the region of an op that dominates another has not yet ended there."""
    home, around = None if earlier.parent is None else earlier.parent.parent, op.parent
    while around is not None and around.parent is not home:
        around = None if around.parent_op is None else around.parent_op.parent
    return around is not None


def _share_offsets(pointer: Value, rewriter: Rewriter) -> None:
    """Equal constant offsets from a pointer, on different paths, become one in its own block.

    Such an op cannot trap, and costs nothing on the other paths: it folds into its accesses.
    """
    block = pointer.block
    if pointer.first_use is None or pointer.has_one_use or block is None:
        return
    if pointer.op is block.last or not isinstance(pointer.type, PointerLike):
        return
    equal: dict[object, list[Operation]] = {}
    for op in [use.op for use in pointer.uses]:
        later = (
            op.parent is not None and op.parent is not block and op.parent.parent is block.parent
        )
        if later and _is_constant_offset(op):
            equal.setdefault((op.shape, *op.operands), []).append(op)
    for kept, *others in equal.values():
        if others and rewriter.allow(kept, "shared an address"):
            kept.detach()
            block.insert(kept, block.last)
            for other in others:
                other.replace_with(kept.results)


def _is_constant_offset(op: Operation) -> bool:
    """Its constants are in an entry block, so they are there wherever its address is."""
    known = behavior(op)
    if not isinstance(known.access, Views) or known.access.offset is None or known.effects:
        return False
    others = [each for at, each in enumerate(op.operands) if at != known.address]
    return all(
        integer_of(each) is not None and each.block and each.block.is_entry for each in others
    )
