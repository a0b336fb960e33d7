"""Reading ops, blocks and regions. A custom syntax reads through the public methods here."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import Final

from dfa.caches import cached
from dfa.errors import Source, VerifyError
from dfa.ir.attributes import DictAttr, StringAttr
from dfa.ir.definition import (
    SEGMENT_SIZES,
    TERMINATOR,
    OpDefinition,
    lookup,
)
from dfa.ir.module import Module
from dfa.ir.nodes import NO_BLOCKS, NO_REGIONS, Block, Operation, Region, Value
from dfa.ir.shape import Shape
from dfa.ir.terms import Alias, Attribute, Type
from dfa.limits import MAX_REGION_DEPTH, SHALLOW, make_room
from dfa.text.draft import Argument, Draft, Parsed, assemble
from dfa.text.implied import Templates
from dfa.text.lines import LineCache
from dfa.text.locations import is_location
from dfa.text.metadata import read_metadata
from dfa.text.scanner import BLANK, SUFFIX, T
from dfa.text.scopes import Name, Scopes
from dfa.text.terms import TermReader

_VALUE: Final = re.compile(rf"%{SUFFIX}(?:{BLANK}#[0-9]++(?![ \t]*=))?")
_RESULT_NUMBER: Final = re.compile(r"[\s/#]")
_LOCATION_ALIAS: Final = re.compile(rf"\({BLANK}(#[A-Za-z0-9_$-]+){BLANK}\)")
_OLD_SEGMENT_SIZES: Final = "operand_segment_sizes"
OTHER_PROPERTIES: Final = ""
"""The key of an unknown op's properties when they are not a dictionary."""


class Reader(TermReader):
    """What a custom syntax parses an op from, like `OpAsmParser`."""

    def __init__(self, source: Source, read_custom: Callable[[Reader, Draft], None]) -> None:
        # It is passed in because the formats import the reader.
        super().__init__(source)
        self._read_custom = read_custom
        self._scopes = Scopes(self)
        self._lines = LineCache(self, self._scopes)
        self._templates = Templates()
        self._read_ahead: tuple[list[Region], int] | None = None
        """The sealed regions that come next and their end, if they have been read already."""
        self._unnamed: Operation | None = None
        """The op that was parsed last, if the only names in its text are `_unnamed_operands`."""
        self._unnamed_operands: list[Name] = []
        self._dialect = "builtin"
        self._definition = lookup("builtin.module")

    def module(self) -> Module:
        """Parses a whole file."""
        self._scopes.enter(False)
        block = self._scopes.current.region.append(Block())
        metadata = []
        while not self.at_end:
            if self.char == "#" or self.char == "!":
                self.alias_definition()
            elif self.sees("{-#"):
                metadata.append(read_metadata(self))
            elif not (self._lines.sees_opening() and self._replay_frame(block)):
                self._operation(block)
        body = self._scopes.leave()
        self._scopes.finish()
        self._resolve_locations(self.aliases)
        module = self._top_level(block.first, body)
        module.aliases = list(self.aliases.values())
        module.spare_aliases = [each for each in module.aliases if each not in self.used_aliases]
        module.metadata = metadata
        return module

    def _top_level(self, first: Operation | None, body: Region) -> Module:
        """The file's one module, or else a new one around its ops."""
        if first is not None and first.next is None and _is_module(first):
            module = Module(first.shape, first.regions[0])
            module.inherit_location(first)
            return module
        module = Module(None, body)
        module.source = self.source
        return module

    def _resolve_locations(self, aliases: dict[str, Alias]) -> None:
        for at, name in enumerate(self._lines.location_names):
            alias, holder = aliases.get(name), self._lines.located[at]
            if alias is None or not is_location(alias):
                mention = re.compile(re.escape(name) + r"(?![\w$.-])").search(self.text)
                message = f"'{name}' is not defined as a location"
                raise self.error(message, 0 if mention is None else mention.start())
            self.used_aliases.add(alias)
            holder.location = alias
        self._lines.located, self._lines.location_names = [], []

    def forget_spellings(self) -> None:
        super().forget_spellings()
        self._lines = LineCache(self, self._scopes)

    def operand(self) -> Name:
        """Parses a use of a value, such as `%x` or `%r#1`."""
        start = self.position
        text = self.take_match(_VALUE)
        if not text:
            raise self.expected("a value, such as '%x'")
        if "#" in text:
            number = text.rpartition("#")[2].lstrip("0") or "0"
            text = f"{_RESULT_NUMBER.split(text)[0]}#{number}"
        return Name(text, start)

    def operands(self) -> list[Name]:
        """Parses zero or more values, separated by commas. A trailing comma is not consumed."""
        names: list[Name] = []
        while self.char == "%":
            names.append(self.operand())
            comma = self.position
            if not self.take(","):
                break
            if self.char != "%":
                self.advance_to(comma)
        return names

    def successor(self) -> Name:
        """Parses a block label, such as `^bb1`."""
        start = self.position
        return Name(self.prefixed("^", "a block, such as '^bb1'"), start)

    def new_name(self) -> Name:
        """Parses the name of a value that is being defined."""
        start = self.position
        return Name(self.prefixed("%", "a value's name, such as '%x'"), start)

    def argument(self) -> Argument:
        """Parses `%name: type`, and its location if it has one."""
        name = self.new_name()
        self.expect(":")
        return Argument(name, self.type(), self.location())

    def location(self) -> Attribute | Name | None:
        """Parses an optional `loc(...)`. An alias stays a `Name` until the end of the file."""
        if not self.take_keyword("loc"):
            return None
        match = _LOCATION_ALIAS.match(self.text, self.position)
        if match is None:
            return self.location_body()
        self.advance_to(match.end())
        return Name(match.group(1), match.start(1))

    def _locate(self, holder: Operation | Value, location: Attribute | Name | None) -> None:
        if isinstance(location, Name):
            self._lines.located.append(holder)
            self._lines.location_names.append(location.text)
        else:
            holder.location = location

    def attr_dict(self, draft: Draft, keyword: bool = False) -> None:
        """Parses an optional `{...}`, or with `keyword`, an optional `attributes {...}`."""
        if (
            self.take_keyword("attributes")
            if keyword
            else self.char == "{" and not self.sees("{-#")
        ):
            start = self.position
            for name, value in _canonical(draft.definition, self.dictionary()).items():
                if name in draft.attributes:
                    raise self.error(f"the attribute '{name}' is given twice", start)
                draft.attributes[name] = value

    def symbol_property(self, draft: Draft, name: str) -> None:
        """Parses `@name` into a property: a string for `sym_name`, or else a reference."""
        draft.symbols[name] = self.position
        symbol = StringAttr.get(self.symbol()) if name == "sym_name" else self.symbol_reference()
        draft.attributes[name] = symbol

    def region(
        self, arguments: Sequence[Argument] = (), shadows: bool = False, block: bool = False
    ) -> Region:
        """Parses a region, and adds the op's implicit terminator if that is omitted.

        A region that `shadows` may reuse names from outside. With `block`, `{}` gives one empty
        block.
        """
        definition, start = self._definition, self.position
        region = self._region(arguments, shadows)
        if not region.blocks and (block or definition.implicit_terminator):
            region.append(Block())
        if definition.implicit_terminator:
            last = region.blocks[-1].last
            if last is None or not last.shape.traits & TERMINATOR:
                terminator = _bare_terminator(definition.implicit_terminator)
                terminator.source, terminator.offset = self.source, start
                region.blocks[-1].append(terminator)
        return region

    def sealed_region(self, draft: Draft, arguments: Sequence[Argument] = ()) -> Region:
        """Parses the op's only region, for a syntax that neither inspects nor changes it.

        The text around the region is then parsed only once for all the ops that share that text.
        """
        return self._sealed(draft, arguments, "")[0]

    def sealed_alternatives(self, draft: Draft, keyword: str) -> list[Region]:
        """Like `sealed_region`, for an op's two regions: `{...} keyword {...}`.

        The second is empty if it is left out with its keyword.
        """
        return self._sealed(draft, (), keyword)

    def _sealed(self, draft: Draft, arguments: Sequence[Argument], keyword: str) -> list[Region]:
        if self._read_ahead is not None:
            (regions, end), self._read_ahead = self._read_ahead, None
            self.advance_to(end)
            return regions
        head = self._lines.head() if self.text.startswith("{\n", self.position) else None
        regions = self._with_alternative(self.region(arguments), keyword)
        if head is not None:
            draft.head, draft.arguments = head, arguments
            head.end, head.keyword = self.end, keyword
        return regions

    def _with_alternative(self, first: Region, keyword: str) -> list[Region]:
        if not keyword:
            return [first]
        return [first, self.region() if self.take_keyword(keyword) else Region()]

    def _region(self, arguments: Sequence[Argument] = (), shadows: bool = False) -> Region:
        return self._blocks(arguments, shadows)

    def _blocks(self, arguments: Sequence[Argument], shadows: bool) -> Region:
        scopes, definition, dialect = self._scopes, self._definition, self._dialect
        if scopes.depth > MAX_REGION_DEPTH:
            raise self.error(f"regions nest at most {MAX_REGION_DEPTH} deep")
        if scopes.depth > SHALLOW:
            make_room(scopes.depth)
        self.expect("{")
        scopes.enter(shadows)
        if arguments and self.char == "^":
            raise self.error("the entry block's arguments are already named, so it takes no label")
        if self.char != "}" or arguments:
            block = self._label() if self.char == "^" else scopes.current.region.append(Block())
            self._define_arguments(block, arguments)
            while True:
                block = self._lines.replay(block, self._dialect)
                if self.char == "}":
                    break
                if self.char == "^":
                    block = self._label()
                elif not self._replay_frame(block):
                    self._operation(block)
        self.expect("}")
        self._definition, self._dialect = definition, dialect
        return scopes.leave()

    def _define_arguments(self, block: Block, arguments: Sequence[Argument]) -> None:
        for at, value in enumerate(block.add_arguments([each.type for each in arguments])):
            self._scopes.define(arguments[at].name.text, value, arguments[at].name.position)
            self._locate(value, arguments[at].location)

    def _label(self) -> Block:
        block = self._lines.label()
        if block is not None:
            return block
        name = self.successor()
        block = self._scopes.define_block(name.text, name.position)
        arguments = self.enclosed("()", self.argument) if self.char == "(" else []
        self.expect(":")
        if arguments:
            self._define_arguments(block, arguments)
        self._lines.remember_label(name, arguments)
        return block

    def _replay_frame(self, block: Block) -> bool:
        """Reads the op that comes next, if all of it but its regions has been seen before."""
        head, start, dialect = self._lines.known_head(), self.position, self._dialect
        frame = None if head is None else head.line.frame
        if frame is None or head is None:
            return False
        names, line = head.names, head.line
        shape, defined = line.shape or frame.shape, names[: len(frame.counts)]
        arguments = [Argument(names[at], type, location) for at, type, location in frame.arguments]
        self._definition = shape.definition
        self._dialect = self._definition.default_dialect or dialect
        self.advance_to(self.text.find("\n", start) - 1)
        regions = self._with_alternative(self.region(arguments), frame.keyword)
        end, self._dialect = self.end, dialect
        if not (regions[0].blocks or frame.takes_empty) or not self._take_tail(frame.tail):
            line.frame, line.irregular, self._read_ahead = None, True, (regions, end)
            self.advance_to(start)
            return False
        results = [(name, frame.counts[at]) for at, name in enumerate(defined)]
        offset = start + frame.column + sum([len(name.text) for name in defined])
        location = self.location()
        parsed = Parsed(shape, [names[at] for at in frame.operands], [], regions)
        op = self._build(parsed, results, offset)
        self._locate(op, location)
        block.insert(op, None)
        self._unnamed = None
        return True

    def _take_tail(self, tail: str) -> bool:
        """Says whether this text comes next, and the op ends with it."""
        if not self.text.startswith(tail, self.end):
            return False
        self.advance_to(self.end + len(tail))
        return self.text.startswith(" loc(", self.end) or self._lines.sees_opening()

    def _result_group(self) -> tuple[Name, int]:
        name = self.new_name()
        count = self.integer() if self.take(":") else 1
        if count < 1:
            raise self.error("a name stands for at least one result", name.position)
        return name, count

    def _operation(self, block: Block) -> None:
        start, dialect = self.position, self._dialect
        results: list[tuple[Name, int]] = []
        if self.char == "%":
            results = self.separated(self._result_group)
            self.expect("=")
        offset = self.position
        generic = self.char == '"'
        name = self.word_or_string("an op" if self._scopes.depth == 1 else "an op or '}'")
        self._definition = lookup(name) if generic else self._custom_definition(name, offset)
        if not name:
            raise self.error("an op's name cannot be empty", offset)
        self._dialect = dialect if generic else self._definition.default_dialect or dialect
        parsed = self._generic() if generic else self._custom(offset)
        self._dialect = dialect
        if parsed.head is not None and name == parsed.shape.name:
            self._lines.remember_frame(parsed, parsed.head, results, start, offset)
        location = self.location()
        op = self._build(parsed, results, offset)
        self._locate(op, location)
        block.insert(op, None)
        if self._unnamed is not None and not generic and _wraps(op, self._unnamed):
            parsed.wrapped = self._unnamed_operands
        whole = not op.regions or parsed.template is not None or parsed.wrapped is not None
        if whole and self._scopes.depth > 1:
            short = parsed.wrapped is not None or not (generic or name == op.name)
            self._lines.remember_op(
                op, parsed, results, location, start, dialect if short else None
            )
        plain = not (results or op.regions or op.successors or parsed.merged) and location is None
        self._unnamed, self._unnamed_operands = op if plain else None, parsed.operands

    def _build(self, parsed: Parsed, results: list[tuple[Name, int]], offset: int) -> Operation:
        scopes, shape = self._scopes, parsed.shape
        named = sum([count for _, count in results])
        if results and named != len(shape.result_types):
            message = f"'{shape.name}' has {len(shape.result_types)} results, but {named} are named"
            raise self.error(message, results[0][0].position)
        types = shape.operand_types
        operands = [scopes.use(name, types[at]) for at, name in enumerate(parsed.operands)]
        successors = [scopes.block(name.text, name.position) for name in parsed.successors]
        op = Operation(shape, operands, successors or NO_BLOCKS, parsed.regions or NO_REGIONS)
        op.source, op.offset = self.source, offset
        taken = 0
        for name, count in results:
            scopes.define_group(name.text, op.results[taken : taken + count], name.position)
            taken += count
        return op

    def _generic(self) -> Parsed:
        definition = self._definition
        operands = self.enclosed("()", self.operand)
        successors = self._optional_list("[]", self.successor)
        properties: dict[str, Attribute] = {}
        if self.take("<"):
            start = self.position
            given = self.attribute()
            self.expect(">")
            if isinstance(given, DictAttr) and (given.entries or definition.known):
                properties = dict(given.entries)
            elif definition.known:
                raise self.error("expected a dictionary of properties", start)
            else:
                properties = {OTHER_PROPERTIES: given}
        regions = self._optional_list("()", self._region)
        attributes = self.dictionary() if self.char == "{" else {}
        self.expect(":")
        start = self.position
        inputs, outputs = self.signature()
        if len(inputs) != len(operands):
            raise self.error(f"expected {len(operands)} operand types, not {len(inputs)}", start)
        if definition.segmented:
            for table in (properties, attributes):
                if _OLD_SEGMENT_SIZES in table:
                    attributes.setdefault(SEGMENT_SIZES, table[_OLD_SEGMENT_SIZES])
                    del table[_OLD_SEGMENT_SIZES]
        counts = len(successors), len(regions)
        attributes, properties = (
            _canonical(definition, attributes),
            _canonical(definition, properties),
        )
        shape = Shape.get(definition, inputs, outputs, attributes, *counts, properties)
        return Parsed(shape, operands, successors, regions)

    def _optional_list(self, brackets: str, read: Callable[[], T]) -> list[T]:
        """One or more items between brackets, or nothing at all."""
        if not self.take(brackets[0]):
            return []
        items = self.separated(read)
        self.expect(brackets[1])
        return items

    def signature(self) -> tuple[list[Type], list[Type]]:
        """Parses a function type, and returns its inputs and its results."""
        if self.char != "(":
            type = self.function_type()
            return list(type.inputs), list(type.results)
        inputs = self.enclosed("()", self.type)
        self.expect("->")
        return inputs, self.result_types()

    def _custom_definition(self, name: str, offset: int) -> OpDefinition:
        candidates = [name] if "." in name else [f"{self._dialect}.{name}", f"builtin.{name}"]
        for candidate in candidates:
            definition = lookup(candidate)
            if definition.format is not None:
                return definition
        raise self.error(
            f"the custom form of '{name}' is unknown; have your own tool turn the input into the "
            "generic form (--mlir-print-op-generic) with --via 'mlir-opt', load the dialect with "
            "--load FILE.td or FILE.py, or give dfa.parse a module of MLIR's Python bindings",
            offset,
        )

    def _custom(self, offset: int) -> Parsed:
        definition = self._definition
        draft = Draft(definition)
        try:
            self._read_custom(self, draft)
            parsed = assemble(draft)
            if parsed.regions:
                template = parsed.template = draft.template or self._templates.of(parsed.shape)
                if template is not None:
                    parsed.regions = [template.build(self.source, offset)]
            return parsed
        except VerifyError as error:
            raise self.error(f"'{definition.name}' op {error.message}", offset) from None


@cached
def bare_shape(name: str) -> Shape:
    """The shape of a terminator that is left out."""
    return Shape.get(name, regions=len([group for group in lookup(name).regions if group.single]))


def _bare_terminator(name: str) -> Operation:
    """The op that stands for a terminator which is left out. Any region has one empty block."""
    shape = bare_shape(name)
    regions = [Region([Block()]) for _ in range(shape.regions)]
    return Operation(shape, [], NO_BLOCKS, regions or NO_REGIONS)


def _canonical(definition: OpDefinition, attributes: dict[str, Attribute]) -> dict[str, Attribute]:
    for name, value in attributes.items():
        kind = definition.properties.get(name)
        if kind is not None:
            attributes[name] = kind.canonical(value)
    return attributes


def _wraps(op: Operation, inner: Operation) -> bool:
    """Whether the op's one region has just `inner`, and a terminator that its form has added."""
    block, last = inner.parent, inner.next
    if len(op.regions) != 1 or block is None or last is None or op.regions[0].blocks != [block]:
        return False
    alone = block.first is inner and block.last is last and not block.arguments
    return alone and last.offset == inner.offset and last.operands == inner.results


def _is_module(op: Operation) -> bool:
    return op.name == "builtin.module" and len(op.regions) == 1 and not op.operands + op.results
