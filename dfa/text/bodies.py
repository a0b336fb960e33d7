"""Reading a file's outline first, and each function's body when it is wanted.

Where the bodies are is guessed from the layout. Reading a body confirms its guess, so once all have
been read without an error, the IR is what reading from top to bottom would have given.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Final

from dfa.errors import Source
from dfa.ir.definition import ISOLATED, SYMBOL_TABLE, OpDefinition
from dfa.ir.module import Module
from dfa.ir.nodes import Block, Region
from dfa.ir.terms import Alias
from dfa.text.draft import Argument
from dfa.text.formats import read_custom
from dfa.text.reader import Reader

_MODULE: Final = re.compile(r'\n(?:module|"builtin\.module")')
_OPENING: Final = r"\n%s[^ \t\n^/#}].*+(?<=\{)(?=\n%s[ \t^])"
"""The line that opens a body, at an indentation. The body is further in, or starts with a label."""


def _guess(text: str) -> list[tuple[int, int]]:
    """From each `{` to just past its `}`."""
    indent = "  " if _MODULE.match("\n" + text[:20]) or _MODULE.search(text) else ""
    opening, closing = re.compile(_OPENING % (indent, indent)), f"\n{indent}}}"
    spans = []
    end = 0
    while (line := opening.search(text, end)) is not None:
        start = line.end()
        end = text.find(closing, start)
        if end < 0:
            break
        spans.append((start - 1, end + len(closing)))
    return spans


class UnreadBody:
    """A region's place in the text, and what the reader knew when it came there."""

    def __init__(
        self,
        start: int,
        end: int,
        arguments: Sequence[Argument],
        definition: OpDefinition,
        dialect: str,
        depth: int,
    ) -> None:
        self.start = start
        self.end = end
        self.arguments = arguments
        self.definition = definition
        self.dialect = dialect
        self.depth = depth


class OutlineReader(Reader):
    """`module` leaves the regions in `unread` with one empty block each, until `fill` reads them.

    The source must be `clean`. A `ParseError` may only mean that the layout was misleading.
    """

    def __init__(self, source: Source) -> None:
        super().__init__(source, read_custom)
        self.unread: dict[Region, UnreadBody] = {}
        self._ahead = _guess(source.text)[::-1]
        self._lines.limit = self._ahead[-1][0] if self._ahead else self.size
        self._early: dict[str, Alias] = {}
        """The aliases that are defined before the bodies."""
        self._all = self.aliases

    def module(self) -> Module:
        module = super().module()
        self._ahead = []
        if len(self._early) < len(self.aliases):
            self.aliases = self._early
            self.forget_spellings()
        return module

    def _region(self, arguments: Sequence[Argument] = (), shadows: bool = False) -> Region:
        ahead, start = self._ahead, self.position
        if not ahead or ahead[-1][0] > start:
            return self._blocks(arguments, shadows)
        guessed, end = ahead.pop()
        while ahead and guessed < start:
            guessed, end = ahead.pop()
        self._lines.limit = ahead[-1][0] if ahead else self.size
        if guessed != start or shadows or not self._can_wait():
            self._lines.limit = max(self._lines.limit, end)
            return self._blocks(arguments, shadows)
        if not self.unread:
            self._early = dict(self.aliases)
        region = Region([Block()])
        depth = self._scopes.depth
        self.unread[region] = UnreadBody(
            start, end, arguments, self._definition, self._dialect, depth
        )
        self.advance_to(end)
        return region

    def _can_wait(self) -> bool:
        """Other ops may refer to what a symbol table holds, and a user's syntax may look inside."""
        definition = self._definition
        return (
            definition.traits & (ISOLATED | SYMBOL_TABLE) == ISOLATED
            and definition.dialect.built_in
            and not definition.implicit_terminator
            and (not self.unread or len(self.aliases) == len(self._early))
        )

    def fill(self, region: Region) -> None:
        body, scopes = self.unread[region], self._scopes
        self._definition, self._dialect = body.definition, body.dialect
        self._lines.limit = body.end
        self.advance_to(body.start)
        for _ in range(body.depth):
            scopes.enter(False)
        blocks = self._blocks(body.arguments, False).take_blocks()
        if self.end != body.end or not blocks:
            raise self.error("this region is not where its layout says", body.start)
        for _ in range(body.depth):
            scopes.leave()
        scopes.finish()
        self._resolve_locations(self._all)
        region.take_blocks()
        for block in blocks:
            region.append(block)
