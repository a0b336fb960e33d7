"""Symbols: finding the op that a name means, and the names that an op mentions."""

from __future__ import annotations

import re
from typing import Final

from dfa.ir.attributes import OpaqueAttr, StringAttr, SymbolRefAttr
from dfa.ir.definition import SYMBOL_TABLE
from dfa.ir.nodes import Operation
from dfa.ir.shape import Shape
from dfa.ir.terms import Alias, Term, unquote
from dfa.ir.types import OpaqueType

_MENTION: Final = r'@([\w$.]+|"(?:[^"\\]|\\.)*")'


def symbol_name(op: Operation) -> str | None:
    """Returns the op's `sym_name`, or None if it is not a symbol."""
    name = op.attr("sym_name")
    return name.value if isinstance(name, StringAttr) else None


def symbols_in(table: Operation) -> dict[str, Operation]:
    """Returns the symbols defined directly inside an op, by name. Of duplicates, the first wins."""
    symbols: dict[str, Operation] = {}
    for op in table.children:
        name = symbol_name(op)
        if name is not None and name not in symbols:
            symbols[name] = op
    return symbols


def nearest_table(op: Operation) -> Operation | None:
    """The op in which this one's symbol references are looked up.

    An unknown op with one region may be a symbol table, so the search ends there with None.
    """
    around = op.parent_op
    while around is not None and not around.shape.traits & SYMBOL_TABLE:
        if not around.shape.definition.known and len(around.regions) == 1:
            return None
        around = around.parent_op
    return around


class SymbolTables:
    """Resolves symbol references, and caches each table. Make a new one after symbols change."""

    def __init__(self) -> None:
        self._tables: dict[Operation, dict[str, Operation]] = {}

    def resolve(self, user: Operation, reference: SymbolRefAttr) -> Operation | None:
        """Returns the op that `reference` means where `user` stands, or None."""
        return self.resolve_in(nearest_table(user), reference)

    def find(self, user: Operation, reference: SymbolRefAttr) -> Operation | None:
        """Like `resolve`, but reads the tables again if symbols have changed."""
        found = self.resolve(user, reference)
        moved = found is None or found.parent_op is not nearest_table(user)
        if found is None or moved or symbol_name(found) != reference.path[-1]:
            self._tables = {}
            found = self.resolve(user, reference)
        return found

    def resolve_in(self, table: Operation | None, reference: SymbolRefAttr) -> Operation | None:
        """Returns the op that `reference` means inside the op `table`, or None."""
        found = table
        for name in reference.path:
            if found is None:
                break
            symbols = self._tables.get(found)
            if symbols is None:
                symbols = self._tables[found] = symbols_in(found)
            found = symbols.get(name)
        return found


class Mentions:
    """Collects in `names` every symbol name that attributes and types may refer to.

    It also searches the text of opaque attributes and types.
    """

    def __init__(self) -> None:
        self.names: set[str] = set()
        self._seen: set[Term] = set()

    def add_shape(self, shape: Shape, skip: str = "") -> None:
        """Adds the names that a shape mentions, except in the property named `skip`."""
        pending: list[Term] = [value for name, value in shape.properties.items() if name != skip]
        pending += shape.attributes.values()
        pending += shape.result_types
        while pending:
            term = pending.pop()
            if term in self._seen:
                continue
            self._seen.add(term)
            if isinstance(term, SymbolRefAttr):
                self.names.update(term.path)
            elif isinstance(term, Alias):
                pending.append(term.target)
            for part in term.parts:
                if not isinstance(part, str):
                    pending.append(part)
                elif "@" in part and isinstance(term, (OpaqueAttr, OpaqueType)):
                    for name in re.findall(_MENTION, part):
                        self.names.add(unquote(name) if name[0] == '"' else name)
