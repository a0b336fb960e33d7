"""`-O`: the recommended pipeline."""

from __future__ import annotations

from typing import Final

from dfa.ir import Operation
from dfa.passes import PassContext, find_pass, module_pass

_PREPARE: Final = ("mem2reg", "canonicalize")
_ROUND: Final = (
    "sroa",
    "mem2reg",
    "sccp",
    "canonicalize",
    "cse",
    "affine-simplify-structures",
    "int-range-optimizations",
    "remove-dead-stores",
    "dce",
    "remove-dead-values",
    "canonicalize",
)
_MOST_ROUNDS: Final = 3


@module_pass("optimize", "Run every pass but the lowering, in the recommended order (also -O)")
def optimize(root: Operation, context: PassContext) -> None:
    for name in _PREPARE:
        find_pass(name).run(root, context)
    for _ in range(_MOST_ROUNDS):
        before = context.rewriter.count
        for name in _ROUND:
            find_pass(name).run(root, context)
        if context.rewriter.count == before:
            return
