"""The kinds of property that several dialects share, and how to read their values."""

from __future__ import annotations

from collections.abc import Callable

from dfa.ir import (
    I1,
    I64,
    AffineMap,
    ArrayAttr,
    Attribute,
    DenseArrayAttr,
    IntegerAttr,
    Property,
    Shape,
    Type,
)
from dfa.text import Integer, of_class


def array_of(summary: str, accepts: Callable[[Attribute], object]) -> Property:
    """An array whose items all pass the test. `summary` names them in the plural."""
    return Property(
        f"an array of {summary}",
        lambda array: isinstance(array, ArrayAttr) and all(map(accepts, array.items)),
    )


def array_of_class(kind: type[Attribute], summary: str) -> Property:
    return array_of(summary, lambda item: isinstance(item, kind))


def power_of_two(type: Type = I64, default: int | None = None) -> Integer:
    return Integer(type, default, lambda n: n > 0 and n & (n - 1) == 0, f"an {type} power of two")


ARRAY = of_class(ArrayAttr, "an array")
BOOLEAN = Integer(I1, summary="true or false")
NATURAL = Integer(test=lambda value: value >= 0, summary="an i64 that is not negative")
ALIGNMENT = power_of_two()
MAP = of_class(AffineMap, "an affine map")
MAPS = array_of_class(AffineMap, "affine maps")


def integer(shape: Shape, name: str) -> int:
    return shape.expect(name, IntegerAttr).value


def integers(shape: Shape, name: str, absent: tuple[int, ...] = ()) -> tuple[int, ...]:
    """The values of a dense array."""
    array = shape.attr(name)
    return array.values if isinstance(array, DenseArrayAttr) else absent


def maps_in(attribute: Attribute | None) -> list[AffineMap]:
    items = attribute.items if isinstance(attribute, ArrayAttr) else ()
    return [item for item in items if isinstance(item, AffineMap)]
