"""The states of an object and the ops that change them, which a `Simulation` follows."""

from __future__ import annotations

from dfa.analyses.safety.program import AnalyzedFunction
from dfa.graph import Edge
from dfa.ir import Operation, Value


class Transition:
    """The effect of an op on an object: its new `state`, and the `fault` if the op is one.

    A state of None ends the path.
    """

    def __init__(self, state: object, fault: str = "") -> None:
        self.state = state
        self.fault = fault


class Automaton:
    """The base class of typestate automata, which track the state of an object along paths.

    A subclass defines `roots` and `use`. A state is any hashable value except None.
    """

    def starts_worst(self) -> bool:
        """Returns whether the first state faults wherever a later one would.

        Losing the object must not be a fault either. The search can then skip most paths.
        """
        return False

    def roots(self, function: AnalyzedFunction) -> list[tuple[Value, object, str]]:
        """Returns the addresses to track, each with its first state, and a note if it is new."""
        raise NotImplementedError

    def use(
        self, function: AnalyzedFunction, root: Value, op: Operation, position: int, state: object
    ) -> Transition:
        """Returns the effect of an op whose operand at `position` points into the object.

        It is called for a call op only if the call is not followed.
        """
        raise NotImplementedError

    def entering(self, state: object) -> object:
        """Returns the state in which to follow a callee, or None not to follow it."""
        return state

    def returning(self, function: AnalyzedFunction, op: Operation, state: object) -> Transition:
        """Returns the effect of returning the object from the function where it is a root."""
        return Transition(state)

    def along(self, function: AnalyzedFunction, root: Value, edge: Edge, state: object) -> object:
        """Returns the state after an edge, or None to end the path."""
        return state

    def lost(self, state: object) -> str:
        """Returns the fault, if any, of losing the last pointer to an object in this state."""
        return ""

    def note(self, state: object) -> str:
        """Returns the note, if any, for the op on a path that puts the object in this state."""
        return ""
