"""Refuting systems of linear constraints over the integers, with a bounded amount of work.

Equalities are solved exactly. Inequalities go through Fourier-Motzkin elimination, rounded at each
step, which is the "real shadow" of Pugh, "The Omega test". As there, the unknowns whose elimination
is exact go first. A refutation is always right, but a system without solutions may escape one.
"""

from __future__ import annotations

from math import gcd
from typing import Final

_BUDGET: Final = 20_000
"""How many coefficients one question may compute."""
_LARGEST: Final = 1 << 256
"""An inequality with a larger coefficient is forgotten."""


class Row:
    """A linear expression: `constant` plus each unknown times its coefficient.

    `coefficients` maps the number of an unknown to its coefficient, which is never 0.
    """

    __slots__ = ("coefficients", "constant")

    def __init__(self, coefficients: dict[int, int], constant: int) -> None:
        self.coefficients = coefficients
        self.constant = constant

    def combined(self, own: int, other: Row, times: int) -> Row:
        """Returns `own * self + times * other`."""
        sums = {column: n * own for column, n in self.coefficients.items()}
        for column, n in other.coefficients.items():
            sums[column] = sums.get(column, 0) + n * times
        coefficients = {column: n for column, n in sums.items() if n}
        return Row(coefficients, self.constant * own + other.constant * times)

    def divided(self, divisor: int) -> Row:
        """Returns the row with its coefficients and its constant divided, rounding down."""
        coefficients = {column: n // divisor for column, n in self.coefficients.items()}
        return Row(coefficients, self.constant // divisor)


def is_infeasible(
    equalities: list[Row], inequalities: list[Row], budget: int = _BUDGET, most_pairs: int = _BUDGET
) -> bool:
    """Returns True if no integers make all `equalities` 0 and all `inequalities` at least 0.

    False means that there may be a solution. It gives up, and returns False, if eliminating an
    unknown would make more than `most_pairs` new rows, or when its `budget` is spent.
    """
    equalities, inequalities = list(equalities), list(inequalities)
    while equalities and budget > 0:
        row = equalities.pop()
        common = gcd(*row.coefficients.values())
        if row.constant % common if common else row.constant:
            return True
        if not common:
            continue
        row = row.divided(common)
        _, column = min([(abs(n), column) for column, n in row.coefficients.items()])
        pivot = row.coefficients[column]
        if abs(pivot) == 1:
            change = Row({}, 0).combined(1, row, -pivot)
        else:
            # A step of Euclid's algorithm: a change of unknown that shrinks the other coefficients.
            others = {at: -(n // pivot) for at, n in row.coefficients.items() if at != column}
            change = Row(others, 0)
            equalities.append(row)
        for rows in (equalities, inequalities):
            for at, each in enumerate(rows):
                if column in each.coefficients:
                    rows[at] = each.combined(1, change, each.coefficients[column])
                    budget -= len(each.coefficients) + len(change.coefficients)
    return _Shadow().refutes(inequalities, budget, most_pairs)


Direction = tuple[tuple[int, int], ...]
"""A row's coefficients, as sorted pairs of an unknown and its coefficient."""


class _Shadow:
    """Inequalities, rounded, and only the strongest of those that are parallel."""

    def __init__(self) -> None:
        self._rows: dict[Direction, Row] = {}
        self._below: dict[int, dict[Direction, Row]] = {}
        """For each unknown, the rows that bound it from below."""
        self._above: dict[int, dict[Direction, Row]] = {}

    def refutes(self, rows: list[Row], budget: int, most_pairs: int) -> bool:
        for row in sorted(rows, key=lambda each: len(each.coefficients)):
            if not self._add(row):
                return True
        while self._rows and budget > 0:
            column = min([self._cost(at) for at in self._below])[2]
            lowers, uppers = list(self._below[column].items()), list(self._above[column].items())
            if len(lowers) * len(uppers) > most_pairs:
                return False
            for direction, _ in lowers + uppers:
                del self._rows[direction]
                for at, n in direction:
                    del (self._below if n > 0 else self._above)[at][direction]
            del self._below[column], self._above[column]
            for _, lower in lowers:
                for _, upper in uppers if budget > 0 else []:
                    budget -= len(lower.coefficients) + len(upper.coefficients)
                    own, times = -upper.coefficients[column], lower.coefficients[column]
                    if not self._add(lower.combined(own, upper, times)):
                        return True
        return False

    def _cost(self, column: int) -> tuple[int, int, int]:
        """Eliminating an unknown is exact if its coefficients on one side are all 1."""
        below, above = self._below[column], self._above[column]
        if not below or not above:
            return 0, 0, column
        lower = max([row.coefficients[column] for row in below.values()])
        upper = max([-row.coefficients[column] for row in above.values()])
        return min(lower, upper), len(below) * len(above) - len(below) - len(above), column

    def _extreme(self, row: Row, sign: int) -> int | None:
        """The least value of a row, or for a sign of -1 the greatest, by its unknowns' bounds."""
        total = row.constant
        for column, n in row.coefficients.items():
            bound = self._rows.get(((column, sign if n > 0 else -sign),))
            if bound is None:
                return None
            total -= sign * abs(n) * bound.constant
        return total

    def _add(self, row: Row) -> bool:
        """False if the row cannot hold."""
        if not row.coefficients:
            return row.constant >= 0
        common = gcd(*row.coefficients.values())
        if common > 1:
            row = row.divided(common)
        least, greatest = self._extreme(row, 1), self._extreme(row, -1)
        if greatest is not None and greatest < 0:
            return False
        if least is not None and least >= 0:
            return True
        direction = tuple(sorted(row.coefficients.items()))
        known = self._rows.get(direction)
        if known is not None and known.constant <= row.constant:
            return True
        if max([abs(n) for _, n in direction]) <= _LARGEST:
            self._rows[direction] = row
            for column, n in direction:
                if column not in self._below:
                    self._below[column], self._above[column] = {}, {}
                (self._below if n > 0 else self._above)[column][direction] = row
        return True
