"""The tokens of a format string and their spacing, for ops and for types and attributes."""

from __future__ import annotations

import re
from typing import Final

from dfa.errors import UsageError

_TOKEN: Final = re.compile(r'`[^`]*`|"(?:[^"\\]|\\.)*"|\$\w+|[\w-]+|\S')


class FormatTokens:
    """`owner` is the name of what the format belongs to. The empty token marks the end."""

    def __init__(self, text: str, owner: str) -> None:
        self._owner = owner
        self._tokens: list[str] = ["", *reversed(_TOKEN.findall(text))]

    def error(self, message: str) -> UsageError:
        return UsageError(f"in the format of '{self._owner}': {message}")

    def peek(self) -> str:
        return self._tokens[-1]

    def take(self, token: str) -> bool:
        if self._tokens[-1] != token:
            return False
        if token:
            self._tokens.pop()
        return True

    def expect(self, token: str) -> None:
        if not self.take(token):
            raise self.error(f"expected '{token}', not '{self._tokens[-1]}'")

    def next(self) -> str:
        if not self._tokens[-1]:
            raise self.error("it ends too soon")
        return self._tokens.pop()


class Spacer:
    """Says where MLIR's formats put a space. Each method is told of the next thing printed."""

    def __init__(self) -> None:
        self._spaced = True
        self.after_punctuation = False

    def literal(self, token: str) -> str:
        """Returns the token, with its space if it has one."""
        closers = ">)}]," if self.after_punctuation else "<>(){}[],"
        text = " " + token if self._spaced and token not in closers else token
        self._spaced, self.after_punctuation = token not in "<({[", not token[0].isalpha()
        return text

    def value(self) -> str:
        """Returns the space before a value, a type or an attribute, which may be empty."""
        text = " " if self._spaced or not self.after_punctuation else ""
        self._spaced, self.after_punctuation = True, False
        return text

    def glue(self) -> None:
        self._spaced, self.after_punctuation = False, True
