"""Rules that an op breaks only once it can be seen what its operands are.

An `affine.apply` may take `%i + 0` as a symbol, but not the loop variable `%i`. No rewrite can
foresee that, since a value may be many ops away from such a use. So it is mended after each pass.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from dfa.interfaces.materialize import build_constant, build_primitive, fallback_dialect
from dfa.interfaces.primitives import Add
from dfa.ir.builder import Builder
from dfa.ir.definition import OpDefinition
from dfa.ir.nodes import Operation

Exposed = Callable[[Operation], list[int]]
_EXPOSED: Final[dict[OpDefinition, Exposed]] = {}


def conceals(definition: OpDefinition, exposed: Exposed) -> None:
    """Declares that some integer operands of an op are valid only if another op hides their origin.

    For example, `affine.apply` accepts `%i + 0` as a symbol, but not the induction variable `%i`.
    `exposed(op)` returns the positions of the operands that a rewrite has made invalid in this way.
    """
    _EXPOSED[definition] = exposed


def conceal_operands(root: Operation) -> None:
    """Repairs each operand under `root` that `conceals` reports, by adding zero to it."""
    ops = [op for op in root.walk() if op.shape.definition in _EXPOSED] if _EXPOSED else []
    exposed = [(each, at) for each in ops for at in _EXPOSED[each.shape.definition](each)]
    for op, index in exposed:
        at, value, dialect = Builder.before(op), op.operands[index], fallback_dialect()
        zero = build_constant(at, dialect, 0, value.type)
        assert zero is not None
        op.set_operand(index, build_primitive(at, dialect, Add, [value, zero], value.type))
