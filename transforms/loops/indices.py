"""Exact linear forms over SSA values, and the ops that compute them.

These forms name the values themselves, so unlike the prover's they outlast an edit.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Final

from dfa.arithmetic.linear import GREATEST, LEAST, VARIABLE, Linear, Term, flatten, number, terms_in
from dfa.interfaces import (
    Add,
    AffineApply,
    AffineMax,
    AffineMin,
    Compare,
    MaxS,
    MaxU,
    MinS,
    MinU,
    Mul,
    Primitive,
    Target,
    behavior,
    build_constant,
    constant_of,
    fallback_dialect,
    primitive_op,
    with_predicate,
)
from dfa.ir import (
    AFFINE_SCOPE,
    DIM,
    I1,
    INDEX,
    NUMBER,
    SYMBOL,
    AffineExpr,
    AffineMap,
    Builder,
    Dialect,
    Operation,
    Shape,
    Type,
    Value,
    integer_width,
    signed,
)

_MOST_TERMS: Final = 16


class Operand(Term):
    """The number in a value. In a map it is a dimension, unless it `is_symbol`."""

    def __init__(self, value: Value, is_symbol: bool) -> None:
        super().__init__(VARIABLE, id(value), (), LEAST, GREATEST)
        self.value = value
        self.is_symbol = is_symbol


def form_of(value: Value, is_symbol: bool = False, unsigned: bool = False) -> Linear:
    """A constant's number, or else the value as a term."""
    bits, width, block = constant_of(value), integer_width(value.type), value.block
    if isinstance(bits, int) and width and not (unsigned and value.type is INDEX and bits >> 31):
        return number(bits if unsigned else signed(bits, width))
    owner = None if block is None else block.parent_op
    at_top = owner is not None and owner.shape.traits & AFFINE_SCOPE != 0
    return Linear({Operand(value, is_symbol or at_top): 1})


def applied(map: AffineMap, operands: Sequence[Value]) -> list[Linear]:
    """The results of a map, with those of the `affine.apply` ops that feed it folded in."""
    return flatten(map, [_composed(each, at >= map.dims) for at, each in enumerate(operands)])


def _composed(value: Value, is_symbol: bool) -> Linear:
    op = value.op
    if op is None or is_symbol or behavior(op).primitive is not AffineApply:
        return form_of(value, is_symbol)
    map = op.shape.expect("map", AffineMap)
    [form] = flatten(map, [form_of(each, at >= map.dims) for at, each in enumerate(op.operands)])
    plain = len(form.terms) <= _MOST_TERMS and not any(term.sides for term in form.terms)
    return form if plain and is_writable(form) else form_of(value)


def operands_in(forms: Sequence[Linear]) -> list[Operand]:
    return [term for term in terms_in(forms) if isinstance(term, Operand)]


def values_in(forms: Sequence[Linear]) -> list[Value]:
    return [each.value for each in operands_in(forms)]


def coefficient(form: Linear, value: Value) -> int | None:
    """That of a value in a form. None if the value is inside a product or a division."""
    if value in values_in([side for term in form.terms for side in term.sides]):
        return None
    return form.terms.get(Operand(value, False), 0)


def is_writable(form: Linear) -> bool:
    """Whether each number in the form fits in an affine map."""
    forms = [form, *[side for term in terms_in([form]) for side in term.sides]]
    return all(LEAST < n <= GREATEST for f in forms for n in [f.constant, *f.terms.values()])


def divided(kind: str, form: Linear, divisor: int) -> Linear:
    """`floordiv`, `ceildiv` or `mod` by a positive number. Only an affine map can compute it."""
    expression = AffineExpr(DIM, 0).combine(kind, AffineExpr(NUMBER, divisor))
    return flatten(AffineMap.get(1, 0, [expression]), [form])[0]


def as_map(forms: Sequence[Linear]) -> tuple[AffineMap, list[Value]]:
    """A map with a result for each form, and its operands."""
    operands = operands_in(forms)
    dims = [each.value for each in operands if not each.is_symbol]
    symbols = [each.value for each in operands if each.is_symbol]
    leaves = {value: AffineExpr(DIM, at) for at, value in enumerate(dims)}
    leaves.update({value: AffineExpr(SYMBOL, at) for at, value in enumerate(symbols)})
    results = [_expression(form, leaves) for form in forms]
    return AffineMap.get(len(dims), len(symbols), results), dims + symbols


def _expression(form: Linear, leaves: Mapping[Value, AffineExpr]) -> AffineExpr:
    total: AffineExpr | None = None
    for term, n in form.terms.items():
        if isinstance(term, Operand):
            part = leaves[term.value]
        else:
            left, right = [_expression(side, leaves) for side in term.sides]
            part = left.combine(term.kind, right)
        part = part if n == 1 else part.combine("*", AffineExpr(NUMBER, n))
        total = part if total is None else total.combine("+", part)
    constant = AffineExpr(NUMBER, form.constant)
    return constant if total is None else total.combine("+", constant) if form.constant else total


def translated(form: Linear, read: Callable[[Value], Linear]) -> Linear:
    """The form with `read(value)` in place of each value. Pass `prover.form` to ask a prover."""
    total = number(form.constant)
    for term, n in form.terms.items():
        if isinstance(term, Operand):
            total = total.plus(read(term.value), n)
        else:
            map, operands = as_map([Linear({term: 1})])
            total = total.plus(flatten(map, [read(each) for each in operands])[0], n)
    return total


def replaced(form: Linear, changes: Mapping[Value, Linear]) -> Linear:
    own = {each.value: Linear({each: 1}) for each in operands_in([form])}
    return translated(form, lambda value: changes[value] if value in changes else own[value])


class Indices:
    """Builds integers of one `type`. With `is_affine`, those of forms are valid in affine ops.

    A sum may overflow on the way, but the caller must know that its exact value fits the type.
    """

    def __init__(
        self, builder: Builder, type: Type = INDEX, is_affine: bool = False, unsigned: bool = False
    ) -> None:
        self.builder = builder
        self.type = type
        self.is_affine = is_affine
        self.unsigned = unsigned

    def constant(self, n: int) -> Value:
        origin = self.builder.origin
        if self.type is INDEX and origin is not None:
            n = Target.of(origin).index(n)
        bits = n % (1 << integer_width(self.type))
        made = build_constant(self.builder, fallback_dialect(), bits, self.type)
        assert made is not None
        return made

    def compute(self, primitive: Primitive, *operands: Value) -> Value:
        """A primitive whose result has the type of its last operand. It wraps."""
        definition = primitive_op(fallback_dialect(), primitive)
        assert definition is not None
        return self.builder.create(definition, operands, [operands[-1].type]).result

    def compare(self, predicate: str, left: Value, right: Value) -> Value:
        definition = primitive_op(fallback_dialect(), Compare)
        assert definition is not None
        shape = with_predicate(Shape.get(definition, [left.type, right.type], [I1]), predicate)
        assert shape is not None
        return self.builder.insert(Operation(shape, [left, right])).result

    def less(self, left: Value, right: Value) -> Value:
        return self.compare("ult" if self.unsigned else "slt", left, right)

    def value(self, form: Linear) -> Value:
        sole = form.sole
        if isinstance(sole, Operand):
            return sole.value
        if not form.terms:
            return self.constant(form.constant)
        if self.is_affine:
            return self._of_map(AffineApply, [form])
        parts = []
        for term, n in form.terms.items():
            assert isinstance(term, Operand), "only an affine map can divide"
            parts.append(term.value if n == 1 else self.compute(Mul, term.value, self.constant(n)))
        return self.reduce(Add, [*parts, self.constant(form.constant)] if form.constant else parts)

    def reduce(self, primitive: Primitive, values: Sequence[Value]) -> Value:
        total = values[0]
        for each in values[1:]:
            total = self.compute(primitive, total, each)
        return total

    def least(self, forms: Sequence[Linear]) -> Value:
        """In an affine op, the least or the greatest of several is valid only as a symbol."""
        if self.is_affine and len(forms) > 1:
            return self._of_map(AffineMin, forms)
        return self.reduce(MinU if self.unsigned else MinS, [self.value(each) for each in forms])

    def greatest(self, forms: Sequence[Linear]) -> Value:
        if self.is_affine and len(forms) > 1:
            return self._of_map(AffineMax, forms)
        return self.reduce(MaxU if self.unsigned else MaxS, [self.value(each) for each in forms])

    def _of_map(self, primitive: Primitive, forms: Sequence[Linear]) -> Value:
        definition = primitive_op(Dialect.get("affine"), primitive)
        assert definition is not None
        map, operands = as_map(forms)
        return self.builder.create(definition, operands, [INDEX], {"map": map}).result
