"""How an array is swept: along a row by one access, and through a window by all of them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final

from dfa.analyses.dependences.places import Footprint
from dfa.analyses.dependences.references import Level, Reference
from dfa.analyses.dependences.search import DependenceSearch, orderings
from dfa.analyses.relations import Prover
from dfa.analyses.relations.symbols import home_of

_FAR: Final = 1 << 64


def is_consecutive(reference: Reference, level: Level) -> bool:
    """Returns whether only the last subscript changes at this level, and in step with it."""
    subscripts = reference.access.subscripts
    if not subscripts or not subscripts[0].first:
        return False
    first = subscripts[0].first
    return all(
        home_of(form) < level.head.index for form in [*first[:-1], first[-1] - level.counter]
    )


def fits_window(prover: Prover, references: Sequence[Reference], dimension: int, size: int) -> bool:
    """Returns whether one dimension of an array can be contracted to `size` elements.

    The subscript in that dimension is then taken modulo `size`. `references` must be all the
    accesses of the array, each of one element and none in a parallel loop.

    The answer is yes if no access falls `size` or more behind an earlier write that has the same
    subscripts in the outer dimensions. An element that has been overwritten by another is then
    never used again. The answers for several dimensions can be applied together (Lefebvre and
    Feautrier, "Automatic storage management for parallel programs").
    """
    if not all(each.access.subscripts and not each.is_barrier for each in references):
        return False
    for write in [_box(each, dimension, 0, 1) for each in references if each.writes]:
        for ahead in [_box(each, dimension, size, _FAR) for each in references]:
            for depth, ordering in orderings(write, ahead):
                if DependenceSearch(prover, depth, ()).may_meet(write, ahead, ordering):
                    return False
    return True


def _box(reference: Reference, dimension: int, ahead: int, length: int) -> Reference:
    """As if it touched `length` cells in the dimension, from `ahead` cells after its own."""
    own = reference.access.subscripts[0].first
    first = [*own[:dimension], own[dimension].shifted(ahead)]
    box = Reference(reference.access, reference.node, reference.levels, False)
    box.places = [Footprint(None, -1, first, [*[1] * dimension, length])]
    return box
