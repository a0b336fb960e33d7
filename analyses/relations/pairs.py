"""Two executions of ops in one loop nest, as dependence and race tests need them."""

from __future__ import annotations

from collections.abc import Sequence

from dfa.analyses.relations.knowledge import At
from dfa.analyses.relations.refutation import Knowledge, Premise, Refutation
from dfa.analyses.relations.symbols import Choice, Symbol, map_forms, roots_of, substituted
from dfa.arithmetic.linear import Linear, LinearConstraint


class Pair(Knowledge):
    """Two executions of ops, for dependence and race tests. Get one from `Prover.pair`.

    Each op runs in some iteration of its own, within one run of a loop around both. A form stands
    for its value at the first op, and `second(form)` for its value at the second. Loop-invariant
    symbols are shared. Nothing is assumed about which of the two runs first.
    """

    def __init__(self, first: At, second: At, varying: int) -> None:
        self._first = first
        self._second = second
        self._varying = varying
        """Symbols whose home is this or later have a copy."""
        self._copies: dict[Symbol, Symbol] = {}
        self._originals: dict[Symbol, Symbol] = {}
        self._premises: dict[Symbol, list[Premise]] = {}

    def second(self, form: Linear) -> Linear:
        """Returns the form that stands for this form's value at the second op."""
        return substituted(form, self._copy)

    def is_possible(self, constraints: Sequence[LinearConstraint | Choice]) -> bool:
        """Returns False if it is proved that no two executions meet all the constraints."""
        return not Refutation(list(constraints), self).found

    def _copy(self, symbol: Symbol) -> Linear:
        if symbol.home < self._varying:
            return symbol.form
        if symbol not in self._copies:
            symbols = self._second.theory.paths.symbols
            copy = symbols.new(symbol.role, symbol.low, symbol.high, symbol.home)
            self._copies[symbol], self._originals[copy] = copy, symbol
        return self._copies[symbol].form

    def about(self, symbol: Symbol) -> list[Premise]:
        """Internal: returns the premises that mention a symbol."""
        if symbol not in self._premises:
            original = self._originals.get(symbol)
            found = self._first.about(symbol) if original is None else []
            if original is not None or symbol.home < self._varying:
                for each in self._second.about(original or symbol):
                    if original is not None or each.source is not symbol:
                        needs = roots_of([self._copy(root) for root in each.needs])
                        formula = map_forms(each.formula, self.second)
                        found.append(Premise((each.source,), formula, needs))
            self._premises[symbol] = found
        return self._premises[symbol]
