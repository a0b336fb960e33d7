"""An access lies outside its memref, its tensor or its object."""

from __future__ import annotations

from collections.abc import Iterator

from dfa.analyses.relations import not_all
from dfa.analyses.safety import (
    AnalyzedFunction,
    Bounds,
    Query,
    SubscriptRange,
    find_witness,
    is_in_bounds,
    may_overrun,
)
from dfa.ir import Diagnostic, Operation


def out_of_bounds(function: AnalyzedFunction) -> Iterator[Diagnostic]:
    for op in [each for each in function.ops if may_overrun(each)]:
        bounds = Bounds(function, op)
        finding = next(_findings(function, op, bounds), None)
        if finding is not None:
            yield finding
        elif function.program.unproved and not is_in_bounds(function, op, bounds):
            yield Diagnostic("warning", op, "this access is not proved to be in bounds")


def _findings(function: AnalyzedFunction, op: Operation, bounds: Bounds) -> Iterator[Diagnostic]:
    for span in [each for each in bounds.spans if each.certain]:
        below_end, above_start = span.last < span.size, span.first >= 0
        for side, index, inside in [
            ("past the end", span.last, below_end),
            ("before the start", span.first, above_start),
        ]:
            # A size and an index that are both negative would be outside at either end.
            safe = [inside] if span.dimension < 0 else [inside, above_start, below_end]
            fault = not_all([inside]) + span.when
            query = Query(op, fault, [*safe, *span.when], [index], [span.size], remainders=True)
            path = find_witness(function, query)
            if path is not None:
                yield Diagnostic("error", op, f"this access is {side} of {_name(span)}", path)


def _name(span: SubscriptRange) -> str:
    name, size = span.array.name or "its object", span.size
    if span.dimension < 0:
        return name + ("" if size.terms else f", which has {size.constant} bytes")
    place = f"dimension {span.dimension} of {name}"
    return place + ("" if size.terms else f", whose size is {size.constant}")
