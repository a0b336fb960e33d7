"""The places in the original source that a `loc(...)` names."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Final, NamedTuple

from dfa.ir.attributes import LocationAttr
from dfa.ir.terms import Alias, Attribute, Term, unquote

_TOKEN: Final = r'("(?:[^"\\]++|\\.)*+")(?::(\d+)(?::(\d+))?)?|[\[\],]'
_MOST_PARTS: Final = 100_000
"""Aliases can name a location whose size is exponential in that of its text."""


class Place(NamedTuple):
    file: str
    line: int
    column: int | None

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" + ("" if self.column is None else f":{self.column}")


def _texts(location: Term | None) -> Iterator[str]:
    pending: list[object] = [location]
    for _ in range(_MOST_PARTS):
        if not pending:
            return
        part = pending.pop()
        if isinstance(part, str):
            yield part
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
    for token in (each for text in _texts(location) for each in re.finditer(_TOKEN, text)):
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


def called_from(inner: Attribute | None, call: Attribute | None) -> Attribute | None:
    """Returns the call-site location for an op at `inner` that is inlined at `call`."""
    if inner is None or next(_texts(inner), "") == "loc(unknown)":
        return inner if call is None else call
    outer = ["unknown"] if call is None else _contents(call)
    parts: list[str | Term] = []
    for part in ["loc(callsite(", *_contents(inner), " at ", *outer, "))"]:
        last = parts[-1] if parts else None
        if isinstance(part, str) and isinstance(last, str):
            parts[-1] = last + part
        else:
            parts.append(part)
    return LocationAttr.get(*parts)


def _contents(location: Attribute) -> list[str | Term]:
    if not isinstance(location, LocationAttr):
        return [location]
    parts = list(location.parts)
    parts[0] = str(parts[0]).removeprefix("loc(")
    parts[-1] = str(parts[-1]).removesuffix(")")
    return parts


def has_scope(location: Term | None) -> bool:
    """Whether a location has metadata, which is how debug information gives it a scope."""
    return any("fused<" in text for text in _texts(location))
