"""The explanations that a report asks for, and the places that they point to."""

from __future__ import annotations

import attrs

from dfa.ir import Operation, Value
from dfa.ir.places import first_place
from dfa.report.notes import Notes
from dfa.report.report import Report
from dfa.solver import DenseFacts, SparseFacts, Step


@attrs.frozen
class Answer:
    """Why `value` has its fact. `notes` can show each step's fact, even in another function:
    only calls lead there, and one copy of the analysis has then solved both."""

    value: Value
    notes: Notes
    steps: list[Step]


def answers(report: Report) -> list[Answer]:
    found = []
    for value in report.questions:
        for title, facts in report.results.items():
            assert isinstance(facts, (SparseFacts, DenseFacts))
            notes = report.notes_on(title, facts.graph_of(value.block))
            found.append(Answer(value, notes, facts.why(value)))
    return found


def origin(op: Operation) -> str | None:
    """The first file, line and column in an op's `loc(...)`: where a front end got it from."""
    place = first_place(op.location)
    return None if place is None else ":".join(str(part) for part in place if part is not None)
