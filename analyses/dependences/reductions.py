"""Values that a loop only accumulates."""

from __future__ import annotations

from typing import Final

from dfa.analyses.relations import Loop
from dfa.interfaces import (
    REASSOC,
    Add,
    And,
    FAdd,
    FMul,
    MaxS,
    MaxU,
    MinS,
    MinU,
    Mul,
    Or,
    Primitive,
    Xor,
    behavior,
    primitive,
)
from dfa.ir import Operation, Value

_EXACT: Final = frozenset([Add, Mul, And, Or, Xor, MinS, MinU, MaxS, MaxU])
_ROUNDED: Final = frozenset(
    [FAdd, FMul, *[primitive(name) for name in ("maximum", "minimum", "maxnum", "minnum")]]
)


class Reduction:
    """A loop-carried `value` that the loop only accumulates.

    Each iteration combines it with other values through `ops`, which all compute `primitive`.
    Nothing else in the loop uses it. If it is `reorderable`, the terms may be combined in any
    order, provided that overflow flags are dropped. A float reduction is reorderable only if each
    op has the `reassoc` flag.
    """

    def __init__(self, value: Value, primitive: Primitive, ops: list[Operation]) -> None:
        self.value = value
        self.primitive = primitive
        self.ops = ops
        self.reorderable = primitive in _EXACT or all(behavior(op).flags & REASSOC for op in ops)


def reduction_of(loop: Loop, value: Value) -> Reduction | None:
    if len(loop.latches) != 1:
        return None
    latch, end = loop.latches[0], loop.head.graph.ends[loop.head.index]
    final, partial = latch.value_for(value), value
    ops: list[Operation] = []
    while True:
        inside = [
            use.op
            for use in partial.uses
            if not loop.head.graph.contains(use.op)
            or loop.head.index <= loop.head.graph.node_of(use.op).index <= end
        ]
        if len(inside) != 1:
            return None
        [op] = inside
        if partial is final:
            break
        kind = behavior(op).primitive
        if kind not in _EXACT and kind not in _ROUNDED:
            return None
        if len(op.results) != 1 or (ops and behavior(ops[0]).primitive is not kind):
            return None
        ops.append(op)
        partial = op.result
    kind = behavior(ops[0]).primitive if ops else None
    return Reduction(value, kind, ops) if kind is not None and op is latch.op else None
