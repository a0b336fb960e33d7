"""Relations as people read them, and as a run can check them."""

from __future__ import annotations

from collections.abc import Callable

from dfa.analyses.relations.symbols import (
    ITERATION,
    QUOTIENT,
    SIZE,
    SOME,
    VALUE,
    WRAP,
    Choice,
    Formula,
    Symbol,
    forms_in,
    symbols_in,
)
from dfa.arithmetic.linear import Linear, LinearConstraint, Term
from dfa.ir import Value, integer_width, signed

Namer = Callable[[Value], str]
Concrete = Callable[[Value], object]


class Statement:
    """What is known about `value`: it meets `formula`, and equals `equal` unless that is None.

    `equal` is a linear form, or a boolean for a comparison that is decided.
    """

    def __init__(self, value: Value | None, equal: Linear | bool | None, formula: Formula) -> None:
        self.value = value
        self.equal = equal
        self.formula = [part for part in formula if _is_readable(part)]

    def parts(self, name: Namer) -> list[str]:
        """Returns each of its claims as text."""
        if isinstance(self.equal, bool):
            return [str(self.equal).lower()]
        if self.equal is not None:
            return [spelled(self.equal, name)]
        return list(dict.fromkeys([_spelled_part(part, name) for part in self.formula]))

    def __repr__(self) -> str:
        return ", ".join(self.parts(repr))

    def __reduce__(self) -> tuple[object, ...]:
        return Statement, (self.value, self.equal, self.formula)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Statement) or self.value is not other.value:
            return False
        return self.parts(_identity) == other.parts(_identity)

    def __hash__(self) -> int:
        return hash(self.value)

    def is_met(self, bits: int, concrete: Concrete) -> bool:
        """Returns whether a run agrees with it. A claim about a symbol with no value passes."""
        if isinstance(self.equal, bool):
            return self.equal == bool(bits)
        if self.equal is not None and self.value is not None:
            found = evaluated(self.equal, concrete)
            return found is None or found == signed(bits, integer_width(self.value.type))
        return all(_is_met(part, concrete) for part in self.formula)


def _identity(value: Value) -> str:
    return str(id(value))


def _is_readable(part: LinearConstraint | Choice) -> bool:
    return all(symbol.role != SOME for form in forms_in([part]) for symbol in symbols_in(form))


def spelled(form: Linear, name: Namer) -> str:
    """Returns a form as text, such as `2 * %i + 1`."""
    text = ""
    # The order must not depend on which symbols earlier questions happened to make first.
    for negative, term, n in sorted(
        [(n < 0, _spelled_term(t, name), abs(n)) for t, n in form.terms.items()]
    ):
        text += f" {'-' if negative else '+'} {'' if n == 1 else f'{n} * '}{term}"
    if form.constant or not text:
        text += f" {'-' if form.constant < 0 else '+'} {abs(form.constant)}"
    return text[3:] if text[1] == "+" else "-" + text[3:]


def _spelled_term(term: Term, name: Namer) -> str:
    if not isinstance(term, Symbol):
        return f"({_grouped(term.sides[0], name)} {term.kind} {_grouped(term.sides[1], name)})"
    if term.operand is not None and term.role == WRAP:
        type = f"{'i' if term.low else 'u'}{term.amount.bit_length() - 1}"
        return f"{type}({spelled(term.operand, name)})"
    if term.operand is not None:
        return f"({_grouped(term.operand, name)} floordiv {term.amount})"
    subject = "" if term.value is None else name(term.value)
    if term.role == SIZE:
        return f"size({subject}, {term.amount})"
    return f"iteration({subject})" if term.role == ITERATION else subject or "?"


def _grouped(form: Linear, name: Namer) -> str:
    return spelled(form, name) if form.sole or not form.terms else f"({spelled(form, name)})"


def _spelled_part(part: LinearConstraint | Choice, name: Namer) -> str:
    if isinstance(part, Choice):
        cases = [" and ".join([_spelled_part(each, name) for each in case]) for case in part.cases]
        return "(" + " or ".join(cases) + ")"
    form, equal = part
    high = Linear({term: n for term, n in form.terms.items() if n > 0})
    low = high - form
    if equal:
        return f"{spelled(high, name)} == {spelled(low, name)}"
    if not high.terms:
        return f"{spelled(low - low.constant, name)} <= {-low.constant}"
    if low.terms and low.constant == 1:
        return f"{spelled(low - 1, name)} < {spelled(high, name)}"
    return f"{spelled(low, name)} <= {spelled(high, name)}"


def evaluated(form: Linear, concrete: Concrete) -> int | None:
    """A form's number in a run, if each of its symbols has one."""
    return form.evaluate(lambda term: _evaluated_symbol(term, concrete))


def _evaluated_symbol(term: Term, concrete: Concrete) -> int | None:
    assert isinstance(term, Symbol)
    if term.operand is not None:
        inner = evaluated(term.operand, concrete)
        if inner is None or term.role == QUOTIENT:
            return None if inner is None else inner // term.amount
        return (inner - term.low) % term.amount + term.low
    held = None if term.value is None else concrete(term.value)
    if term.role == SIZE:
        sizes = getattr(held, "sizes", ())
        return int(sizes[term.amount]) if 0 <= term.amount < len(sizes) else None
    if term.role != VALUE or term.value is None or not isinstance(held, int):
        return None
    return signed(held, integer_width(term.value.type))


def _is_met(part: LinearConstraint | Choice, concrete: Concrete) -> bool:
    if isinstance(part, Choice):
        return any(all(_is_met(each, concrete) for each in case) for case in part.cases)
    found = evaluated(part[0], concrete)
    return found is None or (found == 0 if part[1] else found >= 0)
