"""The elements that give an op's custom form its structure. Each reads and writes its part."""

from __future__ import annotations

from collections.abc import Callable

from mypy_extensions import mypyc_attr

from dfa.text.draft import Draft
from dfa.text.reader import Reader
from dfa.text.writer import Writer


@mypyc_attr(allow_interpreted_subclasses=True)
class Element:
    """The base class of the parts of a custom form. Each parses and prints its own text."""

    def read(self, reader: Reader, draft: Draft) -> None:
        """Parses the element into the draft."""
        raise NotImplementedError

    def try_read(self, reader: Reader, draft: Draft) -> bool:
        """As the first element of an optional group, parses it if it is there, and says so."""
        start = reader.position
        self.read(reader, draft)
        return reader.position != start

    def write(self, out: Writer) -> None:
        """Prints the element."""
        raise NotImplementedError

    def is_present(self, out: Writer) -> bool:
        """As the anchor of an optional group, returns whether there is anything to print."""
        return True


class Syntax(Element):
    """A hand-written parser and printer, for a whole op or for a `custom<Name>` in a format.

    `read(reader, draft)` fills in the draft. `write(out)` prints, including its own spaces. If it
    starts an optional group, `read` must consume nothing when its part is absent. If it is the
    anchor of one, give `present(out)`, which says whether there is anything to print.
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

    def is_present(self, out: Writer) -> bool:
        return any(element.is_present(out) for element in self.elements)


class Directive(Element):
    """A `custom<Name>(...)`. It has something to write if one of its arguments has."""

    def __init__(self, syntax: Element, arguments: Sequence) -> None:
        self.syntax = syntax
        self.arguments = arguments

    def read(self, reader: Reader, draft: Draft) -> None:
        self.syntax.read(reader, draft)

    def try_read(self, reader: Reader, draft: Draft) -> bool:
        return self.syntax.try_read(reader, draft)

    def write(self, out: Writer) -> None:
        self.syntax.write(out)

    def is_present(self, out: Writer) -> bool:
        return self.arguments.is_present(out) and self.syntax.is_present(out)


class OptionalGroup(Element):
    """An optional group and its alternative. If `inverted`, the anchor is in the alternative."""

    def __init__(
        self, group: Sequence, anchor: Element, otherwise: Sequence, inverted: bool = False
    ) -> None:
        self.group = group
        self.anchor = anchor
        self.otherwise = otherwise
        self.inverted = inverted

    def read(self, reader: Reader, draft: Draft) -> None:
        if not self.group.try_read(reader, draft):
            self.otherwise.read(reader, draft)

    def write(self, out: Writer) -> None:
        (self.group if self.anchor.is_present(out) != self.inverted else self.otherwise).write(out)

    def is_present(self, out: Writer) -> bool:
        return self.anchor.is_present(out)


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

    def is_present(self, out: Writer) -> bool:
        return any(choice.is_present(out) for choice in self.choices)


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

    def is_present(self, out: Writer) -> bool:
        return False


class Spacing(Element):
    """Writes `text` in place of the usual space."""

    def __init__(self, text: str) -> None:
        self.text = text

    def read(self, reader: Reader, draft: Draft) -> None:
        pass

    def write(self, out: Writer) -> None:
        out.text(self.text)
        out.glue()

    def is_present(self, out: Writer) -> bool:
        return False


class NewLine(Spacing):
    def __init__(self) -> None:
        super().__init__("")

    def write(self, out: Writer) -> None:
        out.newline()
