"""Hoisting: an op that does the same in every iteration runs once, before the loop."""

from __future__ import annotations

from functools import partial
from typing import Final

from dfa.analyses.dependences import Reference, directions
from dfa.arithmetic.linear import terms_in
from dfa.graph import free_values, is_in_order, region_ops_in
from dfa.interfaces import (
    OP,
    PARALLEL,
    READS,
    RECURSIVE,
    SEQUENTIAL,
    STORE,
    TRAPS,
    WRITES,
    AddressOf,
    AffineApply,
    AffineMax,
    AffineMin,
    CeilDivS,
    CeilDivU,
    DivS,
    DivU,
    FloorDivS,
    RemS,
    RemU,
    behavior,
    integer_of,
)
from dfa.ir import AFFINE_SCOPE, AffineMap, Builder, Operation
from dfa.passes import PassContext, scope_pass
from dfa.transforms.loops.counted import CountedLoop
from dfa.transforms.loops.indices import applied
from dfa.transforms.loops.motion import nested_effects
from dfa.transforms.loops.nests import Nests, nests_of

_DIVISIONS: Final = (DivS, DivU, CeilDivS, CeilDivU, FloorDivS, RemS, RemU)
_MAPS: Final = (AffineApply, AffineMin, AffineMax)


@scope_pass("loop-invariant-code-motion", "Hoist the ops that touch no memory out of loops")
def loop_invariant_code_motion(scope: Operation, context: PassContext) -> None:
    hoist_invariants(scope, context, False)


def hoist_invariants(scope: Operation, context: PassContext, accesses: bool) -> None:
    """Inner loops come first, so that what leaves one may go on to leave the next."""
    owners = region_ops_in(scope)
    loops = [op for op in owners if _repeats(op)]
    if not loops or not is_in_order(scope):
        return
    nests = nests_of(scope, context) or Nests(scope, context, [])
    suspending: set[Operation] = set()
    for owner in reversed(owners):
        if any(
            behavior(op).suspends or op.is_isolated or op in suspending for op in owner.children
        ):
            suspending.add(owner)
    before: dict[Operation, list[Operation]] = {}
    for loop in reversed(loops):
        if not nests.memory.graph.contains(loop):
            continue
        own = [op for region in loop.regions for op in region.entry.ops[:-1]]
        ops = [each for op in own for each in [*before.get(op, []), op]]
        threads = loop in suspending or behavior(loop).execution == PARALLEL
        leaving, counted = _invariants(nests, loop, ops, accesses, threads, {}), nests.loop(loop)
        obstacles = _obstacles(nests, counted, leaving) if accesses and counted else {}
        if obstacles:
            leaving = _invariants(nests, loop, ops, accesses, threads, obstacles)
        if leaving:
            before[loop] = leaving
            nests.plan(loop, "hoisted ops out of a loop", partial(_hoist, loop, leaving))
    nests.apply()


def _repeats(op: Operation) -> bool:
    """Whether it is a loop, of any kind, whose regions may use values from just before it."""
    known = behavior(op)
    branch = known.region_branch
    if branch is None or branch.sealed or op.is_isolated or op.shape.traits & AFFINE_SCOPE:
        return False
    if any(len(region.blocks) != 1 for region in op.regions):
        return False
    if known.execution == PARALLEL:
        return bool(known.counters)
    goes_on = any(route.source != OP and route.target != OP for route in branch.routes)
    return known.execution == SEQUENTIAL and goes_on


def _hoist(loop: Operation, ops: list[Operation]) -> None:
    block = Builder.before(loop).block
    for op in ops:
        block.insert(op, loop)


def _invariants(
    nests: Nests,
    loop: Operation,
    ops: list[Operation],
    accesses: bool,
    threads: bool,
    obstacles: dict[Operation, str],
) -> list[Operation]:
    """Those of the body's `ops` that may leave, if no dependence but `obstacles` is in the way."""
    varying = {value for region in loop.regions for value in region.entry.arguments}
    counted = nests.loop(loop)
    leaving: list[Operation] = []
    entered: bool | None = None
    interrupted = ""
    for op in ops:
        # An op with regions may trap, so it leaves only a counted loop. Those nest to a limited
        # depth, which keeps the walks of what is inside such ops linear in all.
        leaves = (counted is not None or not op.regions) and _is_movable(op, accesses, threads)
        leaves = leaves and varying.isdisjoint(free_values(op))
        if leaves and _may_trap(op):
            if entered is None:
                entered = counted is not None and nests.is_entered(counted)
            why = obstacles.get(op, "") or interrupted
            why = why or ("" if entered else "it may trap, and the loop may not run it")
            if why:
                nests.rewriter.remark(op, f"not hoisted: {why}")
                leaves = False
        if leaves:
            leaving.append(op)
        else:
            varying.update(op.results)
        if counted is not None:
            interrupted = interrupted or nests.interruption(op)
    return leaving


def _is_movable(op: Operation, accesses: bool, threads: bool) -> bool:
    """An op that allocates, is convergent or depends on its thread has effects beyond these."""
    allowed = TRAPS | RECURSIVE
    if accesses:
        allowed |= WRITES if behavior(op).kind == STORE else READS
    if nested_effects(op) & ~allowed:
        return False
    for each in op.walk():
        # A global may be thread-local, which matters if other `threads` may run the body.
        if behavior(each).anchored or (threads and behavior(each).primitive is AddressOf):
            return False
    return True


def _may_trap(op: Operation) -> bool:
    """An op with regions may, since it is undefined behaviour to branch on poison."""
    known = behavior(op)
    if known.primitive in _DIVISIONS:
        divisor = integer_of(op.operands[1])
        return divisor is None or not 0 < divisor < 1 << 31
    if known.primitive in _MAPS:
        terms = terms_in(applied(op.shape.expect("map", AffineMap), op.operands))
        divisors = [term.sides[1] for term in terms if term.sides and term.kind != "*"]
        return any(each.terms or each.constant <= 0 for each in divisors)
    return bool(op.regions) or known.effects & TRAPS != 0


def _obstacles(nests: Nests, loop: CountedLoop, ops: list[Operation]) -> dict[Operation, str]:
    """The dependence that keeps an op in the loop, for each of these that has one."""
    # An access that will leave an inner loop is still inside it, and so has several owners.
    owners: dict[Reference, list[Operation]] = {}
    for op in ops:
        for each in nests.references([op]):
            owners.setdefault(each, []).append(op)
    found: dict[Operation, str] = {}
    if not owners:
        return found
    settled: set[Reference] = set()
    every, depth = nests.references([loop.op]), nests.depth(loop)
    pairs = nests.dependences.conflicts(list(owners), every, depth, directions(""), (), settled)
    for own, other in pairs:
        # A store may leave ahead of the reads that follow it in the body.
        if own is not other and (other.writes or not own.is_before(other)):
            settled.add(own)
            why = nests.obstacle([other], [own], depth, directions(""))
            found.update(dict.fromkeys(owners[own], why or "it would reverse a dependence"))
    return found
