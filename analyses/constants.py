"""Conditional constant propagation (Wegman and Zadeck), across regions and calls."""

from __future__ import annotations

from dfa.analyses.decisions import decide
from dfa.arithmetic import fold_at
from dfa.graph import Edge
from dfa.interfaces import (
    And,
    Computes,
    Freeze,
    IsConstant,
    Mul,
    Or,
    Select,
    behavior,
    constant_attribute,
    constant_of,
)
from dfa.ir import IntegerAttr, Operation, Value, integer_width
from dfa.lattices import TOP, FlatLattice
from dfa.solver import SparseForward, rule


class Constants(SparseForward[object]):
    """A fact is the concrete value that a value always has, unless it is poison or undef.

    Which edges can be taken is solved together with it, and other analyses skip the rest.
    """

    summary = "The values that are always the same, and the code that never runs"
    lattice = FlatLattice[object]()
    reachability = None

    @rule(IsConstant)
    def constant(self, op: Operation) -> object:
        value = constant_of(op.results[0])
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
    result = fold_at(op, operands)
    if not _is_plain(result):
        return None
    return list(result) if len(op.results) > 1 and isinstance(result, tuple) else result
