"""The pairs of accesses that two iterations of a parallel loop may make to one element."""

from __future__ import annotations

from functools import partial
from typing import Final

from dfa.analyses.dependences import FunctionDependences, Level, Reference
from dfa.analyses.dependences.references import shared_places
from dfa.analyses.memory import Accesses
from dfa.analyses.relations import Symbol, roots_of
from dfa.analyses.relations.symbols import VALUE
from dfa.analyses.safety.program import AnalyzedFunction
from dfa.analyses.safety.witnesses.polynomials import has_product
from dfa.arithmetic.linear import Linear, LinearConstraint
from dfa.interfaces import behavior
from dfa.ir import Operation

_SMALL: Final = 1 << 24
"""A race that needs larger counters or sizes than this is taken to come only from overflow."""


class Race:
    """A possible data race between `write` and `other`, in two iterations of a parallel loop.

    It `is_certain` if the loops alone make both access the same element. It is not if that depends
    on what the caller passes or on what is in memory.
    """

    def __init__(self, write: Reference, other: Reference, is_certain: bool) -> None:
        self.write = write
        self.other = other
        self.is_certain = is_certain


def races_in(function: AnalyzedFunction, loop: Operation) -> list[Race]:
    """Returns every pair of accesses in a loop that is not proved to be free of races."""
    accesses = Accesses(function.memory, function.prover.form, whole_operands=True)
    dependences = FunctionDependences(function.memory, function.prover, accesses)
    inside = [each for each in dependences.references(loop) if function.runs(each.op)]
    order = {each: at for at, each in enumerate(inside)}
    found: list[Race] = []
    for level in dependences.levels(loop):
        for pair in dependences.conflicts(inside, inside, level.depth, partial(_apart, level)):
            other, write = sorted(pair, key=lambda each: (each.writes, order[each]))
            found.append(Race(write, other, _is_certain(dependences, level, pair[0], pair[1])))
    return found


def _apart(level: Level, first: list[Linear], second: list[Linear]) -> list[LinearConstraint]:
    counters = [] if level.loop is None else level.loop.counters
    steps = [each.step for each in counters if each.value is level.variable]
    return [second[0] > first[0]] + [second[0] >= first[0] + step for step in steps]


def _apart_and_small(
    level: Level, shared: list[Linear], first: list[Linear], second: list[Linear]
) -> list[LinearConstraint]:
    small = [end for form in shared + first + second for end in (form <= _SMALL, form >= -_SMALL)]
    return _apart(level, first, second) + small


def _is_certain(
    dependences: FunctionDependences, level: Level, one: Reference, two: Reference
) -> bool:
    places = shared_places(one, two, level.head.index)
    if not places or not _is_sure(one) or not _is_sure(two):
        return False
    at, other_at = places[-1]
    ours, theirs = one.all_places[at].first, two.all_places[other_at].first
    bounds = _bounds_by_counter(one.levels + two.levels)
    limits = roots_of([form for own in bounds.values() for form in own])
    differing = roots_of([form - theirs[at] for at, form in enumerate(ours)])
    forms = ours + theirs
    roots = roots_of(forms)
    for root in roots:
        if root.home < level.head.index:
            if root in differing and root not in limits:
                return False
        elif root.role != VALUE or root.value not in bounds:
            return False
        elif root.home > level.head.index:
            forms += bounds[root.value]
            roots += [each for each in roots_of(bounds[root.value]) if each not in roots]
    if has_product(forms):
        return not differing and all(each.value is not level.variable for each in roots)
    shared = [each.form for each in roots if _is_invariant(each, level, one)]
    ordering = partial(_apart_and_small, level, shared)
    return next(dependences.conflicts([one], [two], level.depth, ordering), None) is not None


def _is_invariant(symbol: Symbol, level: Level, reference: Reference) -> bool:
    outer = [each.variable for each in reference.levels[: level.depth]]
    return symbol.home < level.head.index or symbol.value in outer


def _is_sure(reference: Reference) -> bool:
    """Whether it is a plain access to all of its place."""
    return reference.access.full and not behavior(reference.op).atomic


def _bounds_by_counter(levels: tuple[Level, ...]) -> dict[object, list[Linear]]:
    """For each induction variable of these loops, the forms that decide its values."""
    found: dict[object, list[Linear]] = {}
    for loop in [each.loop for each in levels if each.loop is not None]:
        for value, induction in loop.inductions.items():
            start = [] if induction.start is None else [induction.start]
            found[value] = start + induction.lower + induction.upper + [induction.step]
    return found
