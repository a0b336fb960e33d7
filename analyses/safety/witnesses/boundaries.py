"""Boundary values, which a program itself gives to its symbols: at the ends of its loops, at the
edges of its tests, and in the arms of its selects and merges."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Final

from dfa.analyses.relations import (
    Choice,
    Formula,
    Induction,
    Loop,
    Symbol,
    forms_in,
    map_forms,
    roots_of,
    symbols_in,
)
from dfa.analyses.relations.symbols import ITERATION, QUOTIENT, VALUE
from dfa.analyses.safety.program import AnalyzedFunction
from dfa.arithmetic.linear import Linear, number, terms_in
from dfa.graph import Node
from dfa.interfaces import (
    READS,
    And,
    DivS,
    LoopIndex,
    RemS,
    RemU,
    Trips,
    behavior,
    declaration,
    generator_of,
    loop_size,
)
from dfa.ir import IntegerAttr, Operation

_MOST_SYMBOLS: Final = 12
_HUGE: Final = 1 << 30
"""A test against such a number guards against overflow, and bounds no array."""
_FIRST: Final = "in the first iteration of this loop"
_LAST: Final = "in the last iteration of this loop"


class Boundary:
    """A formula that holds in some run, because of `op`. It may fix `symbol` to `form`."""

    def __init__(self, formula: Formula, op: Operation, note: str) -> None:
        self.formula = formula
        self.op = op
        self.note = note
        self.symbol: Linear | None = None
        self.form: Linear | None = None

    @staticmethod
    def fixing(symbol: Linear, form: Linear, op: Operation, note: str) -> Boundary:
        boundary = Boundary([symbol.equals(form)], op, note)
        boundary.symbol, boundary.form = symbol, form
        return boundary

    def restated(self, change: Callable[[Linear], Linear]) -> Boundary:
        boundary = Boundary(map_forms(self.formula, change), self.op, self.note)
        if self.symbol is not None and self.form is not None:
            boundary.symbol, boundary.form = change(self.symbol), change(self.form)
        return boundary


class Boundaries:
    """`groups` has the alternatives for each symbol that bears on some forms at a node.

    A test counts only for the symbols of the `subjects`: to test a size is not to choose it.
    Unless `sign_tests` is set, a comparison of one value with 0 does not count either.
    """

    def __init__(
        self,
        function: AnalyzedFunction,
        node: Node,
        subjects: list[Linear],
        others: list[Linear],
        sign_tests: bool = True,
    ) -> None:
        self._function = function
        self._prover = function.prover
        self._node = node
        self._sign_tests = sign_tests
        self.has_symbolic_step = False
        self.groups: list[list[Boundary]] = []
        self.symbols: list[Symbol] = []
        self._gather(subjects, True)
        self.subjects = list(self.symbols)
        self._gather(others, False)

    def _gather(self, forms: Sequence[Linear], tested: bool) -> None:
        """Inner loops come first, and bring in the symbols of their bounds."""
        pending = roots_of(forms)
        while pending and len(self.symbols) < _MOST_SYMBOLS:
            pending.sort(key=_home)
            symbol = pending.pop()
            if symbol not in self.symbols:
                self.symbols.append(symbol)
                boundaries = self._of_loop(symbol) or self._of_index(symbol) or self._cases(symbol)
                boundaries += self._tests(symbol) if tested and not self._may_skip(symbol) else []
                self.groups += [boundaries] if boundaries else []
                pending += roots_of(
                    forms_in([part for boundary in boundaries for part in boundary.formula])
                )
                pending += roots_of(forms_in(symbol.definition())) + self._counters(symbol)

    def _counters(self, symbol: Symbol) -> list[Symbol]:
        """The counters of the loop whose iterations a symbol counts."""
        value = symbol.value if symbol.role == ITERATION else None
        loop = None if value is None else self._prover.loop_around(self._prover.node_of(value))
        return roots_of([self._prover.form(each.value) for each in loop.counters] if loop else [])

    def add_remainders(self, forms: Sequence[Linear], op: Operation) -> None:
        """A remainder or a masked value reaches both ends of its range. But a mask on what a load
        or a call gives only takes a field out of it, and says nothing of that field's values."""
        forms = [*forms, *[p.form for group in self.groups for p in group if p.form is not None]]
        ranges = [(Linear({t: 1}), t.sides[1] - 1) for t in terms_in(forms) if t.kind == "mod"]
        for symbol in dict.fromkeys([each for form in forms for each in symbols_in(form)]):
            maker = symbol.value.op if symbol.role == VALUE and symbol.value else None
            if symbol.role == QUOTIENT and symbol.operand is not None:
                rest = symbol.operand - symbol.form * symbol.amount
                ranges += [] if _is_data(rest) else [(rest, number(symbol.amount - 1))]
            elif maker is not None and behavior(maker).primitive in (And, RemS, RemU):
                operand, limit = [self._prover.form(each) for each in maker.operands]
                most = limit if behavior(maker).primitive is And else limit - 1
                ranges += [] if _is_data(operand) else [(symbol.form, most)]
        for form, most in ranges:
            large = Boundary(
                [form.equals(most)], op, "a remainder or a mask gives its greatest value"
            )
            self.groups.append(
                [large, Boundary([form.equals(0)], op, "a remainder or a mask gives 0")]
            )

    def loop_of(self, symbol: Symbol) -> Loop | None:
        """The loop around the node of which a symbol is an input."""
        graph, value = self._function.graph, symbol.value
        head = graph.node_fed(value) if value is not None and symbol.role == VALUE else None
        if head is None or not head.index <= self._node.index <= graph.ends[head.index]:
            return None
        # Beyond a border, the prover does not know the loop's bounds.
        loop = self._prover.loop_around(head) if head.border is self._node.border else None
        return loop if loop is not None and loop.head is head else None

    def is_closed(self, symbol: Symbol, unbounded: bool = False) -> bool:
        """Whether it moves in step with a loop whose bounds only constants and such symbols give.
        If `unbounded`, it is enough that it starts there."""
        loop = self.loop_of(symbol)
        own = None if loop is None or symbol.value is None else loop.inductions.get(symbol.value)
        if loop is None or own is None or own.start is None or own.step.terms:
            return False
        forms = [own.start]
        for counter in [] if unbounded else _deciding(loop, own):
            forms += counter.lower + counter.upper + [counter.step]
        counted = unbounded or len(forms) > 1
        return counted and all(self.is_closed(each, unbounded) for each in roots_of(forms))

    def _of_loop(self, symbol: Symbol) -> list[Boundary]:
        loop, value = self.loop_of(symbol), symbol.value
        if loop is None or value is None:
            return []
        op, own, boundaries = loop.op or loop.entries[0].op, loop.inductions.get(value), []
        for counter in [] if own is None else _deciding(loop, own):
            boundaries += self._last_iteration(loop, counter, op)
        start = self._prover.theory(loop.head).paths.loops.start(loop, value)
        starts = [self._prover.form(start)] if start is not None else own.lower if own else []
        return boundaries + [Boundary.fixing(symbol.form, each, op, _FIRST) for each in starts]

    def _last_iteration(self, loop: Loop, counter: Induction, op: Operation) -> list[Boundary]:
        form, step = self._prover.form(counter.value, loop.head, counter.unsigned), counter.step
        if step.constant < 0 and not step.terms:
            ends, beyond = counter.lower, [form + step < low for low in counter.lower]
        else:
            ends = [high - 1 for high in counter.upper]
            beyond = [form + step >= high for high in counter.upper]
        last = [Boundary([each], op, _LAST) for each in beyond]
        if not step.terms:
            exact = [Boundary.fixing(form, end, op, _LAST) for end in ends]
            return exact if abs(step.constant) == 1 else exact + last
        # Between fixed bounds, only the step decides whether the counter lands on the last number.
        # A dynamic size may be any number, so it need not be a multiple of a step above 1.
        self.has_symbolic_step, start = True, counter.start
        ends = [end for end in ends if start is None or (end - start).terms]
        uneven = [Boundary.fixing(form, end, op, _LAST) for end in ends]
        for boundary in uneven:
            boundary.formula.append(step >= 2)
        if start is not None:
            # This becomes linear at a call that passes a constant step.
            on_stride = form.equals(start + self._prover.some(loop.head) * step)
            for boundary in uneven + last:
                boundary.formula.append(on_stride)
        return uneven + last

    def _of_index(self, symbol: Symbol) -> list[Boundary]:
        """For a subscript that an op gives its region, or the variable of a static loop of it."""
        value = symbol.value if symbol.role == VALUE else None
        if value is None:
            return []
        op, index = generator_of(value), value.op
        declared = None if index is None else declaration(index, LoopIndex)
        if op is not None:
            size = self._prover.size(op.results[0], value.index, op)
        elif index is not None and declared is not None and index.parent_op is not None:
            op = index.parent_op
            size = number(loop_size(op, index.shape.expect(declared.loop, IntegerAttr).value) or 0)
        else:
            return []
        ends = [(size - 1, _LAST), (number(0), _FIRST)] if size.terms or size.constant else []
        return [Boundary.fixing(symbol.form, end, op, note) for end, note in ends]

    def _cases(self, symbol: Symbol) -> list[Boundary]:
        value = symbol.value
        if value is None or symbol.role != VALUE or (symbol.low, symbol.high) == (-1, 0):
            return []
        merge = self._function.graph.node_fed(value)
        edges = [] if merge is None else merge.incoming
        # Whether a loop runs at all is for its caller to say.
        if any(isinstance(edge.condition, Trips) for edge in edges):
            return []
        if value.op is not None and behavior(value.op).primitive in (DivS, RemS):
            return []
        choices = [part for part in symbol.definition() if isinstance(part, Choice)]
        cases = choices[-1].cases if choices else []
        ops = [edge.op for edge in edges] if len(edges) == len(cases) else []
        maker = value.op or (edges[0].op if edges else self._function.op)
        note = f"{value.name or 'the value'} may get its number here"
        return [Boundary(case, ops[at] if ops else maker, note) for at, case in enumerate(cases)]

    def _may_skip(self, symbol: Symbol) -> bool:
        """Whether it moves by unknown steps, and so may pass over a test's last value."""
        loop, value = self.loop_of(symbol), symbol.value
        own = None if loop is None or value is None else loop.inductions.get(value)
        return loop is not None and (own is None or bool(own.step.terms))

    def _tests(self, symbol: Symbol) -> list[Boundary]:
        boundaries = []
        for guard in self._prover.theory(self._node).guards.about(symbol, self._node):
            part, op = guard.part, guard.op
            if isinstance(part, Choice) or part[1] or abs(part[0].constant) > _HUGE:
                continue
            is_sign_test = len(part[0].terms) == 1 and not part[0].constant
            if is_sign_test and not self._sign_tests and self.loop_of(symbol) is None:
                continue
            latest = symbol in guard.roots and symbol.home == max(map(_home, guard.roots))
            ends_loop = behavior(op).yields is not None and self.loop_of(symbol) is None
            # A comparison also states the ranges of its sides, which held before it.
            if latest and not (behavior(op).counters or ends_loop or self._prover.holds(part, op)):
                boundaries.append(_at_edge(symbol, part[0], op))
        return boundaries


def _is_data(form: Linear) -> bool:
    ops = [each.value.op for each in roots_of([form]) if each.role == VALUE and each.value]
    return any(op is not None and behavior(op).effects & READS and not op.regions for op in ops)


def _at_edge(symbol: Symbol, slack: Linear, op: Operation) -> Boundary:
    note, sign = "at the last value that this test lets through", slack.terms.get(symbol, 0)
    if abs(sign) == 1:
        return Boundary.fixing(symbol.form, symbol.form - slack * sign, op, note)
    return Boundary([slack.equals(0)], op, note)


def _deciding(loop: Loop, induction: Induction) -> list[Induction]:
    """The counter that says how far an induction goes."""
    own = [each for each in loop.counters if each.value is induction.value]
    return own or (loop.counters if len(loop.counters) == 1 else [])


def _home(symbol: Symbol) -> int:
    return symbol.home
