"""How an op says what sizes the memref or the tensor that it makes has."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from dfa.ir.nodes import Operation, Value


class HasSizes:
    """`sizes(op)` has a value for each dynamic dimension of the first result, in order.

    An integer is that size itself. A memref or a tensor has the same size in the same dimension.
    """

    def __init__(self, sizes: Callable[[Operation], Sequence[Value]]) -> None:
        self.sizes = sizes

    @staticmethod
    def given(group: str) -> HasSizes:
        """The dynamic sizes are the operands of this group."""
        return HasSizes(lambda op: op.group(group))

    @staticmethod
    def like(operand: str) -> HasSizes:
        """The result has the sizes of this operand."""
        return HasSizes(lambda op: op.group(operand) * _rank(op.results[0]))


def _rank(value: Value) -> int:
    return len(getattr(value.type, "shape", None) or ())
