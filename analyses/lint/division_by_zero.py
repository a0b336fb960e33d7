"""An integer is divided by zero."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Final

from dfa.analyses.relations import not_all
from dfa.analyses.safety import AnalyzedFunction, Query, divisors_of, find_witness
from dfa.interfaces import behavior, constant_of
from dfa.ir import Diagnostic, Operation, ShapedType

_ERROR: Final = "division by zero"
_UNPROVED: Final = "the divisor is not proved to differ from zero"


def division_by_zero(function: AnalyzedFunction) -> Iterator[Diagnostic]:
    for op in function.ops:
        for divisor in divisors_of(function, op):
            is_zero = divisor.form.equals(0)
            safe = not_all([is_zero])
            query = Query(op, [is_zero], safe, [divisor.form], [], any_trips=True, sign_tests=False)
            path = find_witness(function, query)
            if path is not None:
                yield Diagnostic("error", op, _ERROR, path)
            elif function.program.unproved and function.may_hold(divisor.undefined, op):
                yield Diagnostic("warning", op, _UNPROVED)
        primitive = behavior(op).primitive
        if primitive and primitive.traps and isinstance(op.operands[1].type, ShapedType):
            yield from _in_lanes(function, op) if function.runs(op) else ()


def _in_lanes(function: AnalyzedFunction, op: Operation) -> Iterator[Diagnostic]:
    """The prover knows nothing of vectors and tensors, so constants and ranges must do."""
    constant = constant_of(op.operands[1])
    lanes = constant if isinstance(constant, tuple) else (constant,)
    if all(isinstance(each, int) and each for each in lanes):
        return
    interval = getattr(function.ranges.at_use(op, 1), "interval", None)
    if 0 in lanes or (interval is not None and not interval.umax):
        yield Diagnostic("error", op, _ERROR)
    elif function.program.unproved and (interval is None or not interval.umin):
        yield Diagnostic("warning", op, _UNPROVED)
