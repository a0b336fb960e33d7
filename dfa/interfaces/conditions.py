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
    """What holds when an edge is taken: an `Equals`, a `Differs`, an `InSet` or a `Trips`.

    A condition refers to the op's operands by position. An op declares a guard such as
    `If("cond")`, which gives the condition for each shape.
    """


class Equals(Condition):
    """The operand at the position `operand` has the bit pattern `constant`. A boolean is 0 or 1."""

    def __init__(self, operand: int, constant: int) -> None:
        self.operand = operand
        self.constant = constant


class Differs(Condition):
    """The operand at the position `operand` has none of the bit patterns in `constants`."""

    def __init__(self, operand: int, constants: frozenset[int]) -> None:
        self.operand = operand
        self.constants = constants


class InSet(Condition):
    """The operands at these positions are in the integer set, or outside it if not `inside`."""

    def __init__(self, set: IntegerSet, operands: range, inside: bool) -> None:
        self.set = set
        self.operands = operands
        self.inside = inside


class Trips(Condition):
    """The loop runs at least `least` iterations. A `least` of 0 means that it runs none.

    On an edge from a terminator, the loop's `Counter` refers to the operands of the enclosing op.
    """

    def __init__(self, least: int) -> None:
        self.least = least


class Bound:
    """A loop bound or step: the results of an affine `map` applied to operands of the loop op.

    `operands` has their positions in the op. Without a map, the bound is that one operand itself.
    """

    def __init__(self, operands: Sequence[int], map: AffineMap | None = None) -> None:
        self.operands: list[int] = list(operands)
        self.map: AffineMap = map or AffineMap.identity(1)


class Counter:
    """A loop's induction variable, which is entry argument `argument` of the op's first region.

    It starts at the maximum of the results of `lower`. It rises by `step`, which is positive, for
    as long as it is below every result of `upper`. The comparisons are signed unless `unsigned` is
    set. `behavior(op).counters` lists a loop's counters.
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
    """Declares a counted loop, which always terminates. `counters(shape)` lists its `Counter`s.

    The loop passes can change bounds that are plain operands. If the bounds are affine maps and the
    step is a constant, give `assign(op, lower, upper, step)` so that they can change those.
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
        """Declares a loop like `scf.for`, whose bounds and steps are in these operand groups.

        The induction variables are the first arguments of the region.
        """

        def counters(shape: Shape) -> list[Counter]:
            groups = [shape.positions(name) for name in (lower, upper, step)]
            bounds = [[Bound([at]) for at in group] for group in groups]
            return [Counter(at, *each) for at, each in enumerate(zip(*bounds, strict=True))]

        return Counts(counters)


Guard = Callable[[Shape, int], Condition]
"""Gives the condition of an edge, from the shape and the edge's index in a variadic group."""


def If(operand: str) -> Guard:
    """A guard for `when`: the edge is taken if the boolean `operand` is true."""
    return lambda shape, _: Equals(shape.positions(operand)[0], 1)


def Unless(operand: str) -> Guard:
    """A guard for `when`: the edge is taken if the boolean `operand` is false."""
    return lambda shape, _: Equals(shape.positions(operand)[0], 0)


def Case(operand: str, values: str) -> Guard:
    """A guard for `when`: the n-th edge is taken if `operand` is element n of the property
    `values`.
    """

    def condition(shape: Shape, index: int) -> Condition:
        at, cases = shape.positions(operand)[0], case_values(shape, values)
        return Equals(at, cases[index] % (1 << integer_width(shape.operand_types[at])))

    return condition


def Default(operand: str, values: str) -> Guard:
    """A guard for `when`: the edge is taken if `operand` is no element of the property `values`."""

    def condition(shape: Shape, _: int) -> Condition:
        at = shape.positions(operand)[0]
        modulus = 1 << integer_width(shape.operand_types[at])
        return Differs(at, frozenset([case % modulus for case in case_values(shape, values)]))

    return condition


def Inside(set: str, operands: str, inside: bool = True) -> Guard:
    """A guard for `when`: the edge is taken if `operands` lie in the integer set in property `set`.

    With `inside=False`, it is taken if they do not.
    """
    return lambda shape, _: InSet(shape.expect(set, IntegerSet), shape.positions(operands), inside)


def AtLeast(trips: int) -> Guard:
    """A guard for `when`: the edge is taken only if the loop has at least `trips` iterations."""
    return lambda _shape, _index: Trips(trips)


def NoTrips() -> Guard:
    """A guard for `when`: the edge is taken only if the loop has no iterations."""
    return AtLeast(0)


def case_values(shape: Shape, name: str) -> Sequence[int]:
    """Returns the case values in the dense property `name`, with a splat expanded."""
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
