"""How an op that has no primitive states the range of its results."""

from __future__ import annotations

from collections.abc import Callable

from dfa.ir.shape import Shape
from dfa.ir.types import integer_width, scalar_of


class HasRange:
    """Declares the range of an op's integer results, for an op that has no primitive.

    `bounds(shape)` returns the inclusive `(umin, umax, smin, smax)`. Each result, or each element
    of it, is within them or is poison. A bound outside the range of the result's type has no
    effect.
    """

    def __init__(self, bounds: Callable[[Shape], tuple[int, int, int, int]]) -> None:
        self.bounds = bounds

    @staticmethod
    def between(limits: Callable[[Shape], tuple[int, int] | None]) -> HasRange:
        """Declares the results to be from `low` to `high`, which `limits(shape)` returns.

        Numbers that do not fit the type wrap around.
        """

        def bounds(shape: Shape) -> tuple[int, int, int, int]:
            size = 1 << integer_width(scalar_of(shape.result_types[0]))
            low, high = limits(shape) or (1, 0)
            least, most = (low, high) if 0 <= low <= high < size else (0, size)
            if -size <= 2 * low <= 2 * high < size:
                return least, most, low, high
            return least, most, -size, size

        return HasRange(bounds)
