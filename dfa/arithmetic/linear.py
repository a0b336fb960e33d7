"""Affine expressions as sums of terms, and whether linear constraints have an integer solution.

A term is a variable, or a part that is not linear: a division, a `mod` or a product. Flattening
keeps the meaning that `dfa.arithmetic.affine` gives: where an expression has a value, its linear
form has the same one. So a dividend is changed only if the new one surely fits in an index.

    x = variable(0)
    [form] = flatten(map, [x])
    is_empty([form >= 0, (2 * x).equals(3)])
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from math import gcd
from typing import Final

from dfa.arithmetic.elimination import Row, is_infeasible
from dfa.ir.affine import DIM, NUMBER, AffineAttr, AffineExpr, apply_operator
from dfa.ir.types import INDEX_WIDTH

LEAST: Final = -(1 << (INDEX_WIDTH - 1))
GREATEST: Final = -LEAST - 1
VARIABLE: Final = "variable"


class Term:
    """One term of a `Linear` form: a variable, or a part that is not linear.

    If `kind` is `VARIABLE`, `number` identifies the variable. Otherwise `kind` is "*", "floordiv",
    "ceildiv" or "mod", and `sides` has the two operands. The term's value is between `low` and
    `high`, inclusive. Equal terms have the same `key`. Keys sort variables by number, and before
    all other terms.
    """

    __slots__ = ("high", "key", "kind", "low", "number", "sides")

    def __init__(
        self, kind: str, number: int, sides: tuple[Linear, ...], low: int, high: int
    ) -> None:
        self.kind = kind
        self.number = number
        self.sides = sides
        self.low = low
        self.high = high
        self.key: str = f"[{sides[0].key} {kind} {sides[1].key}]" if sides else f"#{number:09}"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Term) and self.key == other.key

    def __hash__(self) -> int:
        return hash(self.key)

    def __reduce__(self) -> tuple[object, ...]:
        return Term, (self.kind, self.number, self.sides, self.low, self.high)


class Linear:
    """An immutable linear form, such as `2*x + y - 1`. Build one from `variable` and `number`.

    Its value is `constant` plus each key of `terms` times its coefficient, which is never 0. Forms
    and integers can be added, subtracted and multiplied. Comparing them with `<`, `<=`, `>`, `>=`
    or `equals` gives a `LinearConstraint`, not a boolean.
    """

    __slots__ = ("constant", "terms")

    def __init__(self, terms: Mapping[Term, int], constant: int = 0) -> None:
        self.terms: dict[Term, int] = {term: n for term, n in terms.items() if n}
        self.constant = constant

    def __reduce__(self) -> tuple[object, ...]:
        return Linear, (self.terms, self.constant)

    def ordered(self) -> list[Term]:
        """Returns the terms, sorted by their keys."""
        return sorted(self.terms, key=lambda term: term.key)

    @property
    def key(self) -> str:
        """A string that is equal for equal forms."""
        parts = [f"{term.key}*{self.terms[term]}+" for term in self.ordered()]
        return "".join(parts) + str(self.constant)

    @property
    def sole(self) -> Term | None:
        """The term, if the form is exactly one term with the coefficient 1. Otherwise None."""
        alone = len(self.terms) == 1 and not self.constant and 1 in self.terms.values()
        return next(iter(self.terms)) if alone else None

    def plus(self, other: Linear, times: int = 1) -> Linear:
        """Returns `self + times * other`."""
        terms = dict(self.terms)
        for term, n in other.terms.items():
            terms[term] = terms.get(term, 0) + n * times
        return Linear(terms, self.constant + other.constant * times)

    def shifted(self, amount: int) -> Linear:
        """Returns `self + amount`."""
        return Linear(self.terms, self.constant + amount)

    def scaled(self, factor: int) -> Linear:
        """Returns `self * factor`."""
        return Linear({term: n * factor for term, n in self.terms.items()}, self.constant * factor)

    def divided(self, divisor: int) -> Linear:
        """Returns `self floordiv divisor`, for a positive divisor of every coefficient."""
        terms = {term: n // divisor for term, n in self.terms.items()}
        return Linear(terms, self.constant // divisor)

    def bounds(self) -> tuple[int, int]:
        """Returns a lower and an upper bound of the form, from the bounds of its terms."""
        low = high = self.constant
        for term, n in self.terms.items():
            low += n * (term.low if n > 0 else term.high)
            high += n * (term.high if n > 0 else term.low)
        return low, high

    def evaluate(self, read: Callable[[Term], int | None]) -> int | None:
        """Returns the form's value, where `read(term)` gives the value of each variable.

        It returns None if `read` does, or if a divisor is not positive.
        """
        total = self.constant
        for term, n in self.terms.items():
            found = _operation_value(term, read) if term.sides else read(term)
            if found is None:
                return None
            total += n * found
        return total

    def __add__(self, other: Linear | int) -> Linear:
        return self.shifted(other) if isinstance(other, int) else self.plus(other)

    def __radd__(self, other: int) -> Linear:
        return self.shifted(other)

    def __sub__(self, other: Linear | int) -> Linear:
        return self.shifted(-other) if isinstance(other, int) else self.plus(other, -1)

    def __rsub__(self, other: int) -> Linear:
        return self.scaled(-1).shifted(other)

    def __neg__(self) -> Linear:
        return self.scaled(-1)

    def __mul__(self, other: Linear | int) -> Linear:
        return self.scaled(other) if isinstance(other, int) else _product(self, other)

    def __rmul__(self, other: int) -> Linear:
        return self.scaled(other)

    def __ge__(self, other: Linear | int) -> tuple[Linear, bool]:
        return self - other, False

    def __gt__(self, other: Linear | int) -> tuple[Linear, bool]:
        return (self - other).shifted(-1), False

    def __le__(self, other: Linear | int) -> tuple[Linear, bool]:
        return (self - other).scaled(-1), False

    def __lt__(self, other: Linear | int) -> tuple[Linear, bool]:
        return (self - other).scaled(-1).shifted(-1), False

    def equals(self, other: Linear | int) -> tuple[Linear, bool]:
        """Returns the constraint that the two are equal."""
        return self - other, True

    def __repr__(self) -> str:
        return f"<linear {self.key}>"


LinearConstraint = tuple[Linear, bool]
"""A form and a flag. It means `form == 0` if the flag is set, and `form >= 0` if not."""


def number(value: int) -> Linear:
    """Returns the form of a constant."""
    return Linear({}, value)


def variable(index: int, low: int = LEAST, high: int = GREATEST) -> Linear:
    """Returns the form of variable number `index`, whose value is from `low` to `high`.

    Give one variable the same bounds wherever it is used.
    """
    return Linear({Term(VARIABLE, index, (), low, high): 1})


def product_of(factors: Sequence[Linear]) -> Linear:
    """Returns the product of some forms, which is 1 if there are none."""
    product = number(1)
    for factor in factors:
        product = product * factor
    return product


def _operation_value(term: Term, read: Callable[[Term], int | None]) -> int | None:
    left, right = term.sides[0].evaluate(read), term.sides[1].evaluate(read)
    if left is None or right is None or (term.kind != "*" and right <= 0):
        return None
    return int(apply_operator(term.kind, left, right))


def flatten(map: AffineAttr, operands: Sequence[Linear]) -> list[Linear]:
    """Returns the linear form of each expression of an affine map or an integer set.

    `operands` are the forms to use for its dimensions, followed by those for its symbols.
    """
    dims, symbols = operands[: map.dims], operands[map.dims :]
    return [_flatten(expression, dims, symbols) for expression in map.expressions]


def _flatten(expression: AffineExpr, dims: Sequence[Linear], symbols: Sequence[Linear]) -> Linear:
    terms: dict[Term, int] = {}
    constant = 0
    pending = [expression]
    while pending:
        part = pending.pop()
        if part.kind == "+":
            pending += part.sides
            continue
        if part.kind == NUMBER:
            form = number(part.value)
        elif not part.sides:
            form = dims[part.value] if part.kind == DIM else symbols[part.value]
        else:
            left = _flatten(part.sides[0], dims, symbols)
            right = _flatten(part.sides[1], dims, symbols)
            form = _product(left, right) if part.kind == "*" else _division(part.kind, left, right)
        constant += form.constant
        for term, n in form.terms.items():
            terms[term] = terms.get(term, 0) + n
    return _recombined(Linear(terms, constant))


def _recombined(form: Linear) -> Linear:
    """Applies `x == x floordiv n * n + x mod n` wherever that leaves fewer terms."""
    for term in [each for each in form.terms if each.kind in ("floordiv", "mod")]:
        dividend, divisor = term.sides
        n, size = form.terms.get(term, 0), divisor.constant
        if not n or divisor.terms or size <= 0 or (term.kind == "floordiv" and n % size):
            continue
        quotient, remainder = (
            _local("floordiv", dividend, divisor),
            _local("mod", dividend, divisor),
        )
        zero = dividend.plus(quotient, -size).plus(remainder, -1)
        other = form.plus(zero, n if term.kind == "mod" else n // size)
        if len(other.terms) < len(form.terms):
            form = other
    return form


def _local(kind: str, left: Linear, right: Linear) -> Linear:
    """The term for an operator, as it stands."""
    low, high = left.bounds()
    if kind == "*":
        ends = [a * b for a in (low, high) for b in right.bounds()]
        low, high = min(ends), max(ends)
    elif kind == "mod":
        low, high = 0, max(min(right.bounds()[1], GREATEST) - 1, 0)
    elif right.terms or right.constant <= 0:
        low, high = LEAST, GREATEST
    else:
        low = apply_operator(kind, max(low, LEAST), right.constant)
        high = apply_operator(kind, min(high, GREATEST), right.constant)
    return Linear({Term(kind, 0, (left, right), low, high): 1})


def _common_factor(form: Linear) -> int:
    return gcd(form.constant, *form.terms.values())


def _product(left: Linear, right: Linear) -> Linear:
    if not right.terms:
        return left.scaled(right.constant)
    if not left.terms:
        return right.scaled(left.constant)
    factor = 1
    sides = []
    for side in (left, right):
        common = _common_factor(side)
        sign = 1 if side.terms[side.ordered()[0]] > 0 else -1
        factor *= common * sign
        sides.append(side.divided(common).scaled(sign))
    sides.sort(key=lambda side: side.key)
    return _local("*", sides[0], sides[1]).scaled(factor)


def _fits(form: Linear) -> bool:
    low, high = form.bounds()
    return low >= LEAST and high <= GREATEST


def _exact_quotient(dividend: Linear, divisor: Linear) -> Linear | None:
    """The quotient by a form that is not constant, if that is a factor of every part."""
    if dividend.key == divisor.key:
        return number(1)
    quotient, key = number(0), divisor.key
    for term, n in dividend.terms.items():
        keys = [side.key for side in term.sides] if term.kind == "*" else []
        if term == divisor.sole:
            quotient = quotient.shifted(n)
        elif key in keys:
            quotient = quotient.plus(term.sides[1 - keys.index(key)], n)
        else:
            return None
    return None if dividend.constant else quotient


def _division(kind: str, dividend: Linear, divisor: Linear) -> Linear:
    """`floordiv`, `ceildiv` or `mod`."""
    if divisor.terms:
        exact = _exact_quotient(dividend, divisor)
        if exact is not None:
            return number(0) if kind == "mod" else exact
    size = divisor.constant
    if divisor.terms or size <= 0:
        return _local(kind, dividend, divisor)
    # The multiples of the divisor come out. The constant moves towards 0, which cannot overflow
    # where the terms alone do not.
    rest = Linear({term: n for term, n in dividend.terms.items() if n % size})
    if len(rest.terms) == len(dividend.terms) and not _fits(rest):
        return _irreducible(kind, dividend, size)
    left_over = dividend.constant % size if dividend.constant > 0 else -(-dividend.constant % size)
    rest = rest.shifted(left_over)
    if len(rest.terms) < len(dividend.terms) and not _fits(rest):
        return _irreducible(kind, dividend, size)
    result = _irreducible(kind, rest, size)
    return result if kind == "mod" else result.plus(dividend.plus(rest, -1).divided(size))


def _irreducible(kind: str, dividend: Linear, size: int) -> Linear:
    """A division by a positive number, from whose dividend no multiple is to be taken."""
    low, high = dividend.bounds()
    rounding = "floordiv" if kind == "mod" else kind
    quotient = apply_operator(rounding, low, size)
    if quotient == apply_operator(rounding, high, size):
        return dividend.shifted(-quotient * size) if kind == "mod" else number(quotient)
    inner = dividend.sole
    if inner is not None and inner.kind == kind and not inner.sides[1].terms:
        first = inner.sides[1].constant
        if kind == "mod" and first > 0 and first % size == 0:
            return _division(kind, inner.sides[0], number(size))
        if kind != "mod" and 0 < first * size <= GREATEST:
            return _division(kind, inner.sides[0], number(first * size))
    common = gcd(size, *dividend.terms.values())
    if kind != "mod" and common > 1:
        smaller = dividend.shifted(common - 1 if kind == "ceildiv" else 0).divided(common)
        return _division(kind, smaller, number(size // common))
    return _local(kind, dividend, number(size))


def to_expression(form: Linear, leaf: Callable[[int], AffineExpr]) -> AffineExpr:
    """Converts a form to an affine expression, with `leaf(number)` for each variable.

    It raises `OverflowError` if a coefficient or a constant does not fit in an `index`.
    """
    total: AffineExpr | None = None
    for term in form.ordered():
        if term.sides:
            left = to_expression(term.sides[0], leaf)
            right = to_expression(term.sides[1], leaf)
            part = left.combine(term.kind, right)
        else:
            part = leaf(term.number)
        if form.terms[term] != 1:
            part = part.combine("*", _literal(form.terms[term]))
        total = part if total is None else total.combine("+", part)
    if total is None:
        return _literal(form.constant)
    return total.combine("+", _literal(form.constant)) if form.constant else total


def _literal(value: int) -> AffineExpr:
    if not LEAST <= value <= GREATEST:
        raise OverflowError
    return AffineExpr(NUMBER, value)


def terms_in(forms: Sequence[Linear]) -> list[Term]:
    """Returns the distinct terms of these forms, including those nested inside other terms."""
    found: dict[Term, None] = {}
    pending = list(forms)
    while pending:
        for term in pending.pop().terms:
            if term not in found:
                found[term] = None
                pending += term.sides
    return list(found)


def definition(term: Term) -> list[LinearConstraint]:
    """Returns linear constraints that hold for a term, such as those that define a `floordiv`.

    There are none if the divisor is not constant. They would imply that it is positive, and so
    would make the very constraint that guards the division look redundant.
    """
    own = Linear({term: 1})
    facts: list[LinearConstraint] = []
    if not term.sides:
        facts += [(own.shifted(-term.low), False)] if term.low > LEAST else []
        facts += [(number(term.high).plus(own, -1), False)] if term.high < GREATEST else []
        return facts
    dividend, divisor = term.sides
    size = divisor.constant
    if term.kind == "*" or divisor.terms or size <= 0:
        return facts
    if term.kind == "mod":
        remainder, quotient = own, _local("floordiv", dividend, divisor)
        facts.append((dividend.plus(quotient, -size).plus(own, -1), True))
    else:
        remainder = dividend.plus(own, -size).scaled(1 if term.kind == "floordiv" else -1)
    return [*facts, (remainder, False), (number(size - 1).plus(remainder, -1), False)]


def is_empty(constraints: Sequence[LinearConstraint]) -> bool:
    """Returns True if no integers meet all the constraints. False means that some may."""
    everything = list(constraints)
    for term in terms_in([form for form, _ in constraints]):
        everything += definition(term)
    columns: dict[Term, int] = {}
    equalities: list[Row] = []
    inequalities: list[Row] = []
    for form, equal in everything:
        coefficients = {columns.setdefault(t, len(columns)): n for t, n in form.terms.items()}
        (equalities if equal else inequalities).append(Row(coefficients, form.constant))
    return is_infeasible(equalities, inequalities)


def violations(constraint: LinearConstraint) -> list[LinearConstraint]:
    """Returns the ways in which a constraint can fail: one for `>= 0`, and two for `== 0`."""
    form, equal = constraint
    return [form < 0, form > 0] if equal else [form < 0]


def implies(facts: Sequence[LinearConstraint], claim: LinearConstraint) -> bool:
    """Returns True if the claim is proved to hold wherever all the facts do."""
    return all(is_empty([*facts, each]) for each in violations(claim))
