"""The explanations that a report asks for, and the places that they point to."""

from __future__ import annotations

import re
from typing import Final

import attrs

from dfa.ir import Operation, Value
from dfa.ir.attributes import LocationAttr
from dfa.ir.terms import Alias
from dfa.report.notes import Notes
from dfa.report.report import Report
from dfa.solver import DenseFacts, SparseFacts, Step

_FILE_LOCATION: Final = re.compile(r'"((?:[^"\\]|\\.)*)"(:\d+(?::\d+)?)')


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
    pending: list[object] = [op.location]
    seen: set[object] = set()
    while pending:
        part = pending.pop()
        if isinstance(part, str):
            if match := _FILE_LOCATION.search(part):
                return match[1] + match[2]
        elif part not in seen:
            seen.add(part)
            if isinstance(part, Alias):
                pending.append(part.target)
            elif isinstance(part, LocationAttr):
                pending += reversed(part.parts)
    return None
