"""Restating what is known in a callee, at one call of it."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from dfa.analyses.relations import Choice, Formula, Symbol, map_forms, substituted
from dfa.analyses.relations.symbols import ENDLESS, SIZE, VALUE
from dfa.analyses.safety.bounds.object_sizes import ObjectSizes
from dfa.analyses.safety.program import AnalyzedFunction, passed
from dfa.arithmetic.linear import Linear
from dfa.ir import Operation, Value


class CallMapping:
    """An argument becomes what the call passes, and any other symbol a new one of the caller's,
    unless `same` gives a form for it."""

    def __init__(
        self,
        callee: AnalyzedFunction,
        caller: AnalyzedFunction,
        call: Operation,
        same: Callable[[Symbol], Linear | None] = lambda _: None,
    ) -> None:
        self._same = same
        self._callee = callee
        self._caller = caller
        self._call = call
        self._forms: dict[Symbol, Linear] = {}
        self.bounds: Formula = []
        """What holds of the new symbols so far."""

    def form(self, form: Linear) -> Linear:
        return substituted(form, self._symbol)

    def formula(self, formula: Sequence[tuple[Linear, bool] | Choice]) -> Formula:
        return map_forms(formula, self.form)

    def _symbol(self, symbol: Symbol) -> Linear:
        if symbol not in self._forms:
            self._forms[symbol] = self._given(symbol) or self._new(symbol)
        return self._forms[symbol]

    def _given(self, symbol: Symbol) -> Linear | None:
        argument, prover = argument_of(self._callee, symbol), self._caller.prover
        operand = None if argument is None else passed(self._call, argument)
        if operand is None:
            return None
        if symbol.role == VALUE:
            return prover.form(operand, self._call)
        if symbol.role == SIZE:
            return prover.size(operand, symbol.amount, self._call)
        sides = self._caller.derived(ObjectSizes).around(operand)
        return sides[self._callee.derived(ObjectSizes).unknowns[symbol][1]] if sides else None

    def _new(self, symbol: Symbol) -> Linear:
        form = self._same(symbol) or self._caller.prover.some(
            self._caller.graph.node_of(self._call)
        )
        self.bounds += [form >= symbol.low] if symbol.low > -ENDLESS else []
        self.bounds += [form <= symbol.high] if symbol.high < ENDLESS else []
        return form


def argument_of(function: AnalyzedFunction, symbol: Symbol) -> Value | None:
    """The argument whose number, size or object size a symbol stands for."""
    if symbol.value is not None:
        own = symbol.role in (VALUE, SIZE) and function.memory.is_argument(symbol.value)
        return symbol.value if own else None
    unknown = function.derived(ObjectSizes).unknowns.get(symbol)
    return None if unknown is None else unknown[0]
