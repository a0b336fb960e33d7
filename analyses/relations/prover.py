"""The one question: does this linear relation hold at this point?"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from dfa.analyses.relations.knowledge import At, Theory
from dfa.analyses.relations.linked import linked_ops
from dfa.analyses.relations.loops import Loop, is_head
from dfa.analyses.relations.pairs import Pair
from dfa.analyses.relations.paths import Paths
from dfa.analyses.relations.prospects import adds_to_ranges, is_own_test
from dfa.analyses.relations.refutation import Premise, Refutation, System
from dfa.analyses.relations.symbols import (
    WRAP,
    Choice,
    Formula,
    Symbol,
    SymbolFactory,
    not_all,
    substituted,
)
from dfa.analyses.relations.trips import complete
from dfa.analyses.relations.undef import may_reread_undef
from dfa.arithmetic.linear import Linear, LinearConstraint, number
from dfa.errors import StaleResultError, UsageError
from dfa.graph import NEGATED, FlowGraph, Node
from dfa.interfaces import Compare, InSet, Target, behavior
from dfa.ir import Operation, Region, Value
from dfa.solver import SparseFacts

Point = Operation | Node
"""The moment just before an op, or any moment in a node."""


class Prover:
    """Proves linear relations between the integers of one function.

    A query may mention any value that is defined at its point, and the answer is correct unless one
    of those is poison. A "no" always means "not proved". `ranges` are the function's results of
    `RangesAndBits`, if you have them. `index_width` overrides the target's width of `index`. With
    an `effort`, `refutes` gives up after that many rows.
    """

    def __init__(
        self,
        graph: FlowGraph,
        ranges: SparseFacts[Any] | None = None,
        index_width: int = 0,
        effort: int = 0,
    ) -> None:
        self.graph = graph
        self._ranges = ranges
        self._index_width = index_width
        self._effort = effort
        self._symbols = SymbolFactory()
        self._nodes: dict[Region, list[Node]] = {}
        self._theories: dict[Region, Theory] = {}
        self._widths: list[Prover] = []
        self._around: dict[Node, Node | None] = {}
        self._loops: dict[Node, Loop] = {}
        self._cycles: list[int] = []
        """For each node, where the outermost cycle that it is in starts."""

    def form(self, value: Value, at: Point | None = None, unsigned: bool = False) -> Linear:
        """Returns an integer value as a linear form over loop counters and other symbols.

        A sum that may overflow becomes a symbol of its own, unless overflow is ruled out at the
        point `at`. The form is then valid only at that point. The default point is the value's
        definition.
        """
        node = self.node_of(at or value)
        return self._unwrapped(self.theory(node).paths.read(value, unsigned), node)

    def combination(self, terms: Mapping[Value, int], constant: int, at: Point) -> Linear:
        """Returns the exact sum of `constant` and each signed value times its coefficient."""
        total = number(constant)
        for value, factor in terms.items():
            total = total.plus(self.form(value, at), factor)
        return total

    def wrapped(self, form: Linear, width: int, at: Point) -> Linear:
        """Returns the low `width` bits of a form, read as a signed number."""
        return self._unwrapped(self._symbols.wrapped(form, width), self.node_of(at))

    def size(self, value: Value, dimension: int, at: Point | None = None) -> Linear:
        """Returns the size of a memref or a tensor in one dimension, as a form."""
        node = self.node_of(at or value)
        return self._unwrapped(self.theory(node).paths.size(value, dimension), node)

    def some(self, node: Node) -> Linear:
        """Returns a new unconstrained symbol, which changes each time that the node runs."""
        return self._symbols.some(node.index)

    def holds(self, claim: LinearConstraint, at: Point) -> bool:
        """Returns whether a claim, such as `form(i) + 1 < form(n)`, is proved to hold at `at`."""
        return not self.is_possible(not_all([claim]), at)

    def is_possible(self, constraints: Sequence[LinearConstraint | Choice], at: Point) -> bool:
        """Returns False if it is proved that the constraints never all hold at `at`."""
        node = self.node_of(at)
        return not self.theory(node).refutes(list(constraints), node)

    def constraints(self, forms: Sequence[Linear], at: Point) -> list[LinearConstraint]:
        """Returns the constraints that hold at `at` and are relevant to these forms.

        Each term also has its own bounds.
        """
        return [part for part in self.known(forms, at) if not isinstance(part, Choice)]

    def known(self, forms: Sequence[Linear], at: Point) -> Formula:
        """Like `constraints`, but also returns the disjunctions."""
        system = System(self._at(at))
        system.assume([form >= 0 for form in forms])
        return [*system.constraints[len(forms) :], *system.choices]

    def reasons(self, impossible: Formula, at: Point) -> list[Premise]:
        """Returns a minimal set of premises that refute a formula."""
        known = self._at(at)
        needed = []
        for source, premise in Refutation(impossible, known).premises.items():
            known.ignored.add(source)
            if not Refutation(impossible, known).found:
                known.ignored.remove(source)
                needed.append(premise)
        return needed

    def compare(self, predicate: str, left: Value, right: Value, at: Point) -> bool | None:
        """Returns the outcome of a comparison such as `slt` or `ne`, or None if it is unknown."""
        for outcome, refuted in ((True, NEGATED[predicate]), (False, predicate)):
            if self.refutes(refuted, left, right, at):
                return outcome
        return None

    def refutes(self, predicate: str, left: Value, right: Value, at: Point) -> bool:
        """Returns whether a comparison is proved false, at every width that `index` may have."""
        for prover in self._at_each_width():
            node = self.node_of(at)
            theory = prover.theory(node)
            if not theory.paths.width(left):
                return False
            theory.allowance = self._effort or None
            goal = theory.paths.compared(predicate, left, right)
            head = self._heads().get(node)
            own = isinstance(at, Operation) and is_own_test(theory, at, [left, right], head)
            if not theory.refutes(goal, node, head if own else None):
                return False
        return True

    def may_reread_undef(self, value: Value) -> bool:
        """Returns whether a proof about a value may fail because it reads an undef twice.

        For example, `x < n ? x : n` is proved to be at most n, but need not be if x is undef. Such
        a proof allows replacing a result by a constant. It does not allow replacing a clamp of this
        value by the value.
        """
        return may_reread_undef(value, self.graph)

    def goes_beyond_ranges(self, op: Operation) -> bool:
        """Returns whether it may know more of an op's two operands than ranges and bits do.

        With an `effort`, it says so only for operands that something evidently relates.
        """
        if self._effort and op not in self.graph.derived(linked_ops):
            return False
        return adds_to_ranges(
            self.theory(self.node_of(op)), op, self._heads().get(self.node_of(op))
        )

    def outcome(self, op: Operation) -> bool | None:
        """Returns the result of an integer comparison op, or None if it is unknown."""
        if self.theory(self.node_of(op)).paths.primitive(op.results[0]) is not Compare:
            return None
        return self.compare(behavior(op).predicate, op.operands[0], op.operands[1], op)

    def is_inside(self, op: Operation, condition: InSet) -> bool | None:
        """Returns whether an op's operands are in the condition's set, or None if unknown."""
        answers: set[bool | None] = set()
        for prover in self._at_each_width():
            inside = prover.theory(self.node_of(op)).paths.in_set(op, condition)
            if inside is None:
                return None
            if not prover.is_possible(inside, op):
                answers.add(False)
            else:
                answers.add(all(prover.holds(each, op) for each in inside) or None)
        return answers.pop() if len(answers) == 1 else None

    def loop_around(self, at: Point) -> Loop | None:
        """Returns the innermost loop that contains a point, or None."""
        head = self._heads().get(self.node_of(at))
        return None if head is None else self._loop(head)

    def loop_of(self, op: Operation) -> Loop | None:
        """Returns the model of a loop op such as `scf.for` or `scf.while`, or None."""
        entries = [self.graph.nodes_of(region.entry) for region in op.regions if region.blocks]
        heads = [parts[0] for parts in entries if parts and is_head(parts[0])]
        return self._loop(heads[0]) if heads else None

    def loops(self) -> list[Loop]:
        """All the function's loops, outer ones before those inside them."""
        return [self._loop(node) for node, head in self._heads().items() if node is head]

    def pair(self, first: Point, second: Point, within: Loop | Node | None = None) -> Pair:
        """Returns a `Pair` of executions in one run of the loop `within`, or else of the function.

        If `within` is a node, the two share the values that the nodes before it define.
        """
        if isinstance(within, Node):
            return Pair(self._at(first), self._at(second), within.index)
        if not self._cycles:
            ends = self.graph.ends
            for index, end in enumerate(ends):
                outer = self._cycles[-1] if index else len(ends)
                inside = outer < len(ends) and index <= ends[outer]
                self._cycles.append(outer if inside else index if end >= 0 else len(ends))
        outermost = min([self._cycles[self.node_of(each).index] for each in (first, second)])
        varying = outermost if within is None else within.head.index
        return Pair(self._at(first), self._at(second), varying)

    def theory(self, node: Node) -> Theory:
        """Internal: returns what is known in the region around a node."""
        if self.graph.stale:
            raise StaleResultError("the IR was edited after this prover was made; make another")
        border = node.border
        if border not in self._theories:
            if not self._nodes:
                for index in self.graph.dominators.preorder:
                    each = self.graph.nodes[index]
                    self._nodes.setdefault(each.border, []).append(each)
            paths = Paths(self.graph, border, self._symbols, self._ranges, self._index_width)
            self._theories[border] = Theory(paths, self._nodes.get(border, []))
        return self._theories[border]

    def node_of(self, place: Point | Value) -> Node:
        """Returns the node that contains an op, or that defines a value."""
        if isinstance(place, Node):
            return place
        block = place.block if isinstance(place, Value) else place.parent
        if block is None or not self.graph.nodes_of(block):
            raise UsageError("this is not inside the function that the prover is for")
        if isinstance(place, Operation):
            return self.graph.node_of(place)
        fed = self.graph.node_fed(place)
        return fed or self.graph.node_of(place.op or block.ops[0])

    def _at(self, point: Point) -> At:
        node = self.node_of(point)
        return At(self.theory(node), node)

    def _at_each_width(self) -> list[Prover]:
        """With portable ops in a function, a rewrite must be right for 32 bits too."""
        if not self._widths:
            widths = Target.of(self.graph.scope).index_widths(True)[1:]
            known = [behavior(op) for node in self.graph.nodes if widths for op in node.ops]
            portable = not self._index_width and any(each.portable for each in known)
            self._widths = [
                self,
                *[Prover(self.graph, None, w, self._effort) for w in widths if portable],
            ]
        return self._widths

    def _unwrapped(self, form: Linear, node: Node) -> Linear:
        def exact(symbol: Symbol) -> Linear:
            if symbol.role != WRAP or symbol.operand is None:
                return symbol.form
            inner = symbol.operand
            low, high = inner.bounds()
            claims = [inner >= symbol.low] * (low < symbol.low)
            claims += [inner <= symbol.high] * (high > symbol.high)
            fits = all(self.holds(claim, node) for claim in claims)
            return self._unwrapped(inner, node) if fits else symbol.form

        return substituted(form, exact)

    def _heads(self) -> dict[Node, Node | None]:
        """For each node, the head of the innermost loop that it is in."""
        if not self._around:
            graph, open_heads = self.graph, list[Node]()
            for node in graph.nodes[: graph.reachable]:
                while open_heads and graph.ends[open_heads[-1].index] < node.index:
                    open_heads.pop()
                if is_head(node):
                    open_heads.append(node)
                self._around[node] = open_heads[-1] if open_heads else None
        return self._around

    def _loop(self, innermost: Node) -> Loop:
        inner: Loop | None = None
        head: Node | None = innermost
        while head is not None:
            known = head in self._loops
            if not known:
                self._loops[head] = self.theory(head).paths.loops.at(head)
                complete(self._loops[head], self.theory(head))
            if inner is not None:
                inner.parent = self._loops[head]
            inner = self._loops[head]
            head = None if known else self._heads().get(inner.entries[0].source)
        return self._loops[innermost]
