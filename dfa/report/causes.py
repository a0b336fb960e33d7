"""Every explanation of one analysis at once, as a graph that is linear in the program."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Final

from dfa.graph import Node
from dfa.ir import Operation, Value
from dfa.report.notes import Notes, values_of
from dfa.report.own_steps import LEFT_OUT, OwnSteps
from dfa.report.remarks import Remark
from dfa.solver import Step
from dfa.solver.calls import Context
from dfa.solver.explanations import Cause
from dfa.solver.program import Solver
from dfa.solver.refinement import Refinements

NO_ENTRY: Final = -1
_MOST_SOURCES: Final = 64
"""Each operand of an op may rest on each result, which is quadratic for a very wide one."""
Entry = tuple[object, ...]
States = list[tuple[Operation | None, object]]


class Causes:
    """`entries[n]` is `(fact, cause, ...)`, and a cause is `(reason, line, entry, ...)`. An answer
    with several roots is `(NO_ENTRY, entry, ...)`.

    `string` gives the number that stands for a text, and `line` that for an op's line.
    """

    def __init__(self, string: Callable[[str], int], line: Callable[[Operation], int]) -> None:
        self.entries: list[Entry] = []
        self.of_value: dict[Value, int] = {}
        """The entry that answers for each value, over all callers."""
        self._string = string
        self._line = line
        self._numbers: dict[object, int] = {}
        self._texts: dict[Operation, str] = {}
        self._pending: list[tuple[Solver, Value]] = []

    def add(self, notes: Notes, remarks: list[Remark]) -> list[int]:
        """Explains a graph's facts, and all that they rest on. Gives the entry of each remark."""
        own, context = OwnSteps(notes), notes.facts.context
        solver = notes.analysis.solver if context is None else context.solver
        states = {node: notes.states(node) for node in notes.graph.nodes} if notes.is_dense else {}

        def entry(place: Value | Operation | Node, fallback: tuple[Node, int] | Value) -> int:
            if steps := own.at(place):
                return self.add_steps(notes, steps)
            if isinstance(fallback, Value):
                return self._value(solver, fallback)
            return self._number((context, *fallback)) if states[fallback[0]] else NO_ENTRY

        for node in notes.graph.nodes if context is None else []:
            if notes.is_dense:
                for value, index in _states_of_values(node, states[node], notes.is_backward):
                    self.of_value[value] = entry(value, (node, index))
            else:
                self.of_value.update({value: entry(value, value) for value in values_of(node)})
        numbers = []
        for subject in [each.subject for each in remarks]:
            if isinstance(subject, Value):
                numbers.append(entry(subject, subject) if context else self.of_value[subject])
                continue
            place, index = subject
            if isinstance(place, Node):
                op = states[place][index][0]
                if own.exist and op is not None and op.results and context is None:
                    numbers.append(self.of_value[op.results[0]])
                else:
                    numbers.append(entry(op or place, (place, index)))
            else:
                stand_in = notes.graph.derived(Refinements).at_op[place][place.operands[index]]
                numbers.append(self._value(solver, stand_in))
        self._add_states(notes, states)
        self._add_pending(notes)
        return numbers

    def _number(self, subject: object) -> int:
        number = self._numbers.setdefault(subject, len(self.entries))
        if number == len(self.entries):
            self.entries.append(())
        return number

    def _shared(self, entry: Entry) -> int:
        number = self._number(entry)
        self.entries[number] = entry
        return number

    def _show(self, notes: Notes, fact: object, value: Value | None = None) -> str:
        """An op as a fact stands for all that is known of it. That is slow to find, and it recurs
        in many explanations."""
        if value is not None or not isinstance(fact, Operation):
            return notes.show(fact, value)
        if fact not in self._texts:
            self._texts[fact] = notes.show(fact)
        return self._texts[fact]

    def _cause(self, reason: str, op: Operation, sources: Iterable[int] = ()) -> Entry:
        return self._string(reason), self._line(op), *sources

    def add_steps(self, notes: Notes, steps: list[Step]) -> int:
        """Makes a tree of an answer to `why`. Equal subtrees share an entry."""
        later: list[tuple[int, int]] = []
        for step in reversed(steps):
            sources = []
            while later and later[-1][0] > step.depth:
                sources.append(later.pop()[1])
            subject = "" if step.value is None else f"{notes.name(step.value)} = "
            shown = "..." if step.fact is LEFT_OUT else self._show(notes, step.fact, step.value)
            cause = self._cause(step.reason, step.op, sources)
            later.append((step.depth, self._shared((self._string(subject + shown), cause))))
        roots = [number for _, number in reversed(later)]
        return roots[0] if len(roots) == 1 else self._shared((NO_ENTRY, *roots))

    def _value(self, solver: Solver, value: Value) -> int:
        if (solver, value) not in self._numbers:
            self._pending.append((solver, value))
        return self._number((solver, value))

    def _add_pending(self, notes: Notes) -> None:
        whole: Solver = notes.analysis.solver
        try:
            while self._pending:
                solver, value = self._pending.pop()
                solver.activate()
                fact = notes.show(solver.fact(value), value)
                text = self._string(f"{notes.name(solver.shown(value))} = {fact}")
                contexts = solver.members(notes.graph) if solver is whole and whole.limit else []
                causes = [self._in_context(each, value) for each in contexts] or [
                    self._from_sources(solver, each) for each in solver.causes(value)
                ]
                self.entries[self._numbers[solver, value]] = text, *causes
        finally:
            whole.activate()

    def _from_sources(self, solver: Solver, cause: Cause) -> Entry:
        reason, sources, site = cause.reason, cause.sources, cause.site
        if len(sources) > _MOST_SOURCES:
            reason += f" (the first {_MOST_SOURCES} of {len(sources)} causes)"
            sources = sources[:_MOST_SOURCES]
        if site is not None and site.callee is not None:
            solver = (site.callee if cause.inward else site.caller).solver
        return self._cause(reason, cause.op, [self._value(solver, each) for each in sources])

    def _in_context(self, context: Context, value: Value) -> Entry:
        sources = [self._value(context.solver, value)]
        if context.via is None:
            return self._cause("when called from outside", context.function, sources)
        merged = " (a merged context)" * context.merged
        return self._cause(f"when called from here{merged}", context.via.op, sources)

    def _add_states(self, notes: Notes, states: dict[Node, States]) -> None:
        def number(node: Node, index: int) -> int:
            return self._number((notes.facts.context, node, index))

        for node, own in states.items():
            for index, (op, fact) in enumerate(own):
                if isinstance(fact, Operation):
                    text = self._show(notes, fact)
                elif op is None:
                    text = notes.abridged(fact)
                else:
                    text = notes.change(own[index - 1][1], fact)
                source = index + 1 if notes.is_backward else index - 1
                causes = []
                if 0 <= source < len(own) and (changer := own[max(index, source)][0]):
                    reason = f"changed by '{changer.name}'"
                    causes.append(self._cause(reason, changer, [number(node, source)]))
                edges = node.outgoing if notes.is_backward else node.incoming
                for edge in [] if causes else edges:
                    other = edge.target if notes.is_backward else edge.source
                    if states[other] and notes.facts.taken(edge):
                        near = 0 if notes.is_backward else len(states[other]) - 1
                        reason = f"along an edge from '{edge.op.name}'"
                        causes.append(self._cause(reason, edge.op, [number(other, near)]))
                causes = causes or [self._cause("at the function's boundary", notes.graph.scope)]
                self.entries[number(node, index)] = self._string(text), *causes


def _states_of_values(node: Node, states: States, is_backward: bool) -> list[tuple[Value, int]]:
    """The state past each value's definition, in the direction of the analysis. As in `why`, the
    first op of a block stands for its arguments."""
    found: list[tuple[Value, int]] = []
    above = 0
    for op in node.ops:
        below = above + (above + 1 < len(states) and states[above + 1][0] is op)
        arguments = node.block.arguments if op is node.first and node.after is None else []
        found += [(value, above if is_backward else below) for value in [*arguments, *op.results]]
        above = below
    return found
