"""Inductive invariants of a loop, by Houdini (Flanagan and Leino): guess, and weaken what fails.

The guesses are that a value which moves in step never wraps, that an input never falls below its
start or rises above it, that it stays on one side of what the loop tests it against, and that two
inputs keep their order.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from dfa.analyses.relations.loops import Induction, Loop
from dfa.analyses.relations.paths import Paths
from dfa.analyses.relations.symbols import Formula, either, forms_in, not_all, roots_of
from dfa.arithmetic.linear import Linear, LinearConstraint
from dfa.graph import Edge, relations
from dfa.ir import Value

_MOST_PAIRED: Final = 4
"""The inputs of a loop with more integers are not compared with each other."""

Refuter = Callable[[Formula, Edge], bool]
"""Whether a formula cannot hold on an edge, if the invariants that are left held at the head."""


class Invariant:
    """A guess about `value` at the head of `loop`. Its `formula` is empty once it has failed."""

    def __init__(self, paths: Paths, loop: Loop, value: Value, unsigned: bool) -> None:
        self.paths = paths
        self.loop = loop
        self.value = value
        self.unsigned = unsigned
        self.formula: Formula = []

    def failure(self, edge: Edge) -> Formula | None:
        """What must be refuted on an edge to the head. None if there is nothing to show."""
        raise NotImplementedError

    def weaken(self) -> None:
        self.formula = []

    def needs(self) -> list[Linear]:
        """The forms that must not be poison."""
        return forms_in(self.formula)


class NoWrap(Invariant):
    def __init__(self, paths: Paths, loop: Loop, induction: Induction, unsigned: bool) -> None:
        super().__init__(paths, loop, induction.value, unsigned)
        start = paths.loops.start(loop, induction.value)
        assert start is not None
        self._step = induction.step
        reached = paths.read(start, unsigned) + loop.iteration * induction.step
        self.formula = [paths.read(induction.value, unsigned).equals(reached)]

    def failure(self, edge: Edge) -> Formula | None:
        size = 1 << self.paths.width(self.value)
        least = 0 if self.unsigned else -(size >> 1)
        following = self.paths.read(self.value, self.unsigned) + self._step
        fits = following < least + size if self._step.constant > 0 else following >= least
        return not_all([fits]) if edge.goes_back else None

    def needs(self) -> list[Linear]:
        return []


class Order(Invariant):
    """`sign * (other - value) >= gap`, for the first of the `gaps` that has not failed.

    `other` is an input of the head too, or a form that the loop does not change. One that is
    `later` is not claimed of the first iteration, as in a loop that tests at its end.
    """

    def __init__(
        self, base: Invariant, other: Value | Linear, sign: int, gaps: list[int], later: bool
    ) -> None:
        super().__init__(base.paths, base.loop, base.value, base.unsigned)
        self._other = other
        self._sign = sign
        self._gaps = list(gaps)
        self._later = later
        self._state()

    def _claim(self, edge: Edge | None) -> LinearConstraint:
        other = self._other
        bound = other if isinstance(other, Linear) else self._read(other, edge)
        return (bound - self._read(self.value, edge)) * self._sign >= self._gaps[0]

    def _read(self, input: Value, edge: Edge | None) -> Linear:
        given = None if edge is None else edge.value_for(input)
        return self.paths.read(given or input, self.unsigned)

    def _state(self) -> None:
        self.formula = [self._claim(None)] if self._gaps else []
        start = self.paths.loops.start(self.loop, self.value)
        if self._later and self._gaps and start is not None:
            first = self.paths.read(self.value).equals(self.paths.read(start))
            self.formula = either([[first, self.loop.iteration.equals(0)], self.formula])

    def failure(self, edge: Edge) -> Formula | None:
        if self._later and not edge.goes_back:
            return None
        given = edge.value_for(self.value)
        assert given is not None
        return [*not_all([self._claim(edge)]), *self.paths.in_range(given)]

    def weaken(self) -> None:
        del self._gaps[0]
        self._state()

    def needs(self) -> list[Linear]:
        return [self._claim(None)[0]] if self._gaps else []


def guesses(paths: Paths, loop: Loop, refutes: Refuter) -> list[Invariant]:
    inputs = [value for value in loop.head.inputs if _is_carried(paths, loop, value)]
    tests = _tests(paths, loop)
    found: list[Invariant] = []
    for value in inputs:
        induction, start = loop.inductions.get(value), paths.loops.start(loop, value)
        step = 0 if induction is None or induction.step.terms else induction.step.constant
        signs = [1 if step > 0 else -1] if step else [1, -1]
        own = tests.get(paths.read(value).key, [])
        for unsigned in [False, True] if any(each for _, each in own) else [False]:
            base = Invariant(paths, loop, value, unsigned)
            if induction is not None and step and (unsigned or not induction.exact):
                found.append(NoWrap(paths, loop, induction, unsigned))
            elif start is not None and not step:
                found += [Order(base, paths.read(start, unsigned), s, [0], False) for s in signs]
            gaps = sorted({1, 0, -1, 1 - abs(step), -abs(step)}, reverse=True)
            for bound in [form for form, each in own if each == unsigned]:
                for sign in signs:
                    found.append(Order(base, bound, sign, gaps, False))
                    failures = [(found[-1].failure(edge), edge) for edge in loop.entries]
                    at_first = all(each is None or refutes(each, edge) for each, edge in failures)
                    if start is not None and not at_first:
                        found.append(Order(base, bound, sign, gaps, True))
        others = [each for each in loop.head.inputs if each in inputs or each in loop.inductions]
        for other in others if len(others) <= _MOST_PAIRED else []:
            in_step = induction is not None and other in loop.inductions
            if other is not value and other in inputs and not in_step and other.type is value.type:
                found.append(Order(Invariant(paths, loop, value, False), other, 1, [0, -1], False))
    return found


def _is_carried(paths: Paths, loop: Loop, value: Value) -> bool:
    given = [edge.value_for(value) for edge in loop.head.incoming]
    return paths.width(value) > 1 and all(v is not None and v.type is value.type for v in given)


def _tests(paths: Paths, loop: Loop) -> dict[str, list[tuple[Linear, bool]]]:
    """For each symbol's key, what it is compared with on the way round, and whether unsigned."""
    found: dict[str, dict[tuple[str, bool], tuple[Linear, bool]]] = {}
    edges = [edge for latch in loop.latches[:4] for edge in paths.path(latch, loop.head.index)]
    for relation in [each for edge in edges for each in relations(edge)]:
        if relation.other is None or paths.width(relation.value) < 2:
            continue
        kind = relation.predicate[0]
        for unsigned in [kind == "u"] if kind in "su" else [False, True]:
            bound = paths.read(relation.other, unsigned)
            for root in roots_of([paths.read(relation.value)]) if loop.is_invariant(bound) else []:
                found.setdefault(root.form.key, {})[bound.key, unsigned] = bound, unsigned
    return {key: list(bounds.values()) for key, bounds in found.items()}


def settle(loop: Loop, invariants: list[Invariant], refutes: Refuter) -> None:
    """Weakens the guesses until they hold on entry and each iteration keeps them."""
    for edges in (loop.entries, loop.latches):
        changed = True
        while changed:
            changed = False
            for invariant in invariants:
                for edge in edges:
                    while invariant.formula:
                        failure = invariant.failure(edge)
                        if failure is None or refutes(failure, edge):
                            break
                        invariant.weaken()
                        changed = edge.goes_back
