"""What a path knows from the branches that it has taken, for as long as a later test can use it."""

from __future__ import annotations

from typing import Final

from dfa.analyses.relations import (
    Choice,
    Formula,
    Symbol,
    forms_in,
    roots_of,
    substituted,
    symbols_in,
)
from dfa.analyses.safety.cycles import Cycles
from dfa.analyses.safety.program import AnalyzedFunction, nearest_guards
from dfa.analyses.safety.typestate.value_numbering import ValueNumbering
from dfa.arithmetic.linear import Linear
from dfa.graph import Edge, Node, leaves
from dfa.interfaces import (
    And,
    Compare,
    Equals,
    Expect,
    ExtS,
    ExtU,
    Or,
    Trips,
    Xor,
    behavior,
    constant_of,
)
from dfa.ir import Value

_MOST_PARTS: Final = 32
_MOST_ROOTS: Final = 32


class PathFact:
    """A formula that is true on a path. `roots` are the symbols that it bears on, and `home` is
    the last node that can change it. It may say that the form `subject` is a `constant`."""

    def __init__(self, formula: Formula, roots: set[Symbol], home: int) -> None:
        self.formula = formula
        self.roots = roots
        self.home = home
        self.subject = ""
        self.constant = 0
        self.number = 0


PathFacts = frozenset[PathFact]
NO_FACTS: Final[PathFacts] = frozenset()


def implied(function: AnalyzedFunction, value: Value, holds: bool) -> list[tuple[Value, bool]]:
    """The booleans that are decided if this one is, itself among them."""
    found, paths = [(value, holds)], function.prover.theory(function.prover.node_of(value)).paths
    for each, truth in found:
        primitive = paths.primitive(each) if len(found) < _MOST_PARTS else None
        sides = [] if each.op is None else each.op.operands
        if primitive is Expect:
            found.append((sides[0], truth))
        elif primitive is Compare and each.op is not None and constant_of(sides[1]) == 0:
            inner, predicate = _widened(sides[0]), behavior(each.op).predicate
            is_boolean = paths.width(inner) == 1 and predicate in ("eq", "ne")
            found += [(inner, truth == (predicate == "ne"))] if is_boolean else []
        elif primitive is (And if truth else Or):
            found += [(side, truth) for side in sides]
        elif primitive is Xor and 1 in (constant_of(sides[0]), constant_of(sides[1])):
            found.append((sides[constant_of(sides[0]) == 1], not truth))
    return found


def _widened(value: Value) -> Value:
    """What a value is an extension of. C makes an integer of a comparison to test it again."""
    while value.op is not None and behavior(value.op).primitive in (ExtS, ExtU, Expect):
        value = value.op.operands[0]
    return value


def tested_boolean(edge: Edge) -> tuple[Value, bool] | None:
    """The boolean that decides an edge, and what it is."""
    condition = edge.condition
    value = edge.op.operands[condition.operand] if isinstance(condition, Equals) else None
    if isinstance(condition, Equals) and value is not None and str(value.type) == "i1":
        return value, bool(condition.constant)
    return None


class PathConditions:
    """The facts that the edges of one function give, and which of them can hold together."""

    def __init__(self, function: AnalyzedFunction) -> None:
        self._function = function
        self._prover = function.prover
        self._numbering = function.derived(ValueNumbering)
        self._facts: dict[object, PathFact] = {}
        self._feasible: dict[tuple[PathFact, PathFacts], bool] = {}
        self._roots: dict[Symbol, list[Symbol]] = {}
        self._horizons: dict[Symbol, int] = {}
        """The last node at which each symbol can decide anything."""
        self._cycles = function.graph.derived(Cycles)
        self._surveyed = False

    def _survey(self) -> None:
        self._surveyed, graph = True, self._function.graph
        pending: list[tuple[Symbol, Node]] = []
        for node in graph.nodes[: graph.reachable]:
            forms = [self._read(each, node) for each in self._steering(node)]
            pending += [(root, node) for root in self._spread([f for f in forms if f is not None])]
            pending += [(r, node) for e in node.outgoing for r in self._of_edge(e).roots]
        for symbol, node in pending:
            new = symbol not in self._horizons
            reach = self._cycles.horizon(node, symbol.home)
            self._horizons[symbol] = max(self._horizons.get(symbol, 0), reach)
            merge = graph.node_fed(symbol.value) if new and symbol.value is not None else None
            for edge in [] if merge is None or symbol.value is None else merge.incoming:
                source = None if symbol.value is None else edge.value_for(symbol.value)
                form = None if source is None else self._read(source, edge.source)
                pending += [(r, edge.source) for r in self._spread([form] if form else [])]

    def _steering(self, node: Node) -> list[Value]:
        """The values that a callee, a caller or a select may go by."""
        found = list(node.last.operands) if node.last is not None and leaves(node) else []
        for op in node.ops:
            chooses = len(op.operands) == 3 and str(op.operands[0].type) == "i1"
            found += op.operands if chooses or self._function.program.callee(op) else []
        return found

    def _read(self, value: Value, node: Node) -> Linear | None:
        paths = self._prover.theory(node).paths
        return paths.read(value) if paths.width(value) else None

    def _spread(self, forms: list[Linear]) -> set[Symbol]:
        """The roots of some forms, and those that they are defined by."""
        found: set[Symbol] = set()
        for root in roots_of(forms):
            if root not in self._roots:
                near = self._roots[root] = [self._numbering.first(root)]
                for each in near:
                    more = roots_of(forms_in(each.definition())) if len(near) < _MOST_ROOTS else []
                    near += [s for s in map(self._numbering.first, more) if s not in near]
            found.update(self._roots[root])
        return found

    def fact(self, key: object, formula: Formula) -> PathFact:
        """The one fact with this key."""
        if key not in self._facts:
            forms = forms_in(formula)
            own = roots_of(forms)
            same = [each for root in own for each in self._numbering.equalities(root)]
            home = max([self._numbering.first(root).home for root in own], default=-1)
            self._facts[key] = PathFact(formula + same, self._spread(forms), home)
            self._facts[key].number = len(self._facts)
        return self._facts[key]

    def of_boolean(self, value: Value, holds: bool, node: Node) -> PathFact:
        if (value, holds) not in self._facts:
            paths = self._prover.theory(node).paths
            decided = implied(self._function, value, holds)
            formula: Formula = [paths.read(each).equals(-truth) for each, truth in decided]
            for each, truth in decided:
                is_leaf = each is value or paths.primitive(each) is Compare
                formula += paths.define_boolean(each, truth) if is_leaf else []
            self.fact((value, holds), formula)
        return self._facts[value, holds]

    def _of_edge(self, edge: Edge) -> PathFact:
        if edge in self._facts:
            return self._facts[edge]
        test, paths = tested_boolean(edge), self._prover.theory(edge.source).paths
        if test is not None:
            return self._facts.setdefault(edge, self.of_boolean(test[0], test[1], edge.source))
        formula = list(paths.on_edge(edge)) if edge.source.border is edge.target.border else []
        if edge.goes_back and isinstance(edge.condition, Trips):
            for span in paths.loops.spans(edge.target.owner).values():
                following = paths.read(span.variable, span.unsigned) + span.step
                formula += [following < high for high in span.upper]
        return self.fact(edge, formula)

    def at(self, node: Node) -> PathFacts:
        """The facts that every path to a node has from its last few branches."""
        facts = [self._of_edge(edge) for edge in nearest_guards(self._function, node)]
        return frozenset([each for each in facts if each.formula])

    def goes_by_data(self, edge: Edge) -> bool:
        """Whether an edge's condition depends on an op's result that the prover cannot explain."""
        roots = self._of_edge(edge).roots
        return any(each.value and each.value.op and not each.definition() for each in roots)

    def _constant(self, form: Linear, constant: int) -> PathFact:
        fact = self.fact((form.key, constant), [form.equals(constant)])
        fact.subject, fact.constant = form.key, constant
        return fact

    def assume(self, facts: PathFacts, fact: PathFact, node: Node) -> PathFacts | None:
        """The facts with one more, or None if they cannot all be true."""
        if fact in facts or not fact.formula:
            return facts
        related = frozenset([each for each in facts if not each.roots.isdisjoint(fact.roots)])
        if (fact, related) not in self._feasible:
            formula = [part for each in in_order(related) for part in each.formula]
            self._feasible[fact, related] = self._prover.is_possible(fact.formula + formula, node)
        return facts | {fact} if self._feasible[fact, related] else None

    def along(
        self, edge: Edge, facts: PathFacts, lasting: bool, initial: PathFacts
    ) -> PathFacts | None:
        """The facts after an edge, or None if the path cannot take it. If `lasting`, those about
        the function's arguments are kept for its caller. The `initial` ones, under which the object
        was made, are kept for callers and callees."""
        if not self._surveyed:
            self._survey()
        known = self.assume(facts, self._of_edge(edge), edge.source)
        if known is None:
            return None
        target = edge.target.index
        kept = [each for each in known if not edge.goes_back or each.home < target]
        kept += self._of_inputs(edge, known)
        return frozenset(
            [
                each
                for each in kept
                if each in initial or (lasting and each.home == 0) or self._matters(each, target)
            ]
        )

    def _matters(self, fact: PathFact, index: int) -> bool:
        return any(self._horizons.get(root, -1) >= index for root in fact.roots)

    def _of_inputs(self, edge: Edge, facts: PathFacts) -> list[PathFact]:
        """Flags keep their constants, and a counter is at its start or has gone past it."""
        found, head = [], edge.target
        for value in head.inputs if edge.source.border is head.border else []:
            form, source = self._read(value, head), edge.value_for(value)
            if form is None or not any(root in self._horizons for root in roots_of([form])):
                continue
            given = None if source is None else self._read(source, edge.source)
            constant = None if given is None else _constant_in(given, facts)
            if constant is not None:
                found.append(self._constant(form, constant))
            elif self._function.graph.ends[head.index] >= 0:
                found += self._of_counter(edge, value, form) + self._of_test(edge, value, facts)
                found += self._still_true(edge, value, form, facts) if edge.goes_back else []
        return found

    def _still_true(
        self, edge: Edge, value: Value, form: Linear, facts: PathFacts
    ) -> list[PathFact]:
        """The bounds that hold of a loop's input in the next iteration.

        The candidates come from the tests of that input on the path. So a count that never falls
        stays above a number that it has passed, and a counter does not equal one number twice.
        """
        source, loop = edge.value_for(value), self._prover.loop_around(edge.target)
        counter = None if loop is None else loop.inductions.get(value)
        if source is not None:
            given = self._read(source, edge.source)
        else:
            given = None if counter is None or counter.unsigned else form + counter.step
        if given is None:
            return []
        symbol, found = form.sole, []
        tests = in_order(facts - {self._facts.get((value, "first"))})
        for part in [part for each in tests for part in each.formula]:
            if isinstance(part, Choice) or symbols_in(part[0]) != [symbol]:
                continue
            # A new bound for each test of a counter would use up the paths that a loop nest gets.
            is_carried = self._facts.get((part[0].key, "still")) in facts
            if counter is not None and not part[1] and not is_carried:
                continue
            for slack in [part[0] - 1, -1 - part[0]] if part[1] else [part[0]]:
                following = substituted(slack, lambda _: given)
                fails = self.fact(following.key, [following < 0])
                if self.assume(facts, fails, edge.source) is None:
                    found.append(self.fact((slack.key, "still"), [slack >= 0]))
        return found

    def _of_test(self, edge: Edge, value: Value, facts: PathFacts) -> list[PathFact]:
        """A loop that tests its counter at the top may be sure to end there, or to go on."""
        loop = self._prover.loop_around(edge.target) if edge.goes_back and facts else None
        for counter in [] if loop is None or isinstance(edge.condition, Trips) else loop.counters:
            if counter.value is value and counter.step.constant and not counter.step.terms:
                form = self._prover.form(value, edge.target, counter.unsigned)
                rising = counter.step.constant > 0
                slack = counter.upper[0] - 1 - form if rising else form - counter.lower[0]
                for sign, shift in ((1, 0), (-1, -1)):
                    now = slack * sign + shift
                    before = now - abs(counter.step.constant) * sign
                    if self.assume(facts, self.fact(before.key, [before < 0]), edge.source) is None:
                        return [self.fact((value, sign, "next"), [now >= 0])]
        return []

    def _of_counter(self, edge: Edge, value: Value, form: Linear) -> list[PathFact]:
        loop = self._prover.loop_around(edge.target)
        counter = None if loop is None else loop.inductions.get(value)
        if counter is None or counter.start is None or counter.unsigned:
            return []
        gone, step = form - counter.start, counter.step
        if not edge.goes_back:
            return [self.fact((value, "first"), [gone.equals(0)])]
        rising = step.bounds()[0] >= 0 or (
            loop is not None and counter in loop.counters and bool(step.terms)
        )
        later: Formula = [gone >= step] if rising else [] if step.terms else [gone <= step]
        return [self.fact((value, "later"), later)]


def _constant_in(form: Linear, facts: PathFacts) -> int | None:
    if not form.terms:
        return form.constant
    key = form.key
    return next((each.constant for each in facts if each.subject == key), None)


def in_order(facts: PathFacts) -> list[PathFact]:
    """The prover's effort is limited, so its answer may depend on the order."""
    return sorted(facts, key=lambda fact: fact.number)
