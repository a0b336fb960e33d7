"""The builtin attributes, and the opaque attribute that stands for any other."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Final

from dfa.ir.floats import float_bits, float_literal, float_value
from dfa.ir.terms import (
    Alias,
    Attribute,
    Term,
    Type,
    intern,
    intern_all,
    interned,
    quote,
    quote_if_needed,
    separated,
    unquote,
)
from dfa.ir.types import (
    DYNAMIC,
    I1,
    I64,
    FloatType,
    IntegerType,
    ShapedType,
    bit_width,
    brief,
    integer_width,
    signed,
)

UNIT: Final = intern(Attribute(("unit",)))
WIDEST_DECIMAL: Final = 8192
"""Python refuses to print much wider integers in decimal."""


def as_written(value: int, type: Type) -> int:
    """The integer that MLIR prints for this value: wrapped, and signed unless `i1` or `ui`."""
    width = integer_width(type)
    bits = value & ((1 << width) - 1)
    if type is I1 or (isinstance(type, IntegerType) and type.signedness == "u"):
        return bits
    return signed(bits, width)


def scalar_literal(value: int, type: Type) -> str:
    """The literal of an integer, or of a float's bit pattern."""
    if isinstance(type, FloatType):
        return float_literal(value, type) if type.fraction else f"0x{value:X}"
    number = as_written(value, type)
    if type is I1:
        return "true" if number else "false"
    return hex(number) if number.bit_length() > WIDEST_DECIMAL else str(number)


class IntegerAttr(Attribute):
    """An integer attribute: `42 : i32`, `true` or `false`.

    `value` is the number as MLIR prints it, and may be negative. `bits` is its bit pattern.
    """

    __slots__ = ("type", "value")

    def __init__(self, value: int, type: Type) -> None:
        literal = scalar_literal(value, type)
        super().__init__((literal,) if type is I1 else (literal, " : ", type))
        self.value = as_written(value, type)
        self.type = type

    @staticmethod
    def get(value: int, type: Type = I64) -> IntegerAttr:
        """Returns the attribute for this number and type."""
        return intern(IntegerAttr(value, type))

    @property
    def bits(self) -> int:
        """The bit pattern, which is never negative."""
        return self.value & ((1 << integer_width(self.type)) - 1)


TRUE: Final = IntegerAttr.get(1, I1)
FALSE: Final = IntegerAttr.get(0, I1)


class FloatAttr(Attribute):
    """A float attribute such as `1.5 : f32`.

    `bits` is its bit pattern. If dfa cannot decode the format, `bits` is None and the literal is
    kept as text.
    """

    __slots__ = ("bits", "type")

    def __init__(self, literal: str, bits: int | None, type: FloatType) -> None:
        super().__init__((literal, " : ", type))
        self.bits = bits
        self.type = type

    @staticmethod
    def get(value: float, type: FloatType) -> FloatAttr:
        """Returns the attribute for the float of this type that is nearest to `value`."""
        if not type.fraction:
            return FloatAttr.verbatim(f"{value:.17e}", type)
        return FloatAttr.from_bits(float_bits(value, type), type)

    @staticmethod
    def from_bits(bits: int, type: FloatType) -> FloatAttr:
        """Returns the attribute with this bit pattern."""
        return intern(FloatAttr(scalar_literal(bits, type), bits if type.fraction else None, type))

    @staticmethod
    def verbatim(literal: str, type: FloatType) -> FloatAttr:
        """Returns an attribute that keeps this literal as text, without decoding it."""
        return intern(FloatAttr(literal, None, type))

    @property
    def value(self) -> float | None:
        """The number as a Python float, or None if dfa cannot decode the format."""
        return None if self.bits is None else float_value(self.bits, self.type)


class StringAttr(Attribute):
    """A string attribute."""

    __slots__ = ("_value", "literal", "type")

    def __init__(self, literal: str, value: str | None, type: Type | None) -> None:
        super().__init__((literal,) if type is None else (literal, " : ", type))
        self.literal = literal
        self._value = value
        self.type = type

    @staticmethod
    def get(value: str, type: Type | None = None) -> StringAttr:
        """Returns the attribute for this string."""
        return intern(StringAttr(quote(value), value, type))

    @staticmethod
    def verbatim(literal: str, type: Type | None = None) -> StringAttr:
        """Returns the attribute for a literal that is spelled exactly as dfa would print it."""
        return intern(StringAttr(literal, None, type))

    @property
    def value(self) -> str:
        """The text without quotes or escapes."""
        value = self._value
        if value is None:
            value = self._value = unquote(self.literal)
        return value

    @property
    def size(self) -> int:
        """The number of bytes in the string."""
        literal = self.literal
        # `\HH` has two characters to spare, and `\\` has one, though it has two backslashes.
        return len(literal) - 2 - 2 * literal.count("\\") + 3 * literal.count("\\\\")


class TypeAttr(Attribute):
    """An attribute that holds a type, in `value`."""

    __slots__ = ("value",)

    def __init__(self, value: Type) -> None:
        super().__init__((value,))
        self.value = value

    @staticmethod
    def get(value: Type) -> TypeAttr:
        """Returns the attribute for this type."""
        return interned(TypeAttr, value)


class SymbolRefAttr(Attribute):
    """A symbol reference: `@name` or `@outer::@inner`. `path` has the names, without `@`."""

    __slots__ = ("path",)

    def __init__(self, path: tuple[str, ...]) -> None:
        super().__init__(("::".join(["@" + quote_if_needed(name) for name in path]),))
        self.path = path

    @staticmethod
    def get(*path: str) -> SymbolRefAttr:
        """Returns the reference with these names, outermost first."""
        return interned(SymbolRefAttr, path)


class ArrayAttr(Attribute):
    """An array of attributes, such as `[1, "a"]`. Its elements are in `items`."""

    __slots__ = ("items",)

    def __init__(self, items: tuple[Attribute, ...]) -> None:
        super().__init__(("[", *separated([brief(item) for item in items]), "]"))
        self.items = items

    @staticmethod
    def get(items: Sequence[Attribute]) -> ArrayAttr:
        """Returns the array of these attributes."""
        return interned(ArrayAttr, tuple(items))


class DictAttr(Attribute):
    """A dictionary of attributes, such as `{a = 1, b}`."""

    __slots__ = ("entries",)

    def __init__(self, entries: tuple[tuple[str, Attribute], ...]) -> None:
        parts: list[str | Term] = ["{"]
        for name, value in entries:
            key = quote_if_needed(name) if len(parts) == 1 else ", " + quote_if_needed(name)
            if value is UNIT:
                parts.append(key)
            else:
                parts.append(key + " = ")
                parts.append(value)
        parts.append("}")
        super().__init__(tuple(parts))
        self.entries: dict[str, Attribute] = dict(entries)
        """A `dict` from names to attributes, sorted by name. It must not be changed."""

    @staticmethod
    def get(entries: Mapping[str, Attribute]) -> DictAttr:
        """Returns the dictionary with these entries."""
        return interned(DictAttr, tuple(sorted(entries.items())))


class DenseArrayAttr(Attribute):
    """A dense array such as `array<i32: 1, 2>`.

    `values` has integers as MLIR prints them, and floats as bit patterns.
    """

    __slots__ = ("element", "values")

    def __init__(self, values: Sequence[int], element: Type) -> None:
        spelled_as = I1 if integer_width(element) == 1 else element
        listed = ", ".join([scalar_literal(value, spelled_as) for value in values])
        super().__init__(("array<", element, f": {listed}>" if values else ">"))
        floats = isinstance(element, FloatType)
        self.values = tuple([value if floats else as_written(value, element) for value in values])
        self.element = element

    @staticmethod
    def get(values: Sequence[int], element: Type) -> DenseArrayAttr:
        """Returns the array of these integers, or of these bit patterns of floats."""
        return intern(DenseArrayAttr(values, element))


_ELEMENT: Final = r"[^\[\], ]+"


class DenseAttr(Attribute):
    """A constant tensor or vector, `dense<literal> : type`. It is decoded only on demand."""

    __slots__ = ("_values", "literal", "type")

    def __init__(self, literal: str, type: Type) -> None:
        super().__init__(("dense<", literal, "> : ", type))
        self.literal = literal
        self.type = type
        self._values: tuple[int, ...] | None = None

    @staticmethod
    def get(values: Sequence[int], type: ShapedType) -> DenseAttr:
        """Returns the constant with these elements, in row-major order.

        Give floats as bit patterns. A single element makes a splat.
        """
        rows = [scalar_literal(value, type.element) for value in values]
        if len(set(rows)) > 1:
            for size in reversed(type.shape or ()):
                rows = [f"[{', '.join(rows[at : at + size])}]" for at in range(0, len(rows), size)]
        return DenseAttr.verbatim(rows[0] if rows else "", type)

    @staticmethod
    def verbatim(literal: str, type: Type) -> DenseAttr:
        """Returns the constant with this text between `dense<` and `>`."""
        return intern(DenseAttr(literal, type))

    def values(self) -> tuple[int, ...] | None:
        """The bit patterns of the elements, or just one for a splat.

        It is None if dfa cannot compute with the element type.
        """
        if self._values is None and isinstance(self.type, ShapedType):
            self._values = _decode(self.literal, self.type.element, self.type.count or 0)
        return self._values


def _decode(literal: str, element: Type, count: int) -> tuple[int, ...] | None:
    width = bit_width(element)
    if not width or (isinstance(element, FloatType) and not element.fraction):
        return None
    if literal.startswith('"'):
        data, size = bytes.fromhex(literal[3:-1]), (width + 7) // 8
        if width == 1 and len(data) != count:
            # Earlier versions of MLIR pack booleans, and write a splat as one byte.
            places = range(count if count <= 8 * len(data) else 1)
            return tuple([data[at >> 3] >> (at & 7) & 1 for at in places])
        starts, mask = range(0, len(data), size), (1 << width) - 1
        return tuple([int.from_bytes(data[at : at + size], "little") & mask for at in starts])
    values = []
    for word in re.findall(_ELEMENT, literal):
        if isinstance(element, FloatType) and "." in word:
            values.append(float_bits(float(word), element))
        else:
            values.append(int(word == "true") if word.isalpha() else int(word, 0) % (1 << width))
    return tuple(values)


def _static(number: int) -> str:
    return "?" if number == DYNAMIC else str(number)


class StridedLayoutAttr(Attribute):
    """A memref layout such as `strided<[4, 1], offset: ?>`. A `?` is `DYNAMIC`."""

    __slots__ = ("offset", "strides")

    def __init__(self, strides: tuple[int, ...], offset: int) -> None:
        listed = ", ".join([_static(stride) for stride in strides])
        tail = f", offset: {_static(offset)}" if offset else ""
        super().__init__((f"strided<[{listed}]{tail}>",))
        self.strides = strides
        self.offset = offset

    @staticmethod
    def get(strides: Sequence[int], offset: int = 0) -> StridedLayoutAttr:
        """Returns the layout with these strides and this offset."""
        return intern(StridedLayoutAttr(tuple(strides), offset))


class OpaqueAttr(Attribute):
    """An attribute that is kept as text: a dialect's own, `sparse`, `distinct` or a resource."""

    __slots__ = ()

    @staticmethod
    def get(*parts: str | Term) -> OpaqueAttr:
        """Returns the attribute with this spelling, such as `#arith.overflow<nsw>`."""
        return intern(OpaqueAttr(parts))


class LocationAttr(Attribute):
    """A location, `loc(...)`. It is kept as text."""

    __slots__ = ()

    @staticmethod
    def get(*parts: str | Term) -> LocationAttr:
        """Returns the location that these strings and nested terms spell."""
        return intern(LocationAttr(parts))


class PlaceAlias(Alias):
    """An alias of a location that mentions no other term.

    A file may have one for each op, so it is only the line that defines it until it is followed.
    """

    __slots__ = ("definition",)

    def __init__(self, definition: str) -> None:
        super().__init__(definition[: definition.find(" ")], None)
        self.definition = definition
        self.made_from = (definition,)

    @staticmethod
    def get_all(definitions: list[str]) -> list[PlaceAlias]:
        """Each definition is `#name = loc(...)`, spelled exactly as dfa would print it."""
        return intern_all([PlaceAlias(each) for each in definitions])

    @property
    def target(self) -> Term:
        target = self._target
        if target is None:
            target = self._target = LocationAttr.get(self.definition[len(self.name) + 3 :])
        return target


def type_of(attribute: Attribute) -> Type | None:
    """Returns the type written after an attribute, `i1` for a boolean, or None if it has none."""
    if isinstance(attribute, IntegerAttr):
        return attribute.type
    last = attribute.parts[-1]
    return last if len(attribute.parts) > 1 and isinstance(last, Type) else None
