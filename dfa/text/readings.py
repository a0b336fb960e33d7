"""What the line cache keeps about a line. A *place* counts the names that were cut out of it."""

from __future__ import annotations

import re
from typing import Final

from dfa.ir.shape import Shape
from dfa.ir.terms import Attribute, Type
from dfa.text.implied import Template
from dfa.text.scopes import Name

CUT: Final = "\r"
"""Stands for a name. The text itself has none, since its line ends are all `\\n`."""
_OPENING: Final = re.compile(
    r"[ \t]*(?:(?P<blank>//|$)|\}|\r(?::\d+)?(?:, \r(?::\d+)?)* = |(?P<label>\r:|\r\(\r:)"
    r'|"[\w.$]+"\(|[a-z]\w*\.[\w.]+(?:\s|\(|$)|return\b)'
)
"""Lines that cannot be the continuation of a complete op: a blank, or the start of something.

A `label` is one only if its first name is a block's.
"""


class Wrapped:
    """The one op that a line shows of a region, and the terminator that yields its results.

    `column` is where the op starts, not counting the `preceding` names of the line.
    """

    __slots__ = ("column", "operands", "preceding", "shape", "terminator")

    def __init__(self, shape: Shape, terminator: Shape, operands: list[int]) -> None:
        self.shape = shape
        self.terminator = terminator
        self.operands = operands
        self.preceding = 0
        self.column = 0


class Reading:
    """What the reader made of a line: an op, or without a `shape`, a block's label.

    The lists give the place of each name among the line's names. `counts` has the N of each
    result's `%name:N`. `location` is a place too, or -1 where `fixed_location` applies. The op
    may have a `wrapped` one in its region. A label has the `types` of its arguments.
    """

    __slots__ = (
        "column",
        "counts",
        "dialect",
        "fixed_location",
        "location",
        "operands",
        "results",
        "shape",
        "successors",
        "template",
        "types",
        "wrapped",
    )

    def __init__(self, shape: Shape | None) -> None:
        self.shape = shape
        self.results: list[int] = []
        self.counts: list[int] = []
        self.operands: list[int] = []
        self.successors: list[int] = []
        self.template: Template | None = None
        self.types: list[Type] = []
        self.wrapped: Wrapped | None = None
        self.location = -1
        self.fixed_location: Attribute | None = None
        self.dialect: str | None = None
        """The default dialect that the op's name relied on, if it did."""
        self.column = 0
        """Where the op's name starts, not counting the names of its results."""


class Line:
    """A distinct line. If its meaning depends on which names are equal, it has `variants`.

    If its `reading` or its `frame` is that of a line with other symbols, it has its own `shape`.
    """

    __slots__ = (
        "blank",
        "count",
        "frame",
        "indent",
        "irregular",
        "label",
        "opens",
        "reading",
        "shape",
        "skeleton",
        "variants",
    )

    def __init__(self, skeleton: str) -> None:
        opening = _OPENING.match(skeleton)
        self.skeleton = skeleton
        self.count = skeleton.count(CUT)
        self.indent = len(skeleton) - len(skeleton.lstrip(" \t"))
        self.opens = opening is not None
        self.blank = opening is not None and opening.lastgroup == "blank"
        self.label = opening is not None and opening.lastgroup == "label"
        self.reading: Reading | None = None
        self.variants: dict[tuple[int, ...], Reading] | None = None
        self.frame: RegionReading | None = None
        self.irregular = False
        """It opens the region of ops that do not all end alike, so it gets no frame."""
        self.shape: Shape | None = None

    @property
    def is_known(self) -> bool:
        return self.reading is not None or self.blank or self.variants is not None


class Head:
    """A line that opens a region: its names, where its first token starts, and the region's end.

    If a `keyword` may bring a second region, `end` is past that one.
    """

    def __init__(self, line: Line, names: list[Name], start: int) -> None:
        self.line = line
        self.names = names
        self.start = start
        self.end = start
        self.keyword = ""

    def places(self, names: list[Name]) -> list[int] | None:
        """The place of each of these names in the line, if they are all that was cut out of it."""
        cut = {(name.position, name.text): place for place, name in enumerate(self.names)}
        found = [cut.get((name.position, name.text), -1) for name in names]
        return found if sorted(found) == list(range(len(self.names))) else None


class RegionReading:
    """What the reader made of an op whose first line opens its region, and `tail` follows that.

    `operands` has places among the names of the first line, which start with one for each of the
    `counts` of results. `column` is where the op's name starts, not counting those. Each of the
    region's `arguments` that the line declares has a place, a type and a location.
    """

    def __init__(self, shape: Shape, counts: list[int], column: int, tail: str) -> None:
        self.shape = shape
        self.counts = counts
        self.operands: list[int] = []
        self.arguments: list[tuple[int, Type, Attribute | None]] = []
        self.column = column
        self.tail = tail
        self.keyword = ""
        """If the op has a second region, which may be left out, the word before it."""
        self.takes_empty = False
        """The syntax is known to accept a first region without blocks, and to leave it so."""
