"""Vectorisation: each op of an innermost loop's body runs for a group of iterations at once.

A copy of the loop does the iterations that do not fill a group.
"""

from __future__ import annotations

from functools import partial
from typing import Final

from dfa.analyses.dependences import Reduction, is_consecutive
from dfa.arithmetic.linear import Linear, LinearConstraint
from dfa.interfaces import (
    Add,
    FAdd,
    FMul,
    Mul,
    Xor,
    behavior,
    build_constant,
    fallback_dialect,
)
from dfa.ir import (
    Builder,
    FloatType,
    IntegerType,
    MemRefType,
    Operation,
    StridedLayoutAttr,
    Type,
    Value,
    VectorType,
    float_bits,
    lookup,
    scalar_of,
)
from dfa.passes import PassContext, scope_pass
from dfa.text import DeclaredProperty
from dfa.transforms.loops import options
from dfa.transforms.loops.copies import MOST_OPS
from dfa.transforms.loops.counted import CountedLoop
from dfa.transforms.loops.elements import element_of
from dfa.transforms.loops.grouping import group, grouping
from dfa.transforms.loops.indices import form_of
from dfa.transforms.loops.lanes import Lanes, is_packed
from dfa.transforms.loops.motion import unknown_inside
from dfa.transforms.loops.nests import Nests, nests_of
from dfa.transforms.loops.regrouping import reductions_of, terms_of

_OPTIONS: Final = {
    "virtual-vector-size": "4",
    "vectorize-reductions": "false",
    "test-fastest-varying": "",
}
_KINDS: Final = {
    "fadd": "add",
    "fmul": "mul",
    "mins": "minsi",
    "minu": "minui",
    "maxs": "maxsi",
    "maxu": "maxui",
    "maximum": "maximumf",
    "minimum": "minimumf",
    "maxnum": "maxnumf",
    "minnum": "minnumf",
}
"""What `vector.reduction` calls a primitive, where that is not its own name."""


@scope_pass("affine-super-vectorize", "Turn the innermost loops into loops on vectors", _OPTIONS)
def affine_super_vectorize(scope: Operation, context: PassContext) -> None:
    sizes = options.integers(context, "virtual-vector-size", 1, 1024)
    reduces = options.flag(context, "vectorize-reductions")
    options.integers(context, "test-fastest-varying", -1)
    nests = nests_of(scope, context) if sizes and sizes[-1] > 1 else None
    if nests is None:
        return
    for loop in nests.innermost():
        nests.refuse(loop, "vectorised", _plan(nests, loop, sizes[-1], reduces))
    nests.apply()


def _plan(nests: Nests, loop: CountedLoop, size: int, reduces: bool) -> str:
    """Gives the reason if it plans nothing."""
    trips = loop.trips
    if not loop.constant_step:
        return "its step is not constant"
    if trips is not None and trips < size:
        return f"it has fewer than {size} iterations"
    if size * len(loop.op.walk()) > MOST_OPS:
        return f"that could take more than {MOST_OPS} ops"
    why = unknown_inside(loop) or _reversed_dependence(nests, loop, loop.ops, size)
    why = why or nests.interruption(loop.op)
    if why:
        return why
    reductions = reductions_of(nests, loop)
    if len(reductions) < len(loop.carried):
        return nests.dependences.obstacle(loop.op) or "it has a reduction of another type"
    if reductions and not reduces:
        return "it has a reduction, and 'vectorize-reductions' is not set"
    if not all(isinstance(each.type, IntegerType) or is_packed(each.type) for each in loop.carried):
        return "it has a reduction of another type"
    consecutive = {op for op in loop.ops if _is_consecutive(nests, loop, op)}
    if not consecutive and not reductions:
        return "it has no access to consecutive elements"
    how = grouping(nests, loop, size)
    if not how:
        return "its remainder has no valid bound"
    edit = partial(_vectorize, loop, size, how, consecutive, reductions)
    nests.plan(loop.op, "vectorised a loop", edit)
    return ""


def _reversed_dependence(nests: Nests, loop: CountedLoop, ops: list[Operation], size: int) -> str:
    """Names one from an op to an earlier op of the body, in a later iteration of the same group."""
    span = size * loop.constant_step

    def nearby(first: list[Linear], second: list[Linear]) -> list[LinearConstraint]:
        return [first[0] < second[0], second[0] < first[0] + span]

    depth, every = nests.depth(loop), nests.references(ops)
    if len(ops) < 2 or next(nests.dependences.conflicts(every, every, depth, nearby), None) is None:
        return ""
    early, late = ops[: len(ops) // 2], ops[len(ops) // 2 :]
    why = nests.obstacle(nests.references(late), nests.references(early), depth, nearby)
    why = why or _reversed_dependence(nests, loop, early, size)
    return why or _reversed_dependence(nests, loop, late, size)


def _is_consecutive(nests: Nests, loop: CountedLoop, op: Operation) -> bool:
    window = element_of(op) if loop.constant_step == 1 else None
    if window is None:
        return False
    array, references = op.operands[behavior(op).address], nests.references([op])
    if not loop.is_outside(array) or not is_packed(scalar_of(array.type)) or len(references) != 1:
        return False
    level = nests.dependences.levels(loop.op)[0]
    return _has_dense_rows(array.type) and is_consecutive(references[0], level)


def _has_dense_rows(type: Type) -> bool:
    layout = type.layout if isinstance(type, MemRefType) else None
    return layout is None or (isinstance(layout, StridedLayoutAttr) and layout.strides[-1:] == (1,))


def _vectorize(
    loop: CountedLoop, size: int, how: str, consecutive: set[Operation], reductions: list[Reduction]
) -> None:
    step = loop.step
    group(loop, size, how)
    before = Builder.before(loop.op)
    pairs = list(zip(reductions, loop.inits, strict=True))
    wide = loop.empty_copy(before, [_start(before, each, init, size) for each, init in pairs])
    inside = wide.indices(wide.at_end())
    lanes, variable = Lanes(inside.builder, size), form_of(wide.variable)
    lanes.vary(loop.variable, [inside.value(variable + step * at) for at in range(size)])
    chains = {op for each in reductions for op in each.ops}
    for op in loop.ops:
        if op not in chains:
            lanes.run(op, consecutive)
    totals = []
    for reduction, partial_sum in zip(reductions, wide.carried, strict=True):
        terms = [lanes.vector(each) for each in terms_of(reduction)]
        totals.append(inside.reduce(reduction.primitive, [partial_sum, *terms]))
    wide.set_yielded(totals)
    for op in reversed(wide.ops):
        if behavior(op).disposable and not op.is_used:
            op.erase()
    kinds, results = lookup("vector.reduction").properties["kind"], []
    assert isinstance(kinds, DeclaredProperty)
    for (reduction, init), vector in zip(pairs, wide.op.results, strict=True):
        name = reduction.primitive.name
        kind = {"kind": kinds.definition.get(value=_KINDS.get(name, name))}
        results.append(before.create("vector.reduction", [vector, init], [init.type], kind).result)
    loop.op.replace_with(results)


def _start(builder: Builder, reduction: Reduction, init: Value, size: int) -> Value:
    """Lanes that change nothing when they are combined with `init`."""
    type, lane = init.type, init
    if reduction.primitive in (Add, Xor, Mul, FAdd, FMul):
        one = reduction.primitive in (Mul, FMul)
        bits = float_bits(1.0 if one else -0.0, type) if isinstance(type, FloatType) else int(one)
        made = build_constant(builder, fallback_dialect(), bits, type)
        assert made is not None
        lane = made
    return builder.create("vector.broadcast", [lane], [VectorType.get([size], type)]).result
