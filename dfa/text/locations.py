"""Reading what stands inside `loc(...)`. The result is its spelling, in MLIR's layout."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Final

from dfa.ir.attributes import LocationAttr, OpaqueAttr, PlaceAlias
from dfa.ir.terms import Alias, Attribute, Term, quote
from dfa.limits import MAX_TERM_DEPTH
from dfa.text.scanner import Scanner

_PLAIN_NUMBER: Final = r"(?:0|[1-9][0-9]{0,8})"
PLAIN_LOCATION: Final = rf'\("[ !#-\[\]-~]*+":{_PLAIN_NUMBER}:{_PLAIN_NUMBER}\)'
"""The commonest location, when it is already spelled as it would be printed."""
_PLAIN: Final = re.compile(PLAIN_LOCATION)
_SCOPED: Final = re.compile(r"\(fused<(#\w+)>\[(#\w+)\]\)", re.ASCII)
"""Likewise a location in a scope, as debug information has one for nearly every op."""


class LocationReader:
    """`attribute()` reads any attribute, and `alias(name, position)` finds a defined alias."""

    def __init__(
        self,
        scanner: Scanner,
        attribute: Callable[[], Attribute],
        alias: Callable[[str, int], Alias],
    ) -> None:
        self._scanner = scanner
        self._attribute = attribute
        self._alias = alias

    def read(self) -> LocationAttr:
        """What follows `loc`."""
        plain = self._scanner.take_match(_PLAIN)
        if plain:
            return LocationAttr.get("loc" + plain)
        scoped = _SCOPED.match(self._scanner.text, self._scanner.position)
        if scoped is not None:
            scope = self._alias(scoped.group(1), scoped.start(1)).target
            place = self._location_alias(scoped.group(2), scoped.start(2))
            self._scanner.advance_to(scoped.end())
            return LocationAttr.get("loc(fused<", scope, ">[", place, "])")
        pieces: list[str | Term] = ["loc"]
        self._parenthesized(pieces, 0)
        parts: list[str | Term] = []
        run: list[str] = []
        for piece in pieces:
            if isinstance(piece, str):
                run.append(piece)
            else:
                parts.append("".join(run))
                parts.append(piece)
                run = []
        return LocationAttr.get(*parts, "".join(run))

    def _token(self, pieces: list[str | Term], token: str, spelling: str = "") -> None:
        self._scanner.expect(token)
        pieces.append(spelling or token)

    def _parenthesized(self, pieces: list[str | Term], depth: int) -> None:
        self._token(pieces, "(")
        self._location(pieces, depth)
        self._token(pieces, ")")

    def _location(self, pieces: list[str | Term], depth: int) -> None:
        scanner = self._scanner
        if depth > MAX_TERM_DEPTH:
            raise scanner.error(f"locations nest at most {MAX_TERM_DEPTH} deep")
        if scanner.char == "#":
            pieces.append(self._named())
        elif scanner.char == '"':
            pieces.append(quote(scanner.string()))
            if scanner.char == ":":
                pieces.append(self._range())
            elif scanner.char == "(":
                self._parenthesized(pieces, depth + 1)
        elif scanner.take_keyword("callsite"):
            self._token(pieces, "(", "callsite(")
            self._location(pieces, depth + 1)
            self._token(pieces, "at", " at ")
            self._location(pieces, depth + 1)
            self._token(pieces, ")")
        elif scanner.take_keyword("fused"):
            self._fused(pieces, depth + 1)
        elif scanner.take_keyword("unknown"):
            pieces.append("unknown")
        else:
            raise scanner.expected("a location")

    def _named(self) -> Term:
        """An alias of a location, or a location that a dialect defines."""
        scanner = self._scanner
        start = scanner.position
        name = scanner.prefixed("#", "a location")
        if "." in name or scanner.touches("<"):
            scanner.advance_to(start)
            return self._attribute()
        return self._location_alias(name, start)

    def _location_alias(self, name: str, start: int) -> Alias:
        alias = self._alias(name, start)
        if not is_location(alias):
            raise self._scanner.error(f"'{name}' is not a location", start)
        return alias

    def _fused(self, pieces: list[str | Term], depth: int) -> None:
        scanner = self._scanner
        pieces.append("fused")
        if scanner.char == "<":
            self._token(pieces, "<")
            pieces.append(self._attribute())
            self._token(pieces, ">")
        self._token(pieces, "[")
        if scanner.char != "]":
            self._location(pieces, depth)
            while scanner.take(","):
                pieces.append(", ")
                self._location(pieces, depth)
        self._token(pieces, "]")

    def _range(self) -> str:
        """`:line`, `:line:column`, and that with ` to line:column` or ` to :column`."""
        scanner = self._scanner
        text = self._after_colon()
        if scanner.char == ":":
            text += self._after_colon()
            if scanner.take_keyword("to"):
                text += " to " if scanner.char == ":" else f" to {self._number()}"
                text += self._after_colon()
        return text

    def _after_colon(self) -> str:
        self._scanner.expect(":")
        return f":{self._number()}"

    def _number(self) -> int:
        start = self._scanner.position
        number = self._scanner.integer()
        if not 0 <= number < 1 << 32:
            raise self._scanner.error("a line or a column is an unsigned 32-bit integer", start)
        return number


def is_location(alias: Alias) -> bool:
    """An attribute that dfa does not understand may be a dialect's own kind of location."""
    return isinstance(alias, PlaceAlias) or isinstance(alias.target, (LocationAttr, OpaqueAttr))
