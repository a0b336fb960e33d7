"""The states of an object and the ops that change them, which a `Simulation` follows."""

from __future__ import annotations

from dfa.analyses.safety.program import Function
from dfa.graph import Edge
from dfa.ir import Operation, Value


class Transition:
    """An op leaves the object in `state`, or ends the path if that is None. It may be a `fault`."""

    def __init__(self, state: object, fault: str = "") -> None:
        self.state = state
        self.fault = fault


class Automaton:
    """Subclass it and define `roots` and `use`. A state is any hashable value but None."""

    def starts_worst(self) -> bool:
        """Whether a fault in a later state would be one in the first state too, and no fault comes
        from losing the object. If so, the search can leave out most paths."""
        return False

    def roots(self, function: Function) -> list[tuple[Value, object, str]]:
        """The addresses to follow, each with its state, and with a note if it is a new object."""
        raise NotImplementedError

    def use(
        self, function: Function, root: Value, op: Operation, position: int, state: object
    ) -> Transition:
        """An operand points into the object. A call comes here only if it is not followed."""
        raise NotImplementedError

    def entering(self, state: object) -> object:
        """The state with which a callee is followed, or None if it is not to be followed."""
        return state

    def returning(self, function: Function, op: Operation, state: object) -> Transition:
        """The function in which the object is a root returns it."""
        return Transition(state)

    def along(self, function: Function, root: Value, edge: Edge, state: object) -> object:
        """The state after an edge, or None to end the path."""
        return state

    def lost(self, state: object) -> str:
        """The fault, if any, when nothing points into the object any more."""
        return ""

    def note(self, state: object) -> str:
        """What a path's notes say of the op that puts the object in this state, if anything."""
        return ""
