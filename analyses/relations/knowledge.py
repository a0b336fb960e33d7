"""All that is known within one border, and the part of it that holds at one node."""

from __future__ import annotations

from dfa.analyses.relations.guards import Guards
from dfa.analyses.relations.invariants import Invariant, guesses, settle
from dfa.analyses.relations.loops import is_head
from dfa.analyses.relations.paths import Paths
from dfa.analyses.relations.refutation import Knowledge, Premise, Refutation
from dfa.analyses.relations.symbols import VALUE, Formula, Symbol, roots_of
from dfa.graph import Edge, Node
from dfa.ir import Value


class _UnsolvedError(Exception):
    """The proof for one loop has met an earlier loop, whose invariants are to be found first."""

    def __init__(self, head: Node) -> None:
        super().__init__()
        self.head = head


class Theory:
    """Each part is worked out when a question first needs it. No answer depends on their order."""

    def __init__(self, paths: Paths, nodes: list[Node]) -> None:
        self.paths = paths
        self._nodes = nodes
        self._guards: Guards | None = None
        self._definitions: dict[Symbol, list[Premise]] = {}
        self._invariants: dict[Node, dict[Value, list[Invariant]]] = {}
        self._guessed: dict[Value, list[Invariant]] = {}
        self._solving: Node | None = None

    @property
    def guards(self) -> Guards:
        if self._guards is None:
            self._guards = Guards(self.paths, self._nodes)
        return self._guards

    def intrinsic(self, symbol: Symbol, but_for: Node | None = None) -> list[Premise]:
        """What holds of a symbol wherever it is defined, but for the invariants of one head."""
        if symbol not in self._definitions:
            formula = symbol.definition() + self.paths.known_bits(symbol)
            self._definitions[symbol] = [Premise(symbol, formula)] if formula else []
        found, value = self._definitions[symbol], symbol.value
        if value is None or symbol.role != VALUE or symbol.define is None:
            return found
        if but_for is not None and but_for.index == symbol.home:
            return found
        invariants = [each for each in self.invariants(value) if each.formula]
        return found + [Premise(each, each.formula, roots_of(each.needs())) for each in invariants]

    def invariants(self, value: Value) -> list[Invariant]:
        """The proof for a loop may use earlier loops, but not those inside it or after it."""
        head, solving = self.paths.graph.node_fed(value), self._solving
        if head is None or head.border is not self.paths.border:
            return []
        if solving is not None and head.index >= solving.index:
            return self._guessed.get(value, [])
        if head not in self._invariants:
            if not is_head(head):
                self._invariants[head] = {}
            elif solving is not None:
                raise _UnsolvedError(head)
            else:
                self._solve(head)
        return self._invariants[head].get(value, [])

    def _solve(self, wanted: Node) -> None:
        pending = [wanted]
        while pending:
            self._solving = head = pending[-1]
            try:
                loop, by_value = self.paths.loops.at(head), dict[Value, list[Invariant]]()
                guessed = guesses(self.paths, loop, self._refutes)
                for each in guessed:
                    by_value.setdefault(each.value, []).append(each)
                self._guessed = by_value
                settle(loop, guessed, self._refutes)
                self._invariants[pending.pop()] = by_value
            except _UnsolvedError as unsolved:
                pending.append(unsolved.head)
            finally:
                self._solving, self._guessed = None, {}

    def _refutes(self, formula: Formula, edge: Edge) -> bool:
        if edge.source.index >= self.paths.graph.reachable:
            return True
        return Refutation(formula + self.paths.on_edge(edge), At(self, edge.source)).found


class At(Knowledge):
    """What is known at a node, but for the premises whose sources are `ignored`."""

    def __init__(self, theory: Theory, node: Node, but_for: Node | None = None) -> None:
        self.theory = theory
        self._but_for = but_for
        self.node = node
        self.ignored: set[object] = set()

    def about(self, symbol: Symbol) -> list[Premise]:
        guards = self.theory.guards.about(symbol, self.node)
        found = self.theory.intrinsic(symbol, self._but_for) + [
            Premise(each, [each.part]) for each in guards
        ]
        return [each for each in found if each.source not in self.ignored]
