"""The rules by primitive, with the small ones: selects, freezes and aggregates.

No rule makes more ops than it frees, or uses a value more often than before, which could tell the
uses of an undefined value apart.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from dfa.arithmetic import fold_at
from dfa.graph import SWAPPED
from dfa.interfaces import (
    INEXACT,
    POISON,
    UNDEF,
    Add,
    Aggregate,
    And,
    Compare,
    DivS,
    DivU,
    Expect,
    Extract,
    ExtU,
    FAdd,
    FCompare,
    FConvert,
    FDiv,
    FMul,
    FNeg,
    Folds,
    FPToSI,
    FPToUI,
    Freeze,
    FSub,
    Insert,
    MaxS,
    MaxU,
    MinS,
    MinU,
    Mul,
    Or,
    Primitive,
    Select,
    Shl,
    ShrS,
    ShrU,
    SIToFP,
    Sub,
    Trunc,
    UIToFP,
    behavior,
    constant_of,
    is_well_defined,
)
from dfa.ir import I1, DenseArrayAttr, Operation
from dfa.transforms.canonicalize.patterns import Folded, NewOp, made_by, number, splat
from dfa.transforms.combine import arithmetic, casts, comparisons, floats
from dfa.transforms.combine.terms import make, make_constant, owned, primitive_of, width_of

Rule = Callable[[Operation, Primitive], Folded]
_DEEPEST: Final = 6
_EXTREMES: Final = {"sl": MinS, "sg": MaxS, "ul": MinU, "ug": MaxU}


def combine_op(op: Operation) -> Folded:
    """What can replace an op, with fewer ops before it or with simpler ones."""
    known = behavior(op)
    kind = known.primitive
    if len(op.results) != 1 or op.shape.attributes or not op.operands:
        return None
    if kind is None:
        return _declared(op) if known.disposable else None
    if known.flags & INEXACT or known.on_index:
        return None
    rule = _ON_INTEGERS.get(kind) if width_of(op.operands[-1].type) else None
    rule = rule or _ON_ANY_TYPE.get(kind)
    folded = (None if rule is None else rule(op, kind)) or _of_chosen_constant(op, kind)
    return NewOp(folded.shape, folded.operands) if isinstance(folded, NewOp) else folded


def _declared(op: Operation) -> Folded:
    folds = op.shape.definition.interface(Folds)
    found = None if folds is None else folds.rule(op)
    return NewOp(found[0], found[1]) if isinstance(found, tuple) else found


def _of_chosen_constant(op: Operation, kind: Primitive) -> Folded:
    """`f(select(c, 3, 4))` is `select(c, f(3), f(4))`, if a poison c would spoil all of f too."""
    select: Operation | None = None
    for operand in op.operands:
        if constant_of(operand) is None:
            if select is not None or primitive_of(operand) is not Select:
                return None
            select = owned(operand, op)
            if select is None:
                return None
    if select is None or select.operands[0].type is not I1:
        return None
    if kind in (Freeze, Insert) or (kind in (Select, Expect) and op.operands[0].op is not select):
        return None
    arms: list[Folded] = []
    for arm in select.operands[1:]:
        constants = [constant_of(arm if each.op is select else each) for each in op.operands]
        arms.append(make_constant(op, fold_at(op, constants), op.results[0].type))
    return make(select, Select, op.results[0].type, [select.operands[0], *arms])


def _logic(op: Operation, kind: Primitive) -> Folded:
    left, right = op.operands[0], op.operands[1]
    if left.has_one_use or right.has_one_use:
        both = comparisons.conjunction(left, kind is And, right, kind is And, kind is And)
        if both is not None:
            return both
    return arithmetic.mask(op, kind) if kind is And else arithmetic.funnel(op, kind)


def _select(op: Operation, _: Primitive) -> Folded:
    condition, chosen, other = op.operands[0], op.operands[1], op.operands[2]
    compare = made_by(condition, Compare)
    if compare is None or not condition.has_one_use:
        return None
    if condition.type is chosen.type:
        for holds, rest, fixed in ((True, chosen, splat(other)), (False, other, splat(chosen))):
            if fixed is not None:
                return comparisons.conjunction(condition, holds, rest, not fixed, not fixed)
    left, right, predicate = compare.operands[0], compare.operands[1], behavior(compare).predicate
    if left is other:
        left, right, predicate = right, left, SWAPPED[predicate]
    extreme = _EXTREMES.get(predicate[:2])
    if extreme is None or left is not chosen or right is not other:
        return None
    return make(op, extreme, chosen.type, [chosen, other])


def _freeze(op: Operation, _: Primitive) -> Folded:
    value = op.operands[0]
    if constant_of(value) is UNDEF or constant_of(value) is POISON:
        return number(op, 0)
    return value if is_well_defined(value) else None


def _position(op: Operation) -> list[int]:
    """Empty unless the op reaches into a struct or an array."""
    position = op.attr("position")
    fits = isinstance(op.operands[0].type, Aggregate)
    return list(position.values) if fits and isinstance(position, DenseArrayAttr) else []


def _extract(op: Operation, _: Primitive) -> Folded:
    """What was inserted elsewhere does not matter."""
    whole, position = op.operands[0], _position(op)
    for _step in range(_DEEPEST):
        insert = made_by(whole, Insert)
        if insert is None or all(a == b for a, b in zip(position, _position(insert), strict=False)):
            break
        whole = insert.operands[0]
    return None if whole is op.operands[0] else NewOp(op.shape, [whole])


def _insert(op: Operation, _: Primitive) -> Folded:
    """An aggregate that is put together from the members of another is that one."""
    whole, source = op.results[0], None
    type, filled = whole.type, set[int]()
    while whole is not source and isinstance(type, Aggregate) and len(filled) < type.count:
        insert = made_by(whole, Insert)
        extract = None if insert is None else made_by(insert.operands[1], Extract)
        if insert is None or extract is None or len(filled) == _DEEPEST:
            return None
        position, source = _position(insert), source or extract.operands[0]
        if len(position) != 1 or position != _position(extract) or position[0] in filled:
            return None
        if extract.operands[0] is not source or source.type is not type:
            return None
        filled.add(position[0])
        whole = insert.operands[0]
    return source


_ON_INTEGERS: Final[dict[Primitive, Rule]] = {
    Add: arithmetic.add,
    Sub: arithmetic.subtract,
    Mul: arithmetic.multiply,
    DivS: arithmetic.divide,
    DivU: arithmetic.divide,
    Shl: arithmetic.shift,
    ShrS: arithmetic.shift,
    ShrU: arithmetic.shift,
    And: _logic,
    Or: _logic,
    Compare: comparisons.compare,
    Select: _select,
    Freeze: _freeze,
    Trunc: casts.truncate,
    ExtU: casts.extend,
    SIToFP: casts.to_float,
    UIToFP: casts.to_float,
}
"""For the ops whose last operand is an integer or a vector of them."""
_ON_ANY_TYPE: Final[dict[Primitive, Rule]] = {
    FConvert: floats.convert_float,
    FPToSI: floats.from_float,
    FPToUI: floats.from_float,
    FCompare: floats.compare_floats,
    FNeg: floats.negate,
    **dict.fromkeys([FAdd, FSub, FMul, FDiv], floats.absorb_negation),
    Extract: _extract,
    Insert: _insert,
}
