"""Showing that a formula has no solution, from as much of what is known as bears on it.

The search starts from the formula's symbols and takes in what is known of each, breadth first. If
the constraints so far have a solution, it splits on a choice, and must refute each case.
"""

from __future__ import annotations

from typing import Final

from dfa.analyses.relations.symbols import ENDLESS, Choice, Formula, Symbol, is_false
from dfa.arithmetic.elimination import Row, is_infeasible
from dfa.arithmetic.linear import Linear, Term, definition

MOST_SYMBOLS: Final = 64
"""How many symbols one query gathers premises for. Of the others it uses only the bounds."""
_MOST_SPLITS: Final = 6
"""How deeply case splits may nest."""
_MOST_CASES: Final = 64
_EFFORT: Final = 200
"""Coefficients that elimination may compute for each row. A refutation seldom takes more."""
_GROWTH: Final = 8
_FEW_PAIRS: Final = 400
"""A step that makes more rows than this, and `_GROWTH` times as many as the system had, is the
start of an explosion. That would use up the budget, and seldom ends in a refutation."""


class Premise:
    """A formula that holds, provided that none of the symbols that it `needs` is poison.

    Premises with the same `source` are the same. It is a `Guard`, a `Symbol` or an `Invariant`.
    """

    __slots__ = ("formula", "needs", "source")

    def __init__(self, source: object, formula: Formula, needs: list[Symbol] | None = None) -> None:
        self.source = source
        self.formula = formula
        self.needs = needs or []


class Knowledge:
    """What may be assumed in one question."""

    def about(self, symbol: Symbol) -> list[Premise]:
        raise NotImplementedError

    def spend(self, rows: int) -> bool:
        """Internal: whether the question may still have a system of this size solved."""
        return True


class System:
    """Constraints that all hold, and choices that are yet to be split."""

    def __init__(self, knowledge: Knowledge) -> None:
        self.constraints: list[tuple[Linear, bool]] = []
        self.premises: dict[object, Premise] = {}
        self.choices: list[Choice] = []
        self._knowledge = knowledge
        self._terms: set[Term] = set()
        self._rows: tuple[list[Row], list[Row]] = [], []
        self._columns: dict[Term, int] = {}
        self._waiting: list[Premise] = []

    def copy(self) -> System:
        other = System(self._knowledge)
        other.premises, other.choices = dict(self.premises), list(self.choices)
        other._terms, other._waiting = set(self._terms), list(self._waiting)
        other._rows, other._columns = (list(self._rows[0]), list(self._rows[1])), self._columns
        return other

    def assume(self, formula: Formula) -> None:
        """Adds a formula, and all that bears on it."""
        pending: list[Term] = []
        self._add(formula, pending)
        at = 0
        while at < len(pending):
            term = pending[at]
            at += 1
            self._bound(term)
            if not isinstance(term, Symbol):
                self._add([*definition(term)], pending)
                for side in term.sides:
                    self._name(side, pending)
            elif len(self._terms) - len(pending) + at <= MOST_SYMBOLS:
                self._waiting += self._knowledge.about(term)
            self._admit(pending)

    def _admit(self, pending: list[Term]) -> None:
        waiting, self._waiting = self._waiting, []
        for premise in waiting:
            if not self._terms.issuperset(premise.needs):
                self._waiting.append(premise)
            elif premise.source not in self.premises:
                self.premises[premise.source] = premise
                self._add(premise.formula, pending)

    def _add(self, formula: Formula, pending: list[Term]) -> None:
        for part in formula:
            if isinstance(part, Choice):
                self.choices.append(part)
                continue
            form, equal = part
            self.constraints.append(part)
            self._name(form, pending)
            row = Row({self._columns[term]: n for term, n in form.terms.items()}, form.constant)
            self._rows[0 if equal else 1].append(row)

    def _name(self, form: Linear, pending: list[Term]) -> None:
        for term in form.terms:
            if term not in self._terms:
                self._terms.add(term)
                self._columns.setdefault(term, len(self._columns))
                pending.append(term)

    def _bound(self, term: Term) -> None:
        if term.low > -ENDLESS >> 1:
            self._rows[1].append(Row({self._columns[term]: 1}, -term.low))
        if term.high < ENDLESS >> 1:
            self._rows[1].append(Row({self._columns[term]: -1}, term.high))

    def is_affordable(self) -> bool:
        return self._knowledge.spend(len(self._rows[0]) + len(self._rows[1]))

    def is_infeasible(self) -> bool:
        size = len(self._rows[0]) + len(self._rows[1])
        most_pairs = max(_FEW_PAIRS, _GROWTH * size)
        return is_infeasible(self._rows[0], self._rows[1], _EFFORT * size, most_pairs)


class Refutation:
    """`found` says whether the goal was refuted. `premises` are those that were at hand."""

    def __init__(self, goal: Formula, knowledge: Knowledge) -> None:
        self.premises: dict[object, Premise] = {}
        self._cases = _MOST_CASES
        self.found = is_false(goal) or self._refutes(System(knowledge), goal, _MOST_SPLITS)

    def _refutes(self, system: System, formula: Formula, splits: int) -> bool:
        system.assume(formula)
        self._cases -= 1
        if not system.is_affordable():
            return False
        if system.is_infeasible():
            self.premises.update(system.premises)
            return True
        if not system.choices or not splits or self._cases <= 0:
            return False
        choice = system.choices.pop(0)
        return all(self._refutes(system.copy(), case, splits - 1) for case in choice.cases)
