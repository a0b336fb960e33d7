"""The elements of an op's custom form. Each both reads and writes its part."""

from __future__ import annotations

from collections.abc import Callable

from mypy_extensions import mypyc_attr

from dfa.ir.attributes import UNIT
from dfa.ir.constraints import Property
from dfa.ir.definition import Group
from dfa.ir.terms import Type
from dfa.text.draft import Draft
from dfa.text.properties import FLAG, Spelled
from dfa.text.reader import Reader
from dfa.text.writer import Writer


@mypyc_attr(allow_interpreted_subclasses=True)
class Element:
    def read(self, reader: Reader, draft: Draft) -> None:
        raise NotImplementedError

    def try_read(self, reader: Reader, draft: Draft) -> bool:
        """As the first of an optional group: reads the element if it is there."""
        start = reader.position
        self.read(reader, draft)
        return reader.position != start

    def write(self, out: Writer) -> None:
        raise NotImplementedError

    def is_present(self, out: Writer) -> bool:
        """As the anchor of an optional group: whether the op has anything for it to write."""
        return True


class Syntax(Element):
    """A hand-written form, for a whole op or for a `custom<Name>` in a format.

    `read(reader, draft)` fills the draft in, and `write(out)` writes its own spaces. To start an
    optional group, `read` must read nothing when its part is absent; to anchor one, give `present`.
    """

    def __init__(
        self,
        read: Callable[[Reader, Draft], object],
        write: Callable[[Writer], object],
        present: Callable[[Writer], object] | None = None,
    ) -> None:
        self._read = read
        self._write = write
        self._present = present

    def read(self, reader: Reader, draft: Draft) -> None:
        self._read(reader, draft)

    def write(self, out: Writer) -> None:
        self._write(out)

    def is_present(self, out: Writer) -> bool:
        return self._present is None or bool(self._present(out))


class Sequence(Element):
    def __init__(self, elements: list[Element]) -> None:
        self.elements = elements

    def read(self, reader: Reader, draft: Draft) -> None:
        for element in self.elements:
            element.read(reader, draft)

    def try_read(self, reader: Reader, draft: Draft) -> bool:
        found = False
        for element in self.elements:
            if found:
                element.read(reader, draft)
            elif element.try_read(reader, draft):
                found = True
            elif not isinstance(element, Spacing):
                break
        return found

    def write(self, out: Writer) -> None:
        for element in self.elements:
            element.write(out)


class Choice(Element):
    """An optional group, with what stands in its place when it is absent."""

    def __init__(self, group: Sequence, anchor: Element, otherwise: Sequence) -> None:
        self.group = group
        self.anchor = anchor
        self.otherwise = otherwise

    def read(self, reader: Reader, draft: Draft) -> None:
        if not self.group.try_read(reader, draft):
            self.otherwise.read(reader, draft)

    def write(self, out: Writer) -> None:
        (self.group if self.anchor.is_present(out) else self.otherwise).write(out)


class AnyOrder(Element):
    """Optional groups that are read in any order, and written in this one."""

    def __init__(self, choices: list[Element]) -> None:
        self.choices = choices

    def read(self, reader: Reader, draft: Draft) -> None:
        left = list(self.choices)
        while True:
            for choice in left:
                if choice.try_read(reader, draft):
                    left.remove(choice)
                    break
            else:
                return

    def write(self, out: Writer) -> None:
        for choice in self.choices:
            choice.write(out)


class Literal(Element):
    def __init__(self, token: str) -> None:
        self.token = token

    def read(self, reader: Reader, draft: Draft) -> None:
        reader.expect(self.token)

    def try_read(self, reader: Reader, draft: Draft) -> bool:
        token = self.token
        return reader.take_keyword(token) if token[0].isalpha() else reader.take(token)

    def write(self, out: Writer) -> None:
        out.literal(self.token)


class Spacing(Element):
    """Writes `text` in place of the usual space."""

    def __init__(self, text: str) -> None:
        self.text = text

    def read(self, reader: Reader, draft: Draft) -> None:
        pass

    def write(self, out: Writer) -> None:
        out.text(self.text)
        out.glue()


class Operands(Element):
    def __init__(self, group: Group) -> None:
        self.group = group

    def read(self, reader: Reader, draft: Draft) -> None:
        group = self.group
        if group.single or (group.optional and reader.char == "%"):
            draft.operands[group.name] = [reader.operand()]
        else:
            draft.operands[group.name] = reader.operands()

    def write(self, out: Writer) -> None:
        if self.is_present(out):
            out.space()
            out.operands(out.shape.positions(self.group.name))

    def is_present(self, out: Writer) -> bool:
        return bool(out.shape.positions(self.group.name))


def distribute(reader: Reader, draft: Draft, groups: list[Group], types: list[Type]) -> None:
    """Shares types out among groups. Operands that were read take as many as they are."""
    sizes = [len(draft.operands[g.name]) if g.name in draft.operands else -1 for g in groups]
    sizes = [1 if size < 0 and groups[at].single else size for at, size in enumerate(sizes)]
    fixed, open_ended = sum([size for size in sizes if size > 0]), sizes.count(-1)
    share = (len(types) - fixed) // open_ended if open_ended else 0
    if share < 0 or fixed + share * open_ended != len(types):
        raise reader.error(f"expected {fixed} types before this, not {len(types)}", reader.end)
    start = 0
    for at, group in enumerate(groups):
        size = share if sizes[at] < 0 else sizes[at]
        draft.types[group.name] = types[start : start + size]
        start += size


class Types(Element):
    def __init__(self, groups: list[Group]) -> None:
        self.groups = groups

    def read(self, reader: Reader, draft: Draft) -> None:
        first = self.groups[0]
        if len(self.groups) == 1 and first.single:
            draft.types[first.name] = [reader.type()]
        elif len(self.groups) == 1 and first.name in draft.operands:
            types: list[Type] = []
            for _ in draft.operands[first.name]:
                if types:
                    reader.expect(",")
                types.append(reader.type())
            draft.types[first.name] = types
        else:
            distribute(reader, draft, self.groups, reader.types() if reader.sees_type() else [])

    def of(self, out: Writer) -> list[Type]:
        return [type for group in self.groups for type in out.types_of(group.name)]

    def write(self, out: Writer) -> None:
        types = self.of(out)
        if types:
            out.space()
            out.types(types)

    def is_present(self, out: Writer) -> bool:
        return bool(self.of(out))


class Signature(Element):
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


class PropertyValue(Element):
    def __init__(self, name: str, kind: Property, required: bool) -> None:
        self.name = name
        self.kind = kind
        self.required = required and kind.default is None

    def read(self, reader: Reader, draft: Draft) -> None:
        if isinstance(self.kind, Spelled):
            if not self.try_read(reader, draft) and self.required:
                raise reader.expected(self.kind.summary)
        else:
            draft.attributes[self.name] = UNIT if self.kind is FLAG else reader.attribute()

    def try_read(self, reader: Reader, draft: Draft) -> bool:
        if isinstance(self.kind, Spelled):
            attribute = self.kind.read(reader)
        else:
            attribute = reader.attribute() if reader.char in '#"[@' else None
        if attribute is not None:
            draft.attributes[self.name] = attribute
        return attribute is not None

    def write(self, out: Writer) -> None:
        attribute = out.take(self.name)
        if attribute is not None and self.kind is not FLAG:
            out.space()
            if isinstance(self.kind, Spelled):
                self.kind.write(out, attribute)
            else:
                out.term(attribute)

    def is_present(self, out: Writer) -> bool:
        attribute = out.shape.attr(self.name)
        return attribute is not None and attribute is not self.kind.default


class Successors(Element):
    def __init__(self, group: Group) -> None:
        self.group = group

    def read(self, reader: Reader, draft: Draft) -> None:
        if self.group.single:
            draft.successors[self.group.name] = [reader.successor()]
        elif reader.char == "^":
            draft.successors[self.group.name] = reader.separated(reader.successor)

    def write(self, out: Writer) -> None:
        out.space()
        out.successors(out.shape.successor_positions(self.group.name))


class Regions(Element):
    def __init__(self, group: Group) -> None:
        self.group = group

    def read(self, reader: Reader, draft: Draft) -> None:
        if self.group.single:
            draft.regions[self.group.name] = [reader.region()]
        elif reader.char == "{":
            draft.regions[self.group.name] = reader.separated(reader.region)

    def try_read(self, reader: Reader, draft: Draft) -> bool:
        return reader.char == "{" and super().try_read(reader, draft)

    def write(self, out: Writer) -> None:
        out.space()
        for count, index in enumerate(out.shape.region_positions(self.group.name)):
            out.text(", " if count else "")
            out.region(index)

    def is_present(self, out: Writer) -> bool:
        return any(out.op.regions[at].blocks for at in out.shape.region_positions(self.group.name))


class AttrDict(Element):
    def __init__(self, keyword: bool) -> None:
        self.keyword = keyword

    def read(self, reader: Reader, draft: Draft) -> None:
        reader.attr_dict(draft, self.keyword)

    def write(self, out: Writer) -> None:
        out.attr_dict(self.keyword)
