"""The builtin attributes, and the opaque attribute that stands for any other."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Final

from dfa.ir.floats import float_bits, float_literal, float_value
from dfa.ir.terms import Attribute, Term, Type, intern, interned, quote, quote_if_needed, separated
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
    """`42 : i32`, `true` or `false`. `value` is as written, and `bits` is never negative."""

    __slots__ = ("type", "value")

    def __init__(self, value: int, type: Type) -> None:
        literal = scalar_literal(value, type)
        super().__init__((literal,) if type is I1 else (literal, " : ", type))
        self.value = as_written(value, type)
        self.type = type

    @staticmethod
    def get(value: int, type: Type = I64) -> IntegerAttr:
        return intern(IntegerAttr(value, type))

    @property
    def bits(self) -> int:
        return self.value & ((1 << integer_width(self.type)) - 1)


TRUE: Final = IntegerAttr.get(1, I1)
FALSE: Final = IntegerAttr.get(0, I1)


class FloatAttr(Attribute):
    """`1.5 : f32`. In a format that dfa cannot decode, the literal stays and `bits` is None."""

    __slots__ = ("bits", "type")

    def __init__(self, literal: str, bits: int | None, type: FloatType) -> None:
        super().__init__((literal, " : ", type))
        self.bits = bits
        self.type = type

    @staticmethod
    def get(value: float, type: FloatType) -> FloatAttr:
        if not type.fraction:
            return FloatAttr.verbatim(f"{value:.17e}", type)
        return FloatAttr.from_bits(float_bits(value, type), type)

    @staticmethod
    def from_bits(bits: int, type: FloatType) -> FloatAttr:
        return intern(FloatAttr(scalar_literal(bits, type), bits if type.fraction else None, type))

    @staticmethod
    def verbatim(literal: str, type: FloatType) -> FloatAttr:
        return intern(FloatAttr(literal, None, type))

    @property
    def value(self) -> float | None:
        return None if self.bits is None else float_value(self.bits, self.type)


class StringAttr(Attribute):
    __slots__ = ("type", "value")

    def __init__(self, value: str, type: Type | None) -> None:
        super().__init__((quote(value),) if type is None else (quote(value), " : ", type))
        self.value = value
        self.type = type

    @staticmethod
    def get(value: str, type: Type | None = None) -> StringAttr:
        return intern(StringAttr(value, type))


class TypeAttr(Attribute):
    __slots__ = ("value",)

    def __init__(self, value: Type) -> None:
        super().__init__((value,))
        self.value = value

    @staticmethod
    def get(value: Type) -> TypeAttr:
        return interned(TypeAttr, value)


class SymbolRefAttr(Attribute):
    """`@name`, or `@outer::@inner`."""

    __slots__ = ("path",)

    def __init__(self, path: tuple[str, ...]) -> None:
        super().__init__(("::".join(["@" + quote_if_needed(name) for name in path]),))
        self.path = path

    @staticmethod
    def get(*path: str) -> SymbolRefAttr:
        return interned(SymbolRefAttr, path)


class ArrayAttr(Attribute):
    __slots__ = ("items",)

    def __init__(self, items: tuple[Attribute, ...]) -> None:
        super().__init__(("[", *separated([brief(item) for item in items]), "]"))
        self.items = items

    @staticmethod
    def get(items: Sequence[Attribute]) -> ArrayAttr:
        return interned(ArrayAttr, tuple(items))


class DictAttr(Attribute):
    """`{a = 1, b}`. `entries` is sorted by name, and must not be changed."""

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
        self.entries = dict(entries)

    @staticmethod
    def get(entries: Mapping[str, Attribute]) -> DictAttr:
        return interned(DictAttr, tuple(sorted(entries.items())))


class DenseArrayAttr(Attribute):
    """`array<i32: 1, 2>`. `values` has integers as written, and floats as bit patterns."""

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
        return intern(DenseArrayAttr(values, element))


_ELEMENT: Final = r"[^\[\], ]+"


class DenseAttr(Attribute):
    """`dense<literal> : type`. The elements are decoded only when they are asked for."""

    __slots__ = ("_values", "literal", "type")

    def __init__(self, literal: str, type: Type) -> None:
        super().__init__(("dense<", literal, "> : ", type))
        self.literal = literal
        self.type = type
        self._values: tuple[int, ...] | None = None

    @staticmethod
    def get(values: Sequence[int], type: ShapedType) -> DenseAttr:
        """From integers or floats' bit patterns in row-major order, or one of them for a splat."""
        rows = [scalar_literal(value, type.element) for value in values]
        if len(set(rows)) > 1:
            for size in reversed(type.shape or ()):
                rows = [f"[{', '.join(rows[at : at + size])}]" for at in range(0, len(rows), size)]
        return DenseAttr.verbatim(rows[0] if rows else "", type)

    @staticmethod
    def verbatim(literal: str, type: Type) -> DenseAttr:
        return intern(DenseAttr(literal, type))

    def values(self) -> tuple[int, ...] | None:
        """The bit patterns, only one for a splat. None if dfa cannot compute with such elements."""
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
    __slots__ = ("offset", "strides")

    def __init__(self, strides: tuple[int, ...], offset: int) -> None:
        listed = ", ".join([_static(stride) for stride in strides])
        tail = f", offset: {_static(offset)}" if offset else ""
        super().__init__((f"strided<[{listed}]{tail}>",))
        self.strides = strides
        self.offset = offset

    @staticmethod
    def get(strides: Sequence[int], offset: int = 0) -> StridedLayoutAttr:
        return intern(StridedLayoutAttr(tuple(strides), offset))


class OpaqueAttr(Attribute):
    """An attribute that is kept as written: a dialect's own, `sparse`, `distinct`, a resource.

    For example `OpaqueAttr.get("#arith.overflow<nsw>")`.
    """

    __slots__ = ()

    @staticmethod
    def get(*parts: str | Term) -> OpaqueAttr:
        return intern(OpaqueAttr(parts))


class LocationAttr(Attribute):
    """`loc(...)`, kept as written."""

    __slots__ = ()

    @staticmethod
    def get(*parts: str | Term) -> LocationAttr:
        return intern(LocationAttr(parts))


def type_of(attribute: Attribute) -> Type | None:
    """The type that is written after an attribute, or implied by `true` and `false`."""
    if isinstance(attribute, IntegerAttr):
        return attribute.type
    last = attribute.parts[-1]
    return last if len(attribute.parts) > 1 and isinstance(last, Type) else None
