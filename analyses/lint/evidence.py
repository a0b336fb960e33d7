"""Whether a program's own bounds and paths lead to a fault.

That the prover cannot rule a fault out is no evidence of it. Here the symbols that the program
controls are *pinned* to values that it gives them. If those can occur together, and the fault then
happens whatever callers and memory supply, it is a finding. A question that depends on a
function's arguments is asked again at each call of it.
"""

from __future__ import annotations

from typing import Final

from dfa.analyses.lint.passage import Passage, argument_of
from dfa.analyses.lint.pins import Pin, Pins
from dfa.analyses.lint.polynomials import expanded, has_product
from dfa.analyses.lint.program import Function
from dfa.analyses.lint.protocol import Notes
from dfa.analyses.lint.rooms import Rooms
from dfa.analyses.relations import Formula, Symbol, forms_in, is_false, roots_of
from dfa.analyses.relations.symbols import ENDLESS, SIZE, VALUE
from dfa.arithmetic.linear import Linear
from dfa.graph import leaves
from dfa.interfaces import behavior
from dfa.ir import Operation, ShapedType

_MOST_TRIALS: Final = 40
_MOST_CALLS: Final = 1000
_DEEPEST: Final = 4
_NEAREST_GUARDS: Final = 8
_WIDE: Final = 1 << 16


class Question:
    """Can `fault` hold at `op`? `safe` is its negation. It is about the `subjects`, such as an
    index, and about `others`, such as a size.

    With `any_trips`, a loop that starts at a constant is taken to go on as long as the fault needs.
    With `remainders`, a remainder is taken to reach its greatest value.
    """

    def __init__(
        self,
        op: Operation,
        fault: Formula,
        safe: Formula,
        subjects: list[Linear],
        others: list[Linear],
    ) -> None:
        self.op = op
        self.fault = fault
        self.safe = safe
        self.subjects = subjects
        self.others = others
        self.any_trips = False
        self.remainders = False
        self.given: Formula = []
        self.groups: list[list[Pin]] = []
        """These two come from the callees that the question has come up from."""


def evidence(function: Function, question: Question) -> Notes | None:
    """The path to the fault, or None if the program does not itself lead there."""
    pending: list[tuple[Function, Question, Notes]] = [(function, question, [])]
    for place, asked, calls in pending:
        if is_false(asked.fault) or not place.runs(asked.op):
            continue
        search = _Search(place, asked)
        if not search.needs_caller and not search.is_possible([], asked.fault):
            continue
        pins = search.run()
        if pins is not None:
            return calls + [(pin.op, pin.note) for pin in reversed(pins)]
        if len(calls) < _DEEPEST and len(pending) < _MOST_CALLS:
            for caller, again in search.at_callers():
                pending.append((caller, again, [(again.op, "called from here"), *calls]))
    return None


class _Search:
    def __init__(self, function: Function, question: Question) -> None:
        self._function = function
        self._question = question
        self._node = function.graph.node_of(question.op)
        self._given = question.given + _returned(function, forms_in(question.fault))
        self._trials = _MOST_TRIALS
        self._pins: Pins | None = None
        self._groups: list[list[Pin]] = []
        unknowns = function.derived(Rooms).unknowns
        self.needs_caller = any(each in unknowns for each in roots_of(forms_in(question.fault)))
        """Nothing within a function limits the room around its arguments."""

    def is_possible(self, pins: list[Pin], formula: Formula) -> bool:
        pinned = [part for pin in pins for part in pin.formula]
        return self._function.prover.is_possible(formula + pinned + self._given, self._node)

    def run(self) -> list[Pin] | None:
        question = self._question
        pins = self._pins = Pins(self._function, self._node, question.subjects, question.others)
        if question.remainders:
            pins.add_remainders(question.subjects, question.op)
        self._groups = question.groups + pins.groups
        if self.needs_caller:
            return None
        found: list[Pin] | None = []
        if not self._forces([]):
            found = None if self._is_open() else self._extend([], 0) or self._witness(pins)
        return found if found is not None and self.is_possible(found, self._guards()) else None

    def _is_open(self) -> bool:
        """Whether the fault has a wide symbol that nothing ties down, which no pin can overcome."""
        tied = [part for group in self._groups for pin in group for part in pin.formula]
        named = set(roots_of(forms_in(tied + self._given)))
        named.update([each for symbol in named for each in symbol.near])
        guards = self._function.prover.theory(self._node).guards
        return any(
            each not in named and each.high - each.low > _WIDE and not each.definition()
            for each in roots_of(forms_in(self._question.fault[:1]))
            if not guards.about(each, self._node)
        )

    def _guards(self) -> Formula:
        """The nearest conditions around the op, which need not bear on the fault's symbols."""
        paths, found = self._function.prover.theory(self._node).paths, list(self._question.fault)
        edge = paths.guard(self._node)
        for _ in range(_NEAREST_GUARDS):
            if edge is not None and edge.source.border is self._node.border:
                found += paths.on_edge(edge)
                edge = paths.guard(edge.source)
        return found

    def _forces(self, pins: list[Pin]) -> bool:
        safe = self._question.safe
        if not self.is_possible(pins, safe):
            return True
        return has_product(forms_in(safe)) and not self.is_possible(pins, expanded(safe, pins))

    def _extend(self, pins: list[Pin], start: int) -> list[Pin] | None:
        for at in range(start, len(self._groups)):
            for pin in self._groups[at]:
                more = [*pins, pin]
                self._trials -= 1
                if self._trials >= 0 and self.is_possible(more, self._question.fault):
                    found = more if self._forces(more) else self._extend(more, at + 1)
                    if found is not None:
                        return found
        return None

    def _witness(self, pins: Pins) -> list[Pin] | None:
        """If only the program's own counters matter, the numbers at which the fault happens."""
        question = self._question
        symbols = roots_of(forms_in(question.fault))
        if not symbols or not all(pins.is_closed(each, question.any_trips) for each in symbols):
            return None
        found: list[Pin] = []
        for symbol in sorted(symbols, key=lambda each: each.home):
            loop, value = pins.loop_of(symbol), symbol.value
            assert loop is not None and value is not None
            number = self._first(symbol, found, loop.inductions[value].step.constant >= 0)
            note = f"{value.name or 'the counter'} reaches {number} in this loop"
            found.append(Pin([symbol.form.equals(number)], loop.op or loop.entries[0].op, note))
        return found[::-1] if self._forces(found) else None

    def _first(self, symbol: Symbol, pins: list[Pin], rising: bool) -> int:
        """By bisection, the first number of a counter at which the fault is not ruled out."""
        form = symbol.form if rising else -symbol.form
        low, high = [max(min(each, ENDLESS), -ENDLESS) for each in form.bounds()]
        while low < high:
            middle = (low + high) // 2
            if self.is_possible(pins, [*self._question.fault, form <= middle]):
                high = middle
            else:
                low = middle + 1
        return low if rising else -low

    def at_callers(self) -> list[tuple[Function, Question]]:
        function, question, pins = self._function, self._question, self._pins
        assert pins is not None
        inputs = [each for each in pins.symbols if argument_of(function, each) is not None]
        unknowns = function.derived(Rooms).unknowns
        pointers = [unknowns[each][0] for each in inputs if each in unknowns]
        sites = function.derived(Rooms).sized_calls(pointers[0]) if pointers else function.callers
        found: list[tuple[Function, Question]] = []
        known: Formula | None = None
        for call, caller in sites[:_MOST_CALLS] if inputs else []:
            passage = Passage(function, caller, call)
            fault = passage.formula(question.fault)
            if is_false(fault):
                continue
            if known is None:
                known = self._given + _known(function, question.op, [s.form for s in pins.symbols])
            subjects = [passage.form(each.form) for each in inputs if each in pins.subjects]
            others = [passage.form(each.form) for each in inputs if each not in pins.subjects]
            again = Question(call, fault, passage.formula(question.safe), subjects, others)
            again.groups = [[_restated(pin, passage) for pin in group] for group in self._groups]
            again.given = passage.formula(known) + passage.bounds
            again.any_trips, again.remainders = question.any_trips, question.remainders
            found.append((caller, again))
        return found


def _restated(pin: Pin, passage: Passage) -> Pin:
    if pin.symbol is not None and pin.form is not None:
        return Pin.fixing(passage.form(pin.symbol), passage.form(pin.form), pin.op, pin.note)
    return Pin(passage.formula(pin.formula), pin.op, pin.note)


def _known(function: Function, op: Operation, forms: list[Linear]) -> Formula:
    """What holds at an op of some forms, and of the arguments, which a call may contradict."""
    prover, entry = function.prover, function.graph.entries[0]
    width = prover.theory(entry).paths.width
    return prover.known(forms + [prover.form(each) for each in entry.inputs if width(each)], op)


def _returned(function: Function, forms: list[Linear]) -> Formula:
    """What the callees say of the results of calls, and of their sizes."""
    found: Formula = []
    for symbol in roots_of(forms):
        value = symbol.value if symbol.role in (VALUE, SIZE) else None
        call = None if value is None else value.op
        callee = None if call is None else function.program.callee(call)
        exits = [] if callee is None else [n.last for n in callee.graph.nodes if leaves(n)]
        if value is None or call is None or callee is None or len(exits) != 1:
            continue
        [end] = exits
        if end is not None and behavior(end).returns and callee.runs(end):
            result, prover = end.operands[value.index], callee.prover
            sized = isinstance(result.type, ShapedType)
            form = prover.size(result, symbol.amount, end) if sized else prover.form(result, end)
            passage = Passage(callee, function, call)
            found += passage.formula(_known(callee, end, [form]))
            found += [symbol.form.equals(passage.form(form)), *passage.bounds]
    return found
