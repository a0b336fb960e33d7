"""The arrays in which tensors keep their elements."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypeAlias

from dfa.caches import cached
from dfa.interfaces import PointerLike
from dfa.ir.terms import Type
from dfa.ir.types import FloatType, bit_width

if TYPE_CHECKING:
    from numpy.typing import NDArray

Array: TypeAlias = "NDArray[Any]"


@cached
def storage(element: Type) -> str:
    """The dtype that holds such elements: the least unsigned integer that fits, or `object`."""
    width = 0 if isinstance(element, PointerLike) else bit_width(element)
    return next((f"uint{bits}" for bits in (8, 16, 32, 64) if 0 < width <= bits), "object")


def is_small_float(element: Type) -> bool:
    return isinstance(element, FloatType) and element.width <= 8
