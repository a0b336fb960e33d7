"""Scalar replacement of aggregates: a stack object that is used only at constant offsets becomes
one slot for each piece of it, which mem2reg can then promote."""

from __future__ import annotations

from typing import Final

from dfa.analyses.memory import FunctionMemory
from dfa.graph import FlowGraph, is_in_order
from dfa.interfaces import (
    DESCRIBE,
    FILL,
    LOAD,
    MARK,
    STORE,
    UNDEF,
    Aggregate,
    Describes,
    Extract,
    Insert,
    Primitive,
    behavior,
    build_constant,
    moved_value,
    primitive_op,
)
from dfa.ir import I64, Builder, DenseArrayAttr, Operation, Shape, Type, Value
from dfa.passes import PassContext, scope_pass
from dfa.transforms.mem2reg.variables import erase_object
from dfa.transforms.sroa.pieces import Piece, Plan, Refusal, SplitAccess

_MOST_MARKED: Final = 16
"""With more pieces than this, the marks of an object's lifetime are not repeated for each."""
_Variables = dict[Operation, list[tuple[int, Shape]]]
"""For each variable that lives in an object, the pieces that hold it and what describes each."""


@scope_pass("sroa", "Split stack arrays and structs that are used at constant offsets into slots")
def sroa(scope: Operation, context: PassContext) -> None:
    refused: dict[Operation, str] = {}
    again = is_in_order(scope)
    while again and not context.rewriter.exhausted:
        refused.clear()
        again = False
        cut: set[Operation] = set()
        for plan, variables in _plans(context.analyses.graph(scope), refused):
            # A copy between two objects is cut for one of them, which changes the other's plan.
            moves = [move.use.op for move in plan.moves]
            if cut.isdisjoint(moves) and context.rewriter.allow(plan.op, "split an object"):
                cut.update(moves)
                _Splitting(plan).apply(variables)
                again = again or bool(moves)
    for op, reason in refused.items():
        context.rewriter.remark(op, f"did not split this object: {reason}")


def _plans(graph: FlowGraph, refused: dict[Operation, str]) -> list[tuple[Plan, _Variables]]:
    memory, plans = FunctionMemory(graph), []
    each_machine = [FunctionMemory(graph, target=machine) for machine in memory.target.machines()]
    for node in graph.nodes:
        for op in node.ops:
            declared = behavior(op).allocation
            if declared is None or declared.split is None or not declared.stack:
                continue
            element = declared.element(op.shape)
            count = 1 if declared.count is None else declared.count(op)
            if not count or len(op.results) > 1 or not each_machine[0].target.size(element):
                continue
            if count == 1 and _is_one_value(op, element, memory):
                continue
            try:
                if memory.target.is_settled(element):
                    plan = Plan(op, element, count, declared.split, memory)
                    plans.append((plan, _variables(plan, memory)))
                else:
                    options = [Plan(op, element, count, declared.split, on) for on in each_machine]
                    plans.append((_common(options), {}))
            except Refusal as refusal:
                refused[op] = str(refusal)
    return plans


def _common(plans: list[Plan]) -> Plan:
    """An object whose layout is open can still be split, if that comes to the same in each."""
    outline = plans[0].outline()
    described = any(behavior(hint).kind == DESCRIBE for hint in plans[0].hints)
    if described or outline is None or any(plan.outline() != outline for plan in plans[1:]):
        raise Refusal("its pieces depend on what is not known of the target")
    return plans[0]


def _variables(plan: Plan, memory: FunctionMemory) -> _Variables:
    variables: _Variables = {}
    for hint in plan.hints:
        declared = behavior(hint).access
        if not isinstance(declared, Describes) or declared.as_value is None:
            continue
        address = hint.operands[behavior(hint).address]
        place = memory.place(address)
        plain = len(hint.operands) == 1 and not hint.results and address.type is plan.op.result.type
        if not plain or place.origin is not place.base or declared.part is None:
            raise Refusal("its debug information cannot describe pieces")
        parts = variables[hint] = []
        for number, piece in enumerate(plan.pieces):
            shapes = declared.part(hint.shape, piece.start - place.offset, piece.end - place.offset)
            if shapes is None:
                raise Refusal("its debug information cannot describe pieces")
            parts += [(number, shape) for shape in shapes]
    return variables


def _is_one_value(op: Operation, type: Type, memory: FunctionMemory) -> bool:
    """Whether it is a scalar that is only reached at its start, or is only moved as a whole."""
    aggregate = isinstance(type, Aggregate)
    for use in memory.uses(op.result).uses:
        user, known = use.op, behavior(use.op)
        if known.kind == MARK or not (known.reads or known.writes):
            continue
        extent = memory.extent(user, use.index)
        if extent.origin is not extent.base or extent.offset or not (extent.size or extent.type):
            return False
        if aggregate and type not in user.shape.result_types + user.shape.operand_types:
            return False
    return not (aggregate and memory.escapes(op.result))


class _Splitting:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._ops = plan.split
        at = Builder.before(plan.op)
        self._slots = [plan.split.allocate(at, plan.op, piece.type) for piece in plan.pieces]

    def apply(self, variables: _Variables) -> None:
        plan = self._plan
        for access in plan.accesses:
            self._access(access)
        for move in plan.moves:
            self._move(move)
        for hint in plan.hints:
            for number, shape in variables.get(hint, []):
                Builder.before(hint).insert(Operation(shape, [self._slots[number]]))
            if behavior(hint).writes and len(hint.operands) == 1 and not hint.results:
                for slot in self._slots if len(self._slots) <= _MOST_MARKED else []:
                    if slot.type is hint.operands[0].type:
                        Builder.before(hint).insert(Operation(hint.shape, [slot]))
        described = {hint for hint, parts in variables.items() if parts}
        erase_object([plan.op, *dict.fromkeys(plan.hints)], described)

    def _read(self, at: Builder, part: Piece) -> Value:
        number = self._plan.piece_at(part.start)
        piece, slot = self._plan.pieces[number], self._slots[number]
        if part.start == piece.start:
            return self._ops.load(at, slot, part.type)
        contents = self._ops.load(at, slot, piece.type)
        return self._plan.bits.read(at, contents, part.type, part.start - piece.start)

    def _write(self, at: Builder, part: Piece, value: Value) -> None:
        number = self._plan.piece_at(part.start)
        piece, slot = self._plan.pieces[number], self._slots[number]
        if part.start != piece.start:
            contents = self._ops.load(at, slot, piece.type)
            value = self._plan.bits.write(at, value, contents, piece.type, part.start - piece.start)
        self._ops.store(at, value, slot)

    def _access(self, access: SplitAccess) -> None:
        op = access.use.op
        known, at = behavior(op), Builder.before(op)
        moved = moved_value(op)
        if not isinstance(moved.type, Aggregate):
            self._scalar(op, access.parts[0])
        elif known.kind == STORE:
            for part in access.parts:
                self._write(at, part, _member(at, op, Extract, [moved], part, part.type))
            op.erase()
        else:
            value = build_constant(at, op.shape.definition.dialect, UNDEF, moved.type)
            assert value is not None
            for part in access.parts:
                value = _member(at, op, Insert, [value, self._read(at, part)], part, moved.type)
            op.replace_with([value])

    def _scalar(self, op: Operation, part: Piece) -> None:
        known, at = behavior(op), Builder.before(op)
        number = self._plan.piece_at(part.start)
        slot = self._slots[number]
        direct = known.access is not None and known.access.index is None
        fits = slot.type is op.operands[known.address].type
        if direct and fits and part.start == self._plan.pieces[number].start:
            op.set_operand(known.address, slot)
            return
        values = []
        if known.kind == LOAD:
            values = [self._read(at, part)]
            values[0].name = op.result.name
        else:
            self._write(at, part, op.operands[known.other])
        if op.shape.attributes and op.previous is not None:
            op.previous.set_attrs(op.shape.attributes)
        op.replace_with(values)

    def _move(self, move: SplitAccess) -> None:
        op, advance = move.use.op, self._ops.advance
        known, at = behavior(op), Builder.before(op)
        inward = move.use.index == known.address
        far = op.operands[known.other if inward else known.address]
        assert advance is not None
        for part in move.parts:
            if known.kind == FILL:
                self._write(at, part, self._plan.bits.filled(at, far, part.type))
                continue
            address = far if part.start == move.start else advance(at, far, part.start - move.start)
            if inward:
                self._write(at, part, self._ops.load(at, address, part.type))
            else:
                self._ops.store(at, self._read(at, part), address)
        op.erase()


def _member(
    at: Builder, like: Operation, primitive: Primitive, values: list[Value], part: Piece, type: Type
) -> Value:
    definition = primitive_op(like.shape.definition.dialect, primitive)
    assert definition is not None
    return at.create(
        definition, values, [type], {"position": DenseArrayAttr.get(part.path, I64)}
    ).result
