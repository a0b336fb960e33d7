"""`--combine`: the rarer simplifications, each of which makes several ops into fewer."""

from __future__ import annotations

from dfa.ir import Operation
from dfa.passes import PassContext, scope_pass
from dfa.transforms.combine.driver import combine_scope


@scope_pass("combine", "Combine casts, sums, comparisons, addresses and branches into fewer ops")
def combine(scope: Operation, context: PassContext) -> None:
    combine_scope(scope, context)
