"""Conditional constant propagation (Wegman and Zadeck), across regions and calls."""

from __future__ import annotations

from collections.abc import Callable

from mypy_extensions import mypyc_attr

from dfa.arithmetic import fold
from dfa.graph import Edge
from dfa.interfaces import (
    And,
    Computes,
    Condition,
    Counter,
    Differs,
    Equals,
    Freeze,
    InSet,
    IsConstant,
    Mul,
    Or,
    Select,
    Trips,
    behavior,
    constant_attribute,
)
from dfa.ir import AffineMap, IntegerAttr, IntegerSet, Operation, Value, integer_width, signed
from dfa.lattices import TOP, FlatLattice
from dfa.solver import SparseForward, rule


@mypyc_attr(native_class=False, allow_interpreted_subclasses=True)
class Constants(SparseForward[object]):
    """A fact is the concrete value that a value always has, unless it is poison or undef.

    Which edges can be taken is solved together with it, and other analyses skip the rest.
    """

    summary = "The values that are always the same, and the code that never runs"
    lattice = FlatLattice[object]()
    reachability = None

    @rule(IsConstant)
    def constant(self, op: Operation) -> object:
        value = behavior(op).constant
        return value if _is_plain(value) else None

    @rule(Computes)
    def compute(self, op: Operation, *operands: object) -> object:
        return _folded(op, operands)

    @rule(And, Mul, Or, lifted=False)
    def absorb(self, op: Operation, left: object, right: object) -> object:
        if left is TOP and right is TOP:
            return None
        width = integer_width(op.results[0].type)
        absorbing = (1 << width) - 1 if behavior(op).primitive is Or else 0
        if width and (left == absorbing or right == absorbing):
            return absorbing
        return None if left is TOP or right is TOP else _folded(op, (left, right))

    @rule(Select, lifted=False)
    def select(self, op: Operation, condition: object, chosen: object, other: object) -> object:
        if isinstance(condition, int):
            return chosen if condition else other
        return self.lattice.join(chosen, other)

    @rule(Freeze)
    def freeze(self, op: Operation, operand: object) -> object:
        """The operand may be poison whatever its fact says, and then the result is anything."""
        return None

    def feasible(self, edge: Edge) -> bool:
        return decide(edge.condition, edge.op, self.fact) is not False

    def present(self, fact: object, value: Value) -> object:
        """An integer as it is written, and a float or a vector as its literal."""
        attribute = constant_attribute(fact, value.type)
        if isinstance(attribute, IntegerAttr):
            return attribute.value
        return fact if attribute is None else str(attribute).rpartition(" : ")[0]

    def holds(self, fact: object, value: object) -> bool:
        return fact is TOP or fact == value


def _is_plain(value: object) -> bool:
    """Whether it is a bit pattern, or is made of them."""
    if isinstance(value, tuple):
        return all(_is_plain(member) for member in value)
    return isinstance(value, int)


def _folded(op: Operation, operands: tuple[object, ...]) -> object:
    result = fold(op.shape, operands)
    if not _is_plain(result):
        return None
    return list(result) if len(op.results) > 1 and isinstance(result, tuple) else result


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
    width = integer_width(loop.regions[0].entry.arguments[counter.argument].type)
    fits = max(lower) + trips * step[0] < 1 << (width if counter.unsigned else width - 1)
    return trips if fits else None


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
