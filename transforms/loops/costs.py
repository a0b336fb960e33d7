"""The cost model of `--optimize-loops`. It looks only at how addresses move with each counter."""

from __future__ import annotations

from itertools import islice
from typing import Final

from dfa.analyses.dependences import Reference, directions
from dfa.analyses.relations.symbols import symbols_in
from dfa.interfaces import STORE, FDiv, behavior, moved_value, primitive
from dfa.ir import IntegerType, Operation
from dfa.transforms.loops.counted import CountedLoop
from dfa.transforms.loops.nests import Nests

# How an address moves from one iteration of a loop to the next.
FIXED: Final = 0
ADJACENT: Final = 1
STRIDED: Final = 2

_STRIDED_COST: Final = 8
_SCALAR_COST: Final = 2
_VECTOR_COST: Final = 1
_SHORT: Final = 8
"""A loop with fewer iterations costs as much as one more strided access, to start and to end."""
_LEAST_SHARE: Final = 3
_LARGEST_UNROLLED: Final = 512
_LARGEST_JAMMED: Final = 192
"""The ops of an innermost body after jamming. More would not keep their values in registers."""
_SLOW: Final = (FDiv, primitive("sqrt"), primitive("rsqrt"))


def movement(nests: Nests, reference: Reference, loop: CountedLoop) -> int:
    if not reference.access.subscripts:
        return STRIDED
    level = nests.dependences.levels(loop.op)[0]
    counter, forms, found = level.counter.sole, reference.access.subscripts[-1].first, FIXED
    counters = {each.counter.sole for each in reference.levels}
    for at, form in enumerate(forms):
        for symbol in symbols_in(form):
            roots = [each for each in symbol.roots if each is counter or each not in counters]
            if symbol is counter and at == len(forms) - 1:
                near = abs(form.terms.get(symbol, 0) * loop.constant_step) == 1
                found = max(found, ADJACENT if near else STRIDED)
            elif any(each is counter or each.home >= level.head.index for each in roots):
                found = STRIDED
    return found


def rows(nests: Nests, inner: CountedLoop) -> list[Reference]:
    """One access for each cell that an iteration touches, and a write if there is one."""
    found: dict[object, Reference] = {}
    for each in nests.references([inner.op]):
        forms = [form.key for level in each.access.subscripts[:1] for form in level.first]
        key = (each.base, *forms)
        if key not in found or each.writes:
            found[key] = each
    return list(found.values())


def iteration_cost(nests: Nests, cells: list[Reference], innermost: CountedLoop) -> int:
    """Of a body with these `rows`, if a loop around it were `innermost`."""
    moves = [(movement(nests, each, innermost), each.writes) for each in cells]
    strided = sum([1 + writes for move, writes in moves if move == STRIDED])
    adjacent = sum([1 + writes for move, writes in moves if move == ADJACENT])
    is_serial = strided or any(move == FIXED and writes for move, writes in moves)
    trips = innermost.trips
    strided += trips is not None and trips < _SHORT
    return strided * _STRIDED_COST + adjacent * (_SCALAR_COST if is_serial else _VECTOR_COST)


def is_short(loop: CountedLoop) -> bool:
    trips = loop.trips
    return trips is not None and trips < _SHORT and trips * len(loop.ops) <= _LARGEST_UNROLLED


def has_accumulator(nests: Nests, inner: CountedLoop) -> bool:
    """Whether each iteration waits for the one before. Vectors can do a reduction of integers."""
    cells = [each for each in rows(nests, inner) if each.writes and not _stores_integer(each.op)]
    free = [each for each in nests.dependences.reductions(inner.op) if each.reorderable]
    is_carried = len(free) < len(inner.carried)
    return is_carried or any(movement(nests, each, inner) == FIXED for each in cells)


def _stores_integer(op: Operation) -> bool:
    return behavior(op).kind == STORE and isinstance(moved_value(op).type, IntegerType)


def fusion_pays(nests: Nests, first: CountedLoop, second: CountedLoop) -> bool:
    """Not if it takes the vectors from slow ops. Fast ones hide behind an accumulator."""
    serial = [each for each in (first, second) if has_accumulator(nests, each)]
    if len(serial) != 1 or nests.inside(first):
        return True
    other = second if first in serial else first
    return not any(behavior(op).primitive in _SLOW for op in other.op.walk())


def jam_factor(nests: Nests, inner: CountedLoop, outer: CountedLoop, most: int) -> int:
    """How many iterations of `outer` should share `inner`. 1 means that it would not pay.

    It pays if the copies read the same cells or the same cache lines, or if each has a chain of
    dependent ops that can run beside the others.
    """
    cells = [each for each in rows(nests, inner) if movement(nests, each, inner) != FIXED]
    shared = [c for c in cells if movement(nests, c, outer) < movement(nests, c, inner)]
    # Each copy adds streams of its own, which cost more than a little sharing saves.
    saved, total = (_weight(nests, some, inner) for some in (shared, cells))
    is_shared = _LEAST_SHARE * saved > total
    is_nearest = nests.around(inner.op) is outer
    if not is_shared and not (is_nearest and has_accumulator(nests, inner)):
        return 1
    return fitting_factor(inner, outer, most)


def _weight(nests: Nests, cells: list[Reference], loop: CountedLoop) -> int:
    prices = {ADJACENT: _SCALAR_COST, STRIDED: _STRIDED_COST}
    return sum([prices[movement(nests, each, loop)] * (1 + each.writes) for each in cells])


def fitting_factor(inner: CountedLoop, outer: CountedLoop, most: int) -> int:
    factor, size, trips = most, len(inner.op.walk()), outer.trips
    while factor > 1 and (factor * size > _LARGEST_JAMMED or (trips or 2 * factor) < 2 * factor):
        factor //= 2
    return factor


def is_recurrence(nests: Nests, inner: CountedLoop) -> bool:
    """Whether an iteration may have to wait for a cell that the one before wrote."""
    cells = nests.references([inner.op])
    writes, reads = [c for c in cells if c.writes], [c for c in cells if not c.writes]
    writes = [c for c in writes if not _stores_integer(c.op) or movement(nests, c, inner) != FIXED]
    pairs = nests.conflicts(writes, reads, nests.depth(inner), directions("<"))
    return any(write.base == read.base for write, read in islice(pairs, 1))
