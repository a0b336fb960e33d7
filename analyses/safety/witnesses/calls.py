"""What the search for a witness learns from a function's callers and callees."""

from __future__ import annotations

from typing import Final

from dfa.analyses.relations import Formula, forms_in, roots_of
from dfa.analyses.relations.symbols import SIZE, VALUE
from dfa.analyses.safety.call_mapping import CallMapping
from dfa.analyses.safety.program import DEEPEST_CALL, AnalyzedFunction
from dfa.arithmetic.linear import Linear
from dfa.interfaces import behavior
from dfa.ir import Operation, ShapedType

MOST_CALLS: Final = 1000
"""At how many calls one question is asked."""


def some_call_allows(function: AnalyzedFunction, op: Operation, formula: Formula) -> bool:
    """False if a function has calls, and each chain of them rules out a formula at an op."""
    pending = [(function, op, formula, 0)]
    for place, at, wanted, depth in pending:
        if not place.callers or depth == DEEPEST_CALL or len(pending) > MOST_CALLS:
            return True
        known = wanted + known_at(place, at, forms_in(wanted))
        for call, caller in place.callers:
            mapping = CallMapping(place, caller, call)
            restated = mapping.formula(known) + mapping.bounds
            if caller.may_hold(restated, call):
                if not caller.is_closed:
                    return True
                pending.append((caller, call, restated, depth + 1))
    return False


def known_at(function: AnalyzedFunction, op: Operation, forms: list[Linear]) -> Formula:
    """What holds at an op of some forms, and of the arguments, which a call may contradict."""
    prover, entry = function.prover, function.graph.entries[0]
    width = prover.theory(entry).paths.width
    return prover.known(forms + [prover.form(each) for each in entry.inputs if width(each)], op)


def known_of_results(function: AnalyzedFunction, forms: list[Linear]) -> Formula:
    """What the callees say of the results of calls, and of their sizes."""
    found: Formula = []
    for symbol in roots_of(forms):
        value = symbol.value if symbol.role in (VALUE, SIZE) else None
        call = None if value is None else value.op
        callee = None if call is None else function.program.callee(call)
        exits = [] if callee is None else [n.last for n in callee.exits]
        if value is None or call is None or callee is None or len(exits) != 1:
            continue
        [end] = exits
        if end is not None and behavior(end).returns and callee.runs(end):
            result, prover = end.operands[value.index], callee.prover
            sized = isinstance(result.type, ShapedType)
            form = prover.size(result, symbol.amount, end) if sized else prover.form(result, end)
            mapping = CallMapping(callee, function, call)
            found += mapping.formula(known_at(callee, end, [form]))
            found += [symbol.form.equals(mapping.form(form)), *mapping.bounds]
    return found
