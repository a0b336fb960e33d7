"""Dependences as an analysis: for `dfa analyze`, for `facts_of`, and for the checks."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Final

from dfa.analyses.dependences.function import FunctionDependences
from dfa.analyses.dependences.references import Level, Reference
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
_MOST_SHOWN: Final = 8
"""Text names only so many dependences of an access, since there may be one for every pair."""


class Dependences(DenseForward[Any]):
    """The dependence queries as an analysis. Use `dependences_of` on its results.

    A fact is a loop's first block or the latest access, and stands for everything that is known
    about that. The analysis claims this: if two accesses in a nest touch the same byte and one
    writes it, then their iterations fit a vector of the dependence between them.
    """

    summary = "The dependences between accesses in loops, and the loops that are parallel"
    lattice = FlatLattice()
    summarises = True
    monotone = False
    reachability = None

    def prepare(self, graphs: list[FlowGraph]) -> None:
        self._functions: dict[FlowGraph, FunctionDependences] = {}
        self._incoming: dict[tuple[Operation, int | None], list[Dependence]] = {}
        self._sources: dict[tuple[Level, int | None], dict[Reference, list[Reference]]] = {}

    def function(self, op: Operation) -> FunctionDependences:
        """Returns the `FunctionDependences` of the function that contains an op."""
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

    def _own(self, op: Operation) -> list[Reference]:
        """An op's own accesses, if it is in a loop."""
        return [each for each in self.function(op).references(op) if each.op is op and each.levels]

    def incoming(self, op: Operation, most: int | None = None) -> list[Dependence]:
        """Returns an op's dependences on the accesses in its nest, up to `most` for each."""
        if (op, most) not in self._incoming:
            function, found = self.function(op), list[Dependence]()
            for sink in self._own(op):
                key = (sink.levels[0], most)
                if key not in self._sources:
                    self._sources[key] = function.sources(sink.levels[0], most)
                found += [function.between(source, sink) for source in self._sources[key][sink]]
            self._incoming[op, most] = [each for each in found if each]
        return self._incoming[op, most]

    def _loop(self, fact: object) -> tuple[FunctionDependences, Loop] | None:
        """The loop that starts with a block."""
        if not isinstance(fact, Block) or fact.first is None:
            return None
        function = self.function(fact.first)
        loop = function.prover.loop_around(fact.first)
        return (function, loop) if loop is not None and loop.head.block is fact else None

    def to_json(self, fact: Any, name: Namer) -> object:
        if isinstance(fact, Operation):
            return [_record(each) for each in self.incoming(fact)]
        found = self._loop(fact)
        if found is None:
            return None
        function, loop = found
        obstacle = function.obstacle(loop)
        reductions = {name(each.value): each.primitive.name for each in function.reductions(loop)}
        return {"parallel": not obstacle, "obstacle": obstacle or None, "reductions": reductions}

    def show(self, fact: Any, name: Namer) -> str:
        if isinstance(fact, Operation):
            known = self.incoming(fact, _MOST_SHOWN + 1)
            parts = [
                f"{each.kind} from {place_of(each.source)} at {each.spelled_vectors()}"
                for each in known[:_MOST_SHOWN]
            ]
            parts += ["and more"] * (len(known) > _MOST_SHOWN)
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
        """Gives each dependence of an access, and why it has none on the other accesses."""
        op = place if isinstance(place, Operation) else place.op
        if op is None or op.regions:
            return None
        steps = [Step(0, None, op, op, f"for '{op.name}'")]
        function = self.function(op)
        for sink in self._own(op):
            for source in function.references(sink.levels[0]):
                each = function.between(source, sink)
                verdict = f"{each.kind} at {each.spelled_vectors()}" if each else "independent"
                steps.append(Step(1, None, source.op, verdict, each.reason))
        return steps

    def holds(self, fact: Any, history: History) -> bool:
        if not isinstance(fact, Operation) or history.latest_op is not fact:
            return True
        own, incoming = self._own(fact), self.incoming(fact)
        for target, done in history.latest_accesses() if own else []:
            for past in history.overlapping(target, done):
                candidates = [each for each in incoming if each.source.op is past.latest_op]
                if not any(_fits(each, past, history) for each in candidates):
                    nest = self.function(fact).references(own[0].levels[0])
                    if any(each.op is past.latest_op for each in nest):
                        return False
        return True


def dependences_of(facts: Facts[Any], op: Operation) -> FunctionDependences:
    """Given the results of `Dependences`, returns the queries for the op's function."""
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
