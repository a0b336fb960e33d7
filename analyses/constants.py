"""Conditional constant propagation (Wegman and Zadeck), across regions and calls."""

from __future__ import annotations

from dfa.arithmetic import (
    filled,
    fold_at,
    fold_declared,
    fold_move,
    neutral_and_absorbing,
    uniform,
)
from dfa.arithmetic.decisions import decide
from dfa.graph import Edge
from dfa.interfaces import (
    And,
    Completes,
    Composes,
    Computes,
    Freeze,
    IsConstant,
    Measures,
    MovesElements,
    Mul,
    Or,
    Select,
    Target,
    behavior,
    constant_attribute,
    constant_of,
    declaration,
)
from dfa.ir import IntegerAttr, Operation, TensorType, Value, integer_width
from dfa.lattices import BOTTOM, TOP, FlatLattice
from dfa.solver import SparseForward, rule


class Constants(SparseForward[object]):
    """Sparse conditional constant propagation.

    A fact is the concrete value that an SSA value always has, unless it is poison or undef. For a
    splat tensor it is the value of one element, so the tensor's sizes need not be known. This
    analysis also finds the edges that are never taken, which other analyses then skip.
    """

    summary = "The values that are always the same, and the code that never runs"
    lattice = FlatLattice[object]()
    reachability = None
    per_element = True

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
        if left is BOTTOM or right is BOTTOM:
            return BOTTOM
        type = op.results[0].type
        width = integer_width(type.element if isinstance(type, TensorType) else type)
        _, absorbing = neutral_and_absorbing(behavior(op).primitive or Mul, width)
        if width and (left == absorbing or right == absorbing):
            return absorbing
        return None if left is TOP or right is TOP else _folded(op, (left, right))

    @rule(Select, lifted=False)
    def select(self, op: Operation, condition: object, chosen: object, other: object) -> object:
        if isinstance(condition, int):
            return chosen if condition else other
        operands = (condition, chosen, other)
        if condition is BOTTOM or (isinstance(condition, tuple) and _is_waiting(op, operands)):
            return BOTTOM
        either = self.lattice.join(chosen, other)
        if either is TOP and isinstance(condition, tuple) and behavior(op).on_tensors:
            plain = _is_plain(chosen) and _is_plain(other)
            return _folded(op, operands) if plain else None
        return either

    @rule(Completes, Composes)
    def complete(self, op: Operation, *operands: object) -> object:
        return fold_declared(op, operands)

    @rule(MovesElements, lifted=False)
    def move(self, op: Operation, *operands: object) -> object:
        """Where this gives nothing, the facts of the sources are joined."""
        return BOTTOM if _is_waiting(op, operands) else fold_move(op, operands)

    def moved(self, fact: object, source: Value, target: Value) -> object:
        bits = uniform(fact, source.type)
        whole = None if bits is None else filled(bits, target.type)
        return fact if fact is BOTTOM else TOP if whole is None else whole

    @rule(Measures, lifted=False)
    def measure(self, op: Operation, *operands: object) -> object:
        declared = declaration(op, Measures)
        assert declared is not None
        if _is_waiting(op, operands[1:]):
            return BOTTOM
        return Target.of(op).wrapped(declared.size(op.shape, operands), op.results[0].type)

    @rule(Freeze)
    def freeze(self, op: Operation, operand: object) -> object:
        """The operand may be poison whatever its fact says, and then the result is anything."""
        return None

    def feasible(self, edge: Edge) -> bool:
        return decide(edge.condition, edge.op, self.fact) is not False

    def present(self, fact: object, value: Value) -> object:
        """Shows an integer as MLIR prints it, and a float, vector or tensor as its literal."""
        type = value.type
        if isinstance(type, TensorType):
            type = TensorType.get(type.shape if isinstance(fact, tuple) else (), type.element)
        attribute = constant_attribute(fact, type)
        if isinstance(attribute, IntegerAttr):
            return attribute.value
        return fact if attribute is None else str(attribute).rpartition(" : ")[0]

    def element_facts(self, fact: object) -> tuple[object, ...] | None:
        """Returns a fact for each element of a constant that is not a splat."""
        return fact if isinstance(fact, tuple) else None

    def holds(self, fact: object, value: object) -> bool:
        return fact is TOP or fact == value


def _is_plain(value: object) -> bool:
    """Whether it is a bit pattern, or is made of them."""
    if isinstance(value, tuple):
        return all(_is_plain(member) for member in value)
    return isinstance(value, int)


def _is_waiting(op: Operation, facts: tuple[object, ...]) -> bool:
    """Whether one of the op's last operands is not computed yet. The fact of a tensor that may be
    empty does not tell: bottom holds of all its elements."""
    types = op.shape.operand_types[len(op.operands) - len(facts) :]
    return any(fact is BOTTOM and getattr(types[at], "count", 1) for at, fact in enumerate(facts))


def _folded(op: Operation, operands: tuple[object, ...]) -> object:
    result = fold_at(op, operands)
    if not _is_plain(result):
        return None
    return list(result) if len(op.results) > 1 and isinstance(result, tuple) else result
