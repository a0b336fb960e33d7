"""What control flow says: the conditions of edges, the values that merge, and loops' inputs."""

from __future__ import annotations

from typing import Any, Final

from dfa.analyses.relations.forms import Forms
from dfa.analyses.relations.loops import Loops
from dfa.analyses.relations.symbols import Formula, Symbol, SymbolFactory, either, is_false, not_all
from dfa.arithmetic.counting import set_constraints
from dfa.arithmetic.linear import Linear, LinearConstraint, number
from dfa.graph import NEGATED, Edge, FlowGraph, Node
from dfa.interfaces import (
    And,
    Compare,
    Differs,
    Equals,
    Expect,
    InSet,
    Or,
    Select,
    Trips,
    Xor,
    behavior,
    generator_of,
)
from dfa.ir import Operation, Region, Value, signed
from dfa.solver import SparseFacts

_MOST_CONNECTIVES: Final = 64
"""How many ops of one condition are expanded. Further booleans stay symbols."""
_MOST_CASES: Final = 16
_LONGEST_PATH: Final = 4
"""How many conditions a case of a merge takes from the path that leads to it."""


class Paths(Forms):
    def __init__(
        self,
        graph: FlowGraph,
        border: Region,
        symbols: SymbolFactory,
        ranges: SparseFacts[Any] | None,
        index_width: int,
    ) -> None:
        super().__init__(graph, border, symbols, ranges, index_width)
        self.loops = Loops(self)
        self._on_edge: dict[Edge, Formula] = {}
        self._guards: dict[int, Edge | None] = {}
        self._fuel = 0

    def compared(self, predicate: str, left: Value, right: Value) -> Formula:
        """The formula that is equivalent to a comparison, given that neither side is poison."""
        unsigned = predicate[0] == "u"
        first, second = self.read(left, unsigned), self.read(right, unsigned)
        found = self.in_range(left) + self.in_range(right)
        if predicate == "ne":
            return found + not_all([first.equals(second)])
        if predicate == "eq":
            return [*found, first.equals(second)]
        if predicate[1] == "g":
            first, second = second, first
        return [*found, first < second if predicate[2] == "t" else first <= second]

    def define_boolean(self, value: Value, holds: bool) -> Formula:
        self._fuel = _MOST_CONNECTIVES
        return self._truth(value, holds)

    def _truth(self, value: Value, holds: bool) -> Formula:
        primitive, op = self.primitive(value), value.op
        self._fuel -= 1
        if op is not None and self._fuel > 0:
            sides = op.operands
            if primitive is Compare:
                predicate = behavior(op).predicate
                return self.compared(predicate if holds else NEGATED[predicate], sides[0], sides[1])
            if primitive is Expect:
                return self._truth(sides[0], holds)
            if primitive is And or primitive is Or:
                right, left = self._truth(sides[1], holds), self._truth(sides[0], holds)
                return left + right if holds == (primitive is And) else either([left, right])
            if primitive is Xor or primitive is Select:
                same = self._truth(sides[-1], holds)
                other = self._truth(sides[1], holds == (primitive is Select))
                yes, no = self._truth(sides[0], True), self._truth(sides[0], False)
                return either([yes + other, no + same])
        node = self.graph.node_fed(value) if self._fuel > 0 else None
        sources = self.merged(value)
        if node is None or not 0 < len(sources) <= _MOST_CASES:
            return [self.read(value).equals(-int(holds))]
        cases: list[Formula] = []
        for source, path in zip(sources, self._cases(node), strict=True):
            case = self._truth(source, holds)
            for edge in [] if is_false(case) else path:
                case = case + self._condition(edge)
            cases.append(case)
        return either(cases)

    def on_edge(self, edge: Edge) -> Formula:
        """What holds when an edge is taken."""
        if edge not in self._on_edge:
            self._fuel = _MOST_CONNECTIVES
            self._on_edge[edge] = self._condition(edge) + self.loops.on_edge(edge)
        return self._on_edge[edge]

    def in_set(self, op: Operation, condition: InSet) -> list[LinearConstraint] | None:
        if not self.understands(op):
            return None
        known = all(self.width(op.operands[at]) for at in condition.operands)
        return set_constraints(op, condition, self.read) if known else None

    def _condition(self, edge: Edge) -> Formula:
        condition = edge.condition
        if isinstance(condition, InSet):
            inside = self.in_set(edge.op, condition)
            return [] if inside is None else [*inside] if condition.inside else not_all(inside)
        if not isinstance(condition, (Equals, Differs)):
            return []
        value = edge.op.operands[condition.operand]
        cases = [condition.constant] if isinstance(condition, Equals) else condition.constants
        width, equal = self.width(value), isinstance(condition, Equals)
        if not width or not self.understands(edge.op):
            return []
        numbers = sorted([signed(bits % (1 << width), width) for bits in cases])
        if width == 1 and len(numbers) == 1:
            return self._truth(value, bool(numbers[0]) == equal)
        form = self.read(value)
        return [form.equals(numbers[0])] if equal else _avoiding(form, numbers)

    def guard(self, node: Node) -> Edge | None:
        """The latest edge with a condition that every path to a node takes."""
        parent, index, passed = self.graph.dominators.parent, node.index, []
        while index >= 0 and index not in self._guards:
            edge = self.graph.nodes[index].entering_edge()
            if edge is not None and edge.condition is not None:
                self._guards[index] = edge
            else:
                passed.append(index)
                index = parent[index]
        for each in passed:
            self._guards[each] = self._guards.get(index)
        return self._guards[node.index]

    def path(self, edge: Edge, start: int) -> list[Edge]:
        """An edge, and the latest conditions that lead to it from the node with this index."""
        edges, guard = [edge], self.guard(edge.source)
        while guard is not None and guard.source.index >= start and len(edges) <= _LONGEST_PATH:
            edges.append(guard)
            guard = self.guard(guard.source)
        return [each for each in edges if each.source.border is self.border]

    def _cases(self, node: Node) -> list[list[Edge]]:
        start = self.graph.dominators.parent[node.index]
        return [self.path(edge, start) for edge in node.incoming]

    def _along(self, path: list[Edge]) -> Formula:
        return [part for edge in path for part in self.on_edge(edge)]

    def at_merge(self, node: Node) -> Formula:
        """The disjunction of the conditions on the paths into a node, unless it is always true."""
        incoming = node.incoming
        if any(edge.goes_back or edge.foreign for edge in incoming):
            return []
        hull = self._hull(incoming)
        cases = self._cases(node) if len(incoming) <= _MOST_CASES else []
        taken = {edge for case in cases for edge in case}
        if all(other in taken for edge in taken for other in edge.source.outgoing):
            return hull
        if any(isinstance(edge.condition, Trips) for edge in incoming):
            return hull
        return hull + either([self._along(case) for case in cases])

    def _hull(self, edges: list[Edge]) -> Formula:
        """If the edges are all cases of one switch, the range of their constants."""
        if not all(isinstance(e.condition, Equals) and e.op is edges[0].op for e in edges):
            return []
        forms = [part[0] for e in edges for part in self.on_edge(e) if isinstance(part, tuple)]
        first = edges[0].condition
        assert isinstance(first, Equals)
        if len(forms) != len(edges) or self.width(edges[0].op.operands[first.operand]) < 2:
            return []
        if any(form.terms != forms[0].terms for form in forms):
            return []
        forms.sort(key=lambda form: form.constant)
        return [forms[0] <= 0, forms[-1] >= 0]

    def define_input(self, symbol: Symbol, value: Value, node: Node) -> None:
        generator = generator_of(value)
        if generator is not None and self.understands(generator):
            array = generator.results[0]
            symbol.define = lambda: [symbol.form >= 0, symbol.form < self.size(array, value.index)]
        elif any(edge.goes_back for edge in node.incoming) or self.loops.counts(value):
            self.loops.define(symbol, value, node)
        elif 0 < len(self.merged(value)) <= _MOST_CASES:
            symbol.define = lambda: self._merge(symbol, value, node)

    def _merge(self, symbol: Symbol, value: Value, node: Node) -> Formula:
        if self.width(value) == 1:
            return self.boolean(symbol, value)
        cases = zip(self.merged(value), self._cases(node), strict=True)
        return either([[symbol.form.equals(self.read(v)), *self._along(path)] for v, path in cases])


def _avoiding(form: Linear, numbers: list[int]) -> Formula:
    """A form is none of these sorted numbers, so it is in one of the gaps between them."""
    if not numbers:
        return []
    gaps: list[Formula] = [[form < numbers[0]], [form > number(numbers[-1])]]
    for at in range(1, len(numbers)):
        if numbers[at] - numbers[at - 1] > 1:
            gaps.append([form > numbers[at - 1], form < numbers[at]])
    return either(gaps) if len(gaps) <= _MOST_CASES else []
