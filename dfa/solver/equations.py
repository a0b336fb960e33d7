"""The engine on a system of equations, of which only the part that is asked for gets solved."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from dfa.graph.order import WeakOrder, predecessors_of
from dfa.solver.engine import Engine


def solve_equations(
    solution: dict[Any, Any],
    wanted: Sequence[Any],
    lattice: Any,
    reads: Callable[[Any], Sequence[Any]],
    evaluate: Callable[[Any], object],
) -> None:
    """Solves a system of equations on demand, and adds the least fixpoint to `solution`.

    Only the `wanted` unknowns and those that they depend on are solved. `reads(unknown)` lists the
    unknowns on the right side of its equation. `evaluate(unknown)` computes that side, and looks
    them up in `solution`. Unknowns that are already in `solution` are not changed. There is no
    widening.
    """
    unknowns = [each for each in dict.fromkeys(wanted) if each not in solution]
    numbers = {each: number for number, each in enumerate(unknowns)}
    sources: list[list[int]] = []
    while len(sources) < len(unknowns):
        row = []
        for other in reads(unknowns[len(sources)]):
            if other not in solution:
                if other not in numbers:
                    numbers[other] = len(unknowns)
                    unknowns.append(other)
                row.append(numbers[other])
        sources.append(row)
    if len(unknowns) == 1 and not sources[0]:
        solution[unknowns[0]] = evaluate(unknowns[0])
        return
    readers = predecessors_of(sources)
    order = WeakOrder(readers, range(len(unknowns) - 1, -1, -1))
    _Equations(solution, lattice, evaluate, unknowns, readers, order).solve()


class _Equations(Engine):
    def __init__(
        self,
        solution: dict[Any, Any],
        lattice: Any,
        evaluate: Callable[[Any], object],
        unknowns: list[Any],
        readers: list[list[int]],
        order: WeakOrder,
    ) -> None:
        super().__init__("of a system of equations", lattice, order.ends)
        self._solution = solution
        self._evaluate = evaluate
        self._unknowns = [unknowns[number] for number in order.nodes]
        positions = {number: position for position, number in enumerate(order.nodes)}
        self._readers = [[positions[each] for each in readers[number]] for number in order.nodes]

    def start(self) -> None:
        for position, unknown in enumerate(self._unknowns):
            self._solution[unknown] = self.bottom
            self.schedule(position)

    def visit(self, position: int) -> None:
        unknown = self._unknowns[position]
        old = self._solution[unknown]
        new = self._solution[unknown] = self.rise(position, old, self._evaluate(unknown), -1)
        if new is not old:
            for reader in self._readers[position]:
                self.schedule(reader)
