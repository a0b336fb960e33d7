"""An integer is divided by zero."""

from __future__ import annotations

from collections.abc import Iterator

from dfa.analyses.lint.evidence import Question, evidence
from dfa.analyses.lint.program import Function
from dfa.analyses.lint.protocol import Notes
from dfa.analyses.relations import not_all
from dfa.interfaces import behavior, constant_of
from dfa.ir import Diagnostic, ShapedType


def division_by_zero(function: Function) -> Iterator[Diagnostic]:
    for op in function.ops:
        primitive = behavior(op).primitive
        if primitive is None or not primitive.traps:
            continue
        divisor = op.operands[1]
        constant = constant_of(divisor)
        lanes = constant if isinstance(constant, tuple) else (constant,)
        if all(isinstance(each, int) and each for each in lanes) or not function.runs(op):
            continue
        path: Notes | None
        if isinstance(divisor.type, ShapedType):
            interval = getattr(function.ranges.at_use(op, 1), "interval", None)
            path = [] if 0 in lanes or (interval is not None and not interval.umax) else None
            is_safe = interval is not None and interval.umin > 0
        else:
            form = function.prover.form(divisor, op)
            question = Question(op, [form.equals(0)], not_all([form.equals(0)]), [form], [])
            question.any_trips = True
            path = evidence(function, question)
            is_safe = not function.prover.is_possible(question.fault, op)
        if path is not None:
            yield Diagnostic("error", op, "division by zero", path)
        elif function.program.unproved and not is_safe:
            yield Diagnostic("warning", op, "the divisor is not proved to differ from zero")
