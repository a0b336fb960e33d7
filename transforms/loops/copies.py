"""Copying bodies and loops, and splitting off the iterations that do not fill a group."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final

from dfa.arithmetic.linear import Linear, number
from dfa.interfaces import TRAPS, Add, And, DivU, Freeze, MaxS, MaxU, Mul, Select, Sub, behavior
from dfa.ir import Block, Builder, Operation, Region, Value, clone
from dfa.transforms.loops.counted import CountedLoop
from dfa.transforms.loops.indices import divided, form_of, operands_in
from dfa.transforms.loops.nests import Nests

BY_FORMS: Final = "forms"
"""The last group's end is a form of the bounds, which is proved to fit."""
BY_GRID: Final = "grid"
"""Groups start at multiples of their size, so some iterations are split off at both ends."""
BY_OPS: Final = "ops"
"""It is computed by unsigned ops before the loop, which are right for any bounds."""


def is_formula(op: Operation) -> bool:
    """Whether a copy of the op, with the same operands, gives the same results. It may trap."""
    known = behavior(op)
    plain = known.disposable and not known.effects & ~TRAPS
    return plain and known.primitive is not Freeze


def formulas_of(loop: CountedLoop, values: Sequence[Value]) -> list[Operation] | None:
    """The ops of the body that compute some values from the variable and from what is outside.

    They are in order. None if the values depend on anything else.
    """
    found: set[Operation] = set()
    pending = list(values)
    while pending:
        value = pending.pop()
        op = value.op
        if value is loop.variable or op in found or loop.is_outside(value):
            continue
        if op is None or op.parent is not loop.body or not is_formula(op):
            return None
        found.add(op)
        pending += op.operands
    loop.body.number()
    return sorted(found, key=lambda op: op.order)


def guard(loop: CountedLoop, condition: Value | None = None) -> Operation:
    """Skips the loop unless the condition holds, which by default is that it has iterations."""
    conditional = branch(Builder.after(loop.op), condition or entered(loop), [loop.op], [])
    give_results(conditional, loop.op.results, loop.inits)
    return conditional


def copy_ops(ops: Sequence[Operation], builder: Builder, values: dict[Value, Value]) -> None:
    """`values` substitutes operands, and gains the copied values."""
    for op in ops:
        builder.insert(clone(op, values))


def copy_body(
    loop: CountedLoop, builder: Builder, variable: Value, carried: Sequence[Value] = ()
) -> list[Value]:
    """Builds one iteration, and gives what it yields."""
    values = dict(zip(loop.body.arguments, [variable, *carried], strict=True))
    copy_ops(loop.ops, builder, values)
    return [values.get(each, each) for each in loop.yielded]


def continuation(loop: CountedLoop) -> CountedLoop:
    """A copy just after the loop, which starts from its results and takes over their uses."""
    copy = CountedLoop(Builder.after(loop.op).insert(clone(loop.op)))
    for result, later in zip(loop.op.results, copy.op.results, strict=True):
        result.replace_with(later)
    copy.set_inits(loop.op.results)
    return copy


def branch(
    builder: Builder, condition: Value, then: Sequence[Operation], otherwise: Sequence[Operation]
) -> Operation:
    """Moves ops into the arms of a new conditional, which has no results yet."""
    regions = [Region([Block()]), Region([Block()])]
    op = builder.create("scf.if", [condition], (), None, (), regions)
    for region, ops in zip(regions, (then, otherwise), strict=True):
        for each in ops:
            region.entry.append(each)
        Builder(region.entry, None, op).create("scf.yield")
    return op


def give_results(conditional: Operation, then: Sequence[Value], other: Sequence[Value]) -> None:
    """Makes a `branch` choose between values. Outside it, its results replace those of `then`."""
    results = conditional.add_results([each.type for each in then])
    for value, result in zip(then, results, strict=True):
        for use in value.uses:
            if not conditional.contains(use.op):
                use.op.set_operand(use.index, result)
    for region, values in zip(conditional.regions, (then, other), strict=True):
        region.entry.ops[-1].edit_operands((), {0: values})


def entered(loop: CountedLoop) -> Value:
    """Builds the test of whether the body runs at all."""
    indices = loop.indices()
    return indices.less(indices.greatest(loop.lower), indices.least(loop.upper))


def grouping(nests: Nests, loop: CountedLoop, size: int, may_peel: bool = False) -> str:
    """How `group` can find the whole groups. Empty if it cannot.

    Only if it `may_peel` can iterations be split off before the loop.
    """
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
    fits = may_peel and step == 1 and all(nests.fits(each, loop) for each in starts + ends)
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
