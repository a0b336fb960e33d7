"""Hoisting that takes loads and stores too, where no dependence is in the way."""

from __future__ import annotations

from dfa.ir import Operation
from dfa.passes import PassContext, scope_pass
from dfa.transforms.loops.loop_invariant_code_motion import hoist_invariants


@scope_pass("affine-loop-invariant-code-motion", "Hoist ops out of loops, loads and stores too")
def affine_loop_invariant_code_motion(scope: Operation, context: PassContext) -> None:
    hoist_invariants(scope, context, True)
