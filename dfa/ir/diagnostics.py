"""What an analysis or a pass has to tell the user about an op."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import islice
from typing import Any, Final

from dfa.errors import PassError, UsageError
from dfa.ir.definition import expect_instance
from dfa.ir.nodes import Operation
from dfa.ir.places import Place, places

_SEVERITIES: Final = ("error", "warning", "remark", "note")
_MOST_ORIGINS: Final = 10


class Diagnostic:
    """An "error", a "warning" or a "remark" about an op.

    `notes` are given as pairs of an op and a message. `check` names the check that found it, and is
    printed in brackets. `position` is the op's place in the MLIR text. `origins` are the source
    lines that the op's `loc(...)` names: its own first, then those of its callers. Both are copied
    when the diagnostic is made, so the op may be erased afterwards.
    """

    def __init__(
        self,
        severity: str,
        op: Operation,
        message: str,
        notes: Iterable[tuple[Operation, str]] = (),
        check: str = "",
    ) -> None:
        if severity not in _SEVERITIES:
            raise UsageError(f"a severity is 'error', 'warning' or 'remark', not {severity!r}")
        expect_instance(op, Operation)
        expect_instance(message, str)
        self.severity = severity
        self.op = op
        self.message = message
        self.check = check
        self.position = op.position
        self.origins = list(islice(places(op.location), _MOST_ORIGINS))
        self.notes = [Diagnostic("note", other, text) for other, text in notes]

    def __reduce__(self) -> tuple[Any, ...]:
        notes = [(note.op, note.message) for note in self.notes]
        arguments = self.severity, self.op, self.message, notes, self.check
        return _with_origins, (arguments, self.origins)

    @property
    def key(self) -> object:
        """A value that is equal for two reports of the same finding, whatever their notes."""
        return self.severity, self.op, self.message, self.check, tuple(self.origins[:1])

    def note(self, op: Operation, message: str) -> Diagnostic:
        """Adds a note, and returns the diagnostic itself."""
        self.notes.append(Diagnostic("note", op, message))
        return self

    def called_from(self, calls: Iterable[Operation]) -> None:
        """Adds a note for each call of a chain that leads to the op, innermost first.

        If the op's location names no source line, as in the helpers of `jax.numpy`, the diagnostic
        is reported at the innermost call that has one.
        """
        for call in calls:
            self.note(call, "called from here")
            self.origins = self.origins or self.notes[-1].origins[:1]

    def __str__(self) -> str:
        """`file:line:col: severity: message`, at the original source if that is known."""
        message = f"{self.message} [{self.check}]" if self.check else self.message
        position, origins = self.position, [str(each) for each in self.origins]
        if origins[:1] == [str(position)] or not origins:
            headline = f"{self.severity}: {message}"
            lines = [position.diagnostic(self.severity, message) if position else headline]
        else:
            lines = [f"{origins[0]}: {self.severity}: {message}"]
            lines += [position.diagnostic("note", "this is the op")] if position else []
        lines += [f"{each}: note: called from here" for each in origins[1:]]
        return "\n".join(lines + [str(note) for note in self.notes])

    def __repr__(self) -> str:
        return f"<{self.severity} at {self.position or self.op.name}: {self.message}>"


def _with_origins(arguments: tuple[Any, ...], origins: list[Place]) -> Diagnostic:
    diagnostic = Diagnostic(*arguments)
    diagnostic.origins = origins
    return diagnostic


def failure(errors: list[Diagnostic]) -> PassError:
    """The exception that ends a pipeline whose passes reported these errors."""
    error = PassError(errors[0].message, errors[0].position)
    error.diagnostics = list(errors)
    return error
