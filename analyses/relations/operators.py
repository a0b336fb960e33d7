"""What each primitive says about numbers: a linear form, or else a definition."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from dfa.analyses.relations.symbols import Formula, Symbol, either, roots_of
from dfa.arithmetic.linear import Linear, flatten, number
from dfa.interfaces import (
    DISJOINT,
    NNEG,
    NSW,
    NUW,
    Abs,
    Add,
    AffineApply,
    AffineMax,
    AffineMin,
    And,
    CastS,
    CastU,
    CeilDivS,
    CeilDivU,
    Compare,
    DivS,
    DivU,
    Expect,
    ExtS,
    ExtU,
    FloorDivS,
    MaxS,
    MaxU,
    MinS,
    MinU,
    Mul,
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
)
from dfa.ir import AffineMap, Operation

if TYPE_CHECKING:
    from dfa.analyses.relations.forms import Forms

_RING: Final = (Add, Sub, Mul, Shl)
_CASTS: Final = (ExtS, ExtU, CastS, CastU, Trunc, Expect)
_DIVISIONS: Final = (DivS, RemS, FloorDivS, CeilDivS, ShrS)
_UNSIGNED: Final = (DivU, RemU, CeilDivU, ShrU, MinU, MaxU, And, Or)
_LEAST: Final = (MinS, MinU, AffineMin)
_EXTREMES: Final = (*_LEAST, MaxS, MaxU, AffineMax)
LOOKED_INTO: Final = frozenset(
    [*_RING, *_CASTS, *_DIVISIONS, *_UNSIGNED, *_EXTREMES, AffineApply, Abs, Xor, Compare, Select]
)


def exact_result(forms: Forms, op: Operation, primitive: Primitive) -> Linear | None:
    """The signed number of an op's result, if that is a linear form."""
    flags, width, symbols = behavior(op).flags, forms.width(op.results[0]), forms.symbols
    operands = [forms.read(operand) for operand in op.operands]
    if primitive is AffineApply:
        return flatten(op.shape.expect("map", AffineMap), operands)[0]
    if primitive in _CASTS:
        source = op.operands[0]
        by_zeros = (primitive is ExtU or primitive is CastU) and not flags & NNEG
        low, high = forms.limits(source, op)
        if forms.width(source) < width:
            return forms.read(source, by_zeros and low < 0)
        fits = flags & NSW or -(1 << width - 1) <= low <= high < 1 << width - 1
        return operands[0] if fits else symbols.wrapped(operands[0], width)
    if primitive is Or and flags & DISJOINT:
        return operands[0] + operands[1]
    if primitive in _RING:
        return _arithmetic(forms, op, primitive, operands[0], operands[1])
    if len(operands) != 2 or primitive is Compare or primitive in _EXTREMES:
        return None
    at = 1 if primitive.commutative and not operands[0].terms else 0
    if operands[1 - at].terms:
        return None
    if primitive is Xor:
        return -1 - operands[at] if operands[1 - at].constant == -1 else None
    if primitive is And:
        return _masked(forms, operands[at], operands[1 - at].constant)
    return None if primitive is Or else _divided(forms, op, primitive)


def _arithmetic(
    forms: Forms, op: Operation, primitive: Primitive, left: Linear, right: Linear
) -> Linear | None:
    width = forms.width(op.results[0])
    lefts, rights = forms.limits(op.operands[0], op), forms.limits(op.operands[1], op)
    if primitive is Shl:
        if right.terms or not 0 <= right.constant < width:
            return None
        rights = 1 << right.constant, 1 << right.constant
        right = number(rights[0])
    if primitive is Add:
        result, ends = left + right, [a + b for a in lefts for b in rights]
    elif primitive is Sub:
        result, ends = left - right, [a - b for a in lefts for b in rights]
    elif len(left.terms) * len(right.terms) > 4:
        return None
    else:
        result, ends = left * right, [a * b for a in lefts for b in rights]
    half = 1 << width - 1
    if behavior(op).flags & NSW or (-half <= min(ends) and max(ends) < half):
        return result
    if behavior(op).flags & NUW and result.terms:
        return None
    return forms.symbols.wrapped(result, width)


def _masked(forms: Forms, form: Linear, mask: int) -> Linear | None:
    """The form of `form & mask`, if the mask keeps only the low bits or only the high bits."""
    size = mask + 1 if mask >= 0 else -mask
    if size & size - 1:
        return None
    multiple = forms.symbols.quotient(form, size) * size
    return form - multiple if mask >= 0 else multiple


def _divided(forms: Forms, op: Operation, primitive: Primitive) -> Linear | None:
    """The form of a division, a remainder or a right shift by a constant."""
    unsigned, width = primitive in _UNSIGNED, forms.width(op.results[0])
    natural = forms.limits(op.operands[0], op)[0] >= 0
    dividend = forms.read(op.operands[0], unsigned and not natural)
    divisor = forms.read(op.operands[1], unsigned).constant
    if primitive is ShrS or primitive is ShrU:
        divisor = 1 << divisor if 0 <= divisor < width else 0
    if divisor <= 0 or ((primitive is DivS or primitive is RemS) and not natural):
        return None
    upward = primitive is CeilDivS or primitive is CeilDivU
    result = forms.symbols.quotient(dividend + (divisor - 1 if upward else 0), divisor)
    if primitive is RemS or primitive is RemU:
        result = dividend - result * divisor
        return result if divisor <= 1 << width - 1 else forms.symbols.wrapped(result, width)
    return forms.symbols.wrapped(result, width) if unsigned else result


def define_result(forms: Forms, symbol: Symbol, op: Operation, primitive: Primitive) -> None:
    """Defines the symbol of a result that has no linear form."""
    symbol.define = lambda: _definition(forms, symbol, op, primitive)
    if primitive in _EXTREMES or primitive in _RING or primitive is Select:
        chosen = op.operands[1:] if primitive is Select else op.operands
        symbol.near = roots_of([forms.read(operand) for operand in chosen])


def _definition(forms: Forms, symbol: Symbol, op: Operation, primitive: Primitive) -> Formula:
    value, operands = op.results[0], op.operands
    if forms.width(value) == 1:
        return forms.boolean(symbol, value)
    if primitive is Select:
        return either([_chosen(forms, symbol, op, holds) for holds in (True, False)])
    unsigned = primitive in _UNSIGNED or primitive in _RING
    result, sides = forms.read(value, unsigned), [forms.read(each, unsigned) for each in operands]
    if primitive is AffineMin or primitive is AffineMax:
        sides = flatten(op.shape.expect("map", AffineMap), sides)
    if primitive in _EXTREMES:
        bounds = [result <= side if primitive in _LEAST else result >= side for side in sides]
        return [*bounds, *either([[result.equals(side)] for side in sides])] if sides else []
    left, right = sides[0], sides[-1]
    if primitive is Abs:
        negated = forms.symbols.wrapped(-left, forms.width(value))
        return either([[left >= 0, result.equals(left)], [left < 0, result.equals(negated)]])
    if primitive in _RING:
        return _without_unsigned_wrap(forms, op, primitive, result, left, right)
    if primitive is And or primitive is RemU:
        return [result <= left, result <= right - int(primitive is RemU)]
    if primitive is Or:
        return [result >= left, result >= right, result <= left + right]
    if primitive is DivU or primitive is CeilDivU or primitive is ShrU:
        return [result <= left]
    if primitive is RemS or primitive is DivS:
        return _truncated(forms, symbol, primitive, left, right)
    return []


def _chosen(forms: Forms, symbol: Symbol, op: Operation, holds: bool) -> Formula:
    arm = op.operands[1 if holds else 2]
    condition = forms.define_boolean(op.operands[0], holds)
    return [symbol.form.equals(forms.read(arm)), *condition, *forms.in_range(arm)]


def _without_unsigned_wrap(
    forms: Forms, op: Operation, primitive: Primitive, result: Linear, left: Linear, right: Linear
) -> Formula:
    if not behavior(op).flags & NUW:
        return []
    if primitive is Shl:
        known = not right.terms and right.constant < forms.width(op.results[0])
        return [result.equals(left * (1 << right.constant)) if known else result >= left]
    exact = left * right if primitive is Mul else left + right if primitive is Add else left - right
    return [result.equals(exact)]


def _truncated(
    forms: Forms, symbol: Symbol, primitive: Primitive, dividend: Linear, divisor: Linear
) -> Formula:
    """A division that rounds towards zero, or its remainder."""
    result = symbol.form
    if divisor.terms:
        above: Formula = [dividend >= 0, result >= 0, result <= dividend]
        below: Formula = [dividend < 0, result <= 0, result >= dividend]
        if primitive is RemS:
            above.append(result < divisor)
            below.append(result > -divisor)
        return either([[divisor <= 0], [divisor > 0, *above], [divisor > 0, *below]])
    size = abs(divisor.constant)
    quotient = result if primitive is DivS else forms.symbols.some(symbol.home)
    rest = dividend - quotient * divisor.constant
    signs = either([[dividend >= 0, rest >= 0], [dividend < 0, rest <= 0]])
    found: Formula = [rest < size, rest > -size, *signs] if size else []
    return [*found, result.equals(rest)] if size and primitive is RemS else found
