"""Unrolling: copies of the body do the work of several iterations, in the same order."""

from __future__ import annotations

from functools import partial
from typing import Final

from dfa.ir import Builder, Operation, erase_together
from dfa.passes import PassContext, scope_pass
from dfa.transforms.loops import options
from dfa.transforms.loops.copies import MOST_OPS, copy_body, copy_ops
from dfa.transforms.loops.counted import CountedLoop
from dfa.transforms.loops.grouping import group, grouping
from dfa.transforms.loops.indices import form_of
from dfa.transforms.loops.motion import unknown_inside
from dfa.transforms.loops.nests import Nests, nests_of

_OPTIONS: Final = {
    "unroll-factor": "4",
    "unroll-full": "false",
    "unroll-full-threshold": "0",
    "unroll-up-to-factor": "false",
    "unroll-num-reps": "1",
    "cleanup-unroll": "false",
}


@scope_pass("affine-loop-unroll", "Unroll the innermost loops", _OPTIONS)
def affine_loop_unroll(scope: Operation, context: PassContext) -> None:
    factor = options.integer(context, "unroll-factor", -1)
    full = options.flag(context, "unroll-full") or factor == -1
    threshold = options.integer(context, "unroll-full-threshold", 0) if full else 0
    up_to = options.flag(context, "unroll-up-to-factor")
    cleanup = options.flag(context, "cleanup-unroll")
    for _ in range(options.integer(context, "unroll-num-reps", 0, 64)):
        nests = nests_of(scope, context)
        if nests is None:
            return
        innermost = set(nests.innermost())
        for loop in reversed(nests.loops):
            trips = loop.trips
            if (trips is None or trips > threshold) if threshold else loop not in innermost:
                continue
            whole = full or trips == factor or (up_to and trips is not None and trips < factor)
            _plan(nests, loop, -1 if whole else factor, cleanup)
        if not nests.apply():
            return


def _plan(nests: Nests, loop: CountedLoop, factor: int, cleanup: bool) -> None:
    trips = loop.trips
    copies = trips if factor < 0 else factor
    if nests.refuse(loop, "unrolled", unknown_inside(loop)) or factor in (0, 1):
        return
    if copies is None:
        nests.refuse(loop, "unrolled", "its number of iterations is not constant")
    elif copies * len(loop.op.walk()) > MOST_OPS:
        nests.refuse(loop, "unrolled", f"that would take more than {MOST_OPS} ops")
    elif factor < 0:
        nests.plan(loop.op, "unrolled a loop fully", partial(unroll_fully, loop))
    elif trips is not None and trips < factor:
        nests.refuse(loop, "unrolled", f"it has fewer than {factor} iterations")
    else:
        how = grouping(nests, loop, factor)
        if not nests.refuse(loop, "unrolled", "" if how else "its remainder has no valid bound"):
            nests.plan(loop.op, "unrolled a loop", partial(_unroll, loop, factor, how, cleanup))


def unroll_fully(loop: CountedLoop) -> None:
    """Does nothing unless the number of iterations is known, and is not too great."""
    trips = loop.trips
    if trips is None or trips * len(loop.op.walk()) > MOST_OPS:
        return
    builder, indices, carried = Builder.before(loop.op), loop.indices(), loop.inits
    for at in range(trips):
        start = max(loop.lower, key=lambda form: form.constant)
        carried = copy_body(loop, builder, indices.value(start + loop.step * at), carried)
    loop.op.replace_with(carried)


def _unroll(loop: CountedLoop, factor: int, how: str, cleanup: bool) -> None:
    step = loop.step
    rests = group(loop, factor, how)
    ops, builder, yielded = loop.ops, loop.at_end(), loop.yielded
    carried = yielded
    for at in range(1, factor):
        variable = loop.indices(builder).value(form_of(loop.variable) + step * at)
        values = dict(zip(loop.body.arguments, [variable, *carried], strict=True))
        copy_ops(ops, builder, values)
        carried = [values.get(each, each) for each in yielded]
        if variable.op is not None and variable.first_use is None and variable not in carried:
            erase_together([variable.op])
    loop.set_yielded(carried)
    for each in [loop, *rests]:
        if each.trips == 1 or (cleanup and each is not loop):
            unroll_fully(each)
