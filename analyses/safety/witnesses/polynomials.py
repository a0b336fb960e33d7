"""Multiplying out a linearised subscript such as `i * n + j`, once its counters are fixed."""

from __future__ import annotations

from collections.abc import Sequence

from dfa.analyses.relations import Formula, Symbol, map_forms, symbols_in
from dfa.analyses.relations.symbols import WRAP
from dfa.analyses.safety.witnesses.boundaries import Boundary
from dfa.arithmetic.linear import Linear, Term, number, product_of, terms_in

Polynomial = dict[tuple[Term, ...], int]


def has_product(forms: Sequence[Linear]) -> bool:
    inner = [each.operand for form in forms for each in symbols_in(form) if each.operand]
    return any(term.kind == "*" for term in terms_in(forms)) or (bool(inner) and has_product(inner))


def expanded(formula: Formula, boundaries: list[Boundary]) -> Formula:
    """The formula in a run where the boundaries hold and no wide number overflows."""
    fixed: dict[Term, Linear] = {}
    for boundary in boundaries:
        term = None if boundary.symbol is None else boundary.symbol.sole
        if term is not None and boundary.form is not None:
            fixed.setdefault(term, boundary.form)
    return map_forms(formula, lambda form: _form(_polynomial(form, fixed)))


def _polynomial(form: Linear, fixed: dict[Term, Linear]) -> Polynomial:
    total: Polynomial = {(): form.constant}
    for term, factor in form.terms.items():
        for monomial, n in _of_term(term, fixed).items():
            total[monomial] = total.get(monomial, 0) + n * factor
    return total


def _of_term(term: Term, fixed: dict[Term, Linear]) -> Polynomial:
    if term in fixed:
        return _polynomial(fixed[term], {key: fixed[key] for key in fixed if key != term})
    if isinstance(term, Symbol) and term.role == WRAP and term.operand and term.low <= -(1 << 31):
        return _polynomial(term.operand, fixed)
    if term.kind != "*":
        return {(term,): 1}
    product: Polynomial = {}
    right = _polynomial(term.sides[1], fixed)
    for one, n in _polynomial(term.sides[0], fixed).items():
        for other, m in right.items():
            monomial = tuple(sorted(one + other, key=lambda each: each.key))
            product[monomial] = product.get(monomial, 0) + n * m
    return product


def _form(polynomial: Polynomial) -> Linear:
    total = number(0)
    for monomial, factor in polynomial.items():
        total = total.plus(product_of([Linear({term: 1}) for term in monomial]), factor)
    return total
