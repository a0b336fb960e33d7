"""The prover as an analysis, for rules, reports and checks."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from dfa.analyses.integers import RangesAndBits
from dfa.analyses.relations.prover import Prover
from dfa.analyses.relations.results import RelationFacts, statement
from dfa.analyses.relations.statements import Statement
from dfa.graph import FlowGraph
from dfa.ir import Value
from dfa.lattices import FlatLattice
from dfa.solver import Namer, SparseForward

if TYPE_CHECKING:
    from dfa.interpreter import History


class Relations(SparseForward[Any]):
    """The prover as an analysis. Its results are `RelationFacts`.

    A fact is a `Statement` that holds where its value is defined, unless the value is poison.
    Everything is computed on demand, so a client pays only for its own queries.
    """

    summary = "Linear relations between integers, and the comparisons that they decide"
    lattice = FlatLattice[Any]()
    facts_class = RelationFacts
    interprocedural = False
    reachability = None

    def prepare(self, graphs: list[FlowGraph]) -> None:
        self._provers: dict[FlowGraph, Prover] = {}
        self._statements: dict[Value, object] = {}

    def prover(self, graph: FlowGraph) -> Prover:
        """Returns the prover of the function with this graph."""
        if graph not in self._provers:
            self._provers[graph] = Prover(graph, self.facts_of(RangesAndBits))
        return self._provers[graph]

    def present(self, fact: Any, value: Value) -> Any:
        if value not in self._statements:
            prover = self.prover(self.solver.program.graph_of(value.block))
            self._statements[value] = statement(prover, value)
        return self._statements[value]

    def show(self, fact: Any, name: Namer) -> str:
        if not isinstance(fact, Statement):
            return str(fact)
        text = ", ".join(fact.parts(name))
        return "{" + text + "}" if fact.equal is None else text

    def to_json(self, fact: Any, name: Namer) -> object:
        return fact.parts(name) if isinstance(fact, Statement) else str(fact)

    def holds_in(self, fact: Statement, value: object, history: History) -> bool:
        return not isinstance(value, int) or fact.is_met(value, history.__getitem__)
