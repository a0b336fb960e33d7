"""Accesses to one array that a single question to the prover can stand for."""

from __future__ import annotations

from collections.abc import Sequence

from dfa.analyses.dependences.references import Reference
from dfa.arithmetic.linear import Linear


class AccessGroup:
    """The `members` all read or all write, and their places are in the same coordinates.

    They are all inside `levels`, and some are `depth` levels deep.
    """

    def __init__(self, members: list[Reference]) -> None:
        self.members = members
        self.first = members[0]
        levels, depth = self.first.levels, len(self.first.levels)
        for each in members:
            if each.levels is not levels:
                levels = each.within(levels)
                depth = max(depth, len(each.levels))
        self.levels = levels
        self.depth = depth
        self._halves: list[AccessGroup] = []
        self._hulls: dict[tuple[int, int], list[Linear]] = {}

    def halves(self) -> list[AccessGroup]:
        """The later half comes first, as it would on a stack."""
        if not self._halves:
            middle = len(self.members) // 2
            self._halves = [AccessGroup(self.members[middle:]), AccessGroup(self.members[:middle])]
        return self._halves

    def hull(self, place: int, coordinate: int) -> list[Linear]:
        """The least and the greatest position in one coordinate: one object, if they are the same.

        It is empty if the members differ there by more than constants.
        """
        if (place, coordinate) not in self._hulls:
            forms = [each.all_places[place].first[coordinate] for each in self.members]
            terms, found = forms[0].terms, list[Linear]()
            if all(form.terms == terms for form in forms):
                constants = [form.constant for form in forms]
                start = Linear(terms, min(constants))
                size = self.first.all_places[place].sizes[coordinate]
                reach = max(constants) + size - 1 - start.constant
                found = [start, start.shifted(reach) if reach else start]
            self._hulls[place, coordinate] = found
        return self._hulls[place, coordinate]


def groups_of(references: Sequence[Reference], depth: int) -> list[AccessGroup]:
    """The members of each share one more level than `depth`, if they have one.

    They are sorted by their subscripts, so that the halves of a group have smaller hulls.
    """
    groups: dict[object, list[Reference]] = {}
    for each in references:
        if each.pattern is None:
            places = [(place.key, *place.sizes) for place in each.all_places]
            each.pattern = (each.writes, each.is_barrier, each.base, *places)
        groups.setdefault((each.levels[: depth + 1] or each.node, each.pattern), []).append(each)
    return [AccessGroup(_sorted(members)) for members in groups.values()]


def _sorted(members: list[Reference]) -> list[Reference]:
    numbers: dict[object, int] = {}

    def position(reference: Reference) -> list[int]:
        found: list[int] = []
        for place in reference.all_places:
            for form in place.first:
                found.append(numbers.setdefault(Linear(form.terms).key, len(numbers)))
                found.append(form.constant)
        return found

    return sorted(members, key=position) if len(members) > 1 else members
