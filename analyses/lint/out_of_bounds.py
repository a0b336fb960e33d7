"""An access lies outside its memref, its tensor or its object."""

from __future__ import annotations

from collections.abc import Iterator

from dfa.analyses.lint.assurance import is_in_bounds
from dfa.analyses.lint.evidence import Question, evidence
from dfa.analyses.lint.program import Function
from dfa.analyses.lint.spans import Reach, Span, is_access
from dfa.analyses.relations import not_all
from dfa.ir import Diagnostic, Operation


def out_of_bounds(function: Function) -> Iterator[Diagnostic]:
    for op in function.ops:
        if not is_access(op):
            continue
        reach = Reach(function, op)
        finding = next(_findings(function, op, reach), None)
        if finding is not None:
            yield finding
        elif function.program.unproved and not is_in_bounds(function, op, reach):
            yield Diagnostic("warning", op, "this access is not proved to be in bounds")


def _findings(function: Function, op: Operation, reach: Reach) -> Iterator[Diagnostic]:
    for span in reach.spans:
        ends = [("past the end", span.last < span.size), ("before the start", span.first >= 0)]
        for side, inside in ends if span.certain else []:
            # A size and an index that are both negative would be outside at either end.
            safe = (
                [inside] if span.dimension < 0 else [inside, span.first >= 0, span.last < span.size]
            )
            subject = span.first if side == "before the start" else span.last
            fault = not_all([inside]) + span.when
            question = Question(op, fault, [*safe, *span.when], [subject], [span.size])
            question.remainders = True
            path = evidence(function, question)
            if path is not None:
                yield Diagnostic("error", op, f"this access is {side} of {_name(span)}", path)


def _name(span: Span) -> str:
    name, size = span.array.name or "its object", span.size
    if span.dimension < 0:
        return name + ("" if size.terms else f", which has {size.constant} bytes")
    place = f"dimension {span.dimension} of {name}"
    return place + ("" if size.terms else f", whose size is {size.constant}")
