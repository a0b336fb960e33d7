"""The unknowns that relations are about, and the formulas that say what is known of them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Final

from dfa.arithmetic.linear import VARIABLE, Linear, LinearConstraint, Term, number, violations
from dfa.ir import Value

ENDLESS: Final = 1 << 200
"""The bound of a symbol that is unbounded."""

# What a symbol stands for.
VALUE: Final = "value"
"""The signed number in `value`."""
SIZE: Final = "size"
"""The size of the memref or tensor `value` in the dimension `amount`."""
ITERATION: Final = "iteration"
"""How often a loop has gone round since it was entered. `value` is one of its inputs."""
WRAP: Final = "wrap"
"""The number within the symbol's bounds that equals `operand` modulo `amount`."""
QUOTIENT: Final = "quotient"
"""`operand` divided by `amount`, rounded down."""
SOME: Final = "some"
"""An existentially quantified number, which only occurs in definitions."""


class Choice:
    """A disjunction: at least one of the formulas in `cases` holds. With no cases it is false."""

    __slots__ = ("cases",)

    def __init__(self, cases: list[Formula]) -> None:
        self.cases = cases

    def __reduce__(self) -> tuple[object, ...]:
        return Choice, (self.cases,)


Formula = list[LinearConstraint | Choice]
"""A conjunction: a list of constraints and choices that all hold."""


class Symbol(Term):
    """A variable of the prover, such as an SSA value or a loop's iteration count.

    `role` says what it stands for. `home` is the index of the last node that can change it. `roots`
    are the symbols that it is a function of, or just itself. What is known about it is also
    relevant to the symbols in `near`.
    """

    def __init__(self, index: int, role: str, low: int, high: int, home: int) -> None:
        super().__init__(VARIABLE, index, (), low, high)
        self.role = role
        self.home = home
        self.value: Value | None = None
        self.operand: Linear | None = None
        self.amount = 0
        self.depth = 0
        self.roots: list[Symbol] = [self]
        self.near: list[Symbol] = []
        self.define: Callable[[], Formula] | None = None
        self.form = Linear({self: 1})
        self._definition: Formula | None = None

    def definition(self) -> Formula:
        """The formula that holds wherever the symbol is not poison. `define` computes it."""
        if self._definition is None:
            self._definition = [] if self.define is None else self.define()
        return self._definition

    def __reduce__(self) -> tuple[object, ...]:
        """A copy can be shown and evaluated, but has no definition."""
        numbers = (self.number, self.role, self.low, self.high, self.home)
        return _restored, (numbers, self.value, self.operand, self.amount)


def _restored(
    numbers: tuple[int, str, int, int, int], value: Value | None, operand: Linear | None, n: int
) -> Symbol:
    symbol = Symbol(*numbers)
    symbol.value, symbol.operand, symbol.amount = value, operand, n
    return symbol


def symbols_in(form: Linear) -> list[Symbol]:
    """Returns the symbols in a form, including those inside its products and divisions."""
    found: list[Symbol] = []
    for term in form.terms:
        if isinstance(term, Symbol):
            found.append(term)
        for side in term.sides:
            found += symbols_in(side)
    return found


def roots_of(forms: Sequence[Linear]) -> list[Symbol]:
    """Returns the distinct `roots` of all the symbols in these forms."""
    found = [root for form in forms for symbol in symbols_in(form) for root in symbol.roots]
    return list(dict.fromkeys(found))


def home_of(form: Linear) -> int:
    return max([symbol.home for symbol in symbols_in(form)], default=-1)


def forms_in(formula: Sequence[LinearConstraint | Choice]) -> list[Linear]:
    """Returns the form of every constraint in a formula, including those inside choices."""
    forms: list[Linear] = []
    for part in formula:
        if isinstance(part, Choice):
            forms += [form for case in part.cases for form in forms_in(case)]
        else:
            forms.append(part[0])
    return forms


def map_forms(
    formula: Sequence[LinearConstraint | Choice], change: Callable[[Linear], Linear]
) -> Formula:
    """Returns the formula with `change(form)` in place of the form of each constraint."""
    found: Formula = []
    for part in formula:
        if isinstance(part, Choice):
            found.append(Choice([map_forms(case, change) for case in part.cases]))
        else:
            found.append((change(part[0]), part[1]))
    return found


def is_false(formula: Formula) -> bool:
    """Returns whether the bounds of its terms alone show a formula to be false."""
    for part in formula:
        if not isinstance(part, Choice):
            low, high = part[0].bounds()
            if high < 0 or (part[1] and low > 0):
                return True
    return False


def either(cases: Sequence[Formula]) -> Formula:
    """Returns the formula that holds if at least one of these does."""
    possible = [case for case in cases if not is_false(case)]
    if len(possible) < 2:
        return possible[0] if possible else [number(-1) >= 0]
    return [Choice(possible)] if all(possible) else []


def not_all(constraints: Sequence[LinearConstraint]) -> Formula:
    """Returns the formula that holds if at least one of these constraints fails."""
    return either([[each] for constraint in constraints for each in violations(constraint)])


def substituted(form: Linear, replace: Callable[[Symbol], Linear]) -> Linear:
    """Returns the form with `replace(symbol)` in place of each symbol."""
    result = number(form.constant)
    for term, n in form.terms.items():
        if isinstance(term, Symbol):
            part = replace(term)
        else:
            left, right = substituted(term.sides[0], replace), substituted(term.sides[1], replace)
            if term.kind == "*" and not (left.terms and right.terms):
                part = left * right
            else:
                part = Linear({Term(term.kind, 0, (left, right), term.low, term.high): 1})
        result = result.plus(part, n)
    return result


class SymbolFactory:
    """Makes symbols. Equal wraps and quotients are one symbol."""

    def __init__(self) -> None:
        self._count = 0
        self._derived: dict[tuple[str, int, int, str], Symbol] = {}

    def new(self, role: str, low: int, high: int, home: int) -> Symbol:
        self._count += 1
        return Symbol(self._count, role, low, high, home)

    def some(self, home: int) -> Linear:
        return self.new(SOME, -ENDLESS, ENDLESS, home).form

    def wrapped(self, form: Linear, width: int, unsigned: bool = False) -> Linear:
        """The number that the low bits of a form stand for."""
        size = 1 << width
        least = 0 if unsigned else -(size >> 1)
        low, high = form.bounds()
        if low < least or high >= least + size:
            form = residue(form, width)
            low, high = form.bounds()
        turns = (low - least) // size
        if turns == (high - least) // size:
            return form.shifted(-turns * size)
        symbol = self._function(WRAP, form, size, least, least + size - 1)
        symbol.define = lambda: [symbol.form.equals(form - self.some(symbol.home) * size)]
        return symbol.form

    def quotient(self, form: Linear, divisor: int) -> Linear:
        """Rounded down. The divisor is positive."""
        if all(n % divisor == 0 for n in form.terms.values()):
            return form.divided(divisor)
        low, high = form.bounds()
        least = low // divisor if low > -ENDLESS >> 1 else -ENDLESS
        most = high // divisor if high < ENDLESS >> 1 else ENDLESS
        symbol = self._function(QUOTIENT, form, divisor, least, most)
        rest = form - symbol.form * divisor
        symbol.define = lambda: [rest >= 0, rest < divisor]
        return symbol.form

    def _function(self, role: str, form: Linear, amount: int, low: int, high: int) -> Symbol:
        key = (role, amount, low, form.key)
        symbol = self._derived.get(key)
        if symbol is None:
            symbol = self._derived[key] = self.new(role, low, high, home_of(form))
            symbol.operand, symbol.amount, symbol.roots = form, amount, roots_of([form])
            symbol.depth = 1 + max([each.depth for each in symbols_in(form)])
        return symbol


def residue(form: Linear, width: int) -> Linear:
    """A form that is equal modulo `2**width`, with small coefficients and no needless wrap."""
    size = 1 << width
    half = size >> 1
    total = form
    for term, n in form.terms.items():
        wraps = isinstance(term, Symbol) and term.role == WRAP and term.amount >= size
        if wraps and isinstance(term, Symbol) and term.operand is not None:
            total = total.plus(term.form, -n).plus(term.operand, n)
    terms = {term: half - (half - n) % size for term, n in total.terms.items()}
    return Linear(terms, (total.constant + half) % size - half)
