"""The life of a heap object: what `use-after-free`, `double-free` and `leak` have in common."""

from __future__ import annotations

from typing import Final

from dfa.analyses.lint.heap import allocates, freed_positions, only_borrows
from dfa.analyses.lint.objects import Objects, Outcome
from dfa.analyses.lint.program import Function, Program
from dfa.analyses.lint.protocol import Effect, Protocol
from dfa.analyses.lint.spans import is_access
from dfa.analyses.memory import is_on_stack
from dfa.interfaces import ANYWHERE, MARK, behavior
from dfa.ir import Operation, Value

# A status is one of these, or the op that freed the object.
_OWNED: Final = "owned"
_SHARED: Final = "shared"
"""It is alive, and other code may be the one to free it."""

USED: Final = "used"
FREED: Final = "freed"
LOST: Final = "lost"


class _Lifetime(Protocol):
    def __init__(self) -> None:
        self._freeing: dict[Function, list[int]] = {}
        """The arguments that each function may free."""

    def roots(self, function: Function) -> list[tuple[Value, object, str]]:
        found: dict[Value, tuple[Value, object, str]] = {}
        for op in function.ops:
            if allocates(function, op):
                found[op.results[0]] = op.results[0], _OWNED, "it is allocated here"
            callee, start = function.program.callee(op), behavior(op).arguments.start
            inner = [] if callee is None else self._freeing.get(callee, [])
            for position in freed_positions(function, op) + [start + each for each in inner]:
                address, memory = op.operands[position], function.memory
                for root in [memory.base(address), *[o.address for o in memory.objects(address)]]:
                    if root is not None and not is_on_stack(root):
                        found.setdefault(root, (root, _SHARED, ""))
        self._freeing[function] = [v.index for v in found if function.memory.is_argument(v)]
        return list(found.values())

    def use(
        self, function: Function, root: Value, op: Operation, position: int, status: object
    ) -> Effect:
        known, is_freed = behavior(op), isinstance(status, Operation)
        if position in freed_positions(function, op):
            return Effect(status, FREED) if is_freed else Effect(op, note="it is freed here")
        if known.call is not None:
            # A function whose body is here, but was not walked, may not touch it at all.
            touches, keeps = (
                not function.program.callee(op),
                not only_borrows(function, op, position),
            )
        else:
            plain = position in known.reads or position in known.writes
            stored = bool(known.kind) and not plain
            touches = plain or (is_access(op) and not stored)
            opaque = bool(known.effects & ANYWHERE) and not is_access(op)
            keeps = (not touches or opaque or position in known.keeps) and known.kind != MARK
        if is_freed:
            return Effect(status, USED if touches and known.kind != MARK else "")
        return Effect(_SHARED if keeps else status)

    def lost(self, status: object) -> str:
        return LOST if status == _OWNED else ""


def _follow(program: Program) -> Objects:
    return Objects(program, _Lifetime())


def faults(function: Function, kind: str) -> list[Outcome]:
    """The paths from a function on which an object is `USED` or `FREED` when it has been freed, or
    is `LOST` when it has not."""
    return [
        each for each in function.program.derived(_follow).faults[function] if each.fault == kind
    ]
