"""Reading numbers at a type: alone, in `array<...>` and in `dense<...>`."""

from __future__ import annotations

from math import prod
from typing import Final

from dfa.ir.attributes import DenseArrayAttr, DenseAttr, FloatAttr, IntegerAttr, OpaqueAttr
from dfa.ir.floats import float_bits
from dfa.ir.terms import Attribute, Type, quote
from dfa.ir.types import (
    DYNAMIC,
    I64,
    INDEX,
    ComplexType,
    FloatType,
    IntegerType,
    ShapedType,
    TensorType,
    bit_width,
    integer_width,
)
from dfa.limits import MAX_TERM_DEPTH
from dfa.text.long_lists import checked_list, is_plain_list
from dfa.text.scanner import Scanner

_LONG: Final = 1000
"""A list with a longer text is checked in bulk, and keeps the spelling of its numbers."""


def number_value(scanner: Scanner, literal: str, type: Type, position: int) -> int:
    """The integer, or the float's bit pattern, that a literal means at a type."""
    if literal == "true" or literal == "false":
        if integer_width(type) != 1:
            raise scanner.error(f"'{literal}' is not of type {type}", position)
        return int(literal == "true")
    if not bit_width(type) and not isinstance(type, IntegerType):
        raise scanner.error(f"a number cannot have the type {type}", position)
    if literal[0] in '"(':
        raise scanner.error(f"expected a number of type {type}", position)
    if isinstance(type, FloatType):
        if "." in literal and type.fraction:
            return float_bits(float(literal), type)
        if not literal.startswith("0x"):
            message = f"a literal of type {type} is in hexadecimal, or has a decimal point"
            raise scanner.error(message, position)
    value, width = scanner.integer_value(literal, position), bit_width(type)
    sign = type.signedness if isinstance(type, IntegerType) else "s" if type is INDEX else "u"
    least = 0 if sign == "u" else -((1 << width) >> 1)
    limit = -least if sign == "s" and width else 1 << width
    if not least <= value < limit or (sign == "u" and literal[0] == "-"):
        raise scanner.error(f"this number does not fit in {type}", position)
    return value


def number_attribute(scanner: Scanner, literal: str, type: Type, position: int) -> Attribute:
    if not isinstance(type, FloatType):
        return IntegerAttr.get(number_value(scanner, literal, type, position), type)
    if "." in literal and not type.fraction and literal[0] not in '"(':
        return FloatAttr.verbatim(literal, type)
    return FloatAttr.from_bits(number_value(scanner, literal, type, position), type)


def _is_computable(type: Type) -> bool:
    return bool(type.fraction if isinstance(type, FloatType) else bit_width(type))


def read_literal(scanner: Scanner) -> str:
    return scanner.word() if scanner.peek_word() in ("true", "false") else scanner.number()


class DenseLiteral:
    """The elements in `dense<...>`. They are read before their type, which gives them meaning."""

    def __init__(self, scanner: Scanner, in_bulk: bool = False) -> None:
        """If `in_bulk`, it is alone before its `>`, and a long list is left until `attribute`."""
        self._scanner = scanner
        self._start = start = scanner.position
        self._elements: list[str] = []
        self._pieces: list[str] = []
        self.shape: list[int] = []
        self._data = self._unread = ""
        end = scanner.hex_data_end()
        if end:
            self._data = scanner.text[start:end]
            scanner.advance_to(end)
            return
        end = scanner.text.find(">", start) if in_bulk and scanner.char == "[" else -1
        if end > start + _LONG and is_plain_list(scanner.text, start, end):
            self._unread = scanner.text[start:end]
            scanner.advance_to(end)
        elif scanner.char != ">":
            self.shape = self._nest(0)

    @property
    def text(self) -> str:
        return self._data or "".join(self._pieces)

    def _nest(self, depth: int) -> list[int]:
        scanner = self._scanner
        if depth > MAX_TERM_DEPTH:
            raise scanner.error(f"types and attributes nest at most {MAX_TERM_DEPTH} deep")
        if not scanner.take("["):
            self._elements.append(self._element())
            self._pieces.append(self._elements[-1])
            return []
        self._pieces.append("[")
        count = 0
        inner: list[int] = []
        while not scanner.take("]"):
            if count:
                scanner.expect(",")
                self._pieces.append(", ")
            start = scanner.position
            shape = self._nest(depth + 1)
            if count and shape != inner:
                raise scanner.error("this row has another shape than the one before", start)
            inner = shape
            count += 1
        self._pieces.append("]")
        return [count, *inner]

    def _element(self) -> str:
        scanner = self._scanner
        if scanner.char == '"':
            return quote(scanner.string())
        if scanner.char == "(":
            scanner.expect("(")
            pair = scanner.separated(lambda: read_literal(scanner))
            scanner.expect(")")
            return f"({','.join(pair)})"
        return read_literal(scanner)

    def attribute(self, type: ShapedType) -> DenseAttr:
        scanner, start, element = self._scanner, self._start, type.element
        if type.shape is None or DYNAMIC in type.shape:
            raise scanner.error(f"elements need a type of static shape, not {type}", start)
        if self._data:
            self._check_data(element, prod(type.shape))
            return DenseAttr.verbatim(self._data, type)
        if self._unread:
            checked = checked_list(self._unread, type.shape, element)
            if checked is not None:
                return DenseAttr.verbatim(checked, type)
            resume = scanner.end
            scanner.advance_to(start)
            self.shape = self._nest(0)
            scanner.expect(">")
            scanner.advance_to(resume)
        if (self.shape and tuple(self.shape) != type.shape) or (
            not self._pieces and 0 not in type.shape
        ):
            raise scanner.error(f"these elements do not have the shape of {type}", start)
        if _is_computable(element):
            values = [number_value(scanner, each, element, start) for each in self._elements]
            return DenseAttr.get(values, type)
        for each in self._elements:
            self._check_element(each, element)
        return DenseAttr.verbatim(self.text, type)

    def _check_element(self, literal: str, type: Type) -> None:
        scanner, start = self._scanner, self._start
        if isinstance(type, ComplexType):
            parts = literal[1:-1].split(",")
            if literal[0] != "(" or len(parts) != 2:
                raise scanner.error(f"expected pairs, such as (1, 2), for {type}", start)
            for part in parts:
                number_attribute(scanner, part, type.element, start)
        elif isinstance(type, (IntegerType, FloatType)):
            number_attribute(scanner, literal, type, start)
        elif literal[0] != '"':
            raise scanner.error(f"expected strings as the elements of type {type}", start)

    def _check_data(self, element: Type, count: int) -> None:
        """Hexadecimal data has one element or all. MLIR packs booleans up to version 22."""
        parts, part = (2, element.element) if isinstance(element, ComplexType) else (1, element)
        digits, each = len(self._data) - 4, 2 * parts * ((bit_width(part) + 7) // 8)
        packed = 2 * ((count + 7) // 8) if bit_width(element) == 1 else each
        if each and digits not in (each, packed, each * count):
            message = f"this data is not {count} elements of type {element}, nor one"
            raise self._scanner.error(message, self._start)


def sparse_attribute(
    scanner: Scanner, literals: list[DenseLiteral], type: ShapedType, position: int
) -> Attribute:
    """`sparse<indices, values>`, or `sparse<>`."""
    sizes = type.shape
    if sizes is None or DYNAMIC in sizes or len(literals) not in (0, 2):
        raise scanner.error("expected indices and values, for a type of static shape", position)
    if not literals:
        return OpaqueAttr.get("sparse<>", " : ", type)
    listed = literals[0].shape or [1, len(sizes)]
    if listed[1:] != [len(sizes)] and not len(listed) == len(sizes) == 1:
        raise scanner.error(f"these indices do not have the rank of {type}", position)
    indices = literals[0].attribute(TensorType.get(listed, I64))
    literals[1].attribute(TensorType.get(listed[:1], type.element))
    numbers = indices.values() or ()
    for at in range(max(len(numbers), len(sizes)) if numbers and sizes else 0):
        if numbers[at % len(numbers)] >= sizes[at % len(sizes)]:
            raise scanner.error(f"an index lies outside {type}", position)
    return OpaqueAttr.get(f"sparse<{literals[0].text}, {literals[1].text}>", " : ", type)


def array_attribute(scanner: Scanner, element: Type) -> Attribute:
    """What follows the type in `array<type: 1, 2>`."""
    if not scanner.take(":"):
        return DenseArrayAttr.get([], element)
    literals = scanner.separated(lambda: (scanner.position, read_literal(scanner)))
    if _is_computable(element):
        values = [number_value(scanner, each, element, start) for start, each in literals]
        return DenseArrayAttr.get(values, element)
    for start, each in literals:
        number_attribute(scanner, each, element, start)
    return OpaqueAttr.get("array<", element, f": {', '.join([each for _, each in literals])}>")
