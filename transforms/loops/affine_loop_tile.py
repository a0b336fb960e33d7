"""Tiling: a band of perfectly nested loops is run in blocks (Wolf and Lam, 1991).

That is legal if no dependence goes backwards in any loop of the band. The tiles of a loop whose
bounds depend on outer counters cover all that those bounds can be, and so some tiles are empty.
"""

from __future__ import annotations

from functools import partial
from typing import Final

from dfa.analyses.dependences import directions
from dfa.arithmetic.linear import Linear, number
from dfa.interfaces import And
from dfa.ir import Builder, Operation, Value, clone
from dfa.passes import PassContext, scope_pass
from dfa.transforms.loops import options
from dfa.transforms.loops.affine_loop_interchange import extremes, imperfection
from dfa.transforms.loops.copies import branch, give_results, guard
from dfa.transforms.loops.counted import CountedLoop
from dfa.transforms.loops.indices import coefficient, form_of, values_in
from dfa.transforms.loops.motion import unknown_inside
from dfa.transforms.loops.nests import Nests, nests_of

_DEFAULT_SIZE: Final = 32
_MOST_BOUNDS: Final = 16


_OPTIONS: Final = {"tile-size": "", "tile-sizes": "", "cache-size": "512", "separate": "false"}


@scope_pass("affine-loop-tile", "Tile the outermost bands of perfectly nested loops", _OPTIONS)
def affine_loop_tile(scope: Operation, context: PassContext) -> None:
    size = options.integer(context, "tile-size") if context.options.get("tile-size") else 0
    sizes = [] if size else options.integers(context, "tile-sizes")
    cache = options.integer(context, "cache-size", 0) << 10
    separate = options.flag(context, "separate")
    nests = nests_of(scope, context)
    if nests is None:
        return
    # Last first, so that no edit replaces a value that a later one has planned with.
    for root in reversed(nests.loops):
        if nests.around(root.op) is None:
            other = size or (_DEFAULT_SIZE if sizes else _size_for(nests, root, cache))
            band = _band(nests, root, [*sizes, *[other] * (len(nests.inside(root)) + 1)])
            if band:
                nests.plan(root.op, "tiled a nest", partial(_tile, band, separate))
    nests.apply()


def _size_for(nests: Nests, root: CountedLoop, cache: int) -> int:
    """The default size, halved until a tile of each array fits in so many bytes."""
    arrays: dict[object, tuple[int, int]] = {}
    for each in nests.references([root.op]):
        for own in each.access.subscripts[:1]:
            arrays[each.base] = (each.access.size or 1, len(own.first))
    size = _DEFAULT_SIZE
    while size > 2 and sum([cell * size**rank for cell, rank in arrays.values()]) > cache:
        size //= 2
    return size


class _Dimension:
    """A loop of the band, whose tiles are `stride` long and have lower and upper `bounds`.

    Its own bounds are known before the band if it `is_plain`, and its start depends on an outer
    counter if it `is_slanted`. It is `tested` if only a test at run time shows that the end of the
    last tile fits.
    """

    def __init__(self, loop: CountedLoop, stride: int) -> None:
        self.loop = loop
        self.stride = stride
        self.bounds: list[list[Linear]] = []
        self.is_plain = False
        self.needs_guard = False
        self.is_slanted = False
        self.tested = False


def _band(nests: Nests, root: CountedLoop, sizes: list[int]) -> list[_Dimension]:
    """As many loops from the root down as can be tiled together."""
    band: list[_Dimension] = []
    loop = None if nests.refuse(root, "tiled", unknown_inside(root)) else root
    while loop is not None:
        found = _Dimension(loop, sizes[len(band)] * loop.constant_step)
        why = _cover(nests, band, found)
        inside = nests.references([loop.op])
        if band and len(nests.references([band[-1].loop.op])) > len(inside):
            why = why or "the loop around it holds a load too"
        for at in range(len(band)):
            backwards = directions("= " * at + "< " + "* " * (len(band) - at - 1) + ">")
            why = why or nests.obstacle(inside, inside, nests.depth(root), backwards)
        why = why or (nests.interruption(root.op) if len(band) == 1 else "")
        if nests.refuse(loop, "tiled", why):
            # Tiles of the first loop alone would change no order.
            return band if len(band) > 1 else []
        band.append(found)
        inner = nests.loop(loop.terminator.previous)
        why = "" if inner is None else imperfection(nests, loop, inner)
        loop = None if nests.refuse(loop, "tiled with its inner loop", why) else inner
    return band


def _cover(nests: Nests, band: list[_Dimension], found: _Dimension) -> str:
    """Works out the bounds of the tiles, which must be known before the band. Or says why not."""
    loop, root = found.loop, (band[0] if band else found).loop
    if not 0 < found.stride <= loop.limits[1] >> 2:
        return "its step is not a small constant"
    bounds = [loop.lower, loop.upper]
    if not all(map(root.is_outside, values_in([*loop.lower, *loop.upper]))):
        bounds = [[nests.exact(form, loop) for form in side] for side in bounds]
        for each in reversed(band):
            outer = each.loop
            slopes = [coefficient(form, outer.variable) for side in bounds for form in side]
            if None in slopes or (any(slopes) and not outer.is_like(loop)):
                return "its bounds are not linear in the outer counters"
            found.is_slanted |= any(slopes[: len(bounds[0])])
            for n, side in enumerate(bounds):
                ends = [e for f in side for e in extremes(f, outer.variable, each.bounds, n == 0)]
                bounds[n] = ends[:_MOST_BOUNDS]
        forms = [*bounds[0], *bounds[1]]
        if not all(map(root.is_outside, values_in(forms))):
            return "its bounds are computed inside the nest"
        if found.is_slanted and loop.constant_step != 1:
            return "it has both a step and a start that depends on an outer counter"
        if not all(nests.fits(form, loop, root.terminator) for form in forms):
            return "the bounds of its tiles may overflow"
    # A bound that the original never reads may be poison.
    is_reached = all(each.is_plain or nests.is_entered(each.loop) for each in band[1:])
    if not is_reached and values_in([*bounds[0], *bounds[1]]):
        return "a loop around it may have no iterations"
    found.is_plain = all(map(root.is_outside, values_in([*loop.lower, *loop.upper])))
    found.bounds = bounds
    found.needs_guard = found.is_plain and not nests.is_entered(loop)
    place = root.terminator if band else root.op
    found.tested = not any(nests.fits(each + found.stride, loop, place) for each in bounds[1])
    return ""


def _tile(band: list[_Dimension], separate: bool) -> None:
    root = band[0].loop
    for each in band:
        indices = each.loop.indices(Builder.before(root.op))
        lower, upper = each.bounds
        if each.needs_guard and each is not band[-1]:
            guard(root, indices.less(indices.greatest(lower), indices.least(upper)))
    tests = []
    for each in [each for each in band if each.tested]:
        indices = each.loop.indices(Builder.before(root.op))
        last = indices.constant(each.loop.limits[1] - each.stride)
        tests.append(indices.less(indices.least(each.bounds[1]), last))
    if tests:
        _version(root, tests)
    starts = []
    for each in band:
        loop, tiles = each.loop, each.loop.empty_copy(Builder.before(root.op), root.inits)
        tiles.set_bounds(each.bounds[0], each.bounds[1], number(each.stride))
        tiles.body.insert(root.op, tiles.terminator)
        for own, outer in zip(root.op.results, tiles.op.results, strict=True):
            own.replace_with(outer)
        root.set_inits(tiles.carried)
        tiles.set_yielded(root.op.results)
        start = form_of(tiles.variable)
        starts.append(start)
        lower = [start, *loop.lower] if each.is_slanted else [start]
        loop.set_bounds(lower, [start + each.stride, *loop.upper])
    if separate and all(each.is_plain for each in band):
        _separate(band, starts)


def _separate(band: list[_Dimension], starts: list[Linear]) -> None:
    """Full tiles run in a version of the band whose loops have constant numbers of iterations."""
    root, tests = band[0].loop, []
    for each, start in zip(band, starts, strict=True):
        indices = each.loop.indices(Builder.before(root.op))
        last = indices.value(start + (each.stride - each.loop.constant_step))
        tests.append(indices.less(last, indices.least(each.bounds[1])))
    _version(root, tests)
    for each, start in zip(band, starts, strict=True):
        each.loop.set_bounds([start], [start + each.stride])


def _version(loop: CountedLoop, tests: list[Value]) -> None:
    """Runs the loop if all the tests hold, and otherwise a copy of it as it is now."""
    condition, copy = loop.indices().reduce(And, tests), clone(loop.op)
    choice = branch(Builder.after(loop.op), condition, [loop.op], [copy])
    give_results(choice, loop.op.results, copy.results)
