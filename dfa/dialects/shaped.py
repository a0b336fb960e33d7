"""The type constraints, sizes, slices and regroupings that shaped types share."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

from dfa.dialects.index_lists import IndexList
from dfa.errors import require
from dfa.interfaces import Effects, Pure, When
from dfa.ir import (
    DYNAMIC,
    I64,
    INDEX,
    ArrayAttr,
    Attribute,
    Constraint,
    Derived,
    IntegerAttr,
    MemRefType,
    Property,
    Shape,
    ShapedType,
    TensorType,
    Type,
    scalar_of,
)
from dfa.text import Format, Integers

TENSOR = Constraint("a tensor", lambda type: isinstance(type, TensorType))
RANKED_TENSOR = Constraint(
    "a ranked tensor", lambda type: isinstance(type, TensorType) and type.shape is not None
)
SHAPED = Constraint("a tensor, a memref or a vector", lambda type: isinstance(type, ShapedType))
MEMREF = Constraint("a memref", lambda type: isinstance(type, MemRefType))
STATIC_MEMREF = Constraint(
    "a memref of static shape", lambda t: isinstance(t, MemRefType) and t.count is not None
)
INDEXED = Constraint(
    "a ranked tensor or memref",
    lambda type: isinstance(type, TensorType | MemRefType) and type.shape is not None,
)


def _has_dynamic_sizes(shape: Shape) -> bool:
    types = shape.operand_types + shape.result_types
    return any(isinstance(type, TensorType) and type.count is None for type in types)


PURE_IF_STATIC = Pure, When(_has_dynamic_sizes, Effects(traps=True))
"""For an op that can go wrong only by its sizes, since the verifier has checked the static ones."""


def as_shaped(type: Type) -> ShapedType:
    assert isinstance(type, ShapedType)
    return type


def element_of(group: str) -> Derived:
    """The element type of another operand or result."""
    return Derived(group, lambda type: type.element if isinstance(type, ShapedType) else None)


def sizes_of(type: Type) -> tuple[int, ...]:
    """The sizes of a ranked type. A scalar has none."""
    return type.shape or () if isinstance(type, ShapedType) else ()


def times(left: int, right: int) -> int:
    """The product of two numbers that may be `DYNAMIC`."""
    return DYNAMIC if left and right and DYNAMIC in (left, right) else left * right


def agree(left: int, right: int) -> bool:
    """Whether two numbers that may be `DYNAMIC` can be equal at run time."""
    return left == right or DYNAMIC in (left, right)


def check_subscripts(type: Type, count: int) -> None:
    rank = len(sizes_of(type))
    require(count == rank, f"needs {rank} subscripts for {type}, not {count}")


def check_dynamic_sizes(type: Type, count: int) -> None:
    require(sizes_of(type).count(DYNAMIC) == count, "needs one operand for each dynamic size")


def check_same_elements(*types: Type) -> None:
    elements = {scalar_of(type) for type in types}
    require(len(elements) == 1, "cannot change the element type")


def check_compatible(first: Type, second: Type) -> None:
    """Two types can have the same sizes at run time."""
    left, right = as_shaped(first).shape, as_shaped(second).shape
    if left is not None and right is not None:
        fits = len(left) == len(right) and all(map(agree, left, right))
        require(fits, f"needs {first} and {second} to be of one shape")


OFFSETS = IndexList("offsets", "static_offsets")
SIZES = IndexList("sizes", "static_sizes")
STRIDES = IndexList("strides", "static_strides")
SLICE_OPERANDS = {"offsets*": INDEX, "sizes*": INDEX, "strides*": INDEX}
SLICE_PROPERTIES = {each.numbers: Integers() for each in (OFFSETS, SIZES, STRIDES)}
SLICE_SYNTAX = {"Offsets": OFFSETS.syntax, "Sizes": SIZES.syntax, "Strides": STRIDES.syntax}
SLICE = "`` custom<Offsets> custom<Sizes> custom<Strides>"


def slice_lists(shape: Shape, offsets: int, rank: int) -> list[Sequence[int]]:
    """The offsets, sizes and strides, once it is sure that there are so many of each."""
    lists = [OFFSETS.checked(shape, offsets), SIZES.checked(shape, rank)]
    negative = any(DYNAMIC < number < 0 for numbers in lists for number in numbers)
    require(not negative, "cannot have a negative offset or size")
    return [*lists, STRIDES.checked(shape, rank)]


def drops_only_units(full: list[tuple[int, int]], kept: list[tuple[int, int]]) -> bool:
    """Whether `kept` is `full` less some axes of size 1. An axis is its size and its stride."""
    matched = 0
    for axis in full:
        if matched < len(kept) and axis == kept[matched]:
            matched += 1
        elif axis[0] != 1:
            return False
    return matched == len(kept)


def checked_slice(shape: Shape, whole: Type, part: Type) -> list[Sequence[int]]:
    """The offsets, sizes and strides by which the op takes `part` to be a slice of `whole`."""
    rank = len(sizes_of(whole))
    offsets, sizes, steps = slice_lists(shape, rank, rank)
    for bound, offset, size, step in zip(sizes_of(whole), offsets, sizes, steps, strict=True):
        if DYNAMIC not in (bound, offset) and size:
            last = offset if DYNAMIC in (size, step) else offset + (size - 1) * step
            require(max(offset, last) < bound, f"reaches outside its {whole}")
    fits = drops_only_units([(n, 0) for n in sizes], [(n, 0) for n in sizes_of(part)])
    require(fits, f"needs {part} to have the given sizes, less some that are 1")
    return [offsets, sizes, steps]


def _groups(attribute: Attribute) -> list[list[int]] | None:
    """The numbers of an array of arrays of i64, or None for any other attribute."""
    if not isinstance(attribute, ArrayAttr):
        return None
    groups = []
    for group in attribute.items:
        if not isinstance(group, ArrayAttr):
            return None
        groups.append(
            [n.value for n in group.items if isinstance(n, IntegerAttr) and n.type is I64]
        )
        if len(groups[-1]) != len(group.items):
            return None
    return groups


GROUPS = Property("an array of arrays of i64", lambda attribute: _groups(attribute) is not None)
OUTPUT_SHAPE = IndexList("output_shape", "static_output_shape")
COLLAPSE = "$src $reassociation attr-dict `:` type($src) `into` type($result)"
EXPAND = Format(
    COLLAPSE.replace("attr-dict", "`output_shape` custom<Sizes> attr-dict"),
    Sizes=OUTPUT_SHAPE.syntax,
)


def reassociation(shape: Shape, collapsed: Type, expanded: Type) -> list[list[int]]:
    """The axes of `expanded` that make up each axis of `collapsed`."""
    groups, sizes = _groups(shape.properties["reassociation"]) or [], sizes_of(expanded)
    require(len(groups) == len(sizes_of(collapsed)), "needs a group for each collapsed dimension")
    if groups:
        in_order = [axis for group in groups for axis in group] == list(range(len(sizes)))
        require(in_order and all(groups), "needs its groups to list each dimension, in order")
    for size, group in zip(sizes_of(collapsed), groups, strict=True):
        parts = [sizes[axis] for axis in group]
        product = DYNAMIC if DYNAMIC in parts else prod(parts)
        require(size == product, "needs each collapsed size to be the product of its group")
    return groups
