"""Reading numbers at a type: alone, in `array<...>` and in `dense<...>`."""

from __future__ import annotations

import re
from typing import Final

from dfa.ir.attributes import DenseAttr, FloatAttr, IntegerAttr
from dfa.ir.floats import float_bits
from dfa.ir.terms import Attribute, Type, quote
from dfa.ir.types import (
    DYNAMIC,
    I1,
    INDEX,
    ComplexType,
    FloatType,
    IntegerType,
    ShapedType,
    bit_width,
    integer_width,
)
from dfa.limits import MAX_TERM_DEPTH
from dfa.text.scanner import Scanner

_HEX_DATA: Final = re.compile(r'"0x[0-9A-Fa-f]*"')


def number_value(scanner: Scanner, literal: str, type: Type, position: int) -> int:
    """The integer, or the float's bit pattern, that a literal means at a type."""
    if literal == "true" or literal == "false":
        if integer_width(type) != 1:
            raise scanner.error(f"'{literal}' is not of type {type}", position)
        return int(literal == "true")
    if not bit_width(type) and not isinstance(type, IntegerType):
        raise scanner.error(f"a number cannot have the type {type}", position)
    if isinstance(type, FloatType):
        if "." in literal and type.fraction:
            return float_bits(float(literal), type)
        if not literal.startswith("0x"):
            message = f"a literal of type {type} is in hexadecimal, or has a decimal point"
            raise scanner.error(message, position)
    value, width = scanner.integer_value(literal, position), bit_width(type)
    sign = type.signedness if isinstance(type, IntegerType) else "s" if type is INDEX else "u"
    least = 0 if sign == "u" else -((1 << width) >> 1)
    if not least <= value < (-least if sign == "s" and width else 1 << width):
        raise scanner.error(f"this number does not fit in {type}", position)
    return value


def number_attribute(scanner: Scanner, literal: str, type: Type, position: int) -> Attribute:
    if not isinstance(type, FloatType):
        return IntegerAttr.get(number_value(scanner, literal, type, position), type)
    if "." in literal and not type.fraction:
        return FloatAttr.verbatim(literal, type)
    return FloatAttr.from_bits(number_value(scanner, literal, type, position), type)


def scalar_literal(scanner: Scanner) -> str:
    return scanner.word() if scanner.peek_word() in ("true", "false") else scanner.number()


class DenseLiteral:
    """The elements in `dense<...>`. They are read before their type, which gives them meaning."""

    def __init__(self, scanner: Scanner) -> None:
        self._scanner = scanner
        self._start = scanner.position
        self._elements: list[str] = []
        self._pieces: list[str] = []
        self._shape: list[int] = []
        self._data = scanner.take_match(_HEX_DATA)
        if not self._data and scanner.char != ">":
            self._shape = self._nest(0)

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
            return f"({','.join(scanner.enclosed('()', lambda: scalar_literal(scanner)))})"
        return scalar_literal(scanner)

    def attribute(self, type: Type) -> DenseAttr:
        scanner, start = self._scanner, self._start
        if not isinstance(type, ShapedType) or type.shape is None or DYNAMIC in type.shape:
            raise scanner.error(f"dense elements need a type of static shape, not {type}", start)
        element = type.element
        if self._data:
            self._check_data(type)
            return DenseAttr.verbatim(self._data, type)
        if (self._shape and tuple(self._shape) != type.shape) or (
            not self._pieces and 0 not in type.shape
        ):
            raise scanner.error(f"these elements do not have the shape of {type}", start)
        if not bit_width(element) or (isinstance(element, FloatType) and not element.fraction):
            return DenseAttr.verbatim("".join(self._pieces), type)
        if any(each[0] in '"(' for each in self._elements):
            raise scanner.error(f"expected elements of type {element}", start)
        values = [number_value(scanner, each, element, start) for each in self._elements]
        return DenseAttr.get(values, type)

    def _check_data(self, type: ShapedType) -> None:
        element = type.element
        parts, part = (2, element.element) if isinstance(element, ComplexType) else (1, element)
        digits, each = len(self._data) - 4, 2 * parts * ((bit_width(part) + 7) // 8)
        if each and part is not I1 and digits not in (each, each * (type.count or 1)):
            raise self._scanner.error(f"this data does not have the size of {type}", self._start)
