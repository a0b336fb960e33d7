"""How an op says what sizes the memref or the tensor that it makes has."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from dfa.ir.nodes import Operation, Value


class HasSizes:
    """Declares the dynamic sizes of the memref or the tensor that is the op's first result.

    `sizes(op)` returns a value for each dynamic dimension, in order. An integer value is the size
    itself. A memref or a tensor value means that the result has the same size in that dimension.
    """

    def __init__(self, sizes: Callable[[Operation], Sequence[Value]]) -> None:
        self.sizes = sizes

    @staticmethod
    def given(group: str) -> HasSizes:
        """Declares that the dynamic sizes are the operands of this group."""
        return HasSizes(lambda op: op.group(group))

    @staticmethod
    def like(operand: str) -> HasSizes:
        """Declares that the result has the same sizes as this operand."""
        return HasSizes(lambda op: op.group(operand) * _rank(op.results[0]))


def _rank(value: Value) -> int:
    return len(getattr(value.type, "shape", None) or ())
