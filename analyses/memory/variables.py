"""Linear forms whose variables are SSA values."""

from __future__ import annotations

from collections.abc import Callable

from dfa.arithmetic.linear import Linear, Term, number, variable
from dfa.interfaces import integer_of
from dfa.ir import Value, integer_width


class Variables:
    """Numbers integer values as they come. A variable is the value read as a signed integer.

    The numbering of a function is `graph.derived(Variables)`.
    """

    def __init__(self, graph: object = None) -> None:
        self._values: list[Value] = []
        self._forms: dict[Value, Linear] = {}

    def form(self, value: Value) -> Linear:
        """The value's variable, or its number if a constant op defines it."""
        form = self._forms.get(value)
        if form is None:
            known, half = integer_of(value), 1 << max(integer_width(value.type), 1) - 1
            form = variable(len(self._values), -half, half - 1) if known is None else number(known)
            self._forms[value] = form
            self._values.append(value)
        return form

    def value(self, term: Term) -> Value:
        """What a term without `sides` stands for."""
        return self._values[term.number]

    def show(self, form: Linear, name: Callable[[Value], str]) -> str:
        parts = []
        for term in form.ordered():
            n, sides = form.terms[term], [self.show(side, name) for side in term.sides]
            sides = [f"({side})" if " " in side else side for side in sides]
            text = f"({sides[0]} {term.kind} {sides[1]})" if sides else name(self.value(term))
            parts.append(text if n == 1 else f"-{text}" if n == -1 else f"{n} * {text}")
        parts += [str(form.constant)] if form.constant or not parts else []
        return " + ".join(parts).replace("+ -", "- ")
