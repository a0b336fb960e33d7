"""The steps of a path, from which a finding's notes are made."""

from __future__ import annotations

from typing import Final

from dfa.analyses.safety.program import Notes
from dfa.analyses.safety.typestate.conditions import tested_boolean
from dfa.graph import Edge
from dfa.interfaces import Trips
from dfa.ir import Operation

_MOST_BRANCHES: Final = 8


class Trace:
    """One step, linked to the `earlier` ones. It is an event with a note, or else a branch.

    It `depends_on_data` if a branch so far tested what a load or a call gave. A caller may know
    more about such a value.
    """

    __slots__ = ("depends_on_data", "earlier", "has_event", "op", "step")

    def __init__(self, op: Operation, step: str | Edge, earlier: Trace | None) -> None:
        self.op = op
        self.step = step
        self.earlier = earlier
        self.has_event: bool = isinstance(step, str) or (earlier is not None and earlier.has_event)
        self.depends_on_data: bool = earlier is not None and earlier.depends_on_data

    def notes(self) -> Notes:
        """Every event and the last few branches, in the order in which they happen."""
        found: Notes = []
        trace: Trace | None = self
        branches = 0
        while trace is not None:
            step = trace.step
            if isinstance(step, str):
                found.append((trace.op, step))
            elif branches < _MOST_BRANCHES and _described(step):
                found.append((trace.op, _described(step)))
                branches += 1
            trace = trace.earlier
        return found[::-1]


def is_choice(edge: Edge) -> bool:
    """Whether a trace records this edge. It does not record entering a loop."""
    condition = edge.condition
    if isinstance(condition, Trips):
        return edge.goes_back or not condition.least
    return condition is not None


def _described(edge: Edge) -> str:
    test = tested_boolean(edge)
    if test is not None:
        return f"{test[0].name or 'the condition'} is {'true' if test[1] else 'false'} here"
    if isinstance(edge.condition, Trips):
        return "the loop goes round again" if edge.goes_back else "this loop does not run"
    position = None if edge.target.first is None else edge.target.first.position
    return "" if position is None else f"control goes from here to line {position.line}"
