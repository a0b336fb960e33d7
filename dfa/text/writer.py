"""Laying out one op's text, with holes for its values, blocks and regions."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Final

from dfa.ir.definition import SEGMENT_SIZES
from dfa.ir.nodes import Operation, Region
from dfa.ir.rules import RESULT_SEGMENT_SIZES, Types, group_types
from dfa.ir.terms import Attribute, Term, Type, quote, quote_if_needed, separated
from dfa.ir.types import result_list
from dfa.text.aliases import AliasSpeller
from dfa.text.format_tokens import Spacer
from dfa.text.implied import Template
from dfa.text.reader import OTHER_PROPERTIES

OPERAND: Final = 0
SUCCESSOR: Final = 1
NEWLINE: Final = 2
REGION: Final = 3
ARGUMENT: Final = 4
ARGUMENT_LOCATION: Final = 5
SYMBOL: Final = 6
_ATTRIBUTES: Final = 7
_PROPERTIES: Final = 8

SHOW_ARGUMENTS: Final = 1
KEEP_BLOCKS: Final = 2
"""A region is printed as it is: with its implicit terminator, and a label on an empty block."""
SHADOWS: Final = 4
"""A region sees no name from outside, and its entry arguments have the names of the operands."""
TWIN: Final = 8
"""A region's entry arguments have the names of those of the region before it."""
INLINE: Final = 16
"""Only the first op of a region is shown, on the same line and without naming its results."""


class Inexpressible(Exception):
    """Raised by a custom syntax that cannot print this op. The generic form is used instead."""


class Hole:
    """A place in a layout, and the text after it."""

    __slots__ = ("detail", "index", "kind", "text")

    def __init__(self, kind: int, index: int, detail: int = 0) -> None:
        self.kind = kind
        self.index = index
        self.detail = detail
        self.text = ""


class Layout:
    """An op's text after its results.

    If it is `shared` it serves those ops of the shape that it `fits`. A `SYMBOL` hole shows one of
    the properties in `symbols`.
    """

    __slots__ = ("entries", "holes", "shared", "symbols", "template", "text")

    def __init__(self, text: str, holes: list[Hole]) -> None:
        self.text = text
        self.holes = holes
        self.shared = False
        self.symbols: list[str] = []
        self.template: Template | None = None
        self.entries: dict[int, tuple[Type, ...] | None] = {}

    def fits(self, regions: list[Region]) -> bool:
        """Whether an op's regions are what the syntax has seen of them."""
        for index, entry in self.entries.items():
            if entry != entry_of(regions[index]):
                return False
        return self.template is None or self.template.matches(regions[0])


def entry_of(region: Region) -> tuple[Type, ...] | None:
    """The types of a region's arguments, or None if it has no block."""
    return tuple([each.type for each in region.blocks[0].arguments]) if region.blocks else None


class Writer:
    """What a custom syntax prints to, like `OpAsmPrinter`. The op's name is already printed.

    The output is cached and reused for all ops of one shape, so it must depend only on `shape`. The
    exception is an op with regions, once the syntax has read `op`.

    A syntax cannot lose information. `attr_dict` prints every attribute that was not fetched with
    `take`. If an attribute, operand, successor or region is still missing at the end, the op is
    printed in the generic form.
    """

    def __init__(self, op: Operation, speller: AliasSpeller, start: str) -> None:
        self._op = op
        self._looked = False
        self.template: Template | None = None
        self.shape = op.shape
        self.speller = speller
        self._pieces: list[str | Hole] = [start]
        self._symbols: list[str] = []
        self._entries: dict[int, tuple[Type, ...] | None] = {}
        self._taken: set[str] = set()
        self._implied: set[int] = set()
        self.lumps_results = False
        """Set it if all result types are printed as one list, so that group sizes are kept."""
        self._types: Types = {}
        self._spacer = Spacer()

    @property
    def op(self) -> Operation:
        """The op that is being printed. Reading this stops the output from being reused."""
        self._looked = True
        return self._op

    def entry_types(self, region: int = 0) -> list[Type] | None:
        """Returns a region's argument types, or None if it is empty.

        Unlike reading `op`, this does not stop the output from being reused.
        """
        entry = entry_of(self._op.regions[region])
        self._entries[region] = entry
        return None if entry is None else list(entry)

    def text(self, text: str) -> None:
        """Prints exactly this text."""
        self._pieces.append(text)

    def literal(self, token: str) -> None:
        """Prints a keyword or punctuation, spaced as in MLIR's formats."""
        self.text(self._spacer.literal(token))

    def space(self) -> None:
        """Prints the space that MLIR's formats put before a value, a type or an attribute."""
        self.text(self._spacer.value())

    def glue(self) -> None:
        """Suppresses the space before the next item."""
        self._spacer.glue()

    def newline(self, indent: int = 0) -> None:
        """Starts a new line, indented by `indent` levels more than the op."""
        self._pieces.append(Hole(NEWLINE, indent))

    def parts(self, parts: Iterable[str | Term]) -> None:
        """Prints a sequence of strings, types and attributes."""
        for part in parts:
            self.text(part if isinstance(part, str) else self.speller.text(part))

    def term(self, term: Term) -> None:
        """Prints a type or an attribute."""
        self.text(self.speller.text(term))

    def types(self, types: Sequence[Type]) -> None:
        """Prints types, separated by commas."""
        self.parts(separated(types))

    def result_types(self, types: Sequence[Type]) -> None:
        """Prints the types after an arrow, in parentheses if needed."""
        self.parts(result_list(types))

    def signature(self, inputs: Sequence[Type], results: Sequence[Type]) -> None:
        """Prints a function type."""
        self.parts(["(", *separated(inputs), ") -> ", *result_list(results)])

    def types_of(self, group: str) -> list[Type]:
        """Returns the types of an operand or result group."""
        self._types = self._types or group_types(self.shape)
        return self._types[group]

    def symbol(self, name: str) -> None:
        """Prints `@name`."""
        self.text("@" + quote_if_needed(name))

    def symbol_property(self, name: str) -> None:
        """Prints a string or a symbol property as `@name`, and marks it as printed."""
        self._taken.add(name)
        self._pieces.append(Hole(SYMBOL, len(self._symbols)))
        self._symbols.append(name)

    def operand(self, position: int) -> None:
        """Prints the operand at this position."""
        self._pieces.append(Hole(OPERAND, position))

    def operands(self, positions: Iterable[int]) -> None:
        """Prints the operands at these positions, separated by commas."""
        self._listed(OPERAND, positions)

    def successor(self, index: int) -> None:
        """Prints the label of a successor."""
        self._pieces.append(Hole(SUCCESSOR, index))

    def successors(self, indices: Iterable[int]) -> None:
        """Prints the labels of these successors, separated by commas."""
        self._listed(SUCCESSOR, indices)

    def _listed(self, kind: int, indices: Iterable[int]) -> None:
        for count, index in enumerate(indices):
            if count:
                self.text(", ")
            self._pieces.append(Hole(kind, index))

    def argument(self, region: int, index: int) -> None:
        """Prints the name of an entry argument of a region."""
        self._pieces.append(Hole(ARGUMENT, region, index))

    def argument_location(self, region: int, index: int) -> None:
        """Prints ` loc(...)` if the entry argument has a location to show."""
        self._pieces.append(Hole(ARGUMENT_LOCATION, region, index))

    def region(self, index: int, arguments: bool = True, terminator: bool = False) -> None:
        """Prints a region. Set `arguments=False` if the entry arguments are already printed.

        With `terminator`, even an implicit terminator is printed.
        """
        how = (SHOW_ARGUMENTS if arguments else 0) | (KEEP_BLOCKS if terminator else 0)
        self._pieces.append(Hole(REGION, index, how))

    def shadowing_region(self, index: int) -> None:
        """Prints an isolated region whose entry arguments reuse the operands' names."""
        operands, blocks = self.op.operands, self.op.regions[index].blocks
        arguments = blocks[0].arguments if blocks else []
        alike = [each.type for each in arguments] == [each.type for each in operands]
        grouped = any(each.op is not None and len(each.op.results) > 1 for each in operands)
        located = any(each.location is not None for each in arguments)
        if not alike or grouped or located or len(set(operands)) < len(operands):
            raise Inexpressible
        self._pieces.append(Hole(REGION, index, SHADOWS))

    def twin_region(self, index: int) -> None:
        """Prints a region whose entry arguments have the previous region's names and types."""
        self._pieces.append(Hole(REGION, index, TWIN))

    def inline_region(self, index: int) -> None:
        """Prints `{ op }`, for a form whose parser adds a terminator yielding its results.

        A region that contains more than that is printed in full.
        """
        self._pieces.append(Hole(REGION, index, INLINE | KEEP_BLOCKS | SHOW_ARGUMENTS))

    def implied_region(self, index: int) -> None:
        """Records that a region is not printed, because the parser rebuilds it exactly."""
        self._implied.add(index)

    def implied_by_text(self, template: Template) -> None:
        """Like `implied_region`, for an op's only region, which matches `template`.

        The syntax must not have read anything else from `op`.
        """
        self.implied_region(0)
        self.template = template

    def is_implied(self, index: int) -> bool:
        """Returns whether a region was recorded as implied."""
        return index in self._implied

    def take(self, name: str) -> Attribute | None:
        """Returns an attribute or a property, and marks it as printed so `attr_dict` omits it."""
        self._taken.add(name)
        return self.shape.attr(name)

    def attr_dict(self, keyword: bool = False) -> None:
        """Prints the remaining attributes, if any, as ` {...}` or ` attributes {...}`."""
        self._pieces.append(Hole(_ATTRIBUTES, int(keyword)))
        self._spacer.after_punctuation = False

    def prop_dict(self) -> None:
        """Prints the remaining properties as ` <{...}>`, which `attr_dict` then omits."""
        self._pieces.append(Hole(_PROPERTIES, 0))
        self._spacer.value()

    def _leftovers(self) -> dict[str, Attribute]:
        shape, definition = self.shape, self.shape.definition
        hidden = self._taken | {group.sizes for group in definition.operands}
        left = {name: value for name, value in shape.attributes.items() if name not in hidden}
        hidden.add(SEGMENT_SIZES)
        if not self.lumps_results:
            hidden.add(RESULT_SEGMENT_SIZES)
        for name, value in shape.properties.items():
            kind = definition.properties.get(name)
            if kind is None:
                raise Inexpressible
            if name not in hidden and value is not kind.default:
                left[name] = value
        return left

    def finish_custom(self) -> Layout:
        """Internal: completes the layout of a custom form."""
        left = self._leftovers()
        shown = {(REGION, index) for index in self._implied}
        for at, piece in enumerate(self._pieces):
            if isinstance(piece, Hole) and piece.kind == _PROPERTIES:
                own = {name: left.pop(name) for name in self.shape.properties if name in left}
                self._pieces[at] = f" <{self.speller.dictionary(own)}>" if own else ""
        for at, piece in enumerate(self._pieces):
            if isinstance(piece, Hole) and piece.kind == _ATTRIBUTES:
                start = " attributes " if piece.index else " "
                self._pieces[at] = start + self.speller.dictionary(left) if left else ""
                left = {}
            elif isinstance(piece, Hole):
                shown.add((piece.kind, piece.index))
        needed = [(OPERAND, at) for at in range(len(self.shape.operand_types))]
        needed += [(SUCCESSOR, at) for at in range(self.shape.successors)]
        for at in range(self.shape.regions):
            if (REGION, at) not in shown and self.entry_types(at) is not None:
                raise Inexpressible
        if left or not shown.issuperset(needed):
            raise Inexpressible
        layout = self._finish()
        layout.symbols, layout.entries = self._symbols, self._entries
        layout.shared = not self._looked or self.template is not None
        return layout

    def _finish(self) -> Layout:
        holes = [Hole(NEWLINE, 0)]
        run: list[str] = []
        for piece in self._pieces:
            if isinstance(piece, str):
                run.append(piece)
            else:
                holes[-1].text = "".join(run)
                holes.append(piece)
                run = []
        holes[-1].text = "".join(run)
        return Layout(holes[0].text, holes[1:])

    def finish_generic(self) -> Layout:
        """Internal: lays out the generic form."""
        shape = self.shape
        self.text(quote(shape.name) + "(")
        self.operands(range(len(shape.operand_types)))
        self.text(")")
        if shape.successors:
            self.text("[")
            self.successors(range(shape.successors))
            self.text("]")
        if OTHER_PROPERTIES in shape.properties:
            self.parts([" <", shape.properties[OTHER_PROPERTIES], ">"])
        elif shape.properties:
            self.text(f" <{self.speller.dictionary(shape.properties)}>")
        for index in range(shape.regions):
            self.text(", " if index else " (")
            self._pieces.append(Hole(REGION, index, SHOW_ARGUMENTS | KEEP_BLOCKS))
        self.text(")" if shape.regions else "")
        if shape.attributes:
            self.text(" " + self.speller.dictionary(shape.attributes))
        self.text(" : ")
        self.signature(shape.operand_types, shape.result_types)
        return self._finish()
