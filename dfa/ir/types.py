"""The builtin types, and the opaque type that stands for any other."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import Final

from dfa.errors import UsageError
from dfa.ir.terms import Attribute, Term, Type, intern, interned, separated

DYNAMIC: Final = -(1 << 63)
"""A size, stride or offset that is only known at run time: `?`."""


class IntegerType(Type):
    """`i32`, or with `signedness` "s" or "u", `si32` and `ui32`."""

    __slots__ = ("signedness", "width")

    def __init__(self, width: int, signedness: str) -> None:
        super().__init__((f"{signedness}i{width}",))
        self.width = width
        self.signedness = signedness

    @staticmethod
    def get(width: int, signedness: str = "") -> IntegerType:
        if width < 0 or signedness not in ("", "s", "u"):
            raise UsageError(f"there is no type {signedness}i{width}")
        return interned(IntegerType, width, signedness)


class FloatType(Type):
    """A float format. `fraction` is its stored fraction bits, or 0 if dfa cannot compute in it."""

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
    """The bits of an integer or an index, and 0 for any other type."""
    if isinstance(type, IntegerType):
        return type.width
    return INDEX_WIDTH if type is INDEX else 0


def bit_width(type: Type) -> int:
    """The bits of an integer, an index or a float, and 0 for any other type."""
    return type.width if isinstance(type, FloatType) else integer_width(type)


def signed(bits: int, width: int) -> int:
    """A bit pattern in `[0, 2**width)`, read as two's complement."""
    return bits - (1 << width) if width and bits >> (width - 1) else bits


def result_list(types: Sequence[Type]) -> list[str | Term]:
    """What follows an arrow: one type bare, unless it is a function type; else in parentheses."""
    if len(types) == 1 and not isinstance(types[0], FunctionType):
        return [types[0]]
    return ["(", *separated(types), ")"]


class FunctionType(Type):
    __slots__ = ("inputs", "results")

    def __init__(self, inputs: tuple[Type, ...], results: tuple[Type, ...]) -> None:
        super().__init__(("(", *separated(inputs), ") -> ", *result_list(results)))
        self.inputs = inputs
        self.results = results

    @staticmethod
    def get(inputs: Sequence[Type], results: Sequence[Type]) -> FunctionType:
        return interned(FunctionType, tuple(inputs), tuple(results))


class TupleType(Type):
    __slots__ = ("members",)

    def __init__(self, members: tuple[Type, ...]) -> None:
        super().__init__(("tuple<", *separated(members), ">"))
        self.members = members

    @staticmethod
    def get(members: Sequence[Type]) -> TupleType:
        return intern(TupleType(tuple(members)))


class ComplexType(Type):
    __slots__ = ("element",)

    def __init__(self, element: Type) -> None:
        super().__init__(("complex<", element, ">"))
        self.element = element

    @staticmethod
    def get(element: Type) -> ComplexType:
        return intern(ComplexType(element))


def _dimensions(shape: Sequence[int] | None) -> str:
    if shape is None:
        return "*x"
    return "".join(["?x" if size == DYNAMIC else f"{size}x" for size in shape])


class ShapedType(Type):
    """A vector, tensor or memref. `shape` is None when it is unranked."""

    __slots__ = ("element", "shape")

    def __init__(
        self, start: str, shape: Sequence[int] | None, element: Type, extras: Sequence[str | Term]
    ) -> None:
        super().__init__((start, *separated([element, *extras]), ">"))
        self.shape: tuple[int, ...] | None = None if shape is None else tuple(shape)
        self.element = element

    @property
    def count(self) -> int | None:
        """The number of elements, if it is static."""
        return None if self.shape is None or DYNAMIC in self.shape else prod(self.shape)

    def with_element(self, element: Type) -> ShapedType:
        raise NotImplementedError


class VectorType(ShapedType):
    """`scalable` has the positions of the dimensions written `[4]`."""

    __slots__ = ("scalable",)

    def __init__(self, shape: Sequence[int], element: Type, scalable: tuple[int, ...]) -> None:
        sizes = [f"{size}x" for size in shape]
        for at in scalable:
            sizes[at] = f"[{shape[at]}]x"
        super().__init__("vector<" + "".join(sizes), shape, element, ())
        self.scalable = scalable

    @staticmethod
    def get(shape: Sequence[int], element: Type, scalable: Sequence[int] = ()) -> VectorType:
        return intern(VectorType(shape, element, tuple(scalable)))

    @property
    def count(self) -> int | None:
        return None if self.scalable else prod(self.shape or ())

    def with_element(self, element: Type) -> ShapedType:
        return VectorType.get(self.shape or (), element, self.scalable)


class TensorType(ShapedType):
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
        return intern(TensorType(shape, element, encoding))

    def with_element(self, element: Type) -> ShapedType:
        return TensorType.get(self.shape, element, self.encoding)


class MemRefType(ShapedType):
    """`layout` is None for the identity layout, and `space` is None for the default one."""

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
        return intern(MemRefType(shape, element, layout, space))

    def with_element(self, element: Type) -> ShapedType:
        return MemRefType.get(self.shape, element, self.layout, self.space)


class OpaqueType(Type):
    """`!dialect.name<...>` of a dialect that does not read its own types. It is kept as written."""

    __slots__ = ()

    @staticmethod
    def get(*parts: str | Term) -> OpaqueType:
        return intern(OpaqueType(parts))


def scalar_of(type: Type) -> Type:
    """The element of a shaped type, and any other type itself."""
    return type.element if isinstance(type, ShapedType) else type


def with_scalar(type: Type, scalar: Type) -> Type:
    """A type of the same shape as `type`, whose elements are `scalar`."""
    return type.with_element(scalar) if isinstance(type, ShapedType) else scalar


def brief(attribute: Attribute) -> str | Term:
    """An attribute as it is written where `: i64` and `: f64` may be left out."""
    parts = attribute.parts
    if len(parts) == 3 and parts[1] == " : " and isinstance(parts[0], str):
        number = parts[0]
        if number[0] in "-0123456789" and parts[2] is (F64 if "." in number else I64):
            return number
    return attribute
