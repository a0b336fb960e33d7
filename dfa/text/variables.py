"""The elements of a custom form that stand for the op's operands, types, properties and so on."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from dfa.ir.attributes import UNIT, DenseArrayAttr, DictAttr
from dfa.ir.constraints import Property, Same
from dfa.ir.definition import SINGLE_BLOCK, Group
from dfa.ir.nodes import Block
from dfa.ir.rules import RESULT_SEGMENT_SIZES
from dfa.ir.shape import even_sizes
from dfa.ir.terms import Type
from dfa.text.declared import OfDeclaredClass, TermDefinition
from dfa.text.draft import Draft
from dfa.text.elements import Element
from dfa.text.properties import FLAG, Spelled, Symbolic
from dfa.text.reader import Reader
from dfa.text.writer import Inexpressible, Writer

T = TypeVar("T")


def _share(table: dict[str, list[T]], groups: list[Group], items: list[T], noun: str) -> None:
    start = 0
    for at, size in enumerate(even_sizes(groups, len(items), noun)):
        table[groups[at].name] = items[start : start + size]
        start += size


def _read_lists(reader: Reader, read: Callable[[], T]) -> list[list[T]]:
    """`(a, b), (c)`, or nothing."""
    return reader.separated(lambda: reader.enclosed("()", read)) if reader.char == "(" else []


def _write_lists(out: Writer, group: Group, write: Callable[[range], object]) -> None:
    for count, segment in enumerate(out.shape.segments_of(group.name)):
        if not count:
            out.space()
        out.text(", (" if count else "(")
        write(out.shape.segments[segment])
        out.text(")")


class Operands(Element):
    def __init__(self, groups: list[Group]) -> None:
        self.groups = groups

    def read(self, reader: Reader, draft: Draft) -> None:
        if len(self.groups) != 1:
            _share(draft.operands, self.groups, reader.operands(), "operand")
            return
        group = self.groups[0]
        if group.sizes:
            lists = _read_lists(reader, reader.operand)
            draft.operands[group.name] = [name for each in lists for name in each]
            draft.lengths[group.name] = [len(each) for each in lists]
        elif group.single or (group.optional and reader.char == "%"):
            draft.operands[group.name] = [reader.operand()]
        else:
            draft.operands[group.name] = reader.operands()

    def write(self, out: Writer) -> None:
        if len(self.groups) == 1 and self.groups[0].sizes:
            _write_lists(out, self.groups[0], out.operands)
        elif self.is_present(out):
            out.space()
            out.operands([at for group in self.groups for at in out.shape.positions(group.name)])

    def is_present(self, out: Writer) -> bool:
        shape = out.shape
        return any(
            shape.segments_of(group.name) if group.sizes else shape.positions(group.name)
            for group in self.groups
        )


def distribute(reader: Reader, draft: Draft, groups: list[Group], types: list[Type]) -> None:
    """Shares types out among groups. Operands that were read take as many as they are."""
    sizes = [len(draft.operands[g.name]) if g.name in draft.operands else -1 for g in groups]
    sizes = [1 if size < 0 and groups[at].single else size for at, size in enumerate(sizes)]
    stated = draft.attributes.get(RESULT_SEGMENT_SIZES)
    if groups is draft.definition.results and isinstance(stated, DenseArrayAttr):
        sizes = list(stated.values) if len(stated.values) == len(groups) else sizes
    fixed, open_ended = sum([size for size in sizes if size > 0]), sizes.count(-1)
    share = (len(types) - fixed) // open_ended if open_ended else 0
    if share < 0 or fixed + share * open_ended != len(types):
        raise reader.error(f"expected {fixed} types before this, not {len(types)}", reader.end)
    start = 0
    for at, group in enumerate(groups):
        size = share if sizes[at] < 0 else sizes[at]
        draft.types[group.name] = types[start : start + size]
        start += size


def _declared_class(groups: list[Group]) -> TermDefinition | None:
    rule = groups[0].rule if len(groups) == 1 and groups[0].single else None
    constraint = rule.constraint if isinstance(rule, Same) else rule
    return constraint.definition if isinstance(constraint, OfDeclaredClass) else None


class Types(Element):
    """As in MLIR, the one type of a declared class is stripped unless it is `qualified`.

    With `every`, it stands for all the operands or all the results, and strips none.
    """

    def __init__(self, groups: list[Group], every: bool = False) -> None:
        self.groups = groups
        self.every = every
        self.qualified = False
        self._class = None if every else _declared_class(groups)

    def read(self, reader: Reader, draft: Draft) -> None:
        if len(self.groups) == 1:
            draft.types[self.groups[0].name] = self._read_group(reader, draft, self.groups[0])
        else:
            distribute(reader, draft, self.groups, reader.types() if reader.sees_type() else [])

    def _read_group(self, reader: Reader, draft: Draft, group: Group) -> list[Type]:
        if self._class is not None and reader.char != "!" and self._class.sees(reader):
            return [self._class.read(reader)]
        if group.single:
            return [reader.type()]
        if group.sizes:
            return [type for each in _read_lists(reader, reader.type) for type in each]
        if group.name not in draft.operands:
            if not reader.sees_type():
                return []
            return [reader.type()] if group.optional else reader.types()
        types: list[Type] = []
        for _ in draft.operands[group.name]:
            if types:
                reader.expect(",")
            types.append(reader.type())
        return types

    def of(self, out: Writer) -> list[Type]:
        out.lumps_results |= self.every and self.groups is out.shape.definition.results
        return [type for group in self.groups for type in out.types_of(group.name)]

    def write(self, out: Writer) -> None:
        types, every = self.of(out), out.shape.operand_types
        if len(self.groups) == 1 and self.groups[0].sizes:
            _write_lists(out, self.groups[0], lambda run: out.types(every[run.start : run.stop]))
        elif self._class is not None and not self.qualified:
            out.space()
            self._class.write_stripped(out, types[0])
        elif types:
            out.space()
            out.types(types)

    def is_present(self, out: Writer) -> bool:
        return bool(self.of(out))


class FunctionalType(Element):
    def __init__(self, inputs: Types, results: Types) -> None:
        self.inputs = inputs
        self.results = results

    def read(self, reader: Reader, draft: Draft) -> None:
        inputs, results = reader.signature()
        distribute(reader, draft, self.inputs.groups, inputs)
        distribute(reader, draft, self.results.groups, results)

    def write(self, out: Writer) -> None:
        out.space()
        out.signature(self.inputs.of(out), self.results.of(out))

    def is_present(self, out: Writer) -> bool:
        return self.inputs.is_present(out) or self.results.is_present(out)


class PropertyValue(Element):
    def __init__(self, name: str, kind: Property, required: bool) -> None:
        self.name = name
        self.kind = kind
        self.required = required and kind.default is None
        self.qualified = False

    def read(self, reader: Reader, draft: Draft) -> None:
        if self.kind is FLAG:
            draft.attributes[self.name] = UNIT
        elif self.required and not isinstance(self.kind, Spelled):
            draft.attributes[self.name] = self.kind.canonical(reader.attribute())
        elif not self.try_read(reader, draft) and self.required:
            raise reader.expected(self.kind.summary)

    def try_read(self, reader: Reader, draft: Draft) -> bool:
        if isinstance(self.kind, Symbolic) and reader.char == "@":
            draft.symbols[self.name] = reader.position
        if isinstance(self.kind, Spelled):
            attribute = self.kind.read(reader)
        else:
            attribute = self.kind.canonical(reader.attribute()) if self._sees(reader) else None
        if attribute is not None:
            draft.attributes[self.name] = attribute
        return attribute is not None

    def _sees(self, reader: Reader) -> bool:
        """A brace starts the attribute dictionary, unless this property can be a dictionary."""
        if reader.char == "{":
            return self.kind.accepts(DictAttr.get({}))
        return reader.char != "(" and reader.peek_word() != "loc" and reader.sees_attribute()

    def write(self, out: Writer) -> None:
        attribute = out.take(self.name)
        if attribute is None:
            if self.required:
                raise Inexpressible
        elif self.kind is not FLAG:
            out.space()
            if isinstance(self.kind, Symbolic):
                out.symbol_property(self.name)
            elif isinstance(self.kind, Spelled) and not (self.qualified and self.kind.has_prefix()):
                self.kind.write(out, attribute)
            else:
                out.term(attribute)

    def is_present(self, out: Writer) -> bool:
        attribute = out.shape.attr(self.name)
        return attribute is not None and attribute is not self.kind.default


class Successors(Element):
    def __init__(self, groups: list[Group]) -> None:
        self.groups = groups

    def read(self, reader: Reader, draft: Draft) -> None:
        if len(self.groups) == 1 and self.groups[0].single:
            draft.successors[self.groups[0].name] = [reader.successor()]
        elif reader.char == "^":
            _share(draft.successors, self.groups, reader.separated(reader.successor), "successor")

    def _positions(self, out: Writer) -> list[int]:
        return [at for group in self.groups for at in out.shape.successor_positions(group.name)]

    def write(self, out: Writer) -> None:
        out.space()
        out.successors(self._positions(out))

    def is_present(self, out: Writer) -> bool:
        return bool(self._positions(out))


class Regions(Element):
    """As in MLIR, `{}` is one empty block for an op whose regions have a single block."""

    def __init__(self, groups: list[Group]) -> None:
        self.groups = groups

    def read(self, reader: Reader, draft: Draft) -> None:
        definition = draft.definition
        block = bool(definition.traits & SINGLE_BLOCK)
        if len(self.groups) == 1 and self.groups[0].single:
            # In a user's format, a custom directive may go on to look into the region.
            sealed = definition.built_in and len(definition.regions) == 1
            region = reader.sealed_region(draft) if sealed else reader.region()
            if block and not region.blocks:
                region.append(Block())
            draft.regions[self.groups[0].name] = [region]
        elif reader.char == "{":
            regions = reader.separated(lambda: reader.region(block=block))
            _share(draft.regions, self.groups, regions, "region")

    def try_read(self, reader: Reader, draft: Draft) -> bool:
        return reader.char == "{" and super().try_read(reader, draft)

    def _positions(self, out: Writer) -> list[int]:
        return [at for group in self.groups for at in out.shape.region_positions(group.name)]

    def write(self, out: Writer) -> None:
        definition = out.shape.definition
        filled = bool(definition.traits & SINGLE_BLOCK or definition.implicit_terminator)
        out.space()
        for count, index in enumerate(self._positions(out)):
            if filled and out.entry_types(index) is None:
                raise Inexpressible
            out.text(", " if count else "")
            out.region(index)

    def is_present(self, out: Writer) -> bool:
        return any(out.entry_types(at) is not None for at in self._positions(out))


class AttrDict(Element):
    def __init__(self, keyword: bool) -> None:
        self.keyword = keyword

    def read(self, reader: Reader, draft: Draft) -> None:
        reader.attr_dict(draft, self.keyword)

    def write(self, out: Writer) -> None:
        out.attr_dict(self.keyword)


class PropDict(Element):
    def read(self, reader: Reader, draft: Draft) -> None:
        if reader.take("<"):
            if reader.char != "{":
                raise reader.expected("a dictionary of properties")
            reader.attr_dict(draft)
            reader.expect(">")

    def write(self, out: Writer) -> None:
        out.prop_dict()
