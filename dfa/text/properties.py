"""Kinds of property that have a short spelling in a custom form."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import Final

from mypy_extensions import mypyc_attr

from dfa.ir.attributes import (
    UNIT,
    DenseArrayAttr,
    IntegerAttr,
    OpaqueAttr,
    StringAttr,
    SymbolRefAttr,
    TypeAttr,
    scalar_literal,
)
from dfa.ir.constraints import Property
from dfa.ir.terms import Attribute, Type, quote, quote_if_needed
from dfa.ir.types import I64
from dfa.text.reader import Reader
from dfa.text.writer import Writer


@mypyc_attr(allow_interpreted_subclasses=True)
class Spelled(Property):
    """The base class of properties that have a short syntax in an op's custom form."""

    def read(self, reader: Reader) -> Attribute | None:
        """Parses the property. If it is absent, consumes nothing and returns None."""
        raise NotImplementedError

    def write(self, out: Writer, attribute: Attribute) -> None:
        """Prints the property."""
        out.term(attribute)

    def has_prefix(self) -> bool:
        """Whether `write` omits a prefix of the attribute, which `qualified(...)` prints."""
        return False


def of_class(kind: type[Attribute], summary: str, default: Attribute | None = None) -> Property:
    """Returns a property that holds any attribute of one class, and is printed in full."""
    return Property(summary, lambda attribute: isinstance(attribute, kind), default)


class Keywords(Spelled):
    """An enumeration property. Each choice is written as a word, in quotes if `quoted` is set."""

    def __init__(
        self, choices: Mapping[str, Attribute], default: str = "", quoted: bool = False
    ) -> None:
        super().__init__("one of " + ", ".join(choices), None, choices.get(default))
        self.choices = dict(choices)
        self.words = {attribute: word for word, attribute in choices.items()}
        self.quoted = quoted

    @staticmethod
    def numbered(words: str, type: Type = I64, default: str = "", quoted: bool = False) -> Keywords:
        """Returns the enumeration of the integers from 0. The word `_` skips a number."""
        choices = {w: IntegerAttr.get(at, type) for at, w in enumerate(words.split()) if w != "_"}
        return Keywords(choices, default, quoted)

    @staticmethod
    def opaque(name: str, words: str, default: str = "") -> Keywords:
        """Returns the enumeration whose attributes are `#name<word>`."""
        return Keywords({w: OpaqueAttr.get(f"#{name}<{w}>") for w in words.split()}, default)

    def accepts(self, attribute: Attribute) -> bool:
        return attribute in self.words

    def read(self, reader: Reader) -> Attribute | None:
        start = reader.position
        if reader.char != '"' and reader.peek_word() not in self.choices:
            return None
        attribute = self.choices.get(reader.word_or_string())
        if attribute is None:
            raise reader.error(f"expected {self.summary}", start)
        return attribute

    def write(self, out: Writer, attribute: Attribute) -> None:
        word = self.words[attribute]
        out.text(quote(word) if self.quoted else quote_if_needed(word))


class Flags(Spelled):
    """A bit-enumeration property `#name<a, b>`, which is written `<a, b>`.

    `none` is the empty set, and `every` is the word for the full set.
    """

    def __init__(
        self, name: str, words: str, separator: str = ", ", every: str = "", default: bool = True
    ) -> None:
        self._start = f"#{name}<"
        self._words = words.split()
        self._separator = separator
        self._every = every
        self._accepted: set[Attribute] = set()
        none = OpaqueAttr.get(self._start + "none>") if default else None
        super().__init__(f"a #{name} of " + ", ".join(self._words), None, none)

    def _given(self, attribute: Attribute) -> list[str]:
        return re.findall(r"[^\s,]+", str(attribute)[len(self._start) : -1])

    def _is_word(self, word: str) -> bool:
        return word in self._words or word == "none" or word == self._every

    def _chosen(self, given: list[str]) -> list[str]:
        return [word for word in self._words if word in given or self._every in given]

    def _spelling(self, chosen: list[str]) -> str:
        if self._every and chosen == self._words:
            return self._every
        return self._separator.join(chosen) or "none"

    def flags(self, attribute: Attribute | None) -> list[str]:
        """Returns the flags that are set in an attribute."""
        return [] if attribute is None else self._chosen(self._given(attribute))

    def has_prefix(self) -> bool:
        return True

    def attribute(self, flags: list[str]) -> Attribute:
        """Returns the attribute in which these flags are set."""
        return OpaqueAttr.get(f"{self._start}{self._spelling(self._chosen(flags))}>")

    def accepts(self, attribute: Attribute) -> bool:
        if attribute not in self._accepted:
            text = str(attribute)
            named = text.startswith(self._start) and text.endswith(">")
            if not named or not all(self._is_word(word) for word in self._given(attribute)):
                return False
            self._accepted.add(attribute)
        return True

    def canonical(self, attribute: Attribute) -> Attribute:
        return self.attribute(self._given(attribute)) if self.accepts(attribute) else attribute

    def read(self, reader: Reader) -> Attribute | None:
        if reader.char != "<":
            return reader.attribute() if reader.char == "#" else None
        start = reader.position
        given = reader.enclosed("<>", reader.word)
        if not given or not all(self._is_word(word) for word in given):
            raise reader.error(f"expected {self.summary}", start)
        return self.attribute(given)

    def write(self, out: Writer, attribute: Attribute) -> None:
        out.text(f"<{self._spelling(self.flags(attribute))}>")


class Integer(Spelled):
    """An integer property of one type, written without the type. `test` can restrict its value."""

    def __init__(
        self,
        type: Type = I64,
        default: int | None = None,
        test: Callable[[int], object] | None = None,
        summary: str = "",
    ) -> None:
        initial = None if default is None else IntegerAttr.get(default, type)
        super().__init__(summary or f"an integer of type {type}", None, initial)
        self._type = type
        self._test = test

    def accepts(self, attribute: Attribute) -> bool:
        if not isinstance(attribute, IntegerAttr) or attribute.type is not self._type:
            return False
        return self._test is None or bool(self._test(attribute.value))

    def read(self, reader: Reader) -> Attribute | None:
        if reader.sees_number() or reader.peek_word() in ("true", "false"):
            return IntegerAttr.get(reader.scalar(self._type), self._type)
        return reader.attribute() if reader.char == "#" else None

    def write(self, out: Writer, attribute: Attribute) -> None:
        assert isinstance(attribute, IntegerAttr)
        out.text(scalar_literal(attribute.value, self._type))


class Integers(Spelled):
    """A property `array<type: 1, 2>`, which is written `[1, 2]`."""

    def __init__(self, type: Type = I64) -> None:
        super().__init__(f"an array<{type}>")
        self._type = type

    def accepts(self, attribute: Attribute) -> bool:
        return isinstance(attribute, DenseArrayAttr) and attribute.element is self._type

    def read(self, reader: Reader) -> Attribute | None:
        if reader.char != "[":
            return reader.attribute() if reader.char == "#" else None
        values = reader.enclosed("[]", lambda: reader.scalar(self._type))
        return DenseArrayAttr.get(values, self._type)

    def write(self, out: Writer, attribute: Attribute) -> None:
        assert isinstance(attribute, DenseArrayAttr)
        out.text(f"[{', '.join([scalar_literal(v, self._type) for v in attribute.values])}]")


class _String(Spelled):
    def accepts(self, attribute: Attribute) -> bool:
        return isinstance(attribute, StringAttr) and attribute.type is None

    def read(self, reader: Reader) -> Attribute | None:
        return StringAttr.get(reader.string()) if reader.char == '"' else None


class Symbolic(Spelled):
    """A property that is written `@name`."""


class _SymbolName(Symbolic):
    def accepts(self, attribute: Attribute) -> bool:
        return STRING.accepts(attribute)

    def read(self, reader: Reader) -> Attribute | None:
        return StringAttr.get(reader.symbol()) if reader.char == "@" else None

    def write(self, out: Writer, attribute: Attribute) -> None:
        assert isinstance(attribute, StringAttr)
        out.symbol(attribute.value)


class _Reference(Symbolic):
    def read(self, reader: Reader) -> Attribute | None:
        return reader.symbol_reference() if reader.char == "@" else None


class _Type(Spelled):
    def read(self, reader: Reader) -> Attribute | None:
        return TypeAttr.get(reader.type()) if reader.sees_type() else None


STRING: Final[Spelled] = _String("a string")
SYMBOL_NAME: Final[Spelled] = _SymbolName("a string")
"""A string property that is written `@name`."""
SYMBOL_REF: Final[Spelled] = _Reference("a symbol", lambda a: isinstance(a, SymbolRefAttr))
FLAT_SYMBOL_REF: Final[Spelled] = _Reference(
    "a symbol without '::'", lambda a: isinstance(a, SymbolRefAttr) and len(a.path) == 1
)
TYPE: Final[Spelled] = _Type("a type", lambda a: isinstance(a, TypeAttr))
FLAG: Final = Property("a unit attribute", lambda attribute: attribute is UNIT)
"""A unit property, present or absent. As the anchor of an optional group it prints nothing."""
