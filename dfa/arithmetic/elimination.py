"""Refuting systems of linear constraints over the integers, with a bounded amount of work.

Equalities are solved exactly. Inequalities go through Fourier-Motzkin elimination, rounded at each
step, which is the "real shadow" of Pugh, "The Omega test". So a refutation is always right, but
a system without solutions may escape one.
"""

from __future__ import annotations

from math import gcd
from typing import Final

_BUDGET: Final = 20_000
"""How many coefficients one question may visit."""
_LARGEST: Final = 1 << 256
"""An inequality with a larger coefficient is forgotten."""


class Row:
    """`constant` plus each numbered unknown times its coefficient, which is never 0."""

    __slots__ = ("coefficients", "constant")

    def __init__(self, coefficients: dict[int, int], constant: int) -> None:
        self.coefficients = coefficients
        self.constant = constant

    def combined(self, own: int, other: Row, times: int) -> Row:
        """`own` times this row, plus `times` the other."""
        sums = {column: n * own for column, n in self.coefficients.items()}
        for column, n in other.coefficients.items():
            sums[column] = sums.get(column, 0) + n * times
        coefficients = {column: n for column, n in sums.items() if n}
        return Row(coefficients, self.constant * own + other.constant * times)

    def divided(self, divisor: int) -> Row:
        coefficients = {column: n // divisor for column, n in self.coefficients.items()}
        return Row(coefficients, self.constant // divisor)

    def substituted(self, column: int, change: Row) -> Row:
        """With `change` added to an unknown."""
        n = self.coefficients.get(column, 0)
        return self.combined(1, change, n) if n else self


def _size(rows: list[Row]) -> int:
    return sum([len(row.coefficients) + 1 for row in rows])


def is_infeasible(equalities: list[Row], inequalities: list[Row]) -> bool:
    """Whether it is certain that the first rows cannot all be 0 while the others are at least 0."""
    equalities, budget = list(equalities), _BUDGET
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
        equalities = [each.substituted(column, change) for each in equalities]
        inequalities = [each.substituted(column, change) for each in inequalities]
        budget -= _size(equalities) + _size(inequalities)
    return _refutes(inequalities, budget)


def _tightest(rows: list[Row]) -> list[Row] | None:
    """The rows rounded, and only the strongest of those that are parallel. None if one is false."""
    best: dict[tuple[tuple[int, int], ...], Row] = {}
    for given in rows:
        if not given.coefficients:
            if given.constant < 0:
                return None
            continue
        row = given.divided(gcd(*given.coefficients.values()))
        key = tuple(sorted(row.coefficients.items()))
        modest = max([abs(n) for _, n in key]) <= _LARGEST
        if modest and (key not in best or row.constant < best[key].constant):
            best[key] = row
    return list(best.values())


def _refutes(inequalities: list[Row], budget: int) -> bool:
    while True:
        rows = _tightest(inequalities)
        if not rows:
            return rows is None
        below: dict[int, list[Row]] = {}
        above: dict[int, list[Row]] = {}
        for row in rows:
            for column, n in row.coefficients.items():
                (below if n > 0 else above).setdefault(column, []).append(row)
        # An unknown that is bounded on one side only can satisfy all its rows.
        free = below.keys() ^ above.keys()
        budget -= _size(rows)
        if budget < 0:
            return False
        if free:
            inequalities = [row for row in rows if free.isdisjoint(row.coefficients)]
            continue
        pairs, column = min([(len(below[at]) * len(above[at]), at) for at in below])
        if pairs * len(below) > _BUDGET:
            return False
        inequalities = [row for row in rows if column not in row.coefficients]
        for lower in below[column]:
            for upper in above[column]:
                own, times = -upper.coefficients[column], lower.coefficients[column]
                inequalities.append(lower.combined(own, upper, times))
