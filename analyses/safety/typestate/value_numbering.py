"""Recognising the same test when it is made twice, by numbering values."""

from __future__ import annotations

from typing import Final

from dfa.analyses.relations import Formula, Symbol
from dfa.analyses.relations.symbols import VALUE
from dfa.analyses.safety.program import AnalyzedFunction, passed
from dfa.arithmetic.linear import Linear
from dfa.graph import NEGATED
from dfa.interfaces import LOAD, STORE, TRAPS, Compare, behavior
from dfa.ir import Operation, Value

_DEEPEST: Final = 6
"""How deep an expression of a callee may be, to be recognised at a call."""


class ValueNumbering:
    """Pure ops on the same operands give the same value. So do loads from one place, unless the
    function itself stores to that place. It is a guess that no call changes it in between: a wrong
    one can hide a finding, and proves nothing."""

    def __init__(self, function: AnalyzedFunction) -> None:
        self._function = function
        self._firsts: dict[Value, Value] = {}
        self._opposites: dict[Value, Value] = {}
        self._table: dict[object, Value] = {}
        self._stores: dict[object, int] = {}
        self._in_callees: dict[object, Linear] = {}
        """A symbol for each expression that only callees compute."""
        table, stores = self._table, self._stores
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
            self._firsts[result] = table.setdefault(self._key(op, operands), result)

    def _key(self, op: Operation, operands: tuple[object, ...]) -> tuple[object, ...]:
        known = behavior(op)
        if known.primitive is Compare:
            return known.predicate, operands
        return op.shape, operands, self._stores.get(operands, 0) if known.kind == LOAD else 0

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

    def at_call(self, call: Operation, callee: ValueNumbering, symbol: Symbol) -> Linear | None:
        """This function's form for a symbol that a callee computes from its arguments alone."""
        value = symbol.value if symbol.role == VALUE else None
        homes = [0]
        number = None if value is None else self._restated(call, callee, value, homes, _DEEPEST)
        if value is None or value.op is None or number is None:
            return None
        known, form = behavior(value.op), self._form(number)
        if form is None and known.primitive is Compare and isinstance(number, tuple):
            negation = NEGATED[known.predicate], number[1]
            opposite = self._form(self._table.get(negation, negation))
            form = None if opposite is None else -1 - opposite
        if form is None:
            home = self._function.graph.nodes[max(homes)]
            form = self._in_callees[number] = self._function.prover.some(home)
        return form

    def _form(self, number: object) -> Linear | None:
        symbol = self._symbol(number) if isinstance(number, Value) else None
        return self._in_callees.get(number) if symbol is None else symbol.form

    def _restated(
        self, call: Operation, callee: ValueNumbering, value: Value, homes: list[int], depth: int
    ) -> object:
        """The same value here, or else the key that it would have, or None if it has neither.
        `homes` gains the nodes that define the operands that it depends on."""
        op = value.op
        if op is None:
            operand = passed(call, value) if callee._function.memory.is_argument(value) else None
            if operand is None:
                return None
            homes.append(self._function.prover.node_of(self.value(operand)).index)
            return self.value(operand)
        if not depth or value not in callee._firsts:
            return None
        operands = tuple([self._restated(call, callee, v, homes, depth - 1) for v in op.operands])
        is_stored = operands in self._stores or callee._operands(op, -1) in callee._stores
        if None in operands or (behavior(op).kind == LOAD and is_stored):
            return None
        key = self._key(op, operands)
        return self._table.get(key, key)
