"""The questions about dependences that can be asked of one function."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from typing import Final

from dfa.analyses.dependences.reductions import Reduction, reduction_of
from dfa.analyses.dependences.references import Level, Reference, References
from dfa.analyses.dependences.search import DependenceSearch, Ordering, directions
from dfa.analyses.dependences.vectors import Dependence, dependence
from dfa.analyses.memory import Accesses, FunctionMemory
from dfa.analyses.relations import Loop, Prover
from dfa.errors import UsageError
from dfa.interfaces import Trips
from dfa.ir import Operation, Value

_LATER: Final = directions("<")
_EARLIER: Final = directions(">")
_TOGETHER: Final = directions("")


class FunctionDependences:
    """Answers dependence queries about one function, on demand.

    Give a loop as its op or as its `Loop`. The base addresses in `separate` are assumed not to
    overlap each other. That is for a transform that will test this at run time.
    """

    def __init__(
        self, memory: FunctionMemory, prover: Prover, accesses: Accesses | None = None
    ) -> None:
        self.memory = memory
        self.prover = prover
        self._references = References(memory, prover, accesses or Accesses(memory, prover.form))

    def references(self, place: Operation | Loop | Level) -> list[Reference]:
        """Returns the accesses in a loop, or in an op and its regions, in order."""
        if not isinstance(place, Operation):
            head = place.head
            nodes = head.graph.nodes[head.index : head.graph.ends[head.index] + 1]
            return [each for node in nodes for each in self._references.in_node(node)]
        ops = [op for op in place.walk() if self.memory.graph.contains(op)]
        return [each for op in ops for each in self._references.of(op)]

    def levels(self, loop: Operation | Loop) -> list[Level]:
        """Returns one level for each counter of a loop, and none if it cannot run."""
        model = loop if isinstance(loop, Loop) else self.prover.loop_of(loop)
        levels = () if model is None else self._references.levels(model.head)
        return [level for level in levels if level.loop is model]

    def between(
        self, source: Reference, sink: Reference, separate: Collection[Value] = ()
    ) -> Dependence:
        """Returns the dependence of `sink` on `source`. It is false if there is none."""
        return dependence(self.prover, source, sink, separate)

    def conflicts(
        self,
        firsts: Sequence[Reference],
        seconds: Sequence[Reference],
        depth: int,
        ordering: Ordering,
        separate: Collection[Value] = (),
        settled: Collection[Reference] = (),
    ) -> Iterator[tuple[Reference, Reference]]:
        """Yields the pairs of accesses that may touch the same byte, where one is a write.

        Both run in the same iteration of their first `depth` levels, and their remaining counters
        meet `ordering`. Accesses to one array are ruled out together. So the search takes
        near-linear time if it finds nothing, if it is abandoned after the first pair, or if the
        caller adds each first access to `settled`, which skips the further pairs of that access.
        """
        if len({each.levels[:depth] for each in [*firsts, *seconds]}) > 1:
            raise UsageError(f"these accesses do not all share their first {depth} loops")
        return DependenceSearch(self.prover, depth, separate).pairs(
            firsts, seconds, ordering, settled
        )

    def carried(self, level: Level, separate: Collection[Value] = ()) -> Dependence | None:
        """Returns a dependence that this level carries between iterations, or None."""
        inside = self.references(level)
        for source, sink in self.conflicts(inside, inside, level.depth, _LATER, separate):
            return self.between(source, sink, separate)
        return None

    def sources(self, outer: Level, most: int | None = None) -> dict[Reference, list[Reference]]:
        """Maps each access inside a level to those there that it may depend on, in order.

        With `most`, a limit on how many each gets, this takes near-linear time.
        """
        inside = self.references(outer)
        found: dict[Reference, set[Reference]] = {each: set() for each in inside}
        settled: set[Reference] = set()
        levels = dict.fromkeys([level for each in inside for level in each.levels[outer.depth :]])
        for level in reversed(levels):
            for source, sink in self._meeting_at(level, settled):
                found[sink].add(source)
                if len(found[sink]) == most:
                    settled.add(sink)
        order = {each: at for at, each in enumerate(inside)}
        return {sink: sorted(found[sink], key=lambda each: order[each]) for sink in inside}

    def _meeting_at(
        self, level: Level, settled: set[Reference]
    ) -> Iterator[tuple[Reference, Reference]]:
        """The dependences that a level carries, and those within one iteration of it."""
        own, depth = self.references(level), level.depth + 1
        # Where one inner loop holds them all, its level finds those within an iteration.
        if len({each.levels[depth:][:1] or each for each in own}) > 1:
            for sink, source in self.conflicts(own, own, depth, _TOGETHER, (), settled):
                if len(source.common_levels(sink)) == depth and source.is_before(sink):
                    yield source, sink
        for sink, source in self.conflicts(own, own, level.depth, _EARLIER, (), settled):
            yield source, sink

    def reductions(self, loop: Operation | Loop) -> list[Reduction]:
        """Returns the loop-carried values that the loop only accumulates."""
        model = loop if isinstance(loop, Loop) else self.prover.loop_of(loop)
        found = [] if model is None else [reduction_of(model, each) for each in model.head.inputs]
        return [each for each in found if each is not None]

    def obstacle(self, loop: Operation | Loop, separate: Collection[Value] = ()) -> str:
        """Returns why a loop is not parallel, or an empty string if it is.

        A parallel loop is counted, carries no dependence, and passes only reorderable reductions
        from one iteration to the next. Its iterations may run in any order, or at once.
        """
        levels = self.levels(loop)
        model = levels[0].loop if levels else None
        if model is None or levels[0].variable is None:
            return "it is not a counted loop"
        edges = [edge for latch in model.latches for edge in latch.source.outgoing]
        if any(e.condition is not None and not isinstance(e.condition, Trips) for e in edges):
            return "it may end early"
        reductions = {each.value: each for each in self.reductions(model)}
        counters = [level.variable for level in levels]
        for value in model.head.inputs:
            name = value.name or f"argument {value.index}"
            if value in reductions and not reductions[value].reorderable:
                return f"{name} is a reduction of floats without the reassoc flag"
            if value not in reductions and value not in counters:
                return f"each iteration needs {name} from the one before"
        for level in levels:
            found = self.carried(level, separate)
            if found is not None:
                return f"it carries the {found!r}"
        return ""

    def is_parallel(self, loop: Operation | Loop, separate: Collection[Value] = ()) -> bool:
        """Returns whether the loop has no `obstacle`."""
        return not self.obstacle(loop, separate)
