"""All that is known within one border, and the part of it that holds at one node."""

from __future__ import annotations

from dfa.analyses.relations.guards import Guards
from dfa.analyses.relations.invariants import Invariant, guesses, settle
from dfa.analyses.relations.loops import is_head
from dfa.analyses.relations.paths import Paths
from dfa.analyses.relations.refutation import Knowledge, Premise, Refutation
from dfa.analyses.relations.symbols import ITERATION, VALUE, Formula, Symbol, roots_of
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
        self.spent = 0
        """The rows that have been solved so far."""
        self.allowance: int | None = None
        """The rows that may still be solved. With a limit, answers do depend on their order."""

    @property
    def guards(self) -> Guards:
        if self._guards is None:
            self._guards = Guards(self.paths, self._nodes)
        return self._guards

    def defining(self, symbol: Symbol) -> list[Premise]:
        if symbol not in self._definitions:
            formula = symbol.definition() + self.paths.known_bits(symbol)
            self._definitions[symbol] = [Premise(symbol, formula)] if formula else []
        return self._definitions[symbol]

    def head_of(self, symbol: Symbol) -> Node | None:
        """For an input of a loop's head, that head."""
        is_input = bool(symbol.near) and symbol.near[0].role == ITERATION
        value = symbol.value if is_input and symbol.role == VALUE else None
        return None if value is None else self.paths.graph.node_fed(value)

    def intrinsic(self, symbol: Symbol) -> list[Premise]:
        """What holds of a symbol wherever it is defined."""
        found, value = self.defining(symbol), symbol.value
        if value is None or self.head_of(symbol) is None:
            return found
        invariants = [each for each in self.invariants(value) if each.formula]
        return found + [Premise(each, each.formula, roots_of(each.needs())) for each in invariants]

    def refutes(self, goal: Formula, node: Node, but_for: Node | None = None) -> bool:
        """Whether a formula cannot hold at a node, without the invariants of one loop.

        Invariants are costly to find, and hold in a loop's first iteration too. So they cannot
        refute a formula that has a solution in the first iteration, as most formulas do.
        """
        if self.allowance is not None and self.allowance < 0:
            return False
        trial = _FirstIterations(self, node, but_for)
        if not Refutation(goal, trial).found:
            return False
        return not trial.assumed or Refutation(goal, At(self, node, but_for)).found

    def is_being_solved(self, head: Node) -> bool:
        return self._solving is not None and head.index >= self._solving.index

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
        return self.refutes(formula + self.paths.on_edge(edge), edge.source)


class At(Knowledge):
    """What is known at a node, but for the premises whose sources are `ignored`."""

    def __init__(self, theory: Theory, node: Node, but_for: Node | None = None) -> None:
        self.theory = theory
        self._but_for = but_for
        self.node = node
        self.ignored: set[object] = set()

    def about(self, symbol: Symbol) -> list[Premise]:
        head = self.theory.head_of(symbol)
        if head is None or head is self._but_for:
            found = self.theory.defining(symbol)
        else:
            found = self._input(symbol, head)
        guards = self.theory.guards.about(symbol, self.node)
        found = found + [Premise(each, [each.part]) for each in guards]
        return [each for each in found if each.source not in self.ignored]

    def spend(self, rows: int) -> bool:
        self.theory.spent += rows
        if self.theory.allowance is None:
            return True
        self.theory.allowance -= rows
        return self.theory.allowance >= 0

    def _input(self, symbol: Symbol, head: Node) -> list[Premise]:
        return self.theory.intrinsic(symbol)


class _FirstIterations(At):
    """In place of its invariants, each loop is `assumed` to be in its first iteration."""

    def __init__(self, theory: Theory, node: Node, but_for: Node | None) -> None:
        super().__init__(theory, node, but_for)
        self.assumed = False

    def _input(self, symbol: Symbol, head: Node) -> list[Premise]:
        theory, paths = self.theory, self.theory.paths
        loop, value = paths.loops.at(head), symbol.value
        start = None if value is None else paths.loops.start(loop, value)
        if start is None or theory.is_being_solved(head):
            return theory.intrinsic(symbol)
        self.assumed = True
        first: Formula = [symbol.form.equals(paths.read(start)), loop.iteration.equals(0)]
        return [*theory.defining(symbol), Premise((symbol,), first)]
