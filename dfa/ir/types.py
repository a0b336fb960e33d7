"""The builtin types, and the opaque type that stands for any other."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import Final

from dfa.errors import UsageError
from dfa.ir.terms import Attribute, Term, Type, intern, interned, separated

DYNAMIC: Final = -(1 << 63)
"""A size, stride or offset that is known only at run time, written `?`."""


class IntegerType(Type):
    """An integer type such as `i32`. A `signedness` of "s" or "u" gives `si32` or `ui32`."""

    __slots__ = ("signedness", "width")

    def __init__(self, width: int, signedness: str) -> None:
        super().__init__((f"{signedness}i{width}",))
        self.width = width
        self.signedness = signedness

    @staticmethod
    def get(width: int, signedness: str = "") -> IntegerType:
        """Returns the integer type of this width and signedness."""
        if width < 0 or signedness not in ("", "s", "u"):
            raise UsageError(f"there is no type {signedness}i{width}")
        return interned(IntegerType, width, signedness)


class FloatType(Type):
    """A floating-point type such as `f32`.

    `fraction` is the number of stored fraction bits, or 0 if dfa cannot compute in the format.
    """

    __slots__ = ("fraction", "width")

    def __init__(self, name: str, width: int, fraction: int = 0) -> None:
        super().__init__((name,))
        self.width = width
        self.fraction = fraction


I1: Final = IntegerType.get(1)
I8: Final = IntegerType.get(8)
I16: Final = IntegerType.get(16)
I32: Final = IntegerType.get(32)
I64: Final = IntegerType.get(64)
INDEX: Final = intern(Type(("index",)))
NONE: Final = intern(Type(("none",)))
F16: Final = intern(FloatType("f16", 16, 10))
BF16: Final = intern(FloatType("bf16", 16, 7))
F32: Final = intern(FloatType("f32", 32, 23))
F64: Final = intern(FloatType("f64", 64, 52))
INDEX_WIDTH: Final = 64

_SMALL_FLOATS: Final = (
    "f4E2M1FN f6E2M3FN f6E3M2FN f8E3M4 f8E4M3 f8E4M3FN f8E4M3FNUZ f8E4M3B11FNUZ f8E5M2 "
    "f8E5M2FNUZ f8E8M0FNU"
)
KEYWORD_TYPES: Final[dict[str, Type]] = {
    str(each): intern(each)
    for each in [
        *[INDEX, NONE, F16, BF16, F32, F64],
        *[FloatType("tf32", 19), FloatType("f80", 80), FloatType("f128", 128)],
        *[FloatType(name, int(name[1])) for name in _SMALL_FLOATS.split()],
    ]
}


def integer_width(type: Type) -> int:
    """Returns the width in bits of an integer or index type, and 0 for any other type."""
    if isinstance(type, IntegerType):
        return type.width
    return INDEX_WIDTH if type is INDEX else 0


def bit_width(type: Type) -> int:
    """Returns the width in bits of an integer, index or float type, and 0 for any other."""
    return type.width if isinstance(type, FloatType) else integer_width(type)


def signed(bits: int, width: int) -> int:
    """Reads a bit pattern in `[0, 2**width)` as a two's complement number."""
    return bits - (1 << width) if width and bits >> (width - 1) else bits


def result_list(types: Sequence[Type]) -> list[str | Term]:
    """What follows an arrow: one type bare, unless it is a function type; else in parentheses."""
    if len(types) == 1 and not isinstance(types[0], FunctionType):
        return [types[0]]
    return ["(", *separated(types), ")"]


class FunctionType(Type):
    """A function type such as `(i32, i32) -> f32`."""

    __slots__ = ("inputs", "results")

    def __init__(self, inputs: tuple[Type, ...], results: tuple[Type, ...]) -> None:
        super().__init__(("(", *separated(inputs), ") -> ", *result_list(results)))
        self.inputs = inputs
        self.results = results

    @staticmethod
    def get(inputs: Sequence[Type], results: Sequence[Type]) -> FunctionType:
        """Returns the function type with these inputs and results."""
        return interned(FunctionType, tuple(inputs), tuple(results))


class TupleType(Type):
    """A tuple type such as `tuple<i32, f32>`."""

    __slots__ = ("members",)

    def __init__(self, members: tuple[Type, ...]) -> None:
        super().__init__(("tuple<", *separated(members), ">"))
        self.members = members

    @staticmethod
    def get(members: Sequence[Type]) -> TupleType:
        """Returns the tuple type with these members."""
        return intern(TupleType(tuple(members)))


class ComplexType(Type):
    """A complex type such as `complex<f32>`."""

    __slots__ = ("element",)

    def __init__(self, element: Type) -> None:
        super().__init__(("complex<", element, ">"))
        self.element = element

    @staticmethod
    def get(element: Type) -> ComplexType:
        """Returns the complex type whose two parts have the type `element`."""
        return intern(ComplexType(element))


def _dimensions(shape: Sequence[int] | None) -> str:
    if shape is None:
        return "*x"
    return "".join(["?x" if size == DYNAMIC else f"{size}x" for size in shape])


class ShapedType(Type):
    """The base class of vector, tensor and memref types.

    `shape` has the size of each dimension, with `DYNAMIC` for `?`. It is None if the type is
    unranked.
    """

    __slots__ = ("element", "shape")

    def __init__(
        self, start: str, shape: Sequence[int] | None, element: Type, extras: Sequence[str | Term]
    ) -> None:
        super().__init__((start, *separated([element, *extras]), ">"))
        self.shape: tuple[int, ...] | None = None if shape is None else tuple(shape)
        self.element = element

    @property
    def count(self) -> int | None:
        """The number of elements, or None if the shape is not static."""
        return None if self.shape is None or DYNAMIC in self.shape else prod(self.shape)

    def with_element(self, element: Type) -> ShapedType:
        """Returns the same type with another element type."""
        raise NotImplementedError


class VectorType(ShapedType):
    """A vector type. `scalable` has the positions of the scalable dimensions, written `[4]`."""

    __slots__ = ("scalable",)

    def __init__(self, shape: Sequence[int], element: Type, scalable: tuple[int, ...]) -> None:
        sizes = [f"{size}x" for size in shape]
        for at in scalable:
            sizes[at] = f"[{shape[at]}]x"
        super().__init__("vector<" + "".join(sizes), shape, element, ())
        self.scalable = scalable

    @staticmethod
    def get(shape: Sequence[int], element: Type, scalable: Sequence[int] = ()) -> VectorType:
        """Returns the vector type with this shape and element type."""
        return intern(VectorType(shape, element, tuple(scalable)))

    @property
    def count(self) -> int | None:
        return None if self.scalable else prod(self.shape or ())

    def with_element(self, element: Type) -> ShapedType:
        return VectorType.get(self.shape or (), element, self.scalable)


class TensorType(ShapedType):
    """A ranked or unranked tensor type, such as `tensor<?x4xf32>`."""

    __slots__ = ("encoding",)

    def __init__(
        self, shape: Sequence[int] | None, element: Type, encoding: Attribute | None
    ) -> None:
        extras = [] if encoding is None else [encoding]
        super().__init__("tensor<" + _dimensions(shape), shape, element, extras)
        self.encoding = encoding

    @staticmethod
    def get(
        shape: Sequence[int] | None, element: Type, encoding: Attribute | None = None
    ) -> TensorType:
        """Returns the tensor type with this shape, or an unranked one if `shape` is None."""
        return intern(TensorType(shape, element, encoding))

    def with_element(self, element: Type) -> ShapedType:
        return TensorType.get(self.shape, element, self.encoding)


class MemRefType(ShapedType):
    """A memref type. `layout` is None for the identity, and `space` is None for the default."""

    __slots__ = ("layout", "space")

    def __init__(
        self,
        shape: Sequence[int] | None,
        element: Type,
        layout: Attribute | None,
        space: Attribute | None,
    ) -> None:
        extras = [brief(each) for each in (layout, space) if each is not None]
        super().__init__("memref<" + _dimensions(shape), shape, element, extras)
        self.layout = layout
        self.space = space

    @staticmethod
    def get(
        shape: Sequence[int] | None,
        element: Type,
        layout: Attribute | None = None,
        space: Attribute | None = None,
    ) -> MemRefType:
        """Returns the memref type with this shape, or an unranked one if `shape` is None."""
        return intern(MemRefType(shape, element, layout, space))

    def with_element(self, element: Type) -> ShapedType:
        return MemRefType.get(self.shape, element, self.layout, self.space)


class OpaqueType(Type):
    """A type `!dialect.name<...>` that its dialect does not parse. It is kept as text."""

    __slots__ = ()

    @staticmethod
    def get(*parts: str | Term) -> OpaqueType:
        """Returns the type that these strings and nested terms spell."""
        return intern(OpaqueType(parts))


def scalar_of(type: Type) -> Type:
    """Returns the element type of a shaped type. Any other type is returned as it is."""
    return type.element if isinstance(type, ShapedType) else type


def with_scalar(type: Type, scalar: Type) -> Type:
    """Returns `type` with the element type `scalar`, or just `scalar` if `type` is not shaped."""
    return type.with_element(scalar) if isinstance(type, ShapedType) else scalar


def brief(attribute: Attribute) -> str | Term:
    """An attribute as it is written where `: i64` and `: f64` may be left out."""
    parts = attribute.parts
    if len(parts) == 3 and parts[1] == " : " and isinstance(parts[0], str):
        number = parts[0]
        if number[0] in "-0123456789" and parts[2] is (F64 if "." in number else I64):
            return number
    return attribute
