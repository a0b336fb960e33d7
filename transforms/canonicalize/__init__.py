"""Local simplification, dead inputs and known conditions, until none of them changes anything."""

from __future__ import annotations

from typing import Final

from dfa.analyses.constants import Constants
from dfa.graph import is_in_order
from dfa.ir import Operation, Rewriter
from dfa.passes import PassContext, scope_pass
from dfa.transforms.canonicalize.simplification import Simplification
from dfa.transforms.propagate_conditions import propagate_conditions
from dfa.transforms.remove_dead_successor_inputs.dead_values import remove_inputs_once
from dfa.transforms.sccp import replace_constants

_QUICK_ROUNDS: Final = 3
"""After these, constants are solved for: a chain of branches would take a round for each link."""
_PATIENT_ROUNDS: Final = 8
"""Likewise after these for the branches that nothing depends on, but for other such branches."""
_MOST_ROUNDS: Final = 50


@scope_pass(
    "canonicalize",
    "Fold ops, simplify branches and regions, and remove what is dead, to a fixpoint",
)
def canonicalize(scope: Operation, context: PassContext) -> None:
    if not is_in_order(scope):
        return
    rewriter = context.rewriter
    for round in range(_MOST_ROUNDS):
        if round >= _QUICK_ROUNDS:
            replace_constants(context.analyses.local(Constants, scope), rewriter)
        if round == _PATIENT_ROUNDS:
            from dfa.transforms.canonicalize.idle_branches import fix_idle_branches

            fix_idle_branches(scope, context)
        settled = _simplify(scope, rewriter)
        before = rewriter.count
        if not remove_inputs_once(scope, context):
            propagate_conditions(scope, context)
        if settled and rewriter.count == before:
            return


def _simplify(scope: Operation, rewriter: Rewriter) -> bool:
    """Sweeps a few times, which needs no analysis. Says whether the last sweep changed nothing."""
    for sweep in range(_QUICK_ROUNDS):
        before = rewriter.count
        Simplification(scope, rewriter, cascades=sweep == _QUICK_ROUNDS - 1).run()
        if rewriter.count == before:
            return True
    return False
