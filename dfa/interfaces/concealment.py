"""Rules that an op breaks only once it can be seen what its operands are.

An `affine.apply` may take `%i + 0` as a symbol, but not the loop variable `%i`. No rewrite can
foresee that, since a value may be many ops away from such a use. So it is mended after each pass.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from dfa.interfaces.materialize import build_constant, build_primitive
from dfa.interfaces.primitives import Add
from dfa.ir.builder import Builder
from dfa.ir.definition import Dialect, OpDefinition
from dfa.ir.nodes import Operation

Exposed = Callable[[Operation], list[int]]
_EXPOSED: Final[dict[OpDefinition, Exposed]] = {}


def conceals(definition: OpDefinition, exposed: Exposed) -> None:
    """`exposed(op)` lists the integer operands that are valid only behind another op."""
    _EXPOSED[definition] = exposed


def conceal_operands(root: Operation) -> None:
    """Adds zero to each exposed operand inside an op."""
    ops = [op for op in root.walk() if op.shape.definition in _EXPOSED] if _EXPOSED else []
    for op, index in [(op, at) for op in ops for at in _EXPOSED[op.shape.definition](op)]:
        at, value, arith = Builder.before(op), op.operands[index], Dialect.get("arith")
        zero = build_constant(at, arith, 0, value.type)
        assert zero is not None
        op.set_operand(index, build_primitive(at, arith, Add, [value, zero], value.type))
