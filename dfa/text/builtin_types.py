"""Reading the builtin types that start with a word, such as `i32` and `memref<4xf32>`."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Final

from dfa.ir.affine import AffineMap
from dfa.ir.attributes import DictAttr, IntegerAttr, OpaqueAttr, StridedLayoutAttr, StringAttr
from dfa.ir.terms import Attribute, Type
from dfa.ir.types import (
    DYNAMIC,
    KEYWORD_TYPES,
    NONE,
    ComplexType,
    FloatType,
    FunctionType,
    IntegerType,
    MemRefType,
    TensorType,
    TupleType,
    VectorType,
)
from dfa.limits import MAX_INTEGER_WIDTH
from dfa.text.scanner import Scanner

_INTEGER_TYPE: Final = re.compile(r"([su]?)i([0-9]+)")
_COMPOUND_TYPES: Final = ("memref", "tensor", "vector", "complex", "tuple")
_MEMORY_SPACES: Final = (IntegerAttr, StringAttr, DictAttr, OpaqueAttr)


def starts_type(word: str) -> bool:
    return word in KEYWORD_TYPES or word in _COMPOUND_TYPES or bool(_INTEGER_TYPE.fullmatch(word))


def _can_hold(kind: str, element: Type) -> bool:
    if isinstance(element, MemRefType):
        return kind == "memref"
    if isinstance(element, (VectorType, ComplexType)):
        return kind != "vector"
    return element is not NONE and not isinstance(element, (FunctionType, TupleType, TensorType))


class BuiltinTypeReader:
    """`type()` reads any type, and `attribute()` any attribute."""

    def __init__(
        self, scanner: Scanner, type: Callable[[], Type], attribute: Callable[[], Attribute]
    ) -> None:
        self._scanner = scanner
        self._type = type
        self._attribute = attribute

    def read(self) -> Type:
        scanner = self._scanner
        start = scanner.position
        word = scanner.word("a type")
        if word in KEYWORD_TYPES:
            return KEYWORD_TYPES[word]
        integer = _INTEGER_TYPE.fullmatch(word)
        if integer is not None:
            if len(word) > 12 or int(integer.group(2)) > MAX_INTEGER_WIDTH:
                raise scanner.error(f"an integer has at most {MAX_INTEGER_WIDTH} bits", start)
            return IntegerType.get(int(integer.group(2)), integer.group(1))
        if word == "tuple":
            return TupleType.get(scanner.enclosed("<>", self._type))
        if word not in _COMPOUND_TYPES:
            raise scanner.error("expected a type", start)
        scanner.expect("<")
        type = ComplexType.get(self.number_type()) if word == "complex" else self._shaped(word)
        scanner.expect(">")
        return type

    def number_type(self) -> Type:
        scanner = self._scanner
        start = scanner.position
        type = self._type()
        if not isinstance(type, (IntegerType, FloatType)):
            raise scanner.error("expected an integer or a float type", start)
        return type

    def _shaped(self, kind: str) -> Type:
        scanner = self._scanner
        start = scanner.position
        sizes: list[int] = []
        scalable: list[int] = []
        ranked = kind == "vector" or not scanner.take("*")
        if not ranked:
            scanner.times()
        while ranked and (scanner.char in "?[" or "0" <= scanner.char <= "9"):
            if kind == "vector" and scanner.take("["):
                scalable.append(len(sizes))
                sizes.append(scanner.dimension())
                scanner.expect("]")
            else:
                sizes.append(DYNAMIC if scanner.take("?") else scanner.dimension())
            scanner.times()
        element = self._type()
        if not _can_hold(kind, element):
            raise scanner.error(f"a {kind} cannot have elements of type {element}", start)
        if kind == "vector":
            if min(sizes, default=1) <= 0:
                raise scanner.error("a vector has positive static sizes", start)
            return VectorType.get(sizes, element, scalable)
        extra = self._attribute() if scanner.take(",") else None
        if kind == "tensor":
            if extra is not None and not ranked:
                raise scanner.error("an unranked tensor cannot have an encoding", start)
            return TensorType.get(sizes if ranked else None, element, extra)
        return self._memref(sizes if ranked else None, element, extra, start)

    def _memref(
        self, shape: list[int] | None, element: Type, extra: Attribute | None, start: int
    ) -> Type:
        scanner = self._scanner
        layout: Attribute | None = None
        space = extra
        if extra is not None and scanner.take(","):
            layout, space = extra, self._attribute()
        elif isinstance(extra, (AffineMap, StridedLayoutAttr)):
            layout, space = extra, None
        if isinstance(layout, (AffineMap, StridedLayoutAttr)):
            rank = layout.dims if isinstance(layout, AffineMap) else len(layout.strides)
            if shape is None or rank != len(shape):
                raise scanner.error("the layout does not have the rank of the memref", start)
            # As in MLIR, symbols that an identity map does not use count for nothing.
            symbols = layout.symbols if isinstance(layout, AffineMap) else 0
            if layout is AffineMap.get(rank, symbols, AffineMap.identity(rank).expressions):
                layout = None
        elif layout is not None and not isinstance(layout, OpaqueAttr):
            raise scanner.error(f"{layout} is not a layout", start)
        if space is not None and not isinstance(space, _MEMORY_SPACES):
            raise scanner.error(f"{space} is not a memory space", start)
        if isinstance(space, IntegerAttr) and not space.value:
            space = None
        return MemRefType.get(shape, element, layout, space)
