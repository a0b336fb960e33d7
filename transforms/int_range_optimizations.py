"""Rewrites that follow from the range and the known bits of each value, as they stand at each use,
and from the relations between values.

A fact holds unless its value is poison, and any value may take the place of poison. Branches on
the constants that this leaves behind are for `--canonicalize` to remove.
"""

from __future__ import annotations

from typing import Final

from dfa.analyses.integers import RangesAndBits
from dfa.analyses.relations import Prover
from dfa.arithmetic.bounded_bits import BoundedBits, compute_bounded
from dfa.arithmetic.intervals import Interval, compare
from dfa.errors import UsageError
from dfa.graph import NEGATED, ConstantPool, FlowGraph, Node, is_constant, is_in_order
from dfa.interfaces import (
    Abs,
    Add,
    And,
    CastS,
    CastU,
    Compare,
    ExtS,
    ExtU,
    MaxS,
    MaxU,
    MinS,
    MinU,
    Or,
    Primitive,
    RemS,
    RemU,
    Select,
    Shl,
    ShrS,
    ShrU,
    Sub,
    Trunc,
    Xor,
    behavior,
    constant_for,
    constant_shape,
    index_widths,
)
from dfa.ir import (
    INDEX,
    INDEX_WIDTH,
    Operation,
    Rewriter,
    Shape,
    TensorType,
    Type,
    Value,
    integer_width,
)
from dfa.passes import PassContext, module_pass
from dfa.solver import SparseFacts

_PREFERS_LEFT: Final = {MinS: "sle", MinU: "ule", MaxS: "sge", MaxU: "uge", RemU: "ult"}
_SIGNED_CASTS: Final = (ExtS, CastS)
_UNSIGNED_CASTS: Final = (ExtU, CastU)


@module_pass(
    "int-range-optimizations",
    "Simplify integer ops by ranges, known bits and relations",
    {"relations": "true"},
)
def int_range_optimizations(root: Operation, context: PassContext) -> None:
    asks = context.options.get("relations", "true")
    if asks not in ("true", "false"):
        raise UsageError(f"the option 'relations' is true or false, not '{asks}'")
    facts = context.analyses.get(RangesAndBits, root)
    simplify_by_ranges(facts, context.rewriter, 0 if asks == "true" else None)


def simplify_by_ranges(facts: SparseFacts[object], rewriter: Rewriter, effort: int | None) -> None:
    """`effort` is that of the `Prover`. With None it is not asked."""
    plan = _Plan(facts)
    for graph in facts.graphs:
        prover = None if effort is None else Prover(graph, facts, effort=effort)
        for node in graph.nodes if is_in_order(graph.scope) else []:
            if facts.reachable(node):
                plan.study(node, prover)
    plan.apply(rewriter)


def _asked_in_vain(graph: FlowGraph) -> set[Operation]:
    """It lasts as long as the graph, so an unchanged function is not asked about again."""
    return set()


class _Plan:
    """All that is decided, before the first edit makes the facts stale."""

    def __init__(self, facts: SparseFacts[object]) -> None:
        self._facts = facts
        self._operands: list[tuple[Node, Operation, int, Shape]] = []
        self._constants: list[tuple[Node, Operation, Value, Shape]] = []
        self._copies: list[tuple[Operation, Value]] = []
        self._captured: set[Value] = set()
        """Values whose facts have come across a border."""

    def study(self, node: Node, prover: Prover | None) -> None:
        holder = node.after or node.block.last
        bordered = node.border.parent is not node.graph.scope
        for input in node.inputs:
            if holder is not None and input.first_use is not None:
                self._add_constant(node, holder, input)
        for op in node.ops:
            if bordered and self._captures(node, op):
                self._captured.update(op.results)
            elif is_constant(op) or self._add_results(node, op):
                continue
            elif prover is None or not self._add_related(node, op, prover):
                self._add_operands(node, op)

    def _captures(self, node: Node, op: Operation) -> bool:
        for operand in op.operands:
            block = operand.block
            assert block is not None
            if operand in self._captured or node.graph.nodes_of(block)[0].border is not node.border:
                return True
        return False

    def _add_constant(self, node: Node, op: Operation, value: Value) -> bool:
        if not _has_one_pattern(value.type):
            return False
        shape = _constant(value, self._facts[value])
        if shape is not None:
            self._constants.append((node, op, value, shape))
        return shape is not None

    def _add_results(self, node: Node, op: Operation) -> bool:
        """Says whether the op will go."""
        if op.regions and node.steers and op is node.last:
            return False
        known, replaced = behavior(op), 0
        if known.rigid_call:
            return False
        for result in op.results:
            matters = result.first_use is not None or known.disposable
            if matters and self._add_constant(node, op, result):
                replaced += 1
        if replaced or known.primitive is None or len(op.results) != 1 or not known.disposable:
            return replaced > 0 and replaced == len(op.results) and known.disposable
        same = self._same_as(op, known.primitive)
        if same is not None:
            self._copies.append((op, same))
        return same is not None

    def _add_related(self, node: Node, op: Operation, prover: Prover) -> bool:
        """Asks for what no range can tell. Says whether the op will go."""
        primitive = behavior(op).primitive
        if primitive is None or (primitive is not Compare and primitive not in _PREFERS_LEFT):
            return False
        in_vain = node.graph.derived(_asked_in_vain)
        if op in in_vain or not prover.goes_beyond_ranges(op):
            in_vain.add(op)
            return False
        if primitive is Compare:
            result, truth = op.results[0], prover.outcome(op)
            dialect = op.shape.definition.dialect
            shape = None if truth is None else constant_shape(dialect, int(truth), result.type)
            if shape is not None:
                self._constants.append((node, op, result, shape))
                return True
        for at in () if primitive is Compare else (0, 1) if primitive.commutative else (0,):
            kept, other = op.operands[at], op.operands[1 - at]
            related = prover.refutes(NEGATED[_PREFERS_LEFT[primitive]], kept, other, op)
            if related and not prover.may_reread_undef(kept):
                self._copies.append((op, kept))
                return True
        in_vain.add(op)
        return False

    def _add_operands(self, node: Node, op: Operation) -> None:
        for at in self._facts.refined(op):
            operand = op.operands[at]
            shape = _constant(operand, self._facts.at_use(op, at))
            if shape is not None and _constant(operand, self._facts[operand]) is None:
                self._operands.append((node, op, at, shape))

    def _same_as(self, op: Operation, primitive: Primitive) -> Value | None:
        """An earlier value that the op's result is equal to."""
        operands = op.operands
        first = self._facts.at_use(op, 0) if operands and primitive is not Compare else None
        if not isinstance(first, BoundedBits):
            return None
        if primitive is Select:
            return None if first.constant is None else operands[2 - first.constant]
        if primitive is Abs:
            return operands[0] if first.interval.smin >= 0 else None
        if primitive in _SIGNED_CASTS or primitive in _UNSIGNED_CASTS:
            return self._before_truncation(op, primitive in _SIGNED_CASTS)
        second = self._facts.at_use(op, 1) if len(operands) == 2 else None
        if not isinstance(second, BoundedBits):
            return None
        pairs = [(first, second)]
        if behavior(op).on_index:
            pairs = [(_cut(first, width), _cut(second, width)) for width in index_widths(op)]
            if not pairs:
                return None
        if all(_gives_left(primitive, left, right) for left, right in pairs):
            return operands[0]
        swaps = primitive.commutative and all(
            _gives_left(primitive, right, left) for left, right in pairs
        )
        return operands[1] if swaps else None

    def _before_truncation(self, op: Operation, signed: bool) -> Value | None:
        """The value that an extension restores, if narrowing it lost nothing."""
        narrow = op.operands[0]
        if narrow.op is None or behavior(narrow.op).primitive not in (Trunc, CastS, CastU):
            return None
        wide, fact = narrow.op.operands[0], self._facts.at_use(narrow.op, 0)
        width = integer_width(narrow.type)
        if wide.type is not op.results[0].type or not isinstance(fact, BoundedBits):
            return None
        if narrow.type is INDEX or wide.type is INDEX:
            outer, earlier = index_widths(op), index_widths(narrow.op)
            if not outer or not earlier:
                return None
            width = min(outer + earlier) if narrow.type is INDEX else width
        if not 0 < width <= fact.width:
            return None
        (low, high), (least, most) = (
            fact.interval.limits(signed),
            Interval.full(width).limits(signed),
        )
        return wide if least <= low and high <= most else None

    def apply(self, rewriter: Rewriter) -> None:
        pool = ConstantPool()
        replaced: dict[Value, Value] = {}
        for node, op, at, shape in self._operands:
            if rewriter.allow(op, "made an operand constant"):
                op.set_operand(at, pool.of_shape(node.sequential_root, shape, op))
        for node, op, value, shape in self._constants:
            if rewriter.allow(op, "made a value constant"):
                replaced[value] = pool.of_shape(node.sequential_root, shape, op)
                value.replace_with(replaced[value])
                is_last = value.op is op and value is op.results[-1]
                if is_last and behavior(op).disposable and not op.is_used:
                    op.erase()
        for op, same in self._copies:
            while same in replaced:
                same = replaced[same]
            # In a graph region an op can be its own operand.
            if same.op is not op and rewriter.replace(op, [same], "removed an op without effect"):
                replaced[op.results[0]] = same


def _cut(fact: BoundedBits, width: int) -> BoundedBits:
    """The fact of an index, at this width."""
    low = fact if width == INDEX_WIDTH else compute_bounded(Trunc, 0, "", width, [fact])
    assert low is not None
    return low


def _has_one_pattern(type: Type) -> bool:
    """Whether one bit pattern is a concrete value of this type."""
    return integer_width(type.element if isinstance(type, TensorType) else type) > 0


def _constant(value: Value, fact: object) -> Shape | None:
    """The constant op for a value with one pattern, in the dialect that the value comes from."""
    if (
        not isinstance(fact, BoundedBits)
        or fact.constant is None
        or not _has_one_pattern(value.type)
    ):
        return None
    maker = value.op if value.owner is None else value.owner.parent_op
    assert maker is not None
    return constant_for(value, fact.constant, maker)


def _gives_left(primitive: Primitive, left: BoundedBits, right: BoundedBits) -> bool:
    if primitive is And:
        return not (left.bits.ones | left.bits.unknown) & ~right.bits.ones
    if primitive is Or:
        return not (right.bits.ones | right.bits.unknown) & ~left.bits.ones
    if primitive in _PREFERS_LEFT:
        return compare(_PREFERS_LEFT[primitive], left.interval, right.interval) is True
    if primitive is RemS:
        nearest = min([min(abs(low), abs(high)) for low, high in right.interval.runs(True)])
        return max(-left.interval.smin, left.interval.smax) < nearest
    if primitive is ShrS and left.interval.smin >= -1 and left.interval.smax <= 0:
        return True
    return right.constant == 0 and primitive in (Add, Sub, Xor, Shl, ShrS, ShrU)
