"""Dependences as an analysis: for `dfa analyze`, for `facts_of`, and for the checks."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Final

from dfa.analyses.dependences.function import FunctionDependences
from dfa.analyses.dependences.references import Reference
from dfa.analyses.dependences.vectors import Dependence, place_of
from dfa.analyses.memory import Memory, memory_of
from dfa.analyses.relations import Loop, Relations
from dfa.graph import Edge, FlowGraph, Node
from dfa.interfaces import FREES, OBSERVABLE, READS, WRITES, behavior
from dfa.ir import Block, Operation, Value, integer_width, signed
from dfa.lattices import FlatLattice
from dfa.solver import DenseForward, Facts, Namer, Step, rule

if TYPE_CHECKING:
    from dfa.interpreter import History

_EFFECTS: Final = READS | WRITES | FREES | OBSERVABLE


class Dependences(DenseForward[Any]):
    """A fact is a loop's first block or its latest access, and stands for all known of that.

    If an access touches a byte that an earlier one in the same nest touched, and either writes,
    then a dependence between them has a vector that the two iterations fit.
    """

    summary = "The dependences between accesses in loops, and the loops that are parallel"
    lattice = FlatLattice()
    summarises = True
    monotone = False
    reachability = None

    def prepare(self, graphs: list[FlowGraph]) -> None:
        self._functions: dict[FlowGraph, FunctionDependences] = {}
        self._incoming: dict[Operation, list[Dependence]] = {}

    def function(self, op: Operation) -> FunctionDependences:
        graph = self.solver.program.graph_of(op.parent)
        if graph not in self._functions:
            memory = memory_of(self.facts_of(Memory), op)
            prover = self.facts_of(Relations).prover(op)  # type: ignore[attr-defined]
            self._functions[graph] = FunctionDependences(memory, prover)
        return self._functions[graph]

    def boundary(self, graph: FlowGraph) -> str:
        return ""

    def along(self, edge: Edge, fact: object) -> Block | str:
        head = edge.target
        return head.block if head.after is None and head.graph.ends[head.index] >= 0 else ""

    def relevant(self, node: Node) -> list[Operation]:
        ops = [op for op in node.ops if behavior(op).effects & _EFFECTS and not op.regions]
        references = self.function(ops[0]).references if ops else None
        return [op for op in ops if references and any(each.levels for each in references(op))]

    @rule(Operation)
    def last(self, op: Operation, before: object) -> Operation:
        return op

    def incoming(self, op: Operation) -> list[Dependence]:
        """From each access in the op's nest to each of its own, independent ones too."""
        if op not in self._incoming:
            function = self.function(op)
            sinks = [each for each in function.references(op) if each.op is op and each.levels]
            loops = [level.loop for level in sinks[0].levels if level.loop] if sinks else []
            sources = function.references(loops[0]) if loops else []
            self._incoming[op] = [function.between(a, b) for b in sinks for a in sources]
        return self._incoming[op]

    def _loop(self, fact: object) -> tuple[FunctionDependences, Loop] | None:
        """The loop that starts with a block."""
        if not isinstance(fact, Block) or fact.first is None:
            return None
        function = self.function(fact.first)
        loop = function.prover.loop_around(fact.first)
        return (function, loop) if loop is not None and loop.head.block is fact else None

    def to_json(self, fact: Any, name: Namer) -> object:
        if isinstance(fact, Operation):
            return [_record(each) for each in self.incoming(fact) if each]
        found = self._loop(fact)
        if found is None:
            return None
        function, loop = found
        obstacle = function.obstacle(loop)
        reductions = {name(each.value): each.primitive.name for each in function.reductions(loop)}
        return {"parallel": not obstacle, "obstacle": obstacle or None, "reductions": reductions}

    def show(self, fact: Any, name: Namer) -> str:
        if isinstance(fact, Operation):
            parts = [
                f"{each.kind} from {place_of(each.source)} at {each.spelled_vectors()}"
                for each in self.incoming(fact)
                if each
            ]
            return "; ".join(parts) or "no dependence"
        found = self._loop(fact)
        if found is None:
            return fact if isinstance(fact, str) else ""
        function, loop = found
        obstacle = function.obstacle(loop)
        parts = [f"sequential, since {obstacle}" if obstacle else "parallel"]
        parts += [
            f"{name(r.value)} reduces by {r.primitive.name}" for r in function.reductions(loop)
        ]
        return "; ".join(parts)

    def explain(self, place: Operation | Value) -> list[Step] | None:
        """Each dependence of an access, and why it has none on the others."""
        op = place if isinstance(place, Operation) else place.op
        if op is None or op.regions:
            return None
        steps = [Step(0, None, op, op, f"for '{op.name}'")]
        for each in self.incoming(op):
            verdict = f"{each.kind} at {each.spelled_vectors()}" if each else "independent"
            steps.append(Step(1, None, each.source.op, verdict, each.reason))
        return steps

    def holds(self, fact: Any, history: History) -> bool:
        if not isinstance(fact, Operation) or history.latest_op is not fact:
            return True
        incoming = self.incoming(fact)
        for target, done in history.latest_accesses() if incoming else []:
            for past in history.overlapping(target, done):
                candidates = [each for each in incoming if each.source.op is past.latest_op]
                if candidates and not any(_fits(each, past, history) for each in candidates):
                    return False
        return True


def dependences_of(facts: Facts[Any], op: Operation) -> FunctionDependences:
    """The questions for the function that an op is in, from the results of `Dependences`."""
    analysis: Dependences = facts.analysis_at(op.parent)
    return analysis.function(op)


def _record(found: Dependence) -> dict[str, object]:
    vectors = [
        [{"direction": each.direction, "low": each.low, "high": each.high} for each in vector]
        for vector in found.vectors
    ]
    source = place_of(found.source)
    return {"kind": found.kind, "source": source, "vectors": vectors, "reason": found.reason}


def _counters(reference: Reference, history: History) -> list[int | None]:
    found: list[int | None] = []
    for level in reference.levels:
        bits = None if level.variable is None else history[level.variable]
        if level.variable is None or level.loop is None or not isinstance(bits, int):
            found.append(None)
        elif level.loop.inductions[level.variable].unsigned:
            found.append(bits)
        else:
            found.append(signed(bits, integer_width(level.variable.type)))
    return found


def _fits(found: Dependence, past: History, now: History) -> bool:
    """The interpreter may run a parallel loop in any order, so its levels are not compared."""
    ends = zip(_counters(found.source, past), _counters(found.sink, now), strict=False)
    gaps = [None if a is None or b is None else b - a for a, b in ends][: len(found.levels)]
    for level in found.levels:
        if any(edge.foreign for edge in level.head.incoming) and gaps[level.depth]:
            return True
    return any(
        all(gap is None or gap in vector[at] for at, gap in enumerate(gaps))
        for vector in found.vectors
    )
