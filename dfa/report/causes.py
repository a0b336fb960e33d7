"""Every explanation of one analysis at once, as a graph that is linear in the program."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Final

from dfa.graph import Node
from dfa.ir import Operation, Value
from dfa.report.notes import Notes, one_line, values_of
from dfa.report.remarks import Remark
from dfa.solver.refinement import Refinements

_MOST_SOURCES: Final = 64
"""Each operand of an op may rest on each result, which is quadratic for a very wide one."""
Subject = Value | tuple[Node, int]
"""A value, or one of a node's `Notes.states`."""


class Causes:
    """`entries[n]` is `[fact, cause, ...]`, and a cause is `[reason, line, entry, ...]`.

    `string` gives the number that stands for a text, and `line` that for an op's line.
    """

    def __init__(self, string: Callable[[str], int], line: Callable[[Operation], int]) -> None:
        self.entries: list[list[object]] = []
        self._string = string
        self._line = line
        self._numbers: dict[Subject, int] = {}
        self._pending: list[Value] = []

    def number(self, subject: Subject) -> int:
        number = self._numbers.get(subject)
        if number is None:
            number = self._numbers[subject] = len(self.entries)
            self.entries.append([])
            if isinstance(subject, Value):
                self._pending.append(subject)
        return number

    def number_of(self, remark: Remark, notes: Notes) -> int:
        if isinstance(remark.subject, Value):
            return self.number(remark.subject)
        place, index = remark.subject
        if isinstance(place, Node):
            return self.number((place, index))
        return self.number(notes.graph.derived(Refinements).at_op[place][place.operands[index]])

    def add(self, notes: Notes) -> None:
        """Explains a graph's facts, and all that they or any other numbered value rest on."""
        if notes.is_dense:
            self._add_states(notes)
            return
        for node in notes.graph.nodes:
            for value in values_of(node):
                self.number(value)
        solver = notes.analysis.solver
        while self._pending:
            value = self._pending.pop()
            text = f"{notes.name(solver.shown(value))} = {notes.show(solver.fact(value), value)}"
            entry = self.entries[self._numbers[value]]
            entry.append(self._string(text))
            entry += [self._cause(c.reason, c.op, c.sources) for c in solver.causes(value)]

    def _cause(self, reason: str, op: Operation, sources: Sequence[Subject]) -> list[int]:
        if len(sources) > _MOST_SOURCES:
            reason += f" (the first {_MOST_SOURCES} of {len(sources)} causes)"
            sources = sources[:_MOST_SOURCES]
        return [self._string(one_line(reason)), self._line(op), *map(self.number, sources)]

    def _add_states(self, notes: Notes) -> None:
        states = {node: notes.states(node) for node in notes.graph.nodes}
        for node, own in states.items():
            for index, (op, fact) in enumerate(own):
                text = notes.show(fact) if op is None else notes.change(own[index - 1][1], fact)
                entry = self.entries[self.number((node, index))]
                entry.append(self._string(text))
                source = index + 1 if notes.is_backward else index - 1
                if 0 <= source < len(own) and (changer := own[max(index, source)][0]):
                    reason = f"changed by '{changer.name}'"
                    entry.append(self._cause(reason, changer, [(node, source)]))
                    continue
                for edge in node.outgoing if notes.is_backward else node.incoming:
                    other = edge.target if notes.is_backward else edge.source
                    if states[other] and notes.facts.taken(edge):
                        near = 0 if notes.is_backward else len(states[other]) - 1
                        reason = f"along an edge from '{edge.op.name}'"
                        entry.append(self._cause(reason, edge.op, [(other, near)]))
                if len(entry) == 1:
                    entry.append(self._cause("at the function's boundary", notes.graph.scope, []))
