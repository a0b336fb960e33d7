"""The passes on loads and stores, with a summary of what each function may do to memory."""

from __future__ import annotations

from dfa.analyses.memory import FunctionMemory, summarise
from dfa.analyses.memory.cells import Cells
from dfa.graph import is_in_order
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
from dfa.passes import Pass, PassContext, module_pass
from dfa.transforms.cse import cse
from dfa.transforms.remove_dead_stores import remove_dead_stores


@module_pass("optimize-memory", "Reuse addresses and loads and remove dead stores, across calls")
def optimize_memory(root: Operation, context: PassContext) -> None:
    calls = summarise(context.analyses.call_graph(root).targets, context.analyses.symbols)

    def run(scope: Operation, inner: PassContext) -> None:
        if is_in_order(scope):
            cse(scope, inner, calls)
            _forward_past_other_cells(
                FunctionMemory(inner.analyses.graph(scope), calls), inner.rewriter
            )
            remove_dead_stores(scope, inner, calls)
            graph = inner.analyses.graph(scope)
            nodes = graph.nodes[: graph.reachable]
            values = [each for node in nodes if node.after is None for each in node.inputs]
            values += [each for node in nodes for op in node.ops for each in op.results]
            for value in values:
                _share_offsets(value, inner.rewriter)

    Pass("optimize-memory", "", run, True, {}).run(root, context)


def _forward_past_other_cells(memory: FunctionMemory, rewriter: Rewriter) -> None:
    """Reuses what a cell holds where only a proof shows that the writes in between miss it."""
    graph, dominators = memory.graph, memory.graph.dominators
    cells: Cells | None = None
    earlier: dict[object, list[tuple[int, Operation]]] = {}
    sources: dict[Operation, Operation] = {}
    for node in [graph.nodes[index] for index in dominators.preorder]:
        for op in node.ops:
            known = behavior(op)
            if known.kind not in (LOAD, STORE) or known.effects & ANYWHERE:
                continue
            stack = earlier.setdefault(
                (node.sequential_root, memory.extent(op, known.address).key), []
            )
            while stack and not dominators.dominates(stack[-1][0], node.index):
                stack.pop()
            if stack and known.kind == LOAD and known.removable and _sees(op, stack[-1][1]):
                cells = cells or Cells(memory)
                if cells.is_unchanged(stack[-1][1], op):
                    sources[op] = stack[-1][1]
                    continue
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
    if block is None or pointer.op is block.last or not isinstance(pointer.type, PointerLike):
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
