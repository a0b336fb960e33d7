"""How an op that has no primitive states the range of its results."""

from __future__ import annotations

from collections.abc import Callable

from dfa.ir.shape import Shape
from dfa.ir.types import integer_width, scalar_of


class HasRange:
    """Each integer result, or each element of it, is within `bounds(shape)`, or is poison.

    The bounds are inclusive, and are the least and greatest unsigned value and then the least and
    greatest signed one. A bound beyond the result's type says nothing.
    """

    def __init__(self, bounds: Callable[[Shape], tuple[int, int, int, int]]) -> None:
        self.bounds = bounds

    @staticmethod
    def between(limits: Callable[[Shape], tuple[int, int] | None]) -> HasRange:
        """For numbers from one limit to the other, which wrap round if they do not fit the type."""

        def bounds(shape: Shape) -> tuple[int, int, int, int]:
            size = 1 << integer_width(scalar_of(shape.result_types[0]))
            low, high = limits(shape) or (1, 0)
            least, most = (low, high) if 0 <= low <= high < size else (0, size)
            if -size <= 2 * low <= 2 * high < size:
                return least, most, low, high
            return least, most, -size, size

        return HasRange(bounds)
