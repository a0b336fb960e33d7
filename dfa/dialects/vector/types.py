"""Vector types as the ops see them: their kinds, and their dimensions."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from dfa.dialects.shaped import check_same_elements, sizes_of
from dfa.ir import I1, Constraint, Shape, Type, VectorType

Dimension = tuple[int, bool]
"""A size, and whether it is scalable."""


def vector_that(summary: str, test: Callable[[VectorType], object]) -> Constraint:
    return Constraint(summary, lambda type: isinstance(type, VectorType) and test(type))


VECTOR = vector_that("a vector", lambda _: True)
RANKED = vector_that("a vector with a dimension", lambda type: type.shape)
FIXED = vector_that("a vector that is not scalable", lambda type: not type.scalable)
ANY_MASK = vector_that("a vector of i1", lambda type: type.element is I1)
MASK = vector_that("a vector of i1 with a dimension", lambda t: t.element is I1 and t.shape)


def dimensions(type: Type) -> list[Dimension]:
    if not isinstance(type, VectorType):
        return []
    return [(size, at in type.scalable) for at, size in enumerate(sizes_of(type))]


def vector_of(given: Iterable[Dimension], element: Type) -> VectorType:
    listed = list(given)
    scalable = [at for at, (_, scales) in enumerate(listed) if scales]
    return VectorType.get([size for size, _ in listed], element, scalable)


def type_in(shape: Shape, group: str) -> Type:
    """The type of the one operand in a group."""
    return shape.operand_types[shape.positions(group)[0]]


def same_elements(shape: Shape) -> None:
    """An op rule: all its operands and results have one element type."""
    check_same_elements(*shape.operand_types, *shape.result_types)
