"""What dfa lacks of an op, in the words that `dfa dialects` shows."""

from __future__ import annotations

from dfa.dialects.tablegen.registry import imported
from dfa.interfaces import (
    Allocates,
    Branch,
    Call,
    Computes,
    Effects,
    Function,
    Halts,
    IsConstant,
    RegionBranch,
    Returns,
    When,
    Yields,
)
from dfa.interfaces.memory import Access
from dfa.ir import SYMBOL_TABLE, TERMINATOR, lookup

_CONTROL = (Branch, RegionBranch, Yields, Returns, Halts, Function)
_MEANINGS = (Computes, IsConstant, Allocates, Access, Call)


def gaps(name: str) -> list[str]:
    definition, op = lookup(name), imported(name)
    if not definition.known:
        return [f"a declaration ({op.obstacle()})" if op else "a declaration"]
    declared = [e.declaration if isinstance(e, When) else e for e in definition.interfaces]

    def has(*kinds: type) -> bool:
        return any(isinstance(each, kinds) for each in declared)

    missing = list(op.syntax_gaps) if op else []
    if definition.format is None and not missing and op is None:
        missing.append("format")
    implicit = op is not None and "SingleBlockImplicitTerminator" in op.op["traits"]
    if implicit and not definition.implicit_terminator:
        missing.append("implicit terminator")
    transfers = definition.regions or definition.successors or definition.traits & TERMINATOR
    if transfers and not has(*_CONTROL) and not definition.traits & SYMBOL_TABLE:
        missing.append("routes")
    stated = op is not None and op.op["effects"] is not None
    if not stated and not has(Effects, *_MEANINGS, *_CONTROL):
        missing.append("effects")
    if definition.results and not transfers and not has(*_MEANINGS):
        missing.append("primitive")
    return missing
