"""Deciding edge conditions and trip counts from the operands that are known."""

from __future__ import annotations

from collections.abc import Callable

from dfa.interfaces import (
    Condition,
    Counter,
    Differs,
    Equals,
    InSet,
    Target,
    Trips,
    behavior,
)
from dfa.ir import INDEX, AffineMap, IntegerSet, Operation, Value, integer_width, signed

Lookup = Callable[[Value], object]


def decide(condition: Condition | None, op: Operation, constant: Lookup) -> bool | None:
    """Whether a condition on an op's edge holds, given the known values. None if that is open."""
    if isinstance(condition, Equals):
        value = constant(op.operands[condition.operand])
        return value == condition.constant if isinstance(value, int) else None
    if isinstance(condition, Differs):
        value = constant(op.operands[condition.operand])
        return value not in condition.constants if isinstance(value, int) else None
    if isinstance(condition, InSet):
        sides = _evaluate(condition.set, [op.operands[at] for at in condition.operands], constant)
        if sides is None:
            return None
        pairs = zip(sides, condition.set.equalities, strict=True)
        return all(side == 0 if equal else side >= 0 for side, equal in pairs) == condition.inside
    if isinstance(condition, Trips):
        loop = op if op.regions else op.parent_op
        trips = None if loop is None else trip_count(loop, constant)
        if trips is not None:
            return trips >= condition.least if condition.least else trips == 0
    return None


def trip_count(loop: Operation, constant: Lookup) -> int | None:
    """How often a loop with one counter runs its body, if that is known."""
    counters = behavior(loop).counters
    return counter_trips(loop, counters[0], constant) if len(counters) == 1 else None


def counter_trips(loop: Operation, counter: Counter, constant: Lookup) -> int | None:
    """How many values one of a loop's counters takes, if that is known."""
    operands = [[loop.operands[at] for at in b.operands] for b in (counter.lower, counter.upper)]
    if operands[0] == operands[1] and counter.lower.map is counter.upper.map:
        return 0
    lower = _evaluate(counter.lower.map, operands[0], constant, counter.unsigned)
    upper = _evaluate(counter.upper.map, operands[1], constant, counter.unsigned)
    if not lower or not upper:
        return None
    if max(lower) >= min(upper):
        return 0
    strides = [loop.operands[at] for at in counter.step.operands]
    step = _evaluate(counter.step.map, strides, constant, counter.unsigned)
    if not step or step[0] <= 0:
        return None
    trips = -((max(lower) - min(upper)) // step[0])
    # A counter that wraps round on its last step means different things to different lowerings.
    fits = max(lower) + trips * step[0] <= counter_limit(loop, counter)
    return trips if fits else None


def counter_limit(loop: Operation, counter: Counter) -> int:
    """The greatest value up to which a counter's concrete values rise as numbers do."""
    type = loop.regions[0].entry.arguments[counter.argument].type
    width = Target.of(loop).index_width if type is INDEX else integer_width(type)
    # Past half way, the concrete value of a narrow index jumps, since it is extended by its sign.
    whole = counter.unsigned and width == integer_width(type)
    return (1 << width if whole else 1 << width >> 1) - 1


def _evaluate(
    affine: AffineMap | IntegerSet, operands: list[Value], constant: Lookup, unsigned: bool = False
) -> list[int] | None:
    numbers = []
    for operand in operands:
        value = constant(operand)
        if not isinstance(value, int):
            return None
        numbers.append(value if unsigned else signed(value, integer_width(operand.type)))
    try:
        results = affine.evaluate(numbers)
    except ZeroDivisionError:
        return None
    wraps = not unsigned and any(result.bit_length() > 63 for result in results)
    return None if wraps and results != numbers else results
