"""Whether a point is in an integer set, given the edges that lead there and the bounds of loops.

Affine arithmetic is exact, so it is looked into. Every other op may wrap, and is a variable.
"""

from __future__ import annotations

from typing import Final

from dfa.arithmetic.linear import Constraint, Linear, flatten, implies, is_empty, number, variable
from dfa.graph import Edge, Relation, relations
from dfa.interfaces import AffineApply, Bound, Counter, InSet, behavior, integer_of
from dfa.ir import INDEX, INDEX_WIDTH, AffineMap, Operation, Value, signed

_MOST_VALUES: Final = 24
"""How many definitions are looked into for one question."""
_MOST_CONSTRAINTS: Final = 24
_MOST_EXCLUDED: Final = 4
_LONGEST_FORM: Final = 400
"""The longest key of a form that stands for a value. A chain of maps could double at each link."""


def membership(op: Operation, condition: InSet, taken: list[Edge]) -> bool | None:
    """Whether an op's operands are in the condition's set, or None if that is open."""
    if len(condition.set.expressions) > _MOST_CONSTRAINTS:
        return None
    system = _System()
    asked = system.constraints(op, condition)
    for edge in taken:
        system.assume(edge)
    if system.rules_out(asked):
        return False
    for form, equal in asked:
        below, above = form.scaled(-1).shifted(-1), form.shifted(-1)
        if not system.rules_out([(below, False)]):
            return None
        if equal and not system.rules_out([(above, False)]):
            return None
    return True


class _System:
    """Constraints that hold, and sets that the point is known to be outside."""

    def __init__(self) -> None:
        self._facts: list[Constraint] = []
        self._excluded: list[list[Constraint]] = []
        self._forms: dict[Value, Linear] = {}
        self._variables = 0

    def rules_out(self, constraints: list[Constraint]) -> bool:
        facts = self._facts[:_MOST_CONSTRAINTS] + constraints
        if is_empty(facts):
            return True
        excluded = self._excluded[:_MOST_EXCLUDED]
        return any(all(implies(facts, each) for each in other) for other in excluded)

    def constraints(self, op: Operation, condition: InSet) -> list[Constraint]:
        forms = flatten(condition.set, [self._form(op.operands[at]) for at in condition.operands])
        return list(zip(forms, condition.set.equalities, strict=True))

    def assume(self, edge: Edge) -> None:
        condition = edge.condition
        if len(self._facts) >= _MOST_CONSTRAINTS:
            return
        if not isinstance(condition, InSet):
            for relation in relations(edge):
                if relation.value.type is INDEX and relation.value in self._forms:
                    self._relate(relation)
        elif any(self._matters(edge.op.operands[at]) for at in condition.operands):
            constraints = self.constraints(edge.op, condition)
            if condition.inside:
                self._facts += constraints
            elif len(constraints) == 1 and not constraints[0][1]:
                self._at_most(constraints[0][0], number(-1))
            elif len(constraints) <= _MOST_CONSTRAINTS:
                self._excluded.append(constraints)

    def _matters(self, value: Value) -> bool:
        op = value.op
        return value in self._forms or (op is not None and behavior(op).primitive is AffineApply)

    def _at_most(self, low: Linear, high: Linear) -> None:
        self._facts.append((high.plus(low, -1), False))

    def _relate(self, relation: Relation) -> None:
        left, predicate = self._form(relation.value), relation.predicate
        if relation.other is not None:
            right = self._form(relation.other)
        else:
            right = number(signed(relation.constant or 0, INDEX_WIDTH))
        if predicate == "eq":
            self._facts.append((left.plus(right, -1), True))
        elif predicate == "ne":
            self._excluded.append([(left.plus(right, -1), True)])
        elif predicate in ("slt", "sle"):
            self._at_most(left.shifted(1 if predicate == "slt" else 0), right)
        elif predicate in ("sgt", "sge"):
            self._at_most(right.shifted(1 if predicate == "sgt" else 0), left)

    def _fresh(self) -> Linear:
        self._variables += 1
        return variable(self._variables)

    def _form(self, value: Value) -> Linear:
        constant, op = integer_of(value), value.op
        if constant is not None:
            return number(constant)
        if value in self._forms:
            return self._forms[value]
        form = self._forms[value] = self._fresh()
        if len(self._forms) > _MOST_VALUES:
            return form
        if op is not None and behavior(op).primitive is AffineApply:
            operands = [self._form(operand) for operand in op.operands]
            applied = flatten(op.shape.expect("map", AffineMap), operands)[0]
            if len(applied.key) <= _LONGEST_FORM:
                form = self._forms[value] = applied
        block = value.owner
        loop = block.parent_op if block is not None and block.is_entry else None
        if loop is not None and block is not None and block.parent is loop.regions[0]:
            for counter in behavior(loop).counters:
                if counter.argument == value.index and not counter.unsigned:
                    self._count(form, loop, counter)
        return form

    def _results(self, loop: Operation, bound: Bound) -> list[Linear]:
        return flatten(bound.map, [self._form(loop.operands[at]) for at in bound.operands])

    def _count(self, form: Linear, loop: Operation, counter: Counter) -> None:
        lower, steps = self._results(loop, counter.lower), self._results(loop, counter.step)
        for low in lower:
            self._at_most(low, form)
        for high in self._results(loop, counter.upper):
            self._at_most(form.shifted(1), high)
        if len(lower) == 1 and not steps[0].terms and steps[0].constant > 1:
            # The trips so far. They are fewer than 2**63, since each is at least two long.
            reached = lower[0].plus(self._fresh(), steps[0].constant)
            self._facts.append((form.plus(reached, -1), True))
