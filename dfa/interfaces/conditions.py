"""Edge conditions: what is known of an op's operands when it takes one of its edges.

An op declares a `Guard`, such as `If("condition")`. For each shape that becomes a `Condition`,
which refers to operands by position, so it stays true when they are replaced.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from dfa.errors import VerifyError
from dfa.ir.affine import AffineMap, IntegerSet
from dfa.ir.attributes import DenseArrayAttr, DenseAttr
from dfa.ir.nodes import Operation, Value
from dfa.ir.shape import Shape
from dfa.ir.types import ShapedType, integer_width


class Condition:
    """The base of the four kinds below."""


class Equals(Condition):
    """The operand has this bit pattern. A boolean is 0 or 1."""

    def __init__(self, operand: int, constant: int) -> None:
        self.operand = operand
        self.constant = constant


class Differs(Condition):
    """The operand has none of these bit patterns."""

    def __init__(self, operand: int, constants: frozenset[int]) -> None:
        self.operand = operand
        self.constants = constants


class InSet(Condition):
    """The operands are a point of the set, or are not if `inside` is false."""

    def __init__(self, set: IntegerSet, operands: range, inside: bool) -> None:
        self.set = set
        self.operands = operands
        self.inside = inside


class Trips(Condition):
    """The op's `Counter` runs at least `least` times, or never if `least` is 0.

    On an edge from a terminator, the counter's operands are those of the op around it.
    """

    def __init__(self, least: int) -> None:
        self.least = least


class Bound:
    """The results of an affine map over some operands. Without a map, the one operand itself."""

    def __init__(self, operands: Sequence[int], map: AffineMap | None = None) -> None:
        self.operands = list(operands)
        self.map = map or AffineMap.identity(1)


class Counter:
    """An induction variable: entry argument `argument` of the op's first region.

    It starts at the greatest result of `lower`, and rises by the positive `step` while it is below
    every result of `upper`. The comparisons are signed unless `unsigned`.
    """

    def __init__(
        self, argument: int, lower: Bound, upper: Bound, step: Bound, unsigned: bool = False
    ) -> None:
        self.argument = argument
        self.lower = lower
        self.upper = upper
        self.step = step
        self.unsigned = unsigned


Applied = tuple[AffineMap, list[Value]]
"""A map and its operands."""


class Counts:
    """Declares a loop's induction variables: `counters(shape)` lists them. Such a loop ends.

    The loop passes change bounds that are plain operands themselves. A loop whose bounds are affine
    maps, and whose step is a constant, lets them do so with `assign(op, lower, upper, step)`.
    """

    def __init__(
        self,
        counters: Callable[[Shape], list[Counter]],
        assign: Callable[[Operation, Applied, Applied, int], None] | None = None,
    ) -> None:
        self.counters = counters
        self.assign = assign

    @staticmethod
    def between(lower: str, upper: str, step: str) -> Counts:
        """For the usual loop, whose leading arguments count between these operand groups."""

        def counters(shape: Shape) -> list[Counter]:
            groups = [shape.positions(name) for name in (lower, upper, step)]
            bounds = [[Bound([at]) for at in group] for group in groups]
            return [Counter(at, *each) for at, each in enumerate(zip(*bounds, strict=True))]

        return Counts(counters)


Guard = Callable[[Shape, int], Condition]
"""Gives the condition of an edge, from the shape and the edge's index in a variadic group."""


def If(operand: str) -> Guard:
    return lambda shape, _: Equals(shape.positions(operand)[0], 1)


def Unless(operand: str) -> Guard:
    return lambda shape, _: Equals(shape.positions(operand)[0], 0)


def Case(operand: str, values: str) -> Guard:
    """The operand equals the edge's own element of the property `values`."""

    def condition(shape: Shape, index: int) -> Condition:
        at, cases = shape.positions(operand)[0], case_values(shape, values)
        return Equals(at, cases[index] % (1 << integer_width(shape.operand_types[at])))

    return condition


def Default(operand: str, values: str) -> Guard:
    """The operand equals no element of the property `values`."""

    def condition(shape: Shape, _: int) -> Condition:
        at = shape.positions(operand)[0]
        modulus = 1 << integer_width(shape.operand_types[at])
        return Differs(at, frozenset([case % modulus for case in case_values(shape, values)]))

    return condition


def Inside(set: str, operands: str, inside: bool = True) -> Guard:
    """The operands are in the integer set of the property `set`, or are not if not `inside`."""
    return lambda shape, _: InSet(shape.expect(set, IntegerSet), shape.positions(operands), inside)


def AtLeast(trips: int) -> Guard:
    return lambda _shape, _index: Trips(trips)


def NoTrips() -> Guard:
    return AtLeast(0)


def case_values(shape: Shape, name: str) -> Sequence[int]:
    """The integers of a dense property, with a splat written out."""
    cases = shape.attr(name)
    if cases is None:
        return ()
    if isinstance(cases, DenseArrayAttr):
        return cases.values
    if isinstance(cases, DenseAttr) and isinstance(cases.type, ShapedType):
        values = cases.values()
        if values is not None and (cases.type.count or 0) <= shape.successors:
            return values * (cases.type.count or 0) if len(values) == 1 else values
    raise VerifyError(f"needs '{name}' to list one integer for each case")
