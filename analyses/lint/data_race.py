"""Two iterations of a parallel loop touch the same element, and one of them writes it."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from dfa.analyses.dependences import FunctionDependences, Level, Reference
from dfa.analyses.relations import roots_of
from dfa.analyses.relations.symbols import VALUE
from dfa.analyses.safety import Function
from dfa.arithmetic.linear import Linear, LinearConstraint, terms_in
from dfa.interfaces import PARALLEL, behavior
from dfa.ir import Diagnostic


def data_race(function: Function) -> Iterator[Diagnostic]:
    loops = [
        op for op in function.ops if behavior(op).execution == PARALLEL and behavior(op).counters
    ]
    for loop in [each for each in loops if function.runs(each)]:
        dependences = FunctionDependences(function.memory, function.prover)
        inside = [each for each in dependences.references(loop) if function.runs(each.op)]
        for level in dependences.levels(loop):
            apart = partial(_apart, level)
            for pair in dependences.conflicts(inside, inside, level.depth, apart):
                other, write = sorted(pair, key=lambda each: (each.writes, inside.index(each)))
                if _is_placed(function, level, write, other):
                    verb = "writes" if other.writes else "reads"
                    notes = [(loop, "the iterations of this loop run at the same time")]
                    notes.append((other.op, f"another iteration {verb} the same element here"))
                    yield Diagnostic(
                        "error", write.op, "this write races with another iteration", notes
                    )
                elif function.program.unproved:
                    yield Diagnostic("warning", write.op, "this is not proved to be free of races")


def _apart(level: Level, first: list[Linear], second: list[Linear]) -> list[LinearConstraint]:
    counters = [] if level.loop is None else level.loop.counters
    steps = [each.step for each in counters if each.value is level.variable]
    return [second[0] > first[0], *[second[0] >= first[0] + step for step in steps]]


def _is_placed(function: Function, level: Level, write: Reference, other: Reference) -> bool:
    """Whether the loops alone say where two accesses to one array are. That they may meet is no
    finding if it depends on what the caller passes or on what is in memory."""
    shared = [(a, b) for a in write.places for b in other.places if a.key == b.key]
    if not shared and write.bytes and other.bytes and write.bytes.key == other.bytes.key:
        shared = [(write.bytes, other.bytes)]
    if not shared or behavior(write.op).atomic or behavior(other.op).atomic:
        return False
    one, two = shared[-1]
    counters = [c for each in write.levels + other.levels if each.loop for c in each.loop.counters]
    limits = roots_of([form for each in counters for form in [*each.lower, *each.upper, each.step]])
    moving = {v for each in write.levels + other.levels if each.loop for v in each.loop.inductions}
    for first, second in zip(one.first, two.first, strict=True):
        differing = roots_of([first - second])
        for root in roots_of([first, second]):
            counted = root.role == VALUE and root.value in moving
            fixed = root.home < level.head.index and (root not in differing or root in limits)
            if not counted and not fixed:
                return False
        if any(term.kind == "*" for term in terms_in([first, second])):
            return False
    return one.home < level.head.index and write.access.full and other.access.full
