"""Everything that dfa raises on purpose, and where in the input it points."""

from __future__ import annotations

from typing import Any

_CONTEXT = 120
"""How many characters of a long line are shown on each side of the caret."""


class Source:
    """A named text that positions refer to."""

    def __init__(self, name: str, text: str, first_line: int = 1) -> None:
        self.name = name
        self.text = text
        self.first_line = first_line
        self._line_starts: list[int] = []

    def line_and_column(self, offset: int) -> tuple[int, int]:
        from bisect import bisect_right
        from itertools import accumulate

        if not self._line_starts:
            lengths = (len(line) + 1 for line in self.text.split("\n")[:-1])
            self._line_starts = list(accumulate(lengths, initial=0))
        index = bisect_right(self._line_starts, offset) - 1
        return index + self.first_line, offset - self._line_starts[index] + 1


class Position:
    """A place in a source. It prints as `file:line:col`."""

    def __init__(self, source: Source, offset: int) -> None:
        self.source = source
        self.offset = offset
        self.line, self.column = source.line_and_column(offset)

    def __str__(self) -> str:
        return f"{self.source.name}:{self.line}:{self.column}"

    def diagnostic(self, kind: str, message: str) -> str:
        """`file:line:col: kind: message`, and the excerpt."""
        return f"{self}: {kind}: {message}\n{self.excerpt()}".removesuffix("\n")

    def excerpt(self) -> str:
        """The line, and a caret under the place. It is empty if the source has no text."""
        text, offset = self.source.text, self.offset
        if not text:
            return ""
        before = text[max(offset - self.column + 1, offset - _CONTEXT) : offset]
        after = text[offset : offset + _CONTEXT].partition("\n")[0]
        line = "".join(c if c.isprintable() or c == "\t" else "?" for c in before + after)
        return line + "\n" + "".join(c if c == "\t" else " " for c in before) + "^"


class DfaError(Exception):
    """The base class of every error that dfa raises on purpose.

    `position` is the place in the input, if there is one. If passes reported several errors, the
    message is that of the first, and `diagnostics` has them all.
    """

    def __init__(self, message: str, position: Position | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.position = position
        self.diagnostics: list[Any] = []

    def __reduce__(self) -> tuple[object, ...]:
        """The default calls the constructor with `args`, which a subclass's need not take."""
        return _blank_error, (type(self), self.args), vars(self)

    def __str__(self) -> str:
        if self.diagnostics:
            return "\n".join(map(str, self.diagnostics))
        if self.position is None:
            return f"error: {self.message}"
        return self.position.diagnostic("error", self.message)


def _blank_error(kind: type[DfaError], args: tuple[object, ...]) -> DfaError:
    return kind.__new__(kind, *args)


class ParseError(DfaError):
    """The text is not MLIR that dfa can read, or it exceeds a documented limit."""


class VerifyError(DfaError):
    """The IR breaks a rule of MLIR or of one of its ops."""


class EditError(DfaError):
    """An edit would have damaged the IR, and was refused."""


class AnalysisError(DfaError):
    """A rule of an analysis raised or is not monotone, or the facts reach no fixpoint."""


class PassError(DfaError):
    """A pass raised, reported an error, or left IR that does not verify."""


class LoadError(DfaError):
    """A user's Python file or plugin could not be loaded."""


class StaleResultError(DfaError):
    """A result was read after the IR that it describes had been edited."""


class UsageError(DfaError):
    """The caller gave a wrong name, option or declaration."""


def describe(error: BaseException) -> str:
    """What was raised, without a traceback."""
    if isinstance(error, DfaError):
        return error.message
    detail = error.msg if isinstance(error, SyntaxError) else str(error)
    return f"{type(error).__name__}: {detail}" if detail else type(error).__name__


def require(holds: object, message: str) -> None:
    """For op rules: raises a `VerifyError`, which the verifier locates, unless `holds`."""
    if not holds:
        raise VerifyError(message)


def counted(number: int, noun: str) -> str:
    """A number and its noun, for a message: "1 operand" or "2 operands"."""
    return f"{number} {noun}{'s' * (number != 1)}"
