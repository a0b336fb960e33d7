"""The lifetime of an object, as an automaton: it is allocated, handed on, and freed or lost."""

from __future__ import annotations

from typing import Final

from dfa.analyses.memory import is_on_stack
from dfa.analyses.safety.accesses import is_access
from dfa.analyses.safety.heap import allocates, freed_positions, only_borrows
from dfa.analyses.safety.program import AnalyzedFunction, AnalyzedProgram
from dfa.analyses.safety.stack import ends_lifetime, starts_lifetime
from dfa.analyses.safety.typestate.automaton import Automaton, Transition
from dfa.analyses.safety.typestate.simulation import SimulatedPath, Simulation
from dfa.analyses.safety.typestate.uses import AddressUses
from dfa.graph import Edge, is_constant
from dfa.interfaces import ANYWHERE, MARK, Select, behavior
from dfa.ir import Operation, Value

# A state is one of these, or the op that ended the object's lifetime.
_OWNED: Final = "owned"
_SHARED: Final = "shared"
"""It is alive, and other code may be the one to free it."""
_ON_STACK: Final = "on the stack"


class LifetimeFault:
    """The kinds of fault that `lifetime_faults` finds."""

    USED_FREED: Final = "used after a free"
    USED_ENDED: Final = "used after its lifetime on the stack"
    RETURNED: Final = "on the stack, and returned to callers that are not in the module"
    FREED_TWICE: Final = "freed twice"
    LOST: Final = "neither freed nor handed on"


class _Lifetime(Automaton):
    def __init__(self) -> None:
        self._freeing: dict[AnalyzedFunction, list[int]] = {}
        """The arguments that each function may free."""

    def roots(self, function: AnalyzedFunction) -> list[tuple[Value, object, str]]:
        found: dict[Value, tuple[Value, object, str]] = {}
        for op in function.ops:
            if allocates(function, op):
                found[op.results[0]] = op.results[0], _OWNED, "it is allocated here"
            elif op.results and is_on_stack(op.results[0]) and _may_dangle(function, op.results[0]):
                found[op.results[0]] = op.results[0], _ON_STACK, "it is put on the stack here"
            callee, start = function.program.callee(op), behavior(op).arguments.start
            inner = [] if callee is None else self._freeing.get(callee, [])
            for position in freed_positions(function, op) + [start + each for each in inner]:
                address, memory = op.operands[position], function.memory
                for root in [memory.base(address)] + [o.address for o in memory.objects(address)]:
                    if root is not None and _may_be_on_heap(root):
                        found.setdefault(root, (root, _SHARED, ""))
        self._freeing[function] = [v.index for v in found if function.memory.is_argument(v)]
        return list(found.values())

    def use(
        self, function: AnalyzedFunction, root: Value, op: Operation, position: int, state: object
    ) -> Transition:
        if behavior(op).kind == MARK:
            marks = is_on_stack(root) and (starts_lifetime(op) or ends_lifetime(op))
            return Transition((op if ends_lifetime(op) else _ON_STACK) if marks else state)
        frees = position in freed_positions(function, op)
        if isinstance(state, Operation):
            used = LifetimeFault.USED_ENDED if _ends_on_stack(state) else LifetimeFault.USED_FREED
            fault = used if _touches(function, op, position) else ""
            return Transition(state, LifetimeFault.FREED_TWICE if frees else fault)
        if state == _ON_STACK:
            return Transition(None if frees else state)
        return Transition(op if frees else _SHARED if _keeps(function, op, position) else state)

    def returning(self, function: AnalyzedFunction, op: Operation, state: object) -> Transition:
        if state != _ON_STACK:
            return Transition(state)
        return Transition(op, "" if function.callers else LifetimeFault.RETURNED)

    def along(self, function: AnalyzedFunction, root: Value, edge: Edge, state: object) -> object:
        scope = edge.op.parent_op if state == _ON_STACK else None
        declared = None if scope is None else behavior(scope).region_branch
        if scope is None or declared is None or not declared.scopes_allocations or root.op is None:
            return state
        return edge.op if edge.target.block is scope.parent and scope.contains(root.op) else state

    def lost(self, state: object) -> str:
        return LifetimeFault.LOST if state == _OWNED else ""

    def note(self, state: object) -> str:
        if not isinstance(state, Operation):
            return ""
        return "its lifetime ends here" if _ends_on_stack(state) else "it is freed here"


def _may_be_on_heap(root: Value) -> bool:
    """A constant pointer is null, and to free that does nothing."""
    return not is_on_stack(root) and (root.op is None or not is_constant(root.op))


def _ends_on_stack(op: Operation) -> bool:
    known = behavior(op)
    return known.returns or known.yields is not None or known.kind == MARK


def _may_dangle(function: AnalyzedFunction, root: Value) -> bool:
    """Most stack objects are plainly used only while they are alive, and are not followed."""
    usage = function.derived(AddressUses).of(root)
    ops = [op for some in usage.ops.values() for op in some if behavior(op).kind != MARK]
    return (
        usage.is_merged
        or usage.is_returned
        or any(
            behavior(op).primitive is Select or function.stack.may_be_dead(root, op) for op in ops
        )
    )


def _touches(function: AnalyzedFunction, op: Operation, position: int) -> bool:
    """A function whose body is here, but was not followed, may not touch its argument at all."""
    known = behavior(op)
    if known.call is not None:
        return function.program.callee(op) is None
    return position in known.reads or position in known.writes or (is_access(op) and not known.kind)


def _keeps(function: AnalyzedFunction, op: Operation, position: int) -> bool:
    known = behavior(op)
    if known.call is not None:
        return not only_borrows(function, op, position)
    is_opaque = bool(known.effects & ANYWHERE) and not is_access(op)
    return is_opaque or position in known.keeps or not _touches(function, op, position)


def _simulation(program: AnalyzedProgram) -> Simulation:
    return Simulation(program, _Lifetime())


def lifetime_faults(function: AnalyzedFunction, kind: str) -> list[SimulatedPath]:
    """Returns the paths from a function that end in this kind of `LifetimeFault`."""
    found = function.program.derived(_simulation).faults[function]
    return [each for each in found if each.fault == kind]
