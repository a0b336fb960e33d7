"""Finding two accesses that may meet, without trying every pair.

References that differ only in their constants form a group. One question to the prover covers two
whole groups, by the range of their constants, and only groups that may meet are halved.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence

from dfa.analyses.dependences.places import Place, identity
from dfa.analyses.dependences.references import Reference
from dfa.analyses.memory import Extent, ExtentIndex, is_allocated
from dfa.analyses.relations import Prover
from dfa.arithmetic.linear import Linear, LinearConstraint
from dfa.errors import UsageError
from dfa.ir import Value

Ordering = Callable[[list[Linear], list[Linear]], Sequence[LinearConstraint]]
"""Constraints on the counters of the first access and those of the second, from some depth on."""
Group = list[Reference]


def directions(pattern: str) -> Ordering:
    """Such as "< >": how the first's counter compares with the second's, level by level."""
    signs = pattern.split()
    for sign in signs:
        if sign not in ("<", "<=", "=", ">=", ">", "*"):
            raise UsageError(f"'{sign}' is not a direction: use <, <=, =, >=, > or *")

    def constraints(first: list[Linear], second: list[Linear]) -> list[LinearConstraint]:
        found = []
        for at, sign in enumerate(signs):
            gap = second[at] - first[at] if "<" in sign else first[at] - second[at]
            if sign != "*":
                found.append(gap.equals(0) if sign == "=" else gap >= (0 if "=" in sign else 1))
        return found

    return constraints


class Search:
    """Among accesses in one iteration of their first `depth` levels, which they all share.

    The `separate` bases are taken not to overlap each other.
    """

    def __init__(self, prover: Prover, depth: int, separate: Collection[Value]) -> None:
        self._prover = prover
        self._depth = depth
        self._separate = {identity(prover, base)[0] for base in separate}

    def may_share_memory(self, first: Reference, second: Reference) -> bool:
        """Whatever their subscripts are."""
        if first.is_barrier or second.is_barrier or first.base == second.base:
            return True
        if first.base in self._separate and second.base in self._separate:
            return False
        others = second.access.extent.objects
        return any(one.may_be(each) for one in first.access.extent.objects for each in others)

    def pairs(
        self,
        firsts: Sequence[Reference],
        seconds: Sequence[Reference],
        ordering: Ordering,
        settled: Collection[Reference] = (),
    ) -> Iterator[tuple[Reference, Reference]]:
        for one, other in self._candidates(_groups(firsts), _groups(seconds)):
            pending = [(one, other)]
            while pending:
                left, right = pending.pop()
                if settled:
                    left = [each for each in left if each not in settled]
                if not left or not self.may_meet(left, right, ordering):
                    continue
                if len(left) > len(right):
                    pending += [(half, right) for half in _halves(left)]
                elif len(right) > 1:
                    pending += [(left, half) for half in _halves(right)]
                else:
                    yield left[0], right[0]

    def _candidates(self, firsts: list[Group], seconds: list[Group]) -> Iterator[list[Group]]:
        """The groups that may share memory, of which one writes."""
        barriers = [group for group in seconds if group[0].is_barrier]
        plain = [group for group in seconds if not group[0].is_barrier]
        writing = [group for group in plain if group[0].writes]
        indices = [
            ExtentIndex([_whole(group[0]) for group in groups]) for groups in (writing, plain)
        ]
        for group in firsts:
            first, others = group[0], plain
            if not first.is_barrier:
                index, groups = (indices[1], plain) if first.writes else (indices[0], writing)
                spans = index.overlapping(_whole(first))
                numbers = {n for low, high in spans for n in index.entries[low:high]}
                others = [groups[n] for n in sorted(numbers)]
            for other in barriers + others:
                if self.may_share_memory(first, other[0]):
                    yield [group, other]

    def may_meet(self, firsts: Group, seconds: Group, ordering: Ordering) -> bool:
        """False only if no access of one group meets any of the other, in that order."""
        first, second, depth = firsts[0], seconds[0], self._depth
        heads = [each.levels[depth].head for each in (first, second) if len(each.levels) > depth]
        since = heads[0] if heads else first.node.graph.nodes[-1]
        since = heads[-1] if heads and heads[-1].index < since.index else since
        points = [
            group[0].levels[-1].head if len(group) > 1 and group[0].levels else group[0].node
            for group in (firsts, seconds)
        ]
        pair = self._prover.pair(points[0], points[1], since)
        mine = [level.counter for level in first.levels]
        theirs = [pair.second(level.counter) for level in second.levels]
        constraints = list(ordering(mine[depth:], theirs[depth:]))
        for level in first.common_levels(second):
            same_object = level.head.index <= self._made_at(first, second)
            if level.head.index >= since.index and (level.depth < depth or same_object):
                constraints.append(mine[level.depth].equals(theirs[level.depth]))
        for at, other_at in _shared_places(first, second, since.index):
            ours, others = _places(firsts, at), _places(seconds, other_at)
            for n in range(len(ours[0].first)):
                start, end = _hull(ours, n)
                other_start, other_end = [pair.second(form) for form in _hull(others, n)]
                if start is end and (other_end - other_start).constant == 0:
                    constraints.append(start.equals(other_start))
                else:
                    constraints += [start <= other_end, other_start <= end]
        return pair.is_possible(constraints)

    def _made_at(self, first: Reference, second: Reference) -> int:
        """The node that makes the object of both. Each run of it makes another."""
        base = first.access.extent.base
        if base is None or base is not second.access.extent.base or not is_allocated(base):
            return -1
        return self._prover.node_of(base).index


def _whole(reference: Reference) -> Extent:
    return Extent(reference.access.extent.objects, None)


def _all_places(reference: Reference) -> list[Place]:
    return reference.places if reference.bytes is None else [*reference.places, reference.bytes]


def _groups(references: Sequence[Reference]) -> list[Group]:
    groups: dict[object, Group] = {}
    for each in references:
        if each.pattern is None:
            places = [
                (place.key, *place.sizes, *[Linear(form.terms).key for form in place.first])
                for place in _all_places(each)
            ]
            where = each.levels or each.node
            each.pattern = (where, each.writes, each.is_barrier, each.base, *places)
        groups.setdefault(each.pattern, []).append(each)
    return [sorted(group, key=_constants) for group in groups.values()]


def _constants(reference: Reference) -> list[int]:
    return [form.constant for place in _all_places(reference) for form in place.first]


def _halves(group: Group) -> list[Group]:
    return [group[len(group) // 2 :], group[: len(group) // 2]]


def _places(group: Group, at: int) -> list[Place]:
    return [_all_places(each)[at] for each in group]


def _shared_places(first: Reference, second: Reference, varying: int) -> list[tuple[int, int]]:
    """The positions of the places that they can be compared by: subscripts, or else bytes."""
    shared = [
        (at, other_at)
        for at, place in enumerate(_all_places(first))
        for other_at, other in enumerate(_all_places(second))
        if place.key == other.key and place.home < varying
    ]
    return [each for each in shared if each[0] < len(first.places)] or shared


def _hull(places: list[Place], coordinate: int) -> list[Linear]:
    """The least and the greatest position in one coordinate: one object, if they are the same."""
    form, size = places[0].first[coordinate], places[0].sizes[coordinate]
    constants = [place.first[coordinate].constant for place in places]
    start = Linear(form.terms, min(constants))
    reach = max(constants) + size - 1 - start.constant
    return [start, start.shifted(reach) if reach else start]
