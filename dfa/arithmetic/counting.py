"""What a loop's `Counter` and an edge's integer set declare, as linear forms.

This is the one place that reads a counter's bounds. Each client says what form an operand has: a
number if it is constant, a variable with a range, or a symbol of the prover.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from dfa.arithmetic.linear import Linear, LinearConstraint, flatten, number, variable
from dfa.interfaces.conditions import Bound, Counter, InSet
from dfa.interfaces.target import Target
from dfa.ir.affine import DIM, SYMBOL
from dfa.ir.nodes import Operation, Value
from dfa.ir.types import INDEX, INDEX_WIDTH, integer_width, signed

_MOST: Final = 16

Reader = Callable[[Value, bool], Linear]
"""Gives the form of an operand, which is read as unsigned if the flag is set."""


class Span:
    """The `variable` starts at the greatest of `lower`, and rises by `step` while it is below all
    of `upper`. Up to `limit`, its concrete values rise as numbers do."""

    def __init__(self, loop: Operation, counter: Counter, read: Reader) -> None:
        self.variable = loop.regions[0].entry.arguments[counter.argument]
        self.unsigned = counter.unsigned
        self.lower = _results(loop, counter.lower, counter.unsigned, read)
        self.upper = _results(loop, counter.upper, counter.unsigned, read)
        self.step = (_results(loop, counter.step, counter.unsigned, read) or [number(0)])[0]
        type = self.variable.type
        width = Target.of(loop).index_width if type is INDEX else integer_width(type)
        # Past half way, the value of a narrow index jumps, since it is extended by its sign.
        whole = counter.unsigned and width == integer_width(type)
        self.limit = (1 << width if whole else 1 << width >> 1) - 1

    def around(self, variable: Linear) -> list[LinearConstraint]:
        """What holds of the variable in the body."""
        return [variable >= low for low in self.lower] + [variable < high for high in self.upper]

    def entered(self) -> list[LinearConstraint]:
        """These all hold if the body runs. Of bounds with many results, the first few are used."""
        return [low < high for low in self.lower[:_MOST] for high in self.upper[:_MOST]]

    def skipped(self) -> list[LinearConstraint] | None:
        """One of these holds if the body never runs. None if there would be too many."""
        if max(len(self.lower), len(self.upper)) > _MOST:
            return None
        return [low >= high for low in self.lower for high in self.upper]

    def start(self) -> tuple[int, int]:
        """The least and the greatest number that the variable may start at."""
        ends = [form.bounds() for form in self.lower]
        return max([low for low, _ in ends]), max([high for _, high in ends])

    def end(self) -> tuple[int, int]:
        """The least and the greatest number that the variable may have to stay below."""
        ends = [form.bounds() for form in self.upper]
        return min([low for low, _ in ends]), min([high for _, high in ends])

    def trips(self) -> int | None:
        """How many values the variable takes, if the forms fix that."""
        if not self.lower or not self.upper:
            return None
        if self.start()[0] >= self.end()[1] or not may_hold(self.entered(), True):
            return 0
        if any(form.terms for form in [*self.lower, *self.upper, self.step]):
            return None
        if self.step.constant <= 0:
            return None
        first, step = self.start()[0], self.step.constant
        trips = -((first - self.end()[0]) // step)
        # A counter that wraps round on its last step means different things to different lowerings.
        return trips if -self.limit - 1 <= first <= self.limit - trips * step else None

    def may_run(self, least: int) -> bool:
        """Whether the bounds of the forms allow what `Trips(least)` says."""
        start, end, step = self.start(), self.end(), self.step.bounds()
        if not least:
            return start[1] >= end[0]
        wraps = start[1] + (least - 1) * step[1] > self.limit
        return start[0] + (least - 1) * (0 if wraps else max(step[0], 0)) < end[1]


def _results(loop: Operation, bound: Bound, unsigned: bool, read: Reader) -> list[Linear]:
    operands = [read(loop.operands[at], unsigned) for at in bound.operands]
    return operands if _is_identity(bound) else flatten(bound.map, operands)


def _is_identity(bound: Bound) -> bool:
    results = bound.map.expressions
    return len(bound.operands) == len(results) == 1 and results[0].kind in (DIM, SYMBOL)


def is_regular(loop: Operation, counter: Counter) -> bool:
    """Whether a counter is an integer, with both bounds and a step, on operands of its width."""
    width = integer_width(loop.regions[0].entry.arguments[counter.argument].type)
    for bound in (counter.lower, counter.upper, counter.step):
        widths = [integer_width(loop.operands[at].type) for at in bound.operands]
        if not bound.map.expressions or any(each != width for each in widths):
            return False
    return width > 0


def constant_reader(op: Operation, constant: Callable[[Value], object]) -> Reader:
    """Each operand is the number that is known of it, or else the variable with its position."""

    def read(value: Value, unsigned: bool) -> Linear:
        bits, width = constant(value), integer_width(value.type) or INDEX_WIDTH
        if isinstance(bits, int):
            return number(bits if unsigned else signed(bits, width))
        least = 0 if unsigned else -(1 << width - 1)
        return variable(op.operands.index(value), least, least + (1 << width) - 1)

    return read


def may_hold(constraints: list[LinearConstraint], all_of_them: bool) -> bool:
    """Whether the bounds of the forms allow all the constraints to hold, or else one to fail."""
    sides = [(form.bounds(), equal) for form, equal in constraints]
    if all_of_them:
        return all(high >= 0 and (low <= 0 or not equal) for (low, high), equal in sides)
    return any(low < 0 or (equal and high > 0) for (low, high), equal in sides)


def set_constraints(op: Operation, condition: InSet, read: Reader) -> list[LinearConstraint]:
    """What holds of an op's operands if they are inside the set."""
    forms = flatten(condition.set, [read(op.operands[at], False) for at in condition.operands])
    return list(zip(forms, condition.set.equalities, strict=True))
