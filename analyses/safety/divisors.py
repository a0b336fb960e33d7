"""The integers that an op divides by, those in its affine maps among them."""

from __future__ import annotations

from collections.abc import Sequence

from dfa.analyses.memory.accesses import window_of
from dfa.analyses.relations import Formula, not_all
from dfa.analyses.safety.program import AnalyzedFunction
from dfa.arithmetic.linear import Linear, flatten
from dfa.interfaces import (
    VIEW,
    AffineApply,
    AffineMax,
    AffineMin,
    Divides,
    InSet,
    behavior,
    declaration,
    integer_of,
)
from dfa.ir import NUMBER, AffineAttr, AffineExpr, AffineMap, Operation, ShapedType, Value


class Divisor:
    """A scalar divisor, as a `form`. The op has undefined behaviour if `undefined` holds.

    That formula always includes a divisor of 0.
    """

    def __init__(self, form: Linear, must_be_positive: bool) -> None:
        self.form = form
        self.undefined: Formula = not_all([form > 0]) if must_be_positive else [form.equals(0)]


def divisors_of(function: AnalyzedFunction, op: Operation) -> list[Divisor]:
    """Returns an op's divisors, except vectors, tensors and constants that are safe."""
    primitive = behavior(op).primitive
    if primitive is not None and primitive.traps:
        value = op.operands[1]
        if isinstance(value.type, ShapedType) or integer_of(value):
            return []
        return [Divisor(function.prover.form(value, op), False)]
    declared = declaration(op, Divides)
    values = [] if declared is None else op.group(declared.divisors)
    forms = [function.prover.form(each, op) for each in values]
    for map, operands in _applied_maps(function, op):
        divisors = [each for expression in map.expressions for each in _divisors_in(expression)]
        if divisors:
            given = [function.prover.form(each, op) for each in operands]
            forms += flatten(AffineMap.get(map.dims, map.symbols, divisors), given)
    return [Divisor(each, True) for each in forms]


def _applied_maps(
    function: AnalyzedFunction, op: Operation
) -> list[tuple[AffineAttr, Sequence[Value]]]:
    """Each map or set that an op evaluates, with its operands."""
    known = behavior(op)
    stated = [each for each in op.shape.properties.values() if isinstance(each, AffineAttr)]
    stated += [each for each in op.shape.attributes.values() if isinstance(each, AffineAttr)]
    found: list[tuple[AffineAttr, Sequence[Value]]] = []
    if not stated or known.kind == VIEW:
        return found
    if known.primitive in (AffineApply, AffineMin, AffineMax):
        found.append((stated[0], op.operands))
    for position in range(len(op.operands)):
        window = window_of(op, position)
        if window is not None:
            found.append((window.map, window.operands))
    for counter in known.counters:
        for bound in (counter.lower, counter.upper):
            found.append((bound.map, [op.operands[at] for at in bound.operands]))
    for edge in function.graph.node_of(op).outgoing:
        condition = edge.condition
        if edge.op is op and isinstance(condition, InSet) and condition.inside:
            found.append((condition.set, [op.operands[at] for at in condition.operands]))
    return found


def _divisors_in(expression: AffineExpr) -> list[AffineExpr]:
    parts, found = [expression], []
    for part in parts:
        parts += part.sides
        if part.kind in ("floordiv", "ceildiv", "mod"):
            divisor = part.sides[1]
            found += [] if divisor.kind == NUMBER and divisor.value > 0 else [divisor]
    return found
