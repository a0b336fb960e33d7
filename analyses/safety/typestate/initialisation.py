"""Which parts of a new object have been written, on each path."""

from __future__ import annotations

from typing import Final

from dfa.analyses.relations import Formula, roots_of
from dfa.analyses.safety.bounds.spans import Bounds
from dfa.analyses.safety.cycles import Cycles
from dfa.analyses.safety.heap import freed_positions, is_unwritten
from dfa.analyses.safety.program import AnalyzedFunction, AnalyzedProgram, Notes
from dfa.analyses.safety.typestate.automaton import Automaton, Transition
from dfa.analyses.safety.typestate.overlap import Overlap
from dfa.analyses.safety.typestate.simulation import Simulation
from dfa.analyses.safety.typestate.uses import AddressUses, Usage
from dfa.analyses.safety.witnesses.boundaries import Boundaries
from dfa.graph import Edge, Node
from dfa.interfaces import (
    LOAD,
    MARK,
    PARALLEL,
    POISON,
    READS,
    UNDEF,
    And,
    Indexes,
    behavior,
    declaration,
)
from dfa.ir import Operation, ShapedType, Value

_UNWRITTEN: Final = "unwritten"
_NOTHING: Final[frozenset[Operation]] = frozenset()
_MOST_WRITES: Final = 32
_MOST_PAIRS: Final = 256
_ALLOCATED: Final = "it is allocated here"


class _Initialisation(Automaton):
    """A state is the set of the writes so far. A path ends at one that may be to any part."""

    def starts_worst(self) -> bool:
        return True

    def roots(self, function: AnalyzedFunction) -> list[tuple[Value, object, str]]:
        made = [op.results[0] for op in function.ops if _starts_unwritten(function, op)]
        return [(each, _NOTHING, _ALLOCATED) for each in made]

    def entering(self, state: object) -> object:
        return None if state else state

    def returning(self, function: AnalyzedFunction, op: Operation, state: object) -> Transition:
        """A caller cannot tell which parts its callee's writes were to."""
        return Transition(None if state else state)

    def use(
        self, function: AnalyzedFunction, root: Value, op: Operation, position: int, state: object
    ) -> Transition:
        assert isinstance(state, frozenset)
        known, overlap = behavior(op), function.derived(Overlap)
        if known.kind == MARK:
            return Transition(state)
        unwritten = _needs_contents(op, position) and not any(
            overlap.may_meet(root, op, write) for write in state
        )
        fault = _UNWRITTEN if unwritten else ""
        if _only_reads(op, position):
            return Transition(state, fault)
        placed = position in known.writes and overlap.is_partial(root, op)
        going_on = placed and len(state) < _MOST_WRITES and not freed_positions(function, op)
        return Transition(state | {op} if going_on else None, fault)

    def along(self, function: AnalyzedFunction, root: Value, edge: Edge, state: object) -> object:
        """A loop that writes an array's elements is taken to write all that it can: which of its
        iterations do, and whether there are any, is seldom the program's own choice."""
        assert isinstance(state, frozenset)
        ends, completed = function.graph.ends, function.graph.derived(Cycles).completed_by(edge)
        if not completed and not _passes_parallel_loop(edge):
            return state
        usage, overlap = function.derived(AddressUses).of(root), function.derived(Overlap)
        if overlap.is_scalar(root):
            chosen = _run_by_loop(function, usage, edge)
            return None if any(_may_write(function, op, root) for op in chosen) else state
        for head in [each for each in completed if each > usage.home]:
            nodes = [node for node in usage.ops if head <= node.index <= ends[head]]
            writes = [op for n in nodes for op in usage.ops[n] if _may_write(function, op, root)]
            if usage.is_merged or len(writes) > _MOST_WRITES:
                return None
            if not all(overlap.is_partial(root, op) for op in writes):
                return None
            state = state.union(writes)
        return state


def unwritten_reads(function: AnalyzedFunction) -> list[tuple[Operation, Notes]]:
    """Returns each read of uninitialised memory, with the path to it.

    It covers the objects that the function allocates or gets from a call.
    """
    faults = function.program.derived(_simulation).faults[function]
    found = [(each.op, each.notes) for each in faults]
    for op in function.ops:
        if _starts_unwritten(function, op) and not function.derived(Overlap).is_scalar(
            op.results[0]
        ):
            found += _beyond_the_writes(function, op)
    return found


def _simulation(program: AnalyzedProgram) -> Simulation:
    return Simulation(program, _Initialisation())


def _beyond_the_writes(
    function: AnalyzedFunction, maker: Operation
) -> list[tuple[Operation, Notes]]:
    """The reads in a loop's first or last iteration of an element that no op ever writes."""
    root, overlap = maker.results[0], function.derived(Overlap)
    usage = function.derived(AddressUses).of(root)
    ops = [op for some in usage.ops.values() for op in some]
    writes = [op for op in ops if _may_write(function, op, root)]
    found: list[tuple[Operation, Notes]] = []
    if usage.is_merged or usage.is_hidden or len(ops) * len(writes) > _MOST_PAIRS:
        return found
    for read in ops if writes and all(overlap.is_partial(root, op) for op in writes) else []:
        box = overlap.box(root, read, READS)
        if not box or not function.runs(read) or not _needs_contents(read, behavior(read).reads[0]):
            continue
        groups = Boundaries(function, function.graph.node_of(read), [], [f for f, _ in box]).groups
        # What lies outside the object is for another check to report.
        spans = Bounds(function, read).spans
        inside: Formula = [end for s in spans for end in (s.first >= 0, s.last < s.size)]
        for boundary in [each for group in groups for each in group]:
            is_written = any(overlap.may_meet_if(root, read, w, boundary.formula) for w in writes)
            if not is_written and function.prover.is_possible(boundary.formula + inside, read):
                found.append((read, [(maker, _ALLOCATED), (boundary.op, boundary.note)]))
                break
    return found


def _run_by_loop(function: AnalyzedFunction, usage: Usage, edge: Edge) -> list[Operation]:
    """The uses that a loop is taken to have run once an edge leaves it, whatever the path did."""
    cycles = function.graph.derived(Cycles)
    left = cycles.left_by(edge)
    nodes = [node for node in usage.ops if left and left[0] in cycles.around(node)]
    found = [op for node in nodes if _runs_once(function, node) for op in usage.ops[node]]
    if _passes_parallel_loop(edge):
        found += [op for ops in usage.ops.values() for op in ops if edge.op.contains(op)]
    return found


def _passes_parallel_loop(edge: Edge) -> bool:
    """Such an edge says nothing of the trips, so it is there even if the loop is sure to run."""
    return behavior(edge.op).execution == PARALLEL and edge.target.block is edge.op.parent


def _runs_once(function: AnalyzedFunction, node: Node) -> bool:
    """Whether a test of a counter picks one iteration for a node, which a path may have missed."""
    loop, paths = function.prover.loop_around(node), function.prover.theory(node).paths
    guard = paths.guard(node)
    parts = [] if guard is None else paths.on_edge(guard)
    roots = roots_of([part[0] for part in parts if isinstance(part, tuple) and part[1]])
    return loop is not None and any(each.value in loop.inductions for each in roots)


def _starts_unwritten(function: AnalyzedFunction, op: Operation) -> bool:
    declared = behavior(op).allocation
    if declared is None:
        return is_unwritten(function, op)
    return declared.initial in (POISON, UNDEF) and not declared.is_shared(op)


def _only_reads(op: Operation, position: int) -> bool:
    known = behavior(op)
    return position in known.reads and position not in known.writes and position not in known.keeps


def _may_write(function: AnalyzedFunction, op: Operation, root: Value) -> bool:
    """Whether an op may write an object, or let other code do so."""
    own = [at for at, each in enumerate(op.operands) if function.memory.base(each) is root]
    harmless = behavior(op).kind == MARK or bool(freed_positions(function, op))
    return not harmless and not all(_only_reads(op, at) for at in own)


def _needs_contents(op: Operation, position: int) -> bool:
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
