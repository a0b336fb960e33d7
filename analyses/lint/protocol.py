"""What a check says of an object's status, for `Objects` to follow."""

from __future__ import annotations

from typing import Final

from dfa.analyses.lint.program import Function
from dfa.graph import Edge
from dfa.ir import Operation, Value

Notes = list[tuple[Operation, str]]

_MOST_BRANCHES: Final = 8


class Trail:
    """The steps of a path, last first. One that is no `event` is only a branch that was taken.

    It `is_blind` if a branch went by what a load or a call gave, which a caller may know better.
    """

    __slots__ = ("earlier", "event", "has_event", "is_blind", "note", "op")

    def __init__(self, op: Operation, note: str, earlier: Trail | None, event: bool = True) -> None:
        self.op = op
        self.note = note
        self.earlier = earlier
        self.event = event
        self.has_event: bool = event or (earlier is not None and earlier.has_event)
        self.is_blind: bool = earlier is not None and earlier.is_blind

    def notes(self) -> Notes:
        """Every event and the last few branches, in the order in which they happen."""
        found: Notes = []
        step: Trail | None = self
        branches = 0
        while step is not None:
            branches += not step.event
            found += [(step.op, step.note)] if step.event or branches <= _MOST_BRANCHES else []
            step = step.earlier
        return found[::-1]


class Effect:
    """An op leaves the object in `status`, or ends the path if that is None. It may be a `fault`,
    and may be worth a `note` on the path."""

    def __init__(self, status: object, fault: str = "", note: str = "") -> None:
        self.status = status
        self.fault = fault
        self.note = note


class Protocol:
    """A status is any hashable value but None."""

    def roots(self, function: Function) -> list[tuple[Value, object, str]]:
        """The addresses to follow, each with its status, and with a note if it is a new object."""
        raise NotImplementedError

    def use(
        self, function: Function, root: Value, op: Operation, position: int, status: object
    ) -> Effect:
        """An operand points into the object. A call comes here only if it is not followed."""
        raise NotImplementedError

    def entering(self, status: object) -> object:
        """The status with which a callee is walked, or None if it is not to be."""
        return status

    def along(self, function: Function, root: Value, edge: Edge, status: object) -> object:
        return status

    def lost(self, status: object) -> str:
        """The fault, if any, when nothing points into the object any more."""
        return ""
