"""Triton's types and attributes, and the constraints and rules that its ops share."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from dfa.dialects.constraints import like
from dfa.dialects.shaped import sizes_of
from dfa.errors import VerifyError
from dfa.ir import (
    I32,
    Attribute,
    Constraint,
    Dialect,
    FloatType,
    IntegerType,
    StringAttr,
    TensorType,
    Type,
    scalar_of,
    with_scalar,
)
from dfa.ir.terms import Term
from dfa.text import (
    DeclaredType,
    Defaulted,
    Integer,
    Keywords,
    ListOf,
    OneOf,
    ParameterSyntax,
    TermReader,
    declare_attribute,
    declare_type,
)

tt = Dialect.get("tt")


def _read_space(reader: TermReader) -> str | int:
    """Earlier versions of Triton number the address spaces, and 1 is the global one."""
    space: str | int = reader.string() if reader.char == '"' else reader.integer()
    return "global" if space == 1 else space


_SPACE = ParameterSyntax(
    _read_space, lambda space: [StringAttr.get(space) if isinstance(space, str) else str(space)]
)
POINTER = declare_type(
    tt,
    "ptr",
    {"pointee_type": Type, "address_space": Defaulted(_SPACE, "global")},
    "`<` $pointee_type (`,` $address_space^)? `>`",
)
"""`!tt.ptr<f32>`. One that points to a tensor is a block pointer, which Triton once had."""


def _read_block(reader: TermReader) -> tuple[object, ...]:
    sizes = []
    while reader.sees_number():
        sizes.append(reader.dimension())
        reader.times()
    type = reader.type()
    if isinstance(type, TensorType) and not sizes:
        return type.shape or (), type.element, type.encoding, True
    return tuple(sizes), type, reader.attribute() if reader.take(",") else None, False


def _write_block(values: tuple[Any, ...]) -> list[str | Term]:
    sizes, element, layout, as_tensor = values
    if as_tensor:
        return [TensorType.get(sizes, element, layout)]
    return ["".join([f"{size}x" for size in sizes]), element, *([", ", layout] if layout else [])]


DESCRIPTOR = declare_type(
    tt,
    "tensordesc",
    {
        "shape": ListOf(int),
        "element_type": Type,
        "shared_layout?": Attribute,
        "as_tensor": Defaulted(bool, False),
    },
    "`<` custom<Block>($shape, $element_type, $shared_layout, $as_tensor) `>`",
    custom={"Block": ParameterSyntax(_read_block, _write_block)},
)
"""`!tt.tensordesc<8x8xf32>`, or if `as_tensor`, the earlier `!tt.tensordesc<tensor<8x8xf32>>`."""

CACHE_MODIFIERS = "none ca cg wb cs wt cv"
EVICTION_POLICIES = "evict_normal evict_first evict_last"
CACHE_POLICY = declare_attribute(
    tt,
    "cache_policy",
    {"cache_modifier": OneOf(CACHE_MODIFIERS), "eviction_policy": OneOf(EVICTION_POLICIES)},
    "`<` struct(params) `>`",
)


def pointee(type: Type) -> Type | None:
    """What a load through a pointer, or through a tensor of pointers, gives."""
    pointer = scalar_of(type)
    if not isinstance(pointer, DeclaredType) or pointer.definition is not POINTER:
        return None
    return with_scalar(type, pointer.parameters["pointee_type"])


def _is_element(type: Type) -> bool:
    return isinstance(type, IntegerType | FloatType) or POINTER.accepts(type)


def tensor_of(summary: str, *kinds: type) -> Constraint:
    return Constraint(
        f"a ranked tensor of {summary}",
        lambda type: (
            isinstance(type, TensorType)
            and type.shape is not None
            and (isinstance(type.element, kinds) if kinds else _is_element(type.element))
        ),
    )


POINTERS = like("a pointer", POINTER.accepts)
INTEGERS = like("an integer", lambda type: isinstance(type, IntegerType))
VALUE = like("a number or a pointer", _is_element)
TENSOR = tensor_of("numbers or pointers")
INTEGER_TENSOR = tensor_of("integers", IntegerType)
NUMBER = Integer(I32)


def enumeration(words: str, first: int = 0, default: str = "") -> Keywords:
    """An i32 that is written as a word. The words count from `first`."""
    return Keywords.numbered("_ " * first + words, I32, default)


def expect_like(type: Type, sizes: Sequence[int], element: Type, what: str = "its result") -> None:
    """Whatever its layout is."""
    if sizes_of(type) != tuple(sizes) or scalar_of(type) is not element:
        wanted = TensorType.get(sizes, element) if sizes else element
        raise VerifyError(f"needs {what} to be {wanted}, not {type}")
