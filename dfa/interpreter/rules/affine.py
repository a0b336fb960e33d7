"""The affine dialect. Its maps mean what `dfa.arithmetic.affine` says."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise
from typing import Any

from dfa.arithmetic import UndefinedBehavior
from dfa.arithmetic.affine import affine_function
from dfa.interfaces import POISON, UNDEF
from dfa.interpreter.code import Code, StepFunction, Values, exit_step, translates
from dfa.interpreter.properties import integer, integers
from dfa.interpreter.rules.memref import KINDS, access_step, arith_name, combiner
from dfa.interpreter.rules.primitives import identity
from dfa.interpreter.rules.scf import INDEX_MASK, points, trips
from dfa.interpreter.stops import defined, indices
from dfa.interpreter.tensors import filled, row_major
from dfa.ir.affine import DIM, AffineAttr, AffineMap, IntegerSet
from dfa.ir.attributes import UNIT, DenseAttr
from dfa.ir.nodes import Operation, Value
from dfa.ir.types import signed

translates("affine.yield")(exit_step)


def _applied(
    map: AffineAttr, operands: Sequence[Value], code: Code, role: str
) -> Callable[[Values], list[int]]:
    """Gives the signed results of a map that may not be poison."""
    apply, read = affine_function(map, code.target.index_width), code.reader(operands)

    def applied(v: Values) -> list[int]:
        values = read(v)
        for value in values:
            if type(value) is not int:
                defined(value, role)
        results = apply(values)
        if results is None:
            raise UndefinedBehavior(f"{role} overflows")
        return results

    return applied


@translates("affine.for")
def _for(op: Operation, code: Code) -> StepFunction:
    lower, upper = (
        _applied(
            op.shape.expect(f"{end}Map", AffineMap), op.group(f"{end}Operands"), code, "a bound"
        )
        for end in ("lowerBound", "upperBound")
    )
    inits, by = code.segments(op)[2], integer(op, "step")
    body, results = code.region(op.regions[0]), code.span(op.results)

    def step(v: Values) -> None:
        carried = inits(v)
        for counter in trips(code.machine, max(lower(v)), min(upper(v)), by):
            carried = body(v, (counter & INDEX_MASK, *carried))
        v[results] = carried

    return step


@translates("affine.if")
def _if(op: Operation, code: Code) -> StepFunction:
    condition, results = op.shape.expect("condition", IntegerSet), code.span(op.results)
    sides = _applied(condition, op.operands, code, "the condition")
    then, otherwise = map(code.region, op.regions)

    def step(v: Values) -> None:
        pairs = zip(sides(v), condition.equalities, strict=True)
        inside = all(side == 0 if equal else side >= 0 for side, equal in pairs)
        v[results] = (then if inside else otherwise)(v, ())

    return step


def _grouped(op: Operation, end: str, operands: Sequence[Value], code: Code) -> StepFunction:
    """Gives one bound for each dimension: the largest lower one, or the least upper one."""
    bounds = _applied(op.shape.expect(f"{end}BoundsMap", AffineMap), operands, code, "a bound")
    sizes = op.shape.expect(f"{end}BoundsGroups", DenseAttr).values() or ()
    rank, pick = len(op.regions[0].entry.arguments), max if end == "lower" else min
    spans = list(pairwise(accumulate((sizes * rank)[:rank], initial=0)))

    def grouped(v: Values) -> list[int]:
        values = bounds(v)
        return [pick(values[start:stop]) for start, stop in spans]

    return grouped


@translates("affine.parallel")
def _parallel(op: Operation, code: Code) -> StepFunction:
    first = op.shape.expect("lowerBoundsMap", AffineMap)
    lower = _grouped(op, "lower", op.operands[: first.dims + first.symbols], code)
    upper = _grouped(op, "upper", op.operands[first.dims + first.symbols :], code)
    steps, kinds = integers(op, "steps"), [KINDS[kind] for kind in integers(op, "reductions")]
    body, results = code.region(op.regions[0]), code.span(op.results)
    reductions = list(zip(kinds, op.shape.result_types, strict=True))
    identities = [identity(arith_name(kind), type, code) for kind, type in reductions]
    combiners = [combiner(kind, type, code) for kind, type in reductions]

    def step(v: Values) -> None:
        totals, bounds = identities, zip(lower(v), upper(v), steps, strict=True)
        for point in points([trips(code.machine, *each) for each in bounds]):
            parts = zip(combiners, totals, body(v, point), strict=True)
            totals = [combine(total, part) for combine, total, part in parts]
        v[results] = totals

    return step


@translates("affine.load", "affine.store")
def _access(op: Operation, code: Code) -> StepFunction:
    map, operands = op.shape.expect("map", AffineMap), op.operands[1 if op.results else 2 :]
    if any(expression.kind != DIM for expression in map.expressions):
        return access_step(op, code, _applied(map, operands, code, "an index"))
    return access_step(op, code, code.reader([operands[each.value] for each in map.expressions]))


@translates("affine.delinearize_index", "affine.linearize_index")
def _mixed_radix(op: Operation, code: Code) -> StepFunction:
    static, results = integers(op, "static_basis"), code.span(op.results)
    (inputs, dynamic), splits = code.segments(op), op.name == "affine.delinearize_index"
    rank = len(op.results) if splits else len(op.shape.segments[0])
    disjoint = op.attr("disjoint") is UNIT

    def step(v: Values) -> None:
        given: Sequence[Any] = inputs(v)
        basis = filled(static, indices(dynamic(v), "a basis element"))
        if splits and min(basis, default=1) <= 0:
            raise UndefinedBehavior("a basis element is not positive")
        # The outermost bound is optional, and is only advice.
        sizes = (0, *basis)[-rank:]
        strides = row_major(sizes)
        if not all(type(value) is int for value in given):
            code.machine.encoding.arbitrary |= UNDEF in given
            v[results] = [POISON] * len(op.results)
        elif splits:
            wholes = [signed(given[0], 64) // stride for stride in strides]
            v[results] = [wholes[0] & INDEX_MASK, *map(int.__mod__, wholes[1:], sizes[1:])]
        elif disjoint and any(map(int.__ge__, given[1:], sizes[1:])):
            v[results] = [POISON]
        else:
            v[results] = [code.target.index(sum(map(int.__mul__, given, strides)))]

    return step
