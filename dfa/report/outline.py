"""Where each op, value and function is in the printed text."""

from __future__ import annotations

import re
from typing import Final

from dfa.ir import Block, Operation, Value
from dfa.ir.symbols import symbol_name
from dfa.text import Listing

_ALIAS: Final = re.compile(r"[#!][\w$-]+")
HIDDEN: Final = "(implied)"
"""Stands for the name of a value in a region that a custom form leaves out."""


class Outline:
    """The lines of an op's text, counted from 0."""

    def __init__(self, root: Operation) -> None:
        listing = Listing(root)
        self.root = root
        self.lines = listing.lines
        self.owners = listing.owners
        self.broken = listing.broken
        self._listing = listing
        self.starts = {owner: line for line, owner in listing.owners.items()}
        """An entry block without a label has no line, and neither has an implicit terminator."""

    def name(self, item: Value | Block) -> str:
        return self._listing.name(item) or HIDDEN

    def line_of(self, item: Operation | Block | Value) -> int:
        """The line that shows something, or else the first line of the op around it."""
        place = (item.op or item.owner) if isinstance(item, Value) else item
        while place not in self.starts:
            assert place is not None
            place = place.parent_op
        return self.starts[place]

    def span(self, op: Operation) -> range:
        """The lines of an op, up to its last closing brace."""
        last = op
        while inner := [b.last for b in last.blocks if b.last is not None]:
            last = inner[-1]
        return range(self.starts[op], self._end(op, self.line_of(last) + 1))

    def _end(self, op: Operation, line: int) -> int:
        lines, indent = self.lines, indent_of(self.lines[self.starts[op]])
        while line < len(lines):
            if line - 1 not in self.broken and not (lines[line] and lines[line].startswith(indent)):
                break
            owner = self.owners.get(line)
            around = owner.parent_op if isinstance(owner, Block) else owner
            if around is not None and not op.contains(around):
                break
            line += 1
        return line

    def aliases_for(self, lines: list[str]) -> list[str]:
        """The definitions, in order, of the aliases that some lines need."""
        header = self.lines[: self.starts[self.root]]
        defined = {line.partition(" ")[0]: at for at, line in enumerate(header)}
        needed: set[int] = set()
        pending = list(lines)
        while pending:
            for name in _ALIAS.findall(pending.pop()):
                if name in defined and defined[name] not in needed:
                    needed.add(defined[name])
                    pending.append(header[defined[name]])
        return [header[at] for at in sorted(needed)]


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" "))]


def title_of(scope: Operation) -> str:
    name = symbol_name(scope)
    return scope.name if name is None else "@" + name
