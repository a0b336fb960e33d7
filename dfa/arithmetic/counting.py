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
"""A function that gives an operand's linear form. The flag asks for its unsigned value."""


class Span:
    """The bounds and the step of a loop's `Counter`, as linear forms.

    The induction `variable` starts at the maximum of `lower`, and rises by `step` while it is below
    all of `upper`. Up to `limit`, its bit patterns rise as ordinary numbers do.
    """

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
        """Returns the constraints that hold for the induction variable inside the body."""
        return [variable >= low for low in self.lower] + [variable < high for high in self.upper]

    def entered(self) -> list[LinearConstraint]:
        """Returns constraints that all hold if the body runs.

        Only the first few bounds are used.
        """
        return [low < high for low in self.lower[:_MOST] for high in self.upper[:_MOST]]

    def skipped(self) -> list[LinearConstraint] | None:
        """Returns constraints of which one holds if the body never runs, or None if too many."""
        if max(len(self.lower), len(self.upper)) > _MOST:
            return None
        return [low >= high for low in self.lower for high in self.upper]

    def start(self) -> tuple[int, int]:
        """Returns the least and the greatest possible initial value."""
        ends = [form.bounds() for form in self.lower]
        return max([low for low, _ in ends]), max([high for _, high in ends])

    def end(self) -> tuple[int, int]:
        """Returns the least and the greatest possible exclusive upper bound."""
        ends = [form.bounds() for form in self.upper]
        return min([low for low, _ in ends]), min([high for _, high in ends])

    def trips(self) -> int | None:
        """Returns the trip count if the forms determine it, and otherwise None."""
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
        """Returns whether the ranges of the forms allow the condition `Trips(least)` to hold."""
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
    """Returns whether a counter is an integer with two bounds and a step, all of its width."""
    width = integer_width(loop.regions[0].entry.arguments[counter.argument].type)
    for bound in (counter.lower, counter.upper, counter.step):
        widths = [integer_width(loop.operands[at].type) for at in bound.operands]
        if not bound.map.expressions or any(each != width for each in widths):
            return False
    return width > 0


def constant_reader(op: Operation, constant: Callable[[Value], object]) -> Reader:
    """Returns a `Reader` that gives a number for each operand that `constant` knows.

    Any other operand becomes a variable, numbered by its position in the op.
    """

    def read(value: Value, unsigned: bool) -> Linear:
        bits, width = constant(value), integer_width(value.type) or INDEX_WIDTH
        if isinstance(bits, int):
            return number(bits if unsigned else signed(bits, width))
        least = 0 if unsigned else -(1 << width - 1)
        return variable(op.operands.index(value), least, least + (1 << width) - 1)

    return read


def may_hold(constraints: list[LinearConstraint], all_of_them: bool) -> bool:
    """Returns whether, going by the ranges of the forms, all the constraints may hold.

    If `all_of_them` is false, it returns whether one of them may fail instead.
    """
    sides = [(form.bounds(), equal) for form, equal in constraints]
    if all_of_them:
        return all(high >= 0 and (low <= 0 or not equal) for (low, high), equal in sides)
    return any(low < 0 or (equal and high > 0) for (low, high), equal in sides)


def set_constraints(op: Operation, condition: InSet, read: Reader) -> list[LinearConstraint]:
    """Returns the constraints on an op's operands if they are inside the condition's set."""
    forms = flatten(condition.set, [read(op.operands[at], False) for at in condition.operands])
    return list(zip(forms, condition.set.equalities, strict=True))
