"""Dependences that `Analysis.fact` adds to a sparse forward analysis, beyond those of the IR."""

from __future__ import annotations

from dfa.graph.calls import Procedure
from dfa.ir.nodes import Operation, Value

Reader = Operation | Procedure
"""An op, for its rule and the hooks on its edges, or a function, for the hook `entry`."""


class FarReads:
    """Reads of a value that is not an operand, or that has not been reached.

    Such a read may close a cycle that has no edge, so what these `ops` give is widened. They run
    again last, because one that reads many values would otherwise run again for each.
    """

    def __init__(self) -> None:
        self.readers: dict[Value, dict[Reader, None]] = {}
        self.ops: set[Operation] = set()
        self.outdated: dict[Reader, None] = {}
        self.answers: dict[Value, object] = {}
        """What a rule last gave, before widening, to check that it is monotone."""
        self.entering: Procedure | None = None
        """The function whose `entry` hook is running."""

    def add(self, value: Value, op: Operation) -> None:
        self.ops.add(op)
        self.readers.setdefault(value, {})[op if self.entering is None else self.entering] = None

    def changed(self, value: Value) -> None:
        if value in self.readers:
            self.outdated.update(self.readers[value])

    def take_outdated(self) -> list[Reader]:
        readers = list(self.outdated)
        self.outdated.clear()
        return readers
