"""Making a loop run its iterations in groups, and splitting off those that do not fill one."""

from __future__ import annotations

from typing import Final

from dfa.arithmetic.linear import Linear, number
from dfa.interfaces import Add, And, DivU, MaxS, MaxU, Mul, Select, Sub
from dfa.ir import Builder, clone
from dfa.transforms.loops.copies import continuation
from dfa.transforms.loops.counted import CountedLoop
from dfa.transforms.loops.indices import divided, form_of, operands_in
from dfa.transforms.loops.nests import Nests

BY_FORMS: Final = "forms"
"""The last group's end is a form of the bounds, which is proved to fit."""
BY_GRID: Final = "grid"
"""Groups start at multiples of their size, so some iterations are split off at both ends."""
BY_OPS: Final = "ops"
"""It is computed by unsigned ops before the loop, which are right for any bounds."""


def grouping(nests: Nests, loop: CountedLoop, size: int) -> str:
    """How `group` can find the whole groups. Empty if it cannot."""
    step, lower = loop.constant_step, loop.lower
    if max(step, 1) * size > loop.limits[1] >> loop.unsigned:
        return ""
    if step and len(lower) == 1 and (loop.is_affine or loop.trips is not None):
        spans = [high - lower[0] + (step - 1) for high in loop.upper]
        if all(nests.fits(form, loop) for form in [*spans, *_ends(loop, size)]):
            return BY_FORMS
    symbols = all(each.is_symbol for each in operands_in([*lower, *loop.upper]))
    if symbols or not loop.is_affine:
        return BY_OPS
    starts, ends = _grid(loop, size)
    fits = step == 1 and all(nests.fits(each, loop) for each in starts + ends)
    return BY_GRID if fits else ""


def _grid(loop: CountedLoop, size: int) -> tuple[list[Linear], list[Linear]]:
    starts = [divided("ceildiv", each, size) * size for each in loop.lower]
    return starts, [divided("floordiv", each, size) * size for each in loop.upper]


def _ends(loop: CountedLoop, size: int) -> list[Linear]:
    step, low = loop.constant_step, loop.lower[0]
    spans = [high - low + (step - 1) for high in loop.upper]
    return [low + divided("floordiv", span, size * step) * (size * step) for span in spans]


def group(loop: CountedLoop, size: int, how: str) -> list[CountedLoop]:
    """Makes the loop visit only the first iteration of each whole group of `size`.

    Copies of it do the other iterations, and are returned. The caller must then make the
    body do the work of a group.
    """
    trips, lower, upper = loop.trips, loop.lower, loop.upper
    if trips is not None and trips % size == 0 and loop.constant_step:
        loop.set_bounds(step=loop.step * size)
        return []
    rests: list[CountedLoop] = []
    if how == BY_GRID:
        starts, ends = _grid(loop, size)
        for at, start in enumerate(starts):
            rests.append(CountedLoop(Builder.before(loop.op).insert(clone(loop.op))))
            rests[-1].set_bounds([*lower, *starts[:at]], [*upper, start])
            loop.set_inits(rests[-1].op.results)
    elif how == BY_OPS or len(lower) > 1 or not (loop.is_affine or trips is not None):
        end, step = _computed_end(loop, size)
        rest = continuation(loop)
        rest.set_bounds(lower=[end])
        loop.set_bounds(upper=[end], step=step)
        return [rest]
    else:
        starts, ends = lower, _ends(loop, size)
    # Only the least end has iterations after it. Of equal ends, the first takes them.
    for at in reversed(range(len(ends))):
        rests.append(continuation(loop))
        has_groups = trips and how != BY_GRID
        rests[-1].set_bounds(
            [ends[at]] if has_groups else [ends[at], *starts], [*upper, *ends[:at]]
        )
    loop.set_bounds(starts if how == BY_GRID else None, ends, loop.step * size)
    return rests


def _computed_end(loop: CountedLoop, size: int) -> tuple[Linear, Linear]:
    """Where the last whole group ends, and the step from one group to the next."""
    indices, constant = loop.indices(), loop.constant_step
    compute, one = indices.compute, indices.constant(1)
    low, high = indices.greatest(loop.lower), indices.least(loop.upper)
    span = compute(Sub, compute(MaxU if loop.unsigned else MaxS, low, high), low)
    step = indices.value(loop.step)
    if constant:
        stride = indices.constant(constant * size)
    else:
        # Where a group's stride would not fit, there are no groups.
        most = indices.constant((loop.limits[1] >> loop.unsigned) // size)
        small = indices.compare("ult", compute(Sub, step, one), most)
        stride = compute(Select, small, compute(Mul, step, indices.constant(size)), one)
        span = compute(And, span, compute(Select, small, indices.constant(-1), indices.constant(0)))
        step = compute(Select, small, step, one)
    whole = compute(Mul, compute(DivU, span, stride), stride)
    if constant != 1:
        # The last iteration of a group needs only its start to be below the bound.
        over = compute(Add, compute(Sub, span, whole), compute(Sub, step, one))
        whole = compute(Add, whole, compute(Mul, compute(DivU, over, stride), stride))
    end = form_of(compute(Add, low, whole), True, loop.unsigned)
    return end, number(constant * size) if constant else form_of(stride)
