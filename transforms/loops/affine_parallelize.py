"""Parallelisation: a loop whose iterations may run in any order becomes a parallel loop."""

from __future__ import annotations

from functools import partial
from typing import Final

from dfa.analyses.dependences import Reduction
from dfa.analyses.memory import symbol_of
from dfa.interfaces import (
    PARALLEL,
    THREAD,
    AddressOf,
    Bitcast,
    CastS,
    CastU,
    FAdd,
    Select,
    Target,
    behavior,
    build_primitive,
    fallback_dialect,
)
from dfa.ir import (
    I32,
    INDEX,
    ArrayAttr,
    Attribute,
    Block,
    Builder,
    DenseAttr,
    FloatType,
    IntegerAttr,
    IntegerType,
    Operation,
    Region,
    TensorType,
    Type,
    Value,
    bit_width,
    lookup,
)
from dfa.passes import PassContext, scope_pass
from dfa.transforms.loops import options
from dfa.transforms.loops.copies import entered
from dfa.transforms.loops.counted import CountedLoop
from dfa.transforms.loops.indices import Indices, as_map
from dfa.transforms.loops.motion import observable_inside, unknown_inside
from dfa.transforms.loops.nests import Nests, nests_of
from dfa.transforms.loops.regrouping import reductions_of, terms_of

_OPTIONS: Final = {"max-nested": "4294967295", "parallel-reductions": "false"}
_COMBINERS: Final = {
    "add": "addi",
    "mul": "muli",
    "and": "andi",
    "or": "ori",
    "fadd": "addf",
    "fmul": "mulf",
    "maximum": "maximumf",
    "minimum": "minimumf",
}
"""What `affine.parallel` calls each primitive by which MLIR lets it reduce signless numbers."""


@scope_pass("affine-parallelize", "Make loops parallel where no dependence forbids it", _OPTIONS)
def affine_parallelize(scope: Operation, context: PassContext) -> None:
    most = options.integer(context, "max-nested", 0, (1 << 32) - 1)
    reduces = options.flag(context, "parallel-reductions")
    nests = nests_of(scope, context)
    if nests is None:
        return
    chosen: set[Operation] = set()
    for loop in nests.loops:
        if _parallel_around(loop.op, chosen) >= most:
            nests.refuse(loop, "parallelised", f"'max-nested' is {most}")
        elif not nests.refuse(loop, "parallelised", _obstacle(nests, loop, reduces, context)):
            chosen.add(loop.op)
            edit = partial(_parallelize, loop, reductions_of(nests, loop))
            nests.plan(loop.op, "made a loop parallel", edit)
    nests.apply()


def _parallel_around(op: Operation, chosen: set[Operation]) -> int:
    count, outer = 0, op.parent_op
    while outer is not None:
        known = behavior(outer)
        if outer in chosen or (known.execution == PARALLEL and known.counters):
            count += 1
        outer = outer.parent_op
    return count


def _obstacle(nests: Nests, loop: CountedLoop, reduces: bool, context: PassContext) -> str:
    why = unknown_inside(loop) or nests.dependences.obstacle(loop.op) or observable_inside(loop.op)
    if why:
        return why
    for op in loop.op.walk():
        reference = symbol_of(op.result) if behavior(op).primitive is AddressOf else None
        symbol = None if reference is None else context.analyses.symbol(op, reference)
        if (nests.memory.effects(op) if symbol is None else behavior(symbol).effects) & THREAD:
            return f"'{op.name}' depends on the thread that runs it"
    target = Target.of(loop.op)
    if target.width(loop.variable.type) + loop.unsigned > target.index_width:
        return "its counter may not fit in an index"
    if loop.carried and not reduces:
        return "it has a reduction, and 'parallel-reductions' is not set"
    able = [each for each in reductions_of(nests, loop) if not loop.is_affine or _is_named(each)]
    return "" if len(able) == len(loop.carried) else "a parallel loop cannot have its reduction"


def _is_named(reduction: Reduction) -> bool:
    is_scalar = isinstance(reduction.value.type, (IntegerType, FloatType))
    return is_scalar and reduction.primitive.name in _COMBINERS


def _parallelize(loop: CountedLoop, reductions: list[Reduction]) -> None:
    inside = loop.indices(loop.at_end())
    terms = [inside.reduce(each.primitive, terms_of(each)) for each in reductions]
    body = Block([INDEX])
    body.arguments[0].name = loop.variable.name
    build = _affine_parallel if loop.is_affine else _scf_parallel
    results = build(loop, body, reductions, terms)
    last, chains = body.last, {op for each in reductions for op in each.ops}
    variable = _cast(loop, Builder(body, last, loop.op), body.arguments[0], loop.variable.type)
    loop.variable.replace_with(variable)
    for op in loop.ops:
        if op not in chains:
            body.insert(op, last)
    for old, new in zip(loop.op.results, results, strict=True):
        new.name = old.name
    loop.op.replace_with(results)


def _cast(loop: CountedLoop, builder: Builder, value: Value, type: Type) -> Value:
    if value.type is type:
        return value
    cast = CastU if loop.unsigned else CastS
    return build_primitive(builder, fallback_dialect(), cast, [value], type)


def _affine_parallel(
    loop: CountedLoop, body: Block, reductions: list[Reduction], terms: list[Value]
) -> list[Value]:
    """It starts each reduction from the identity, so the initial value is combined afterwards.

    For a sum of floats that identity is +0.0, which would turn a total of -0.0 into +0.0. So a
    further reduction finds out whether all the terms are -0.0.
    """
    names, inside = [_COMBINERS[r.primitive.name] for r in reductions], loop.at_end()
    sums = [term for r, term in zip(reductions, terms, strict=True) if r.primitive is FAdd]
    names += ["andi"] * len(sums)
    terms = terms + [_is_negative_zero(inside, each) for each in sums]
    kinds = lookup("memref.atomic_rmw").properties["kind"].choices
    attributes: dict[str, Attribute] = {
        "reductions": ArrayAttr.get([kinds[name] for name in names]),
        "steps": ArrayAttr.get([IntegerAttr.get(loop.constant_step)]),
    }
    operands: list[Value] = []
    for side, forms in (("lower", loop.lower), ("upper", loop.upper)):
        map, values = as_map(forms)
        attributes[side + "BoundsMap"] = map
        attributes[side + "BoundsGroups"] = DenseAttr.get([len(forms)], TensorType.get([1], I32))
        operands += values
    Builder(body, None, loop.op).create("affine.yield", terms)
    indices, types = loop.indices(), [each.type for each in terms]
    op = indices.builder.create(
        "affine.parallel", operands, types, attributes, (), [Region([body])]
    )
    results, all_zero = [], iter(op.results[len(reductions) :])
    for reduction, init, total in zip(reductions, loop.inits, op.results, strict=False):
        result = indices.compute(reduction.primitive, init, total)
        if reduction.primitive is FAdd:
            result = indices.compute(Select, next(all_zero), init, result)
        elif isinstance(init.type, FloatType) and not loop.trips:
            # Combining with the identity may change the bits of a NaN.
            result = indices.compute(Select, entered(loop), result, init)
        results.append(result)
    return results


def _is_negative_zero(builder: Builder, value: Value) -> Value:
    width = bit_width(value.type)
    indices = Indices(builder, IntegerType.get(width))
    bits = build_primitive(builder, fallback_dialect(), Bitcast, [value], indices.type)
    return indices.compare("eq", bits, indices.constant(1 << width - 1))


def _scf_parallel(
    loop: CountedLoop, body: Block, reductions: list[Reduction], terms: list[Value]
) -> list[Value]:
    regions = []
    for reduction in reductions:
        block = Block([reduction.value.type] * 2)
        inside = loop.indices(Builder(block, None, loop.op))
        combined = inside.reduce(reduction.primitive, block.arguments)
        inside.builder.create("scf.reduce.return", [combined])
        regions.append(Region([block]))
    Builder(body, None, loop.op).create("scf.reduce", terms, (), None, (), regions)
    builder, counter = Builder.before(loop.op), behavior(loop.op).counters[0]
    operands = {"initVals": loop.inits}
    bounds = {"lowerBound": counter.lower, "upperBound": counter.upper, "step": counter.step}
    for name, bound in bounds.items():
        operands[name] = [_cast(loop, builder, loop.op.operands[bound.operands[0]], INDEX)]
    types = [each.type for each in terms]
    return list(builder.create("scf.parallel", operands, types, None, (), [Region([body])]).results)
