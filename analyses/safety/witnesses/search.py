"""Whether a program's own bounds and paths lead to a fault.

That the prover cannot rule a fault out does not show that it happens. So the search sets the
symbols that the program controls to boundary values, such as a loop's last iteration. If those
values can occur together, and the fault then happens whatever callers and memory supply, they are
a witness. A query that depends on a function's arguments is asked again at each call of it.
Conversely, a witness does not count if all the calls are known and none of them allows it.
"""

from __future__ import annotations

from typing import Final

from dfa.analyses.relations import Formula, Symbol, forms_in, is_false, roots_of
from dfa.analyses.relations.symbols import ENDLESS
from dfa.analyses.safety.bounds.object_sizes import ObjectSizes
from dfa.analyses.safety.call_mapping import CallMapping, argument_of
from dfa.analyses.safety.program import DEEPEST_CALL, AnalyzedFunction, Notes, nearest_guards
from dfa.analyses.safety.witnesses.boundaries import Boundaries, Boundary
from dfa.analyses.safety.witnesses.calls import (
    MOST_CALLS,
    known_at,
    known_of_results,
    some_call_allows,
)
from dfa.analyses.safety.witnesses.polynomials import expanded, has_product
from dfa.arithmetic.linear import Linear
from dfa.ir import Operation

_MOST_TRIALS: Final = 40
_MOST_ROWS: Final = 10_000
"""How many rows the prover may solve in the trials of one search."""
_WIDE: Final = 1 << 16


class Query:
    """The question whether the formula `fault` can hold at `op`. `safe` is its negation.

    `subjects` are the forms that may be at fault, such as an index, and `others` those that they
    are compared with, such as a size. With `any_trips`, a loop that starts at a constant is assumed
    to run for as long as the fault needs. With `remainders`, a remainder is assumed to reach its
    greatest value. Without `sign_tests`, a test such as `d >= 0` does not show that `d` can be 0.
    """

    def __init__(
        self,
        op: Operation,
        fault: Formula,
        safe: Formula,
        subjects: list[Linear],
        others: list[Linear],
        any_trips: bool = False,
        remainders: bool = False,
        sign_tests: bool = True,
    ) -> None:
        self.op = op
        self.fault = fault
        self.safe = safe
        self.subjects = subjects
        self.others = others
        self.any_trips = any_trips
        self.remainders = remainders
        self.sign_tests = sign_tests
        self.given: Formula = []
        self.groups: list[list[Boundary]] = []
        """Internal: this and the field before it come from the callees that were searched."""


def find_witness(function: AnalyzedFunction, query: Query) -> Notes | None:
    """Returns a path to the fault, or None if the program's own values do not lead to it."""
    pending: list[tuple[AnalyzedFunction, Query, Notes]] = [(function, query, [])]
    for place, asked, calls in pending:
        if is_false(asked.fault) or not place.runs(asked.op):
            continue
        search = _Search(place, asked)
        if search.is_ruled_out():
            continue
        boundaries = search.run()
        if boundaries is not None:
            return calls + [(boundary.op, boundary.note) for boundary in reversed(boundaries)]
        if len(calls) < DEEPEST_CALL and len(pending) < MOST_CALLS:
            for caller, again in search.at_callers():
                pending.append((caller, again, [(again.op, "called from here"), *calls]))
    return None


class _Search:
    def __init__(self, function: AnalyzedFunction, query: Query) -> None:
        self._function = function
        self._query = query
        self._node = function.graph.node_of(query.op)
        self._given = query.given + known_of_results(function, forms_in(query.fault))
        self._trials = _MOST_TRIALS
        self._theory = function.prover.theory(self._node)
        self._last_row = 0
        self._boundaries: Boundaries | None = None
        self._groups: list[list[Boundary]] = []
        self._sizes = function.derived(ObjectSizes)
        self._unknowns = [s for s in roots_of(forms_in(query.fault)) if s in self._sizes.unknowns]
        """The sizes of its arguments' objects, which nothing within a function can tell."""

    def is_ruled_out(self) -> bool:
        """Most accesses through an argument fit the smallest object that any call passes. To see
        that here saves asking along each chain of calls."""
        formula = list(self._query.fault)
        for symbol in self._unknowns:
            argument, side = self._sizes.unknowns[symbol]
            least = self._sizes.least(argument)[side]
            formula += [symbol.form >= least] if least > -ENDLESS else []
        return not self.is_possible([], formula)

    def is_possible(self, boundaries: list[Boundary], formula: Formula) -> bool:
        assumed = [part for boundary in boundaries for part in boundary.formula]
        return self._function.prover.is_possible(formula + assumed + self._given, self._node)

    def run(self) -> list[Boundary] | None:
        query = self._query
        boundaries = self._boundaries = Boundaries(
            self._function, self._node, query.subjects, query.others, query.sign_tests
        )
        if query.remainders:
            boundaries.add_remainders(query.subjects, query.op)
        self._groups = query.groups + boundaries.groups
        if self._unknowns:
            return None
        found: list[Boundary] | None = []
        if not self._forces([]):
            self._last_row = self._theory.spent + _MOST_ROWS
            found = None if self._is_open() else self._extend([], 0) or self._witness(boundaries)
        if found is None or not self.is_possible(found, self._guards()):
            return None
        # A step is a tuning parameter, so the calls in the module are taken to show its values.
        if self._function.is_closed or boundaries.has_symbolic_step:
            witness = query.fault + self._given + [p for each in found for p in each.formula]
            return found if some_call_allows(self._function, query.op, witness) else None
        return found

    def _is_open(self) -> bool:
        """Whether the fault has a wide symbol that nothing constrains, so it has no witness."""
        tied = [part for group in self._groups for boundary in group for part in boundary.formula]
        named = set(roots_of(forms_in(tied + self._given)))
        named.update([each for symbol in named for each in symbol.near])
        guards = self._theory.guards
        return any(
            each not in named and each.high - each.low > _WIDE and not each.definition()
            for each in roots_of(forms_in(self._query.fault[:1]))
            if not guards.about(each, self._node)
        )

    def _guards(self) -> Formula:
        """The nearest conditions around the op, which need not bear on the fault's symbols."""
        edges, paths = nearest_guards(self._function, self._node), self._theory.paths
        return self._query.fault + [part for edge in edges for part in paths.on_edge(edge)]

    def _forces(self, boundaries: list[Boundary]) -> bool:
        safe = self._query.safe
        if not self.is_possible(boundaries, safe):
            return True
        return has_product(forms_in(safe)) and not self.is_possible(
            boundaries, expanded(safe, boundaries)
        )

    def _extend(self, boundaries: list[Boundary], start: int) -> list[Boundary] | None:
        for at in range(start, len(self._groups)):
            for boundary in self._groups[at]:
                more = [*boundaries, boundary]
                self._trials -= 1
                if self._trials < 0 or self._theory.spent > self._last_row:
                    return None
                if self.is_possible(more, self._query.fault):
                    found = more if self._forces(more) else self._extend(more, at + 1)
                    if found is not None:
                        return found
        return None

    def _witness(self, boundaries: Boundaries) -> list[Boundary] | None:
        """If only the program's own counters matter, the numbers at which the fault happens."""
        query = self._query
        symbols = roots_of(forms_in(query.fault))
        if not symbols or not all(boundaries.is_closed(each, query.any_trips) for each in symbols):
            return None
        found: list[Boundary] = []
        for symbol in sorted(symbols, key=lambda each: each.home):
            loop, value = boundaries.loop_of(symbol), symbol.value
            assert loop is not None and value is not None
            number = self._first(symbol, found, loop.inductions[value].step.constant >= 0)
            note = f"{value.name or 'the counter'} reaches {number} in this loop"
            found.append(
                Boundary([symbol.form.equals(number)], loop.op or loop.entries[0].op, note)
            )
        return found[::-1] if self._forces(found) else None

    def _first(self, symbol: Symbol, boundaries: list[Boundary], rising: bool) -> int:
        """By bisection, the first number of a counter at which the fault is not ruled out."""
        form = symbol.form if rising else -symbol.form
        low, high = [max(min(each, ENDLESS), -ENDLESS) for each in form.bounds()]
        while low < high:
            middle = (low + high) // 2
            if self.is_possible(boundaries, [*self._query.fault, form <= middle]):
                high = middle
            else:
                low = middle + 1
        return low if rising else -low

    def at_callers(self) -> list[tuple[AnalyzedFunction, Query]]:
        function, query, boundaries = self._function, self._query, self._boundaries
        assert boundaries is not None
        inputs = [each for each in boundaries.symbols if argument_of(function, each) is not None]
        unknowns = self._sizes.unknowns
        pointers = [unknowns[each][0] for each in inputs if each in unknowns]
        sites = self._sizes.sized_calls(pointers[0]) if pointers else function.callers
        found: list[tuple[AnalyzedFunction, Query]] = []
        known: Formula | None = None
        for call, caller in sites[:MOST_CALLS] if inputs else []:
            mapping = CallMapping(function, caller, call)
            fault = mapping.formula(query.fault)
            if is_false(fault):
                continue
            if known is None:
                forms = [each.form for each in boundaries.symbols] + forms_in(query.fault[:1])
                known = self._given + known_at(function, query.op, forms)
            subjects = [mapping.form(each.form) for each in inputs if each in boundaries.subjects]
            others = [mapping.form(each.form) for each in inputs if each not in boundaries.subjects]
            again = Query(
                call,
                fault,
                mapping.formula(query.safe),
                subjects,
                others,
                query.any_trips,
                query.remainders,
                query.sign_tests,
            )
            again.groups = [[each.restated(mapping.form) for each in g] for g in self._groups]
            again.given = mapping.formula(known) + mapping.bounds
            found.append((caller, again))
        return found
