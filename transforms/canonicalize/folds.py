"""Folds: what an op can be replaced by, judging from its operands. Each is for a primitive.

A fold may make an op's result more defined, never less.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from dfa.arithmetic import fold_at, neutral_and_absorbing
from dfa.caches import new_cache
from dfa.graph import NEGATED, SWAPPED
from dfa.interfaces import (
    INEXACT,
    VIEW,
    Add,
    AffineApply,
    And,
    Bitcast,
    CastS,
    CastU,
    CeilDivS,
    CeilDivU,
    Compare,
    DivS,
    DivU,
    Extract,
    ExtS,
    ExtU,
    FAdd,
    FDiv,
    FloorDivS,
    FMul,
    FNeg,
    Freeze,
    FSub,
    Insert,
    MaxS,
    MaxU,
    MinS,
    MinU,
    Mul,
    Or,
    PointerLike,
    Primitive,
    RemS,
    RemU,
    Select,
    Shl,
    ShrS,
    ShrU,
    Sub,
    Target,
    Trunc,
    Views,
    Xor,
    behavior,
    constant_of,
    constant_shape,
    index_widths,
    is_width_independent,
    primitive_op,
    with_predicate,
)
from dfa.ir import (
    INDEX,
    AffineMap,
    FloatType,
    IntegerType,
    Operation,
    Shape,
    Value,
    float_bits,
    is_valid,
    scalar_of,
    signed,
)
from dfa.transforms.canonicalize.patterns import (
    Folded,
    NewOp,
    lane_width,
    made_by,
    number,
    sides,
    splat,
)


def fold_op(op: Operation, target: Target) -> list[Folded] | None:
    """One replacement for each result, or None."""
    known = behavior(op)
    primitive = known.primitive
    folded: Folded = None
    if primitive is not None:
        constants = _constant_operands(op)
        result = None if constants is None else fold_at(op, constants)
        if result is not None:
            values = list(result) if len(op.results) > 1 and isinstance(result, tuple) else [result]
            dialect, types = op.shape.definition.dialect, op.shape.result_types
            shapes: list[Folded] = [
                constant_shape(dialect, v, types[at]) for at, v in enumerate(values)
            ]
            if None not in shapes and len(shapes) == len(types):
                return shapes
        rule = _RULES.get(primitive)
        if rule is not None and (not known.on_index or _has_one_meaning(op, primitive)):
            folded = rule(op, primitive)
    if folded is None and known.kind == VIEW and known.removable:
        folded = _view(op, target)
    return None if folded is None else [folded]


def _has_one_meaning(op: Operation, primitive: Primitive) -> bool:
    """Whether the rules hold of an op on indices at each width that it may have."""
    if primitive in _COMBINE or primitive is Select:
        return bool(index_widths(op))
    return all(is_width_independent(op, constant_of(operand)) for operand in op.operands)


def _constant_operands(op: Operation) -> list[object] | None:
    for operand in op.operands:
        if constant_of(operand) is None:
            return None
    return [constant_of(operand) for operand in op.operands]


def _build(op: Operation, primitive: Primitive, operands: list[Value | Shape | None]) -> Folded:
    """The op's result as another primitive of its dialect, without flags."""
    definition = primitive_op(op.shape.definition.dialect, primitive)
    given = [operand for operand in operands if operand is not None]
    if definition is None or len(given) < len(operands):
        return None
    types = [each.type if isinstance(each, Value) else each.result_types[0] for each in given]
    shape = Shape.get(definition, types, op.shape.result_types, op.shape.attributes)
    return NewOp(shape, given) if is_valid(shape) else None


def negation_of(value: Value) -> Value | None:
    """x, if the value is the boolean `not x`."""
    op = made_by(value, Xor)
    if op is None or lane_width(value.type) != 1:
        return None
    left, _, constant = sides(op, Xor)
    return left if constant == 1 else None


def _associative(op: Operation, primitive: Primitive) -> Folded:
    left, right, constant = sides(op, primitive)
    if left is right and primitive is not Add and primitive is not Mul:
        return number(op, 0) if primitive is Xor else left
    if constant is None:
        return _cancel(left, right, primitive) or _cancel(right, left, primitive)
    neutral, absorbing = neutral_and_absorbing(primitive, lane_width(left.type))
    if constant == neutral or constant == absorbing:
        return left if constant == neutral else right
    inner = made_by(left, primitive)
    if inner is not None:
        return _regroup(op, primitive, inner, constant)
    compare = made_by(left, Compare) if primitive is Xor and left.has_one_use else None
    if compare is not None and not op.shape.attributes:
        negated = with_predicate(compare.shape, NEGATED[behavior(compare).predicate])
        return None if negated is None else NewOp(negated, list(compare.operands))
    return None


def _cancel(one: Value, other: Value, primitive: Primitive) -> Value | None:
    """(x - y) + y, (x ^ y) ^ y and (x & y) & y."""
    inner = made_by(one, Sub if primitive is Add else primitive)
    if inner is None or primitive is Mul:
        return None
    first, second = inner.operands[0], inner.operands[1]
    if second is not other and (first is not other or primitive is Add):
        return None
    if primitive is Add or primitive is Xor:
        return first if second is other else second
    return one


_COMBINE: Final[dict[Primitive, Callable[[int, int], int]]] = {
    Add: lambda a, b: a + b,
    Mul: lambda a, b: a * b,
    And: lambda a, b: a & b,
    Or: lambda a, b: a | b,
    Xor: lambda a, b: a ^ b,
}


def _regroup(op: Operation, primitive: Primitive, inner: Operation, constant: int) -> Folded:
    """(x op a) op b is x op (a op b)."""
    value, _, earlier = sides(inner, primitive)
    if earlier is None or primitive not in _COMBINE:
        return None
    return _build(op, primitive, [value, number(op, _COMBINE[primitive](earlier, constant))])


def _subtract(op: Operation, _: Primitive) -> Folded:
    left, right = op.operands[0], op.operands[1]
    if left is right or splat(right) == 0:
        return number(op, 0) if left is right else left
    total = made_by(left, Add)
    if total is not None and right in total.operands:
        return total.operands[1] if total.operands[0] is right else total.operands[0]
    difference = made_by(right, Sub)
    return difference.operands[1] if difference and difference.operands[0] is left else None


def _divide(op: Operation, primitive: Primitive) -> Folded:
    if splat(op.operands[1]) != 1 or lane_width(op.operands[1].type) == 1:
        return None
    return number(op, 0) if primitive is RemS or primitive is RemU else op.operands[0]


def _shift(op: Operation, _: Primitive) -> Folded:
    return op.operands[0] if splat(op.operands[1]) == 0 or splat(op.operands[0]) == 0 else None


def _resize(op: Operation, primitive: Primitive) -> Folded:
    source, type = op.operands[0], op.results[0].type
    inner = source.op
    if source.type is type or inner is None:
        return source if source.type is type else None
    first = behavior(inner).primitive
    if first not in _RESIZES:
        return None
    origin = inner.operands[0]
    start, middle, end = lane_width(origin.type), lane_width(source.type), lane_width(type)
    if behavior(op).on_index or behavior(inner).on_index:
        outer, earlier = index_widths(op), index_widths(inner)
        if not outer or not earlier:
            return None
        start = max(outer + earlier) if scalar_of(origin.type) is INDEX else start
        middle = min(outer + earlier) if scalar_of(source.type) is INDEX else middle
    if origin.type is type and middle >= start:
        return origin
    if primitive is Trunc and first in (Trunc, ExtS, ExtU):
        return _build(op, Trunc if end < start else first, [origin])
    if primitive in (ExtS, ExtU) and (first is ExtU or (first is ExtS and primitive is ExtS)):
        return _build(op, first, [origin])
    return None


def _undo(op: Operation, primitive: Primitive) -> Folded:
    """For a primitive that is its own inverse."""
    source, type = op.operands[0], op.results[0].type
    if primitive is Bitcast and source.type is type:
        return source
    inner = made_by(source, primitive)
    return inner.operands[0] if inner is not None and inner.operands[0].type is type else None


def _freeze(op: Operation, _: Primitive) -> Folded:
    return op.operands[0] if made_by(op.operands[0], Freeze) else None


def _float(op: Operation, primitive: Primitive) -> Folded:
    """Only what is exact for NaN and for both zeros."""
    left, right, constant = sides(op, primitive)
    type = scalar_of(right.type)
    if not isinstance(type, FloatType) or not type.fraction or behavior(op).flags & INEXACT:
        return None
    if not Target.of(op).keeps_denormals(type):
        return None
    neutral = -0.0 if primitive is FAdd else 0.0 if primitive is FSub else 1.0
    return left if constant == float_bits(neutral, type) else None


def _compare(op: Operation, _: Primitive) -> Folded:
    left, right, predicate = op.operands[0], op.operands[1], behavior(op).predicate
    if left is right:
        return number(op, int(predicate == "eq" or predicate[2:] == "e"))
    if constant_of(left) is not None:
        left, right, predicate = right, left, SWAPPED[predicate]
    constant, width = splat(right), lane_width(left.type)
    if constant is None:
        return None
    if predicate == "eq" or predicate == "ne":
        return _equality(op, left, constant, predicate)
    bound = signed(constant, width) if predicate[0] == "s" else constant
    least = -(1 << width >> 1) if predicate[0] == "s" else 0
    if width and bound == least and predicate[1:] in ("lt", "ge"):
        return number(op, int(predicate[1:] == "ge"))
    if width and bound == least + (1 << width) - 1 and predicate[1:] in ("gt", "le"):
        return number(op, int(predicate[1:] == "le"))
    return None


def _equality(op: Operation, value: Value, constant: int, predicate: str) -> Folded:
    source = value.op
    if value.type is op.results[0].type and lane_width(value.type) == 1:
        if (constant == 1) == (predicate == "eq"):
            return value
        return _build(op, Xor, [value, number(op, 1)])
    if source is None:
        return None
    known = behavior(source)
    if known.allocation is not None and known.allocation.stack:
        # Only in the default address space is null sure to be no object's address.
        plain = isinstance(value.type, PointerLike) and "<" not in str(value.type)
        return number(op, int(predicate == "ne")) if plain and constant == 0 else None
    if known.primitive is Select:
        return _chosen_equality(op, source, constant, predicate)
    if known.primitive is And:
        return _masked_equality(op, source, constant, predicate)
    if known.primitive is not ExtU and known.primitive is not ExtS:
        return None
    narrow = source.operands[0]
    width = lane_width(narrow.type)
    low = constant & ((1 << width) - 1)
    extended = (
        signed(low, width) % (1 << lane_width(value.type)) if known.primitive is ExtS else low
    )
    if extended != constant:
        return number(op, int(predicate == "ne"))
    other = number(op, low, narrow.type)
    shape = op.shape.evolve(None, [narrow.type, narrow.type])
    return NewOp(shape, [narrow, other]) if other is not None and is_valid(shape) else None


def _chosen_equality(op: Operation, select: Operation, constant: int, predicate: str) -> Folded:
    """`select(c, 3, 4) == 3` is c."""
    condition, chosen, other = select.operands
    if splat(chosen) is None or splat(other) is None or condition.type is not op.results[0].type:
        return None
    first, second = [(splat(arm) == constant) == (predicate == "eq") for arm in (chosen, other)]
    if first == second:
        return number(op, int(first))
    return condition if first else _build(op, Xor, [condition, number(op, 1)])


def _masked_equality(op: Operation, masking: Operation, constant: int, predicate: str) -> Folded:
    """A test of some bits of `x >> k`, or of an extension of x, is a test of bits of x itself."""
    value, _, mask = sides(masking, And)
    inner = made_by(value, ShrU) or made_by(value, ExtU)
    if inner is None or mask is None or not masking.results[0].has_one_use:
        return None
    origin, shift = inner.operands[0], splat(inner.operands[1]) if len(inner.operands) > 1 else 0
    type = origin.type
    if not isinstance(type, IntegerType) or shift is None or shift >= type.width:
        return None
    mask &= (1 << type.width - shift) - 1
    if constant & ~mask:
        return number(op, int(predicate == "ne"))
    moved, wanted = number(masking, mask << shift, type), number(op, constant << shift, type)
    select = masking.shape.evolve(None, [type, type], [type])
    compare = op.shape.evolve(None, [type, type])
    if moved is None or wanted is None or not is_valid(select) or not is_valid(compare):
        return None
    return NewOp(compare, [NewOp(select, [origin, moved], named=False), wanted])


def _select(op: Operation, _: Primitive) -> Folded:
    condition, chosen, other = op.operands[0], op.operands[1], op.operands[2]
    known = splat(condition)
    if known is not None or chosen is other:
        return other if known == 0 else chosen
    if condition.type is chosen.type and splat(chosen) == 1 and splat(other) == 0:
        return condition
    positive = negation_of(condition)
    if positive is not None:
        return NewOp(op.shape, [positive, other, chosen])
    for arm in (1, 2):
        inner = made_by(op.operands[arm], Select)
        if inner is not None and inner.operands[0] is condition:
            operands: list[Value | Shape] = list(op.operands)
            operands[arm] = inner.operands[arm]
            return NewOp(op.shape, operands)
    compare = made_by(condition, Compare)
    if compare is not None and lane_width(chosen.type) and set(compare.operands) == {chosen, other}:
        predicate = behavior(compare).predicate
        return other if predicate == "eq" else chosen if predicate == "ne" else None
    return None


def _extract(op: Operation, _: Primitive) -> Folded:
    inner = made_by(op.operands[0], Insert)
    same = inner is not None and inner.attr("position") is op.attr("position")
    return inner.operands[1] if inner is not None and same else None


def _apply(op: Operation, _: Primitive) -> Folded:
    return op.operands[0] if op.attr("map") is AffineMap.identity(1) else None


def _view(op: Operation, target: Target) -> Folded:
    known = behavior(op)
    address, access = op.operands[known.address], known.access
    if not isinstance(address.type, PointerLike) or address.type is not op.results[0].type:
        return None
    if not isinstance(access, Views) or access.offset is None or len(op.results) > 1:
        return None
    for operand in op.operands:
        if operand is not address and constant_of(operand) != 0:
            return None
    key = (op.shape, target)
    stays = _STAYS.get(key)
    if stays is None:
        stays = _STAYS[key] = access.offset(op, target) == 0
    return address if stays else None


_STAYS: Final[dict[tuple[Shape, Target], bool]] = new_cache()
"""Whether a view of this shape has the offset 0 when its other operands are all 0."""
_RESIZES: Final = (ExtS, ExtU, Trunc, CastS, CastU)
_RULES: Final[dict[Primitive, Callable[[Operation, Primitive], Folded]]] = {
    **dict.fromkeys([Add, Mul, And, Or, Xor, MinS, MinU, MaxS, MaxU], _associative),
    **dict.fromkeys([DivS, DivU, CeilDivS, CeilDivU, FloorDivS, RemS, RemU], _divide),
    **dict.fromkeys([Shl, ShrS, ShrU], _shift),
    **dict.fromkeys(_RESIZES, _resize),
    **dict.fromkeys([FAdd, FSub, FMul, FDiv], _float),
    **dict.fromkeys([Bitcast, FNeg], _undo),
    Sub: _subtract,
    Freeze: _freeze,
    Compare: _compare,
    Select: _select,
    Extract: _extract,
    AffineApply: _apply,
}
