"""How an op that has no primitive states the range of its results."""

from __future__ import annotations

from collections.abc import Callable

from dfa.ir.shape import Shape


class HasRange:
    """Each integer result is within `bounds(shape)`, or is poison.

    The bounds are inclusive, and are the least and greatest unsigned value and then the least and
    greatest signed one. A bound beyond the result's type says nothing.
    """

    def __init__(self, bounds: Callable[[Shape], tuple[int, int, int, int]]) -> None:
        self.bounds = bounds
