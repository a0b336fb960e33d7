"""One dependence, with its direction and distance at each level (Allen and Kennedy, chapter 2)."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import Final

from dfa.analyses.dependences.references import Level, Reference
from dfa.analyses.dependences.search import DependenceSearch, orderings
from dfa.analyses.relations import Prover
from dfa.arithmetic.linear import Linear, LinearConstraint
from dfa.ir import Value

_FARTHEST: Final = 1 << 16
"""No more is said of a longer distance than that it is at least this."""


class Distance:
    """A dependence distance: the sink's counter minus the source's is in `[low, high]`.

    A bound of None means that there is none.
    """

    def __init__(self, low: int | None, high: int | None) -> None:
        self.low = low
        self.high = high

    @property
    def direction(self) -> str:
        """The source's counter against the sink's: `<`, `<=`, `=`, `>=`, `>` or `*`."""
        less, greater = self.high is None or self.high > 0, self.low is None or self.low < 0
        return "*" if less and greater else "<" * less + ">" * greater + "=" * (0 in self)

    def __contains__(self, distance: int) -> bool:
        above = self.low is None or self.low <= distance
        return above and (self.high is None or distance <= self.high)

    def __reduce__(self) -> tuple[object, ...]:
        return Distance, (self.low, self.high)

    def __repr__(self) -> str:
        return str(self.low) if self.low is not None and self.low == self.high else self.direction


class Dependence:
    """The dependence of a later execution of `sink` on an earlier execution of `source`.

    Each of `vectors` is a distance vector, with one `Distance` for each of `levels`. There is a
    vector for each level that may carry the dependence, and an all-zero vector if it may hold
    within one iteration. With no vectors the accesses are independent, and this object is false in
    a test. `reason` explains either answer.
    """

    def __init__(self, source: Reference, sink: Reference) -> None:
        self.source = source
        self.sink = sink
        self.levels = source.common_levels(sink)
        self.vectors: list[list[Distance]] = []
        self.reason = ""

    @property
    def kind(self) -> str:
        """One of "flow", "anti", "output" and "input", or "order" if either is a barrier."""
        if self.source.is_barrier or self.sink.is_barrier:
            return "order"
        if self.source.writes:
            return "output" if self.sink.writes else "flow"
        return "anti" if self.sink.writes else "input"

    def __bool__(self) -> bool:
        return bool(self.vectors)

    def __repr__(self) -> str:
        ends = f"from {place_of(self.source)} to {place_of(self.sink)}"
        if not self.vectors:
            return f"no dependence {ends}: {self.reason}"
        return f"{self.kind} dependence {ends} at {self.spelled_vectors()}: {self.reason}"

    def spelled_vectors(self) -> str:
        """Returns the distance vectors as text."""
        return " or ".join([f"({', '.join(map(repr, vector))})" for vector in self.vectors])


def place_of(reference: Reference) -> str:
    position = reference.op.position
    return reference.op.name if position is None else f"{position.line}:{position.column}"


def dependence(
    prover: Prover, source: Reference, sink: Reference, separate: Collection[Value]
) -> Dependence:
    found = Dependence(source, sink)
    if not source.writes and not sink.writes:
        found.reason = "both only read"
    elif not DependenceSearch(prover, 0, separate).may_share_memory(source, sink):
        found.reason = "they are in distinct objects"
    else:
        count = len(found.levels)
        for depth, ordering in orderings(source, sink):
            search = DependenceSearch(prover, depth, separate)
            if search.may_meet(source, sink, ordering):
                inner = [_distance(search, found, at) for at in range(count - depth)]
                found.vectors.append([Distance(0, 0)] * depth + inner)
        found.reason = _reason(found)
    return found


def _reason(found: Dependence) -> str:
    source, sink = found.source, found.sink
    if not found.vectors:
        return "they never touch the same byte in this order"
    if source.is_barrier or sink.is_barrier:
        return f"'{(source if source.is_barrier else sink).op.name}' must run in its turn"
    if source.base != sink.base:
        return "their memory may overlap"
    if all(each.places or each.bytes is not None for each in (source, sink)):
        return "their subscripts may be equal"
    return "their subscripts are not known"


def _distance(search: DependenceSearch, found: Dependence, at: int) -> Distance:
    """At the level `at` places inside the one that carries the dependence."""

    def allows(sign: int, most: int, least: int | None = None) -> bool:
        def ordering(first: list[Linear], second: list[Linear]) -> list[LinearConstraint]:
            gap = (second[at] - first[at]).scaled(sign)
            return [first[0] < second[0], gap <= most if least is None else gap >= least]

        return search.may_meet(found.source, found.sink, ordering)

    guess = _likely_distance(found, found.levels[search.depth + at])
    if guess is not None and not allows(1, guess - 1) and not allows(1, 0, guess + 1):
        return Distance(guess, guess)
    bounds: list[int | None] = [None, None]
    for side, sign in enumerate((1, -1)):
        if not allows(sign, -1):
            least = _least(allows, sign)
            bounds[side] = sign * least
            if not allows(sign, 0, least + 1):
                return Distance(sign * least, sign * least)
    return Distance(bounds[0], bounds[1])


def _likely_distance(found: Dependence, level: Level) -> int | None:
    """What a subscript such as `i + 3` suggests. Proving that is quicker than a search."""
    for ours, theirs in zip(found.source.places, found.sink.places, strict=False):
        for one, other in zip(ours.first, theirs.first, strict=False):
            if one.terms == other.terms == level.counter.terms:
                return one.constant - other.constant
    return None


def _least(allows: Callable[[int, int], bool], sign: int) -> int:
    low, high = 0, 0
    while high < _FARTHEST and not allows(sign, high):
        low, high = high + 1, 2 * high + 1
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if allows(sign, middle) else (middle + 1, high)
    return low
