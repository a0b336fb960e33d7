"""The solver on any directed graph, such as a `networkx.DiGraph`."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from dfa.errors import AnalysisError, UsageError
from dfa.graph.order import WeakOrder, predecessors_of
from dfa.lattices.lattice import Lattice
from dfa.solver.engine import WIDENING_DELAY, Engine

if TYPE_CHECKING:
    import networkx

F = TypeVar("F")


class Solution(Generic[F]):
    """The fact `before` and `after` each node, in the direction of the graph's own edges."""

    def __init__(self, before: dict[Any, F], after: dict[Any, F]) -> None:
        self.before = before
        self.after = after


def solve(
    graph: networkx.DiGraph[Any],
    lattice: Lattice[F],
    transfer: Callable[[Any, F], F],
    *,
    backward: bool = False,
    boundary: F | None = None,
    origins: Collection[Hashable] | None = None,
    along: Callable[[Any, Any, F], F] | None = None,
) -> Solution[F]:
    """Solves a dataflow problem on any directed graph, and returns the least fixpoint.

    `transfer(node, fact)` returns the fact on the other side of a node, and `along(source, target,
    fact)` the fact on the other side of an edge. Neither is called on the bottom of a `lifted`
    lattice. The fact `boundary`, by default bottom, flows into the nodes in `origins`. By default
    those are the nodes into which nothing else flows.
    """
    if not graph.is_directed():
        raise UsageError("facts can flow only through a directed graph")
    names = list(graph)
    numbers = {name: number for number, name in enumerate(names)}
    neighbours: Any = graph.pred if backward else graph.succ
    successors = [[numbers[other] for other in neighbours[name]] for name in names]
    for origin in origins or ():
        if origin not in numbers:
            raise UsageError(f"the origin {origin!r} is not a node of the graph")
    if origins is None:
        roots = [at for at, sources in enumerate(predecessors_of(successors)) if not sources]
    else:
        roots = sorted([numbers[origin] for origin in origins])
    order = WeakOrder(successors, [*roots, *range(len(names))])
    engine = _GraphEngine(lattice, order, names, successors, transfer, along, backward)
    if boundary is not None:
        engine.seeds = {engine.positions[root]: boundary for root in roots}
    engine.solve()
    starts = {name: engine.starts[engine.positions[at]] for at, name in enumerate(names)}
    finishes = {name: engine.finishes[engine.positions[at]] for at, name in enumerate(names)}
    return Solution(finishes, starts) if backward else Solution(starts, finishes)


class _GraphEngine(Engine):
    """All its lists but `positions` go by position. A node's *start* is where its fact comes in."""

    def __init__(
        self,
        lattice: Lattice[Any],
        order: WeakOrder,
        names: list[Any],
        successors: list[list[int]],
        transfer: Callable[[Any, Any], Any],
        along: Callable[[Any, Any, Any], Any] | None,
        backward: bool,
    ) -> None:
        super().__init__(getattr(transfer, "__name__", "of a graph"), lattice, order.ends)
        self.positions = [0] * len(names)
        for position, number in enumerate(order.nodes):
            self.positions[number] = position
        self.seeds: dict[int, object] = {}
        self.starts: list[Any] = [self.bottom] * len(names)
        self.finishes: list[Any] = [self.bottom] * len(names)
        self._names = [names[number] for number in order.nodes]
        self._targets = [[self.positions[t] for t in successors[number]] for number in order.nodes]
        self._transfer = transfer
        self._along = along
        self._backward = backward
        self._at = 0

    def start(self) -> None:
        for position in range(len(self._names)):
            self.starts[position] = self.seeds.get(position, self.bottom)
            self.schedule(position)

    def visit(self, position: int) -> None:
        old, new = self.finishes[position], self._through(position)
        if not self.is_below(old, new):
            raise self.not_monotone(old, new)
        self.finishes[position] = new
        for target in self._targets[position]:
            delay = WIDENING_DELAY if target <= position else -1
            start = self.rise(target, self.starts[target], self._across(position, target), delay)
            if start is not self.starts[target]:
                self.starts[target] = start
                self.schedule(target)

    def sweep_down(self, sweep: int) -> bool:
        fell = False
        for position, sources in enumerate(predecessors_of(self._targets)):
            incoming = self.seeds.get(position, self.bottom)
            for source in sources:
                incoming = self.join(incoming, self._across(source, position))
            start = self.fall(self.starts[position], incoming)
            if start is not self.starts[position]:
                self.starts[position], fell = start, True
                self.finishes[position] = self._through(position)
        return fell

    def _is_nothing(self, fact: object) -> bool:
        return fact is self.bottom and bool(self.lattice.lifted)

    def _through(self, position: int) -> object:
        self._at, fact = position, self.starts[position]
        return fact if self._is_nothing(fact) else self._transfer(self._names[position], fact)

    def _across(self, source: int, target: int) -> object:
        self._at, fact = source, self.finishes[source]
        if self._along is None or self._is_nothing(fact):
            return fact
        near, far = self._names[source], self._names[target]
        return self._along(far, near, fact) if self._backward else self._along(near, far, fact)

    def error(self, problem: str) -> AnalysisError:
        node = self._names[self._at]
        return AnalysisError(f"the analysis {self.name}, at the node {node!r}, {problem}")
