"""The results of `Relations`: a prover for each function, and what it says of each value."""

from __future__ import annotations

from typing import Any

from dfa.analyses.relations.guards import Guard
from dfa.analyses.relations.invariants import Invariant
from dfa.analyses.relations.prover import Prover
from dfa.analyses.relations.statements import Statement
from dfa.analyses.relations.symbols import Formula, Symbol, not_all
from dfa.graph import NEGATED, FlowGraph
from dfa.interfaces import behavior
from dfa.ir import Operation, Value
from dfa.lattices import TOP
from dfa.solver import SparseFacts, Step


def statement(prover: Prover, value: Value) -> object:
    """What is worth saying of a value where it is defined, or top."""
    theory = prover.theory(prover.node_of(value))
    paths, op = theory.paths, value.op
    if not paths.width(value) or (op is not None and behavior(op).constant is not None):
        return TOP
    outcome = None if op is None else prover.outcome(op)
    if outcome is not None:
        return Statement(value, outcome, [])
    form = prover.form(value)
    own = form.sole
    if not isinstance(own, Symbol) or own.value is not value:
        return Statement(value, form, [])
    known = theory.intrinsic(own) if paths.width(value) > 1 else []
    formula: Formula = [part for premise in known for part in premise.formula]
    found = Statement(value, None, formula)
    return found if found.formula else TOP


class RelationFacts(SparseFacts[Any]):
    """The results of `Relations`. Use `prover(place)` to ask your own questions.

    `facts[value]` is a `Statement` about the value, or top.
    """

    def prover(self, place: Operation | Value) -> Prover:
        """Returns the prover of the function that contains an op or a value."""
        block = place.block if isinstance(place, Value) else place.parent
        found: Prover = self.analysis_at(block).prover(self.graph_of(block))
        return found

    def __getitem__(self, value: Value) -> Any:
        return self.analysis_at(value.block).present(TOP, value)

    def known(self, graph: FlowGraph) -> list[tuple[Value, Any]]:
        values: list[Value] = []
        for node in graph.nodes:
            values += node.block.arguments if node.after is None else []
            values += [result for op in node.ops for result in op.results]
        facts = [(value, self[value]) for value in values]
        return [(value, fact) for value, fact in facts if fact is not TOP]

    def why(self, value: Value) -> list[Step]:
        """Returns the conditions, definitions and invariants that the fact's proof needs."""
        prover, fact = self.prover(value), self[value]
        node, op = prover.node_of(value), value.op
        paths = prover.theory(node).paths
        place = op or node.owner or node.first or prover.graph.scope
        if not isinstance(fact, Statement):
            return [Step(0, value, place, fact, "no relation is known")]
        impossible: Formula = []
        if isinstance(fact.equal, bool) and op is not None:
            predicate = NEGATED[behavior(op).predicate] if fact.equal else behavior(op).predicate
            impossible = paths.compared(predicate, op.operands[0], op.operands[1])
        elif fact.equal is not None:
            impossible = not_all([paths.read(value).equals(fact.equal)])
        premises = prover.reasons(impossible, node) if impossible else []
        steps = [Step(0, value, place, fact, "proved" if premises else "by its definition")]
        for premise in premises:
            source, said = premise.source, Statement(None, None, premise.formula)
            if isinstance(source, Guard):
                reason = f"on the way from '{source.op.name}'"
                steps.append(Step(1, None, source.op, said, reason))
            elif isinstance(source, Invariant):
                reason = "an invariant of the loop"
                steps.append(Step(1, None, source.loop.entries[0].op, said, reason))
            elif isinstance(source, Symbol) and source.value is not None and said.formula:
                maker = source.value.op or prover.node_of(source.value).owner or place
                steps.append(Step(1, None, maker, said, "by definition"))
        return steps
