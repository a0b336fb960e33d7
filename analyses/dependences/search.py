"""Finding two accesses that may meet, without trying every pair.

The accesses to one array form a group. One question to the prover covers two whole groups, by the
ranges of the subscripts in which their members differ only by constants. Only groups that may meet
are halved.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence

from dfa.analyses.dependences.groups import AccessGroup, groups_of
from dfa.analyses.dependences.places import identity
from dfa.analyses.dependences.references import Reference, shared_places
from dfa.analyses.memory import Extent, ExtentIndex, is_allocated
from dfa.analyses.relations import Prover
from dfa.arithmetic.linear import Linear, LinearConstraint
from dfa.errors import UsageError
from dfa.graph import Node
from dfa.ir import Value

Ordering = Callable[[list[Linear], list[Linear]], Sequence[LinearConstraint]]
"""A function from two accesses' counters, from some depth on, to constraints on them."""


def directions(pattern: str) -> Ordering:
    """Returns the `Ordering` for a direction vector such as "< >".

    Each sign says how the first access's counter compares with the second's at one level.
    """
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


def orderings(source: Reference, sink: Reference) -> list[tuple[int, Ordering]]:
    """The ways for `source` to run first: at each depth that may carry it, or in one iteration."""
    count = len(source.common_levels(sink))
    depths = range(count + source.is_before(sink))
    return [(depth, directions("<" if depth < count else "")) for depth in depths]


class DependenceSearch:
    """Among accesses in one iteration of their first `depth` levels, which they all share.

    The `separate` bases are taken not to overlap each other.
    """

    def __init__(self, prover: Prover, depth: int, separate: Collection[Value]) -> None:
        self._prover = prover
        self.depth = depth
        self._separate = {identity(prover, base)[0] for base in separate}

    def may_share_memory(self, first: Reference, second: Reference) -> bool:
        """Whatever their subscripts are."""
        if first.is_barrier or second.is_barrier or first.base == second.base:
            return True
        if first.base in self._separate and second.base in self._separate:
            return False
        return first.may_share_object(second)

    def pairs(
        self,
        firsts: Sequence[Reference],
        seconds: Sequence[Reference],
        ordering: Ordering,
        settled: Collection[Reference] = (),
    ) -> Iterator[tuple[Reference, Reference]]:
        candidates = _Candidates(groups_of(seconds, self.depth))
        for one in groups_of(firsts, self.depth):
            for other in candidates.of(one.first):
                if _is_settled(one, settled):
                    break
                if self.may_share_memory(one.first, other.first):
                    yield from self._bisect(one, other, ordering, settled)

    def _bisect(
        self,
        one: AccessGroup,
        other: AccessGroup,
        ordering: Ordering,
        settled: Collection[Reference],
    ) -> Iterator[tuple[Reference, Reference]]:
        pending = [(one, other)]
        while pending:
            left, right = pending.pop()
            if _is_settled(left, settled) or not self._may_meet(left, right, ordering):
                continue
            if len(left.members) > len(right.members):
                pending += [(half, right) for half in left.halves()]
            elif len(right.members) > 1:
                pending += [(left, half) for half in right.halves()]
            else:
                yield left.first, right.first

    def may_meet(self, first: Reference, second: Reference, ordering: Ordering) -> bool:
        """False only if the two never touch the same byte, in that order."""
        return self._may_meet(AccessGroup([first]), AccessGroup([second]), ordering)

    def _may_meet(self, firsts: AccessGroup, seconds: AccessGroup, ordering: Ordering) -> bool:
        first, second, depth = firsts.first, seconds.first, self.depth
        heads = [each.levels[depth].head for each in (first, second) if len(each.levels) > depth]
        since = heads[0] if heads else first.node.graph.nodes[-1]
        since = heads[-1] if heads and heads[-1].index < since.index else since
        pair = self._prover.pair(_point(firsts), _point(seconds), since)
        mine = self._counters(firsts)
        theirs = [pair.second(each) for each in self._counters(seconds)]
        constraints = list(ordering(mine[depth:], theirs[depth:]))
        for level, other in zip(firsts.levels, seconds.levels, strict=False):
            same_object = level.head.index <= self._made_at(first, second)
            is_copied = level is other and level.head.index >= since.index
            if is_copied and (level.depth < depth or same_object):
                constraints.append(mine[level.depth].equals(theirs[level.depth]))
        for at, other_at in shared_places(first, second, since.index):
            for n in range(len(first.all_places[at].first)):
                ours, others = firsts.hull(at, n), seconds.hull(other_at, n)
                if not ours or not others:
                    continue
                start, end = ours
                other_start, other_end = [pair.second(form) for form in others]
                if start is end and (other_end - other_start).constant == 0:
                    constraints.append(start.equals(other_start))
                else:
                    constraints += [start <= other_end, other_start <= end]
        return pair.is_possible(constraints)

    def _counters(self, group: AccessGroup) -> list[Linear]:
        """Nothing is known of those that only some members have."""
        others = range(len(group.levels), group.depth)
        unknown = [self._prover.some(_point(group)) for _ in others]
        return [level.counter for level in group.levels] + unknown

    def _made_at(self, first: Reference, second: Reference) -> int:
        """The node that makes the object of both. Each run of it makes another."""
        base = first.access.extent.base
        if base is None or base is not second.access.extent.base or not is_allocated(base):
            return -1
        return self._prover.node_of(base).index


class _Candidates:
    """Some groups, indexed by the objects that they may touch."""

    def __init__(self, groups: list[AccessGroup]) -> None:
        self._barriers = [group for group in groups if group.first.is_barrier]
        self._plain = [group for group in groups if not group.first.is_barrier]
        self._writing = [group for group in self._plain if group.first.writes]
        self._plain_index = ExtentIndex([_whole(group.first) for group in self._plain])
        self._writing_index = ExtentIndex([_whole(group.first) for group in self._writing])

    def of(self, access: Reference) -> Iterator[AccessGroup]:
        """Those that may share memory with an access, where one of the two writes."""
        yield from self._barriers
        if access.is_barrier:
            yield from self._plain
            return
        index = self._plain_index if access.writes else self._writing_index
        groups = self._plain if access.writes else self._writing
        seen: set[int] = set()
        for low, high in index.overlapping(_whole(access)):
            for at in range(low, high):
                if index.entries[at] not in seen:
                    seen.add(index.entries[at])
                    yield groups[index.entries[at]]


def _whole(reference: Reference) -> Extent:
    return Extent(reference.access.extent.objects, None)


def _is_settled(group: AccessGroup, settled: Collection[Reference]) -> bool:
    return bool(settled) and all(each in settled for each in group.members)


def _point(group: AccessGroup) -> Node:
    """What is known there holds at each member."""
    return group.levels[-1].head if len(group.members) > 1 and group.levels else group.first.node
