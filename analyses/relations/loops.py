"""One model of a loop, whether an op counts it, an op repeats a region, or blocks form it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from dfa.analyses.relations.symbols import (
    ENDLESS,
    ITERATION,
    Formula,
    Symbol,
    either,
    home_of,
    residue,
)
from dfa.arithmetic.counting import Span, is_regular
from dfa.arithmetic.linear import Linear
from dfa.graph import Edge, Node
from dfa.interfaces import Trips, behavior
from dfa.ir import Operation, Value

if TYPE_CHECKING:
    from dfa.analyses.relations.forms import Forms


class Induction:
    """An induction variable: an input of a loop's head that gains `step` in each iteration.

    It starts at `start`, which is None if it starts at the maximum of several `lower` bounds. This
    always holds modulo the value's width. If it is `exact`, there is no wrapping, with the value
    read as signed unless `unsigned` is set. A loop's counter also has `lower` and `upper` bounds:
    `lower <= value < upper` holds for each of them, in every iteration that runs to its end.
    """

    def __init__(self, value: Value, start: Linear | None, step: Linear, exact: bool) -> None:
        self.value = value
        self.start = start
        self.step = step
        self.exact = exact
        self.unsigned = False
        self.lower: list[Linear] = []
        self.upper: list[Linear] = []


class Loop:
    """A loop: a cycle with one entry at the node `head`, or the body of an op with `Counts`."""

    def __init__(self, head: Node, iteration: Symbol) -> None:
        self.head = head
        self.op = head.block.parent_op if head.after is None and head.block.is_entry else None
        """The op whose region starts at the head, or None for a loop made of blocks."""
        self.parent: Loop | None = None
        """The enclosing loop, or None."""
        self.iteration = iteration.form
        """The symbol for the number of iterations completed since the loop was entered."""
        self.inductions: dict[Value, Induction] = {}
        """The induction variables, by value."""
        self.counters: list[Induction] = []
        """The induction variables that decide when the loop ends."""
        self.trips: Linear | None = None
        """The number of whole iterations, or None if unknown. A negative number means none."""
        self.entries = [edge for edge in head.incoming if not edge.goes_back]
        self.latches = [edge for edge in head.incoming if edge.goes_back]

    def is_invariant(self, form: Linear) -> bool:
        """Returns whether a form keeps its value while the loop runs."""
        return home_of(form) < self.head.index

    def __repr__(self) -> str:
        return f"<loop at {self.head!r}>"


def _counting_op(node: Node) -> Operation | None:
    op = node.block.parent_op if node.after is None and node.block.is_entry else None
    if op is None or op is node.graph.scope or node.block.parent is not op.regions[0]:
        return None
    return op if behavior(op).counters else None


def is_head(node: Node) -> bool:
    latches = [edge for edge in node.incoming if edge.goes_back]
    graph = node.graph
    if node.index >= graph.reachable:
        return False
    if _counting_op(node) is not None:
        return True
    if not latches or any(edge.foreign or edge.elements for edge in node.incoming):
        return False
    sources = [edge.source.index for edge in latches if edge.source.index < graph.reachable]
    return bool(sources) and all(graph.dominators.dominates(node.index, at) for at in sources)


class Loops:
    """The loops within one border, as far as they can be read off without a proof."""

    def __init__(self, forms: Forms) -> None:
        self._forms = forms
        self._iterations: dict[Node, Symbol] = {}
        self._loops: dict[Node, Loop] = {}
        self._spans: dict[Operation, dict[Value, Span]] = {}

    def at(self, head: Node) -> Loop:
        if head not in self._loops:
            loop = self._loops[head] = Loop(head, self._iteration(head))
            spans = self.spans(_counting_op(head))
            for span in spans.values():
                start = span.lower[0] if len(span.lower) == 1 else None
                counter = Induction(span.variable, start, span.step, True)
                counter.lower, counter.upper = span.lower, span.upper
                counter.unsigned = span.unsigned
                loop.counters.append(counter)
                loop.inductions[span.variable] = counter
            for value in head.inputs:
                induction = None if value in spans else self._induction(loop, value)
                if induction is not None:
                    loop.inductions[value] = induction
        return self._loops[head]

    def spans(self, op: Operation | None) -> dict[Value, Span]:
        if op is None:
            return {}
        if op not in self._spans:
            forms, entry = self._forms, op.regions[0].entry
            counters = behavior(op).counters if forms.understands(op) else []
            known = [c for c in counters if forms.width(entry.arguments[c.argument])]
            spans = [Span(op, each, forms.read) for each in known if is_regular(op, each)]
            self._spans[op] = {span.variable: span for span in spans}
        return self._spans[op]

    def counts(self, value: Value) -> bool:
        node = self._forms.graph.node_fed(value)
        return node is not None and _counting_op(node) is not None

    def _iteration(self, head: Node) -> Symbol:
        if head not in self._iterations:
            symbol = self._forms.symbols.new(ITERATION, 0, ENDLESS, head.index)
            symbol.value = head.inputs[0] if head.inputs else None
            symbol.define = lambda: self._counted(self.at(head))
            self._iterations[head] = symbol
        return self._iterations[head]

    def _counted(self, loop: Loop) -> Formula:
        """A declared counter is never poison, so it may always be named."""
        spans = list(self.spans(_counting_op(loop.head)).values())
        if len(spans) != 1:
            return []
        return [
            self._forms.read(spans[0].variable, spans[0].unsigned) >= loop.iteration + low
            for low in spans[0].lower
        ]

    def start(self, loop: Loop, value: Value) -> Value | None:
        """What an input of the head is in the first iteration."""
        given = {edge.value_for(value) for edge in loop.entries}
        first = given.pop() if len(given) == 1 else None
        return first if first is not None and first.type is value.type else None

    def _induction(self, loop: Loop, value: Value) -> Induction | None:
        forms, start = self._forms, self.start(loop, value)
        width, steps, exact = forms.width(value), {}, True
        for edge in loop.latches:
            following = edge.value_for(value)
            if start is None or following is None or not width or following.type is not value.type:
                return None
            gain = forms.read(following) - forms.read(value)
            step = gain if loop.is_invariant(gain) else residue(gain, width)
            exact = exact and step is gain
            steps[step.key] = step
        if start is None or len(steps) != 1:
            return None
        [step] = steps.values()
        return Induction(value, forms.read(start), step, exact) if loop.is_invariant(step) else None

    def define(self, symbol: Symbol, value: Value, head: Node) -> None:
        if is_head(head):
            symbol.near = [self._iteration(head)]
            symbol.define = lambda: self._recurrence(self.at(head), value)

    def _recurrence(self, loop: Loop, value: Value) -> Formula:
        induction, forms, op = loop.inductions.get(value), self._forms, _counting_op(loop.head)
        if induction is None:
            return []
        span, form = self.spans(op).get(value), forms.read(value, induction.unsigned)
        found: Formula = [] if span is None else [*span.around(form)]
        if induction.start is None or induction.step.terms:
            return found
        count = loop.iteration
        if span is not None and op is not None and len(behavior(op).counters) > 1:
            count = forms.symbols.some(loop.head.index)
        reached = induction.start + count * induction.step
        if not induction.exact:
            reached = forms.symbols.wrapped(reached, forms.width(value))
        return [*found, form.equals(reached)]

    def on_edge(self, edge: Edge) -> Formula:
        """What the bounds of a counting op say on an edge into its body, or to its results."""
        op = edge.target.after or _counting_op(edge.target)
        spans = list(self.spans(op).values()) if op and behavior(op).counters else []
        if edge.target.after is None:
            entered = not edge.goes_back
            return [each for span in spans for each in span.entered()] if entered else []
        if op is None or edge.foreign or len(spans) != 1 or len(behavior(op).counters) != 1:
            return []
        [span] = spans
        if isinstance(edge.condition, Trips) and not edge.condition.least:
            skipped = span.skipped()
            return [] if skipped is None else either([[each] for each in skipped])
        if edge.op.parent is None or edge.op.parent.parent is not op.regions[0]:
            return []
        if edge.condition is not None or len(edge.source.outgoing) != 2:
            return []
        # Only a loop that cannot leave early is sure to have used up its counter.
        again = [each.condition for each in edge.source.outgoing if each.goes_back]
        if len(again) != 1 or not isinstance(again[0], Trips):
            return []
        following = self._forms.read(span.variable, span.unsigned) + span.step
        return either([[following >= high] for high in span.upper])
