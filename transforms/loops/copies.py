"""Copying bodies and loops, and putting loops under conditions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final

from dfa.interfaces import TRAPS, Freeze, behavior
from dfa.ir import Block, Builder, Operation, Region, Value, clone
from dfa.transforms.loops.counted import CountedLoop

MOST_OPS: Final = 1 << 16
"""No loop is copied into more ops than this."""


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
