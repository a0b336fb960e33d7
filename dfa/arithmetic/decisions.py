"""Deciding edge conditions and trip counts from the operands that are constant."""

from __future__ import annotations

from collections.abc import Callable

from dfa.interfaces.conditions import Condition, Counter, Differs, Equals, InSet, Trips
from dfa.interfaces.resolved import behavior
from dfa.ir.nodes import Operation, Value

Lookup = Callable[[Value], object]
"""A function that gives the concrete value of an SSA value, if that is known."""


def decide(condition: Condition | None, op: Operation, constant: Lookup) -> bool | None:
    """Returns whether the condition of an op's edge holds, or None if that is not known."""
    if isinstance(condition, Equals):
        value = constant(op.operands[condition.operand])
        return value == condition.constant if isinstance(value, int) else None
    if isinstance(condition, Differs):
        value = constant(op.operands[condition.operand])
        return value not in condition.constants if isinstance(value, int) else None
    if isinstance(condition, InSet):
        # Linear forms are not on the start-up path.
        from dfa.arithmetic.counting import constant_reader, may_hold, set_constraints

        if all(isinstance(constant(op.operands[at]), int) for at in condition.operands):
            constraints = set_constraints(op, condition, constant_reader(op, constant))
            if not any(form.terms for form, _ in constraints):
                return may_hold(constraints, condition.inside)
    if isinstance(condition, Trips):
        loop = op if op.regions else op.parent_op
        counters = [] if loop is None else behavior(loop).counters
        trips = (
            trip_count(loop, counters[0], constant)
            if loop is not None and len(counters) == 1
            else None
        )
        if trips is not None:
            return trips >= condition.least if condition.least else trips == 0
    return None


def trip_count(loop: Operation, counter: Counter, constant: Lookup) -> int | None:
    """Returns how many values a loop's counter takes, or None if the constants leave it open."""
    from dfa.arithmetic.counting import Span, constant_reader

    return Span(loop, counter, constant_reader(loop, constant)).trips()
