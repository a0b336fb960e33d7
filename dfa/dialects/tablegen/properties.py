"""The kinds of an imported op's properties."""

from __future__ import annotations

from typing import Any

from dfa.dialects.tablegen.terms import definition_of, enum_value, flag_set, read_term
from dfa.errors import DfaError
from dfa.ir import (
    FALSE,
    UNIT,
    ArrayAttr,
    Attribute,
    DenseArrayAttr,
    DictAttr,
    FloatAttr,
    FloatType,
    IntegerAttr,
    IntegerType,
    Property,
    StringAttr,
    Type,
)
from dfa.ir.terms import quote_if_needed
from dfa.text import (
    FLAG,
    STRING,
    SYMBOL_NAME,
    SYMBOL_REF,
    TYPE,
    Inexpressible,
    Integer,
    Integers,
    Keywords,
    Reader,
    Spelled,
    Writer,
    of_class,
)
from dfa.text.numbers import number_attribute

_SHARED = {
    "flag": FLAG,
    "string": STRING,
    "symbol name": SYMBOL_NAME,
    "symbol": SYMBOL_REF,
    "type": TYPE,
}
_CLASSES: dict[str, tuple[type[Attribute], str]] = {
    "ArrayAttr": (ArrayAttr, "an array"),
    "DictionaryAttr": (DictAttr, "a dictionary"),
    "IntegerAttr": (IntegerAttr, "an integer"),
    "FloatAttr": (FloatAttr, "a float"),
}


class Unspellable(Spelled):
    """A property whose syntax is in C++."""

    def read(self, reader: Reader) -> Attribute | None:
        raise reader.error("the syntax of this property is in C++; give the op in the generic form")

    def write(self, out: Writer, attribute: Attribute) -> None:
        raise Inexpressible


class NativeFlag(Spelled):
    """A `UnitProp`, which is `false` where a `UnitAttr` would be absent."""

    def __init__(self) -> None:
        super().__init__("unit or false", lambda each: each in (UNIT, FALSE), FALSE)

    def read(self, reader: Reader) -> Attribute | None:
        return UNIT

    def write(self, out: Writer, attribute: Attribute) -> None:
        out.glue()


class _Float(Spelled):
    def __init__(self, type: FloatType) -> None:
        super().__init__(f"a float of type {type}")
        self._type = type

    def accepts(self, attribute: Attribute) -> bool:
        return isinstance(attribute, FloatAttr) and attribute.type is self._type

    def read(self, reader: Reader) -> Attribute | None:
        start = reader.position
        if not reader.sees_number():
            return None
        return number_attribute(reader, reader.number(), self._type, start)

    def write(self, out: Writer, attribute: Attribute) -> None:
        out.parts(attribute.parts[:1])


class _Bits(Spelled):
    """An integer of flags: one is written as a word, and several as a string."""

    def __init__(self, kind: Any) -> None:
        super().__init__("some of " + ", ".join(kind[1]))
        self._kind = kind
        self._flags = flag_set(kind)
        self._type = IntegerType.get(kind[3])

    def accepts(self, attribute: Attribute) -> bool:
        return isinstance(attribute, IntegerAttr) and attribute.type is self._type

    def _number(self, flags: Any) -> int:
        return sum(self._kind[1][flag] for flag in flags)

    def read(self, reader: Reader) -> Attribute | None:
        if not self._flags.sees(reader):
            return None
        flags = (
            self._flags.read(reader) if reader.char == '"' else self._flags.checked(reader.word())
        )
        return IntegerAttr.get(self._number(flags), self._type)

    def write(self, out: Writer, attribute: Attribute) -> None:
        assert isinstance(attribute, IntegerAttr)
        flags = self._flags.checked(enum_value(self._kind, attribute.bits))
        if self._number(flags) != attribute.bits:
            raise Inexpressible
        out.text(quote_if_needed(str(self._flags.spell(flags)[0]).strip('"')))


class _DefaultString(Spelled):
    def __init__(self, default: str) -> None:
        super().__init__(STRING.summary, STRING.accepts, StringAttr.get(default))

    def read(self, reader: Reader) -> Attribute | None:
        return STRING.read(reader)


def _type(text: str) -> Type:
    type = read_term(text)
    assert isinstance(type, Type)
    return type


def property_of(kind: Any, default: Any) -> Property:
    name = kind[0]
    if name == "string" and default is not None:
        return _DefaultString(default)
    if name in _SHARED:
        return _SHARED[name]
    if name == "term":
        return _term_property(kind[1], default)
    if name == "integer":
        return Integer(_type(kind[1]), None if default is None else int(default))
    if name == "array":
        array = Integers(_type(kind[1]))
        array.default = None if default is None else DenseArrayAttr.get([], _type(kind[1]))
        return array
    if name in ("enum", "bits"):
        type = IntegerType.get(kind[3])
        choices = {word: IntegerAttr.get(number, type) for word, number in kind[1].items()}
        enum = Keywords(choices) if name == "enum" else _Bits(kind)
        enum.default = None if default is None else IntegerAttr.get(default, type)
        return enum
    if name == "float" and isinstance(type_of_float := _type(kind[1]), FloatType):
        return _Float(type_of_float)
    if name == "any":
        return of_class(*_CLASSES[kind[1]]) if kind[1] in _CLASSES else Property()
    return NativeFlag() if name == "native flag" else Unspellable()


def _term_property(name: str, default: Any) -> Property:
    definition = definition_of(name)
    try:
        term = default and read_term(str(definition.get(value=enum_value(*default))))
    except DfaError:
        term = None
    return definition.as_property(term if isinstance(term, Attribute) else None)
