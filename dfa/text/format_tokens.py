"""The tokens of a format string, for the formats of ops and for those of types and attributes."""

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
