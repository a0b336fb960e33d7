"""Recognising the same test when it is made twice, by numbering values."""

from __future__ import annotations

from dfa.analyses.relations import Formula, Symbol
from dfa.analyses.relations.symbols import VALUE
from dfa.analyses.safety.program import Function
from dfa.graph import NEGATED
from dfa.interfaces import LOAD, STORE, TRAPS, Compare, behavior
from dfa.ir import Operation, Value


class ValueNumbering:
    """Pure ops on the same operands give the same value. So do loads from one place, unless the
    function itself stores to that place. It is a guess that no call changes it in between: a wrong
    one can hide a finding, and proves nothing."""

    def __init__(self, function: Function) -> None:
        self._function = function
        self._firsts: dict[Value, Value] = {}
        self._opposites: dict[Value, Value] = {}
        table: dict[object, Value] = {}
        stores: dict[object, int] = {}
        for op in function.ops:
            known = behavior(op)
            if known.kind == STORE:
                place = self._operands(op, known.other)
                stores[place] = stores.get(place, 0) + 1
            if len(op.results) != 1 or op.regions or not self._repeats(op):
                continue
            operands, result = self._operands(op, -1), op.results[0]
            if known.primitive is Compare:
                opposite = table.get((NEGATED[known.predicate], operands))
                self._opposites.update({} if opposite is None else {result: opposite})
                key: object = known.predicate, operands
            else:
                key = op.shape, operands, stores.get(operands, 0) if known.kind == LOAD else 0
            self._firsts[result] = table.setdefault(key, result)

    def _repeats(self, op: Operation) -> bool:
        known = behavior(op)
        if known.kind == LOAD:
            return not known.volatile and not known.atomic
        return not self._function.memory.effects(op) & ~TRAPS

    def _operands(self, op: Operation, but: int) -> tuple[Value, ...]:
        return tuple([self.value(each) for at, each in enumerate(op.operands) if at != but])

    def value(self, value: Value) -> Value:
        """The first value that is the same as this one."""
        return self._firsts.get(value, value)

    def _symbol(self, value: Value) -> Symbol | None:
        prover = self._function.prover
        found = prover.theory(prover.node_of(value)).paths.read(value).sole
        return found if isinstance(found, Symbol) and found.role == VALUE else None

    def first(self, symbol: Symbol) -> Symbol:
        """The one symbol that stands for all that are the same, or its opposite."""
        value = symbol.value
        if value is None or symbol.role != VALUE:
            return symbol
        other = self.value(value)
        other = self._opposites.get(other, other)
        return symbol if other is value else self._symbol(other) or symbol

    def equalities(self, symbol: Symbol) -> Formula:
        """How a symbol relates to its `first`. As a signed number, true is -1."""
        first = self.first(symbol)
        if first is symbol or symbol.value is None:
            return []
        opposed = self.value(symbol.value) in self._opposites
        return [symbol.form.equals(-1 - first.form if opposed else first.form)]
