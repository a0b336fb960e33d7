"""From text to a module, and back."""

from __future__ import annotations

import re

from dfa.errors import Source
from dfa.ir.module import Module
from dfa.ir.nodes import Block, Operation, Value, nesting
from dfa.limits import in_bulk, read_in_bulk
from dfa.text.formats import read_custom
from dfa.text.printer import Printer
from dfa.text.reader import Reader
from dfa.text.scanner import STRING


def parse(text: str, name: str = "<string>", first_line: int = 1) -> Module:
    """Parses MLIR text without verifying it, or raises `ParseError`. `dfa.parse` also verifies."""
    source = Source(name, clean(text), first_line)
    return read_in_bulk(len(text), lambda: Reader(source, read_custom).module())


def clean(text: str) -> str:
    """Without a byte-order mark, and with `\\n` for every line end and a space for a blank NUL."""
    text = text.removeprefix("\ufeff")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text:
        text = re.sub(rf"({STRING}?|//[^\n]*+)|\x00", lambda match: match[1] or " ", text)
    return text


def to_text(op: Operation, *, generic: bool = False, debuginfo: bool = False) -> str:
    """Returns the MLIR text of an op, in the generic form if `generic` is set.

    With `debuginfo`, every op is printed with a location. An op that has none gets the position at
    which it was read.
    """
    return in_bulk(nesting(op), lambda: Printer(op, generic, debuginfo).text())


class Listing:
    """An op's text as `lines`.

    `owners` maps a line's index to the op or block that starts there.
    """

    def __init__(self, op: Operation, generic: bool = False) -> None:
        printer = Printer(op, generic, marks=True)
        self.lines = in_bulk(nesting(op), printer.text).split("\n")[:-1]
        self._names = printer.names
        self.owners: dict[int, Operation | Block] = {}
        self.broken: set[int] = set()
        """The lines that end inside an unknown type or attribute, where no comment can go."""
        marks = printer.marks or {}
        line = 0
        for at, piece in enumerate(printer.pieces):
            if at in marks:
                self.owners[line] = marks[at]
            breaks = piece.count("\n")
            if breaks and not piece.startswith("\n"):
                self.broken.update(range(line, line + breaks))
            line += breaks

    def name(self, item: Value | Block) -> str:
        """Returns the name that a value or a block has in this text."""
        return self._names.block(item) if isinstance(item, Block) else self._names.printed(item)
