"""Floats: the detours through doubles and the negations that change no rounding."""

from __future__ import annotations

from typing import Final

from dfa.interfaces import (
    INEXACT,
    FAdd,
    FConvert,
    FDiv,
    FMul,
    FNeg,
    FSub,
    Primitive,
    Target,
    behavior,
    constant_of,
    primitive,
)
from dfa.ir import F32, F64, FloatType, Operation, Value, float_bits, float_value
from dfa.transforms.canonicalize.patterns import Folded, made_by
from dfa.transforms.combine.terms import (
    make,
    make_comparison,
    make_constant,
    owned,
    primitive_of,
)

_ROUND_ONCE: Final = (
    FAdd,
    FSub,
    FMul,
    FDiv,
    FNeg,
    *[primitive(name) for name in ("sqrt", "fabs", "floor", "ceil", "ftrunc", "round")],
)
"""On singles, these give the same by way of doubles (Figueroa, "When is double rounding
innocuous?")."""


def _as_single(value: Value, user: Operation) -> Folded:
    """The single that a double was extended from, or that equals a constant double."""
    target, bits = Target.of(user), constant_of(value)
    if value.type is not F64 or not target.keeps_denormals(F32) or not target.keeps_denormals(F64):
        return None
    if isinstance(bits, int):
        exact = float_value(bits, F64)
        single = float_bits(exact, F32)
        return make_constant(user, single, F32) if float_value(single, F32) == exact else None
    extension = made_by(value, FConvert)
    if extension is None or behavior(extension).flags or extension.operands[0].type is not F32:
        return None
    return extension.operands[0]


def convert_float(op: Operation, _: Primitive) -> Folded:
    if op.results[0].type is not F32:
        return None
    single, inner = _as_single(op.operands[0], op), owned(op.operands[0], op)
    kind = primitive_of(op.operands[0])
    if single is not None or inner is None or kind is None or kind not in _ROUND_ONCE:
        return single
    if behavior(inner).flags & INEXACT:
        return None
    return make(inner, kind, F32, [_as_single(each, inner) for each in inner.operands])


def from_float(op: Operation, kind: Primitive) -> Folded:
    source = op.operands[0]
    single = _as_single(source, op) if primitive_of(source) is FConvert else None
    return make(op, kind, op.results[0].type, [single])


def compare_floats(op: Operation, _: Primitive) -> Folded:
    left, right = op.operands[0], op.operands[1]
    if primitive_of(left) is not FConvert and primitive_of(right) is not FConvert:
        return None
    return make_comparison(op, behavior(op).predicate, _as_single(left, op), _as_single(right, op))


def _negated(value: Value, user: Operation) -> Folded:
    """The negation of a value, where that takes no op."""
    type, bits, negation = value.type, constant_of(value), made_by(value, FNeg)
    if not isinstance(type, FloatType) or not type.fraction:
        return None
    # A negation leaves a denormal as it is, where arithmetic may flush it to a zero of one sign.
    if not Target.of(user).keeps_denormals(type):
        return None
    if isinstance(bits, int):
        return make_constant(user, bits ^ 1 << type.width - 1, type)
    return None if negation is None or behavior(negation).flags else negation.operands[0]


def absorb_negation(op: Operation, kind: Primitive) -> Folded:
    """`x + -y` is `x - y`, and `-x * k` is `x * -k`."""
    left, right, type = op.operands[0], op.operands[1], op.results[0].type
    if kind is FAdd and primitive_of(left) is FNeg:
        left, right = right, left
    if kind is FAdd or kind is FSub:
        positive = _negated(right, op) if primitive_of(right) is FNeg else None
        return make(op, FSub if kind is FAdd else FAdd, type, [left, positive])
    if primitive_of(left) is not FNeg and primitive_of(right) is not FNeg:
        return None
    return make(op, kind, type, [_negated(left, op), _negated(right, op)])


def negate(op: Operation, _: Primitive) -> Folded:
    """`-(x * k)` is `x * -k`."""
    inner, kind = owned(op.operands[0], op), primitive_of(op.operands[0])
    if inner is None or kind is None or kind not in (FMul, FDiv) or behavior(inner).flags:
        return None
    left, right, type = inner.operands[0], inner.operands[1], op.results[0].type
    first = make(inner, kind, type, [_negated(left, inner), right])
    return first or make(inner, kind, type, [left, _negated(right, inner)])
