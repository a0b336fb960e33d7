"""Printing ops, blocks and regions."""

from __future__ import annotations

from typing import Final

from dfa.errors import VerifyError
from dfa.ir.attributes import StringAttr
from dfa.ir.definition import NO_TERMINATOR, TERMINATOR
from dfa.ir.module import Module
from dfa.ir.nodes import Block, Operation, Region, Value
from dfa.ir.rules import check_shape
from dfa.ir.shape import Family, Shape
from dfa.ir.terms import Alias, Attribute, quote, quote_if_needed
from dfa.text.aliases import AliasSpeller
from dfa.text.formats import syntax_of
from dfa.text.implied import Templates
from dfa.text.names import Names
from dfa.text.reader import bare_shape
from dfa.text.writer import (
    ARGUMENT,
    INLINE,
    KEEP_BLOCKS,
    NEWLINE,
    OPERAND,
    REGION,
    SHADOWS,
    SHOW_ARGUMENTS,
    SUCCESSOR,
    SYMBOL,
    TWIN,
    Hole,
    Inexpressible,
    Layout,
    Writer,
    entry_of,
)

_INDENTS: Final = ["\n" + "  " * depth for depth in range(64)]
"""Deeper regions are indented no further, so that the text stays linear in the IR."""


def _indent(depth: int) -> str:
    return _INDENTS[depth if depth < len(_INDENTS) else -1]


class Printer:
    """Prints one op. With `marks`, it notes the piece at which each op and each label starts."""

    def __init__(
        self, root: Operation, generic: bool = False, debuginfo: bool = False, marks: bool = False
    ) -> None:
        self._root = root
        self._generic = generic
        self._debuginfo = debuginfo
        top = root.outermost
        self.speller = AliasSpeller(top.aliases if isinstance(top, Module) else [], top is root)
        self.names = Names(root)
        self.pieces: list[str] = []
        self.marks: dict[int, Operation | Block] | None = {} if marks else None
        self.ready: dict[Operation, str] = {}
        """What `member` gave for some of the ops."""
        self._templates = Templates()
        self._layouts: dict[str, dict[Shape | Family, Layout]] = {}
        self._variants: dict[object, Layout] = {}
        """The layouts of ops with regions, by their entries too: `if` with and without `else`."""

    def text(self) -> str:
        return "".join(self.stretches())

    def stretches(self) -> list[str]:
        """The whole text, in which weights stand alone so that they are not copied.

        Afterwards the first of `pieces` holds the definitions of the aliases.
        """
        root, pieces = self._root, self.pieces
        pieces.append("")
        self._op(root, 0, "builtin", {})
        pieces.append("\n")
        if isinstance(root, Module):
            for alias in root.spare_aliases:
                self.speller.text(alias)
        if root.parent is None:
            pieces[0] = self.speller.definitions()
        invented, whole = self.speller.name_marked("".join(pieces))
        pieces[0] = invented + pieces[0]
        for section in root.metadata if isinstance(root, Module) else []:
            whole += ["\n", section, "\n"]
        return [invented, *whole] if invented else whole

    def member(self, op: Operation) -> str:
        """The text of one of the module's own ops, which must share no values with the others."""
        self.speller.defers = False  # The text may go to another process.
        self._op(op, 1, "builtin", self._layouts.setdefault("builtin", {}))
        text = "".join(self.pieces)
        self.pieces.clear()
        self.names = Names(self._root)
        return text

    def _shared_layout(
        self, op: Operation, dialect: str, layouts: dict[Shape | Family, Layout]
    ) -> Layout:
        family = op.shape.family
        layout = None if family is None else layouts.get(family)
        if layout is None or (op.regions and not layout.fits(op.regions)):
            layout = self._variant(op, dialect) if op.regions else self._layout(op, dialect)
            if op.regions and not layout.shared:
                return layout
            if family is not None and layout.symbols == family.properties:
                layouts[family] = layout
        layouts[op.shape] = layout
        return layout

    def _variant(self, op: Operation, dialect: str) -> Layout:
        entries, family = tuple([entry_of(region) for region in op.regions]), op.shape.family
        own: object = (dialect, op.shape, entries)
        common: object = (dialect, family, entries)
        layout = self._variants.get(own) or self._variants.get(common)
        if layout is None or not layout.fits(op.regions):
            layout = self._layout(op, dialect)
            if layout.shared:
                alike = family is not None and layout.symbols == family.properties
                self._variants[common if alike else own] = layout
        return layout

    def _layout(self, op: Operation, dialect: str) -> Layout:
        definition = op.shape.definition
        custom = definition.format is not None and not self._generic
        if custom:
            short = definition.name.removeprefix(dialect + ".")
            writer = Writer(op, self.speller, definition.name if "." in short else short)
            try:
                check_shape(op.shape)
                template = self._templates.of(op.shape) if op.regions else None
                if template is not None:
                    if not template.matches(op.regions[0]):
                        raise Inexpressible
                    writer.implied_region(0)
                syntax_of(definition).write(writer)
                layout = writer.finish_custom()
                layout.template = template or writer.template
                return layout
            except (Inexpressible, VerifyError, IndexError):
                pass
        layout = Writer(op, self.speller, "").finish_generic()
        layout.shared = not custom  # Otherwise the next op of this shape may have a custom form.
        return layout

    def _op(
        self,
        op: Operation,
        depth: int,
        dialect: str,
        layouts: dict[Shape | Family, Layout],
        named: bool = True,
    ) -> None:
        pieces, names = self.pieces, self.names
        layout = layouts.get(op.shape)
        if layout is None or (op.regions and not layout.fits(op.regions)):
            layout = self._shared_layout(op, dialect, layouts)
        head = len(pieces)
        if self.marks is not None:
            self.marks[head] = op
        if op.results and named:
            pieces.append("")
            pieces.append(" = ")
        pieces.append(layout.text)
        function = names.function
        if op.regions and op.is_isolated and depth < 3:
            names.function = op
        for hole in layout.holes:
            if hole.kind == OPERAND:
                pieces.append(names.use(op.operands[hole.index]))
            elif hole.kind == SUCCESSOR:
                pieces.append(names.block(op.successors[hole.index]))
            elif hole.kind == SYMBOL:
                pieces.append(self._symbol(op.shape.attr(layout.symbols[hole.index])))
            else:
                self._fill(op, hole, depth, dialect)
            pieces.append(hole.text)
        names.function = function
        if op.results and named:
            pieces[head] = names.define_results(op)
        if op.location is not None or self._debuginfo:
            self._location(op.location, op)
        if depth == 1 and op.regions and self.marks is None:
            # Joining now, while the pieces are in the processor's cache, is much faster.
            pieces[head:] = ["".join(pieces[head:])]

    def _symbol(self, symbol: Attribute | None) -> str:
        if isinstance(symbol, StringAttr):
            return "@" + quote_if_needed(symbol.value)
        assert symbol is not None
        return self.speller.text(symbol)

    def _fill(self, op: Operation, hole: Hole, depth: int, dialect: str) -> None:
        if hole.kind == NEWLINE:
            self.pieces.append(_indent(depth + hole.index))
        elif (
            hole.kind == REGION and hole.detail & INLINE and self._is_brief(op.regions[hole.index])
        ):
            first = op.regions[hole.index].entry.first
            assert first is not None
            self.pieces.append("{ ")
            self._op(first, depth + 1, "", self._layouts.setdefault("", {}), False)
            self.pieces.append(" }")
        elif hole.kind == REGION:
            # A custom form's ops rely on a default dialect only where this op itself sets one.
            inner = "" if hole.detail & KEEP_BLOCKS else op.shape.definition.default_dialect
            region = op.regions[hole.index]
            if hole.detail & TWIN:
                self.names.reuse(region.entry.arguments, op.regions[hole.index - 1].entry.arguments)
            if hole.detail & SHADOWS:
                outside = self.names.shadow(region.entry.arguments, op.operands)
                self._region(op, region, hole.detail, depth, inner)
                self.names.unshadow(outside)
            else:
                self._region(op, region, hole.detail, depth, inner)
        else:
            argument = op.regions[hole.index].entry.arguments[hole.detail]
            if hole.kind == ARGUMENT:
                self.pieces.append(self.names.use(argument))
            else:
                self._location(argument.location, op)

    def _is_brief(self, region: Region) -> bool:
        """A listing shows a region in full, with a line for each op and a name for each value."""
        if self.marks is not None or len(region.blocks) != 1 or region.entry.arguments:
            return False
        first, last = region.entry.first, region.entry.last
        if first is None or last is None or not last.shape.traits & TERMINATOR:
            return False
        bare = last.location is None and not last.shape.attributes
        return first is last or (bare and first.next is last and last.operands == first.results)

    def _location(self, location: Attribute | None, near: Operation) -> None:
        if isinstance(location, Alias):
            self.pieces.append(f" loc({self.speller.text(location)})")
        elif location is not None:
            self.pieces.append(" " + location.spell(self.speller))
        elif self._debuginfo:
            at = near.position
            place = "unknown" if at is None else f"{quote(at.source.name)}:{at.line}:{at.column}"
            self.pieces.append(f" loc({place})")

    def _region(self, owner: Operation, region: Region, how: int, depth: int, dialect: str) -> None:
        pieces = self.pieces
        layouts = self._layouts.setdefault(dialect, {})
        indent = _indent(depth + 1)
        hidden = None if how & KEEP_BLOCKS else _implicit_terminator(owner, region)
        outer = self.names.enter(region)
        pieces.append("{")
        for block in region.blocks:
            if block is not region.blocks[0] or _needs_label(owner, block, how):
                self._label(owner, block, depth)
            else:
                for argument in block.arguments:
                    self.names.define(argument)
            op = block.first
            while op is not None and op is not hidden:
                pieces.append(indent)
                if depth == 0 and op in self.ready:
                    pieces.append(self.ready[op])
                else:
                    self._op(op, depth + 1, dialect, layouts)
                op = op.next
        pieces.append(_indent(depth) + "}")
        self.names.leave(outer)

    def _label(self, owner: Operation, block: Block, depth: int) -> None:
        pieces = self.pieces
        pieces.append(_indent(depth))
        if self.marks is not None:
            self.marks[len(pieces)] = block
        pieces.append(self.names.block(block))
        for argument in block.arguments:
            pieces.append(", " if argument.index else "(")
            self._argument(argument, owner)
        pieces.append("):" if block.arguments else ":")

    def _argument(self, argument: Value, owner: Operation) -> None:
        self.pieces.append(f"{self.names.define(argument)}: {self.speller.text(argument.type)}")
        self._location(argument.location, owner)


def _needs_label(owner: Operation, entry: Block, how: int) -> bool:
    if not how & SHOW_ARGUMENTS:
        return False
    implied = owner.shape.traits & NO_TERMINATOR and not how & KEEP_BLOCKS
    return bool(entry.arguments) or (entry.first is None and not implied)


def _implicit_terminator(owner: Operation, region: Region) -> Operation | None:
    """The terminator that the reader would put back just as it is."""
    name = owner.shape.definition.implicit_terminator
    last = region.entry.last if name and len(region.blocks) == 1 else None
    if last is None or last.location is not None or last.shape is not bare_shape(name):
        return None
    for inner in last.regions:
        if len(inner.blocks) != 1 or inner.entry.first is not None or inner.entry.arguments:
            return None
    return None if last.previous is not None and last.previous.shape.traits & TERMINATOR else last
