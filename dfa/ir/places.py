"""The places in the original source that a `loc(...)` names."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Final, NamedTuple

from dfa.ir.attributes import LocationAttr
from dfa.ir.terms import Alias, Term, unquote

_TOKEN: Final = r'("(?:[^"\\]++|\\.)*+")(?::(\d+)(?::(\d+))?)?|[\[\],]'
_MOST_PARTS: Final = 100_000
"""Aliases can name a location whose size is exponential in that of its text."""


class Place(NamedTuple):
    file: str
    line: int
    column: int | None

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" + ("" if self.column is None else f":{self.column}")


def _tokens(location: Term | None) -> Iterator[re.Match[str]]:
    pending: list[object] = [location]
    for _ in range(_MOST_PARTS):
        if not pending:
            return
        part = pending.pop()
        if isinstance(part, str):
            yield from re.finditer(_TOKEN, part)
        elif isinstance(part, Alias):
            pending.append(part.target)
        elif isinstance(part, LocationAttr):
            pending += reversed(part.parts)


def places(location: Term | None) -> Iterator[Place]:
    """The place of an op, and then those of the calls around it, from the innermost outward.

    Of the locations that are fused together, the first that has a place speaks for all.
    """
    found, skipping = 0, 0
    fused: list[int] = []
    for token in _tokens(location):
        if token[0] == "[":
            fused.append(found)
        elif token[0] == "]":
            skipping = 0 if skipping == len(fused) else skipping
            del fused[-1:]
        elif token[0] == "," and not skipping and fused and fused[-1] < found:
            skipping = len(fused)
        elif token[2] and not skipping:
            found += 1
            yield Place(unquote(token[1]), int(token[2]), int(token[3]) if token[3] else None)


def first_place(location: Term | None) -> Place | None:
    """The first file, line and column in a `loc(...)`."""
    return next(places(location), None)
