"""Which parts of a new object have been written, on each path."""

from __future__ import annotations

from typing import Final

from dfa.analyses.lint.branches import Branches
from dfa.analyses.lint.heap import freed_positions, is_unwritten
from dfa.analyses.lint.overlap import Overlap
from dfa.analyses.lint.program import Function
from dfa.analyses.lint.protocol import Effect, Protocol
from dfa.analyses.lint.uses import Uses
from dfa.analyses.relations import roots_of
from dfa.graph import Edge, Node
from dfa.interfaces import LOAD, MARK, PARALLEL, POISON, UNDEF, And, Indexes, behavior, declaration
from dfa.ir import Operation, ShapedType, Value

UNWRITTEN: Final = "unwritten"
_NOTHING: Final[frozenset[Operation]] = frozenset()
_MOST_WRITES: Final = 32


class Contents(Protocol):
    """A status is the set of the writes so far. A path ends at one that may be to any part."""

    def roots(self, function: Function) -> list[tuple[Value, object, str]]:
        made = [op.results[0] for op in function.ops if starts_unwritten(function, op)]
        return [(each, _NOTHING, "it is allocated here") for each in made]

    def entering(self, status: object) -> object:
        return None if status else status

    def use(
        self, function: Function, root: Value, op: Operation, position: int, status: object
    ) -> Effect:
        assert isinstance(status, frozenset)
        known, overlap = behavior(op), function.derived(Overlap)
        if known.kind == MARK:
            return Effect(status)
        unwritten = needs_contents(op, position) and not any(
            overlap.may_meet(root, op, write) for write in status
        )
        fault = UNWRITTEN if unwritten else ""
        if only_reads(op, position):
            return Effect(status, fault)
        placed = position in known.writes and overlap.is_partial(root, op)
        going_on = placed and len(status) < _MOST_WRITES and not freed_positions(function, op)
        return Effect(status | {op} if going_on else None, fault)

    def along(self, function: Function, root: Value, edge: Edge, status: object) -> object:
        """A loop that writes an array's elements is taken to write all that it can: which of its
        iterations do, and whether there are any, is seldom the program's own choice."""
        assert isinstance(status, frozenset)
        graph, branches, overlap = (
            function.graph,
            function.derived(Branches),
            function.derived(Overlap),
        )
        usage, source, target = function.derived(Uses).of(root), edge.source, edge.target.index
        heads = [*branches.cycles(source), *[each.target.index for each in source.outgoing]]
        if overlap.is_scalar(root):
            ends = [head for head in branches.cycles(source) if target > graph.ends[head]]
            nodes = [node for node in usage.ops if ends and ends[0] in branches.cycles(node)]
            chosen = [op for node in nodes if _runs_once(function, node) for op in usage.ops[node]]
            if _passes_parallel_loop(edge):
                chosen += [op for ops in usage.ops.values() for op in ops if edge.op.contains(op)]
            return None if any(may_write(function, op, root) for op in chosen) else status
        for head in heads:
            end = graph.ends[head]
            if (
                head > usage.home
                and end >= 0
                and (target > end or (target == head and edge.goes_back))
            ):
                if usage.is_merged:
                    return None
                ops = [
                    op
                    for node, some in usage.ops.items()
                    if head <= node.index <= end
                    for op in some
                ]
                writes = [op for op in ops if may_write(function, op, root)]
                if len(writes) > _MOST_WRITES or not all(
                    overlap.is_partial(root, op) for op in writes
                ):
                    return None
                status = status.union(writes)
        return status


def _passes_parallel_loop(edge: Edge) -> bool:
    """Such an edge says nothing of the trips, so it is there even if the loop is sure to run."""
    return behavior(edge.op).execution == PARALLEL and edge.target.block is edge.op.parent


def _runs_once(function: Function, node: Node) -> bool:
    """Whether a test of a counter picks one iteration for a node, which a path may have missed."""
    loop, paths = function.prover.loop_around(node), function.prover.theory(node).paths
    guard = paths.guard(node)
    parts = [] if guard is None else paths.on_edge(guard)
    roots = roots_of([part[0] for part in parts if isinstance(part, tuple) and part[1]])
    return loop is not None and any(each.value in loop.inductions for each in roots)


def starts_unwritten(function: Function, op: Operation) -> bool:
    declared = behavior(op).allocation
    if declared is None:
        return is_unwritten(function, op)
    return declared.initial in (POISON, UNDEF) and not declared.is_shared(op)


def only_reads(op: Operation, position: int) -> bool:
    known = behavior(op)
    return position in known.reads and position not in known.writes and position not in known.keeps


def may_write(function: Function, op: Operation, root: Value) -> bool:
    """Whether an op may write an object, or let other code do so."""
    own = [at for at, each in enumerate(op.operands) if function.memory.base(each) is root]
    harmless = behavior(op).kind == MARK or bool(freed_positions(function, op))
    return not harmless and not all(only_reads(op, at) for at in own)


def needs_contents(op: Operation, position: int) -> bool:
    """Whether an op computes with what it reads. To copy bytes is harmless, and so are the loads
    that C makes to set a bit-field or for `(void) x`."""
    known = behavior(op)
    if position not in known.reads:
        return known.call is None and bool(op.results) and declaration(op, Indexes) is not None
    if op.regions and len(op.regions[0].entry.arguments) == len(op.operands):
        body = op.regions[0].entry
        return any(use.op is not body.last for use in body.arguments[position].uses)
    if known.kind == LOAD and not isinstance(op.operands[position].type, ShapedType):
        return not all(behavior(use.op).primitive is And for use in op.results[0].uses)
    return bool(op.results)
