"""The fixpoint engine. It knows positions in a weak topological order, and nothing of MLIR.

It follows the recursive strategy of Bourdoncle, "Efficient chaotic iteration strategies with
widenings", but visits only what has been scheduled: a component is swept to its end before its
head is visited again, and settles before anything after it starts. Facts rise, with widening on
the edges that close cycles. If widening lost anything, a few falling sweeps win some of it back.
"""

from __future__ import annotations

from heapq import heappop, heappush
from typing import Any, Final

from dfa.errors import AnalysisError, DfaError, describe

WIDENING_DELAY: Final = 2
"""How often a fact may rise along a cycle before it is widened."""
_NARROWING_SWEEPS: Final = 3
_PATIENCE: Final = 1000
_DEEP: Final = 8
_SHIFT: Final = 30
_MASK: Final = (1 << _SHIFT) - 1


class Engine:
    """A front end gives `start` and `visit`, and `sweep_down` if it can narrow.

    `ends[p]` is the last position of the component whose head is at `p`, or -1.
    """

    def __init__(self, name: str, lattice: Any, ends: list[int]) -> None:
        self.name = name
        self.lattice = lattice
        self.bottom: object = lattice.bottom
        self.top: object = lattice.top
        self.falling = False
        self.paused = False
        self._join = lattice.join
        self._ends = ends
        self._queued = [False] * len(ends)
        self._heap: list[int] = []
        self._current = -1
        self._put_off: list[int] | None = None
        self._again_until = -1
        """The end of the component that was last gone round again."""
        self._rises: dict[object, int] = {}
        self.widened = False
        self._limit = 0

    def start(self) -> None:
        """Schedules the first positions."""
        raise NotImplementedError

    def visit(self, position: int) -> None:
        """Recomputes what has changed at a position, and schedules what depends on it."""
        raise NotImplementedError

    def resume(self) -> None:
        """Schedules any work that was put off until nothing else was left."""
        if self._put_off:
            self._current = self._again_until = -1
            while self._put_off:
                self.schedule(self._put_off.pop())

    def outward_first(self) -> None:
        """In a deep nest, going round a component again puts off entering those inside it.

        Otherwise what each level adds is carried through all the levels inside it, one at a time.
        """
        around: list[int] = []
        for position, end in enumerate(self._ends):
            if end >= 0:
                while around and around[-1] < position:
                    around.pop()
                around.append(end)
                if len(around) > _DEEP:
                    self._put_off = []
                    return

    def sweep_down(self, sweep: int) -> bool:
        """Recomputes every fact from the others, with `fall`. Says whether any changed."""
        return False

    def size(self) -> int:
        """How many items a fact could gain one at a time, in a lattice that does settle."""
        return len(self._ends)

    def error(self, problem: str) -> AnalysisError:
        """An error at whatever is being visited."""
        return AnalysisError(f"the analysis {self.name} {problem}")

    def schedule(self, position: int) -> None:
        if self._queued[position]:
            return
        end = self._ends[position]
        if self._put_off is not None and end >= 0 and self._current < position <= self._again_until:
            self._put_off.append(position)
            return
        self._queued[position] = True
        if position <= self._current <= end:
            # It waits behind the component's last position, inner components first.
            heappush(self._heap, end << _SHIFT | (_MASK - position))
        else:
            heappush(self._heap, position << _SHIFT)

    def solve(self) -> None:
        try:
            self.start()
            self.run()
            self.falling = True
            for sweep in range(_NARROWING_SWEEPS if self.widened else 0):
                if not self.sweep_down(sweep):
                    break
        except AnalysisError:
            raise
        except Exception as cause:
            how = "failed:" if isinstance(cause, DfaError) else "raised"
            raise self.error(f"{how} {describe(cause)}") from cause

    def run(self) -> None:
        """Visits positions until none is left, or until it is `paused`."""
        heap = self._heap
        while not self.paused:
            if not heap:
                self.resume()
                if not heap:
                    return
            key = heappop(heap)
            position = _MASK - (key & _MASK) if key & _MASK else key >> _SHIFT
            self._queued[position] = False
            self._current = position
            if key & _MASK:
                self._again_until = self._ends[position]
            self.visit(position)

    def join_each(self, old: list[object] | None, new: list[object]) -> list[object]:
        return new if old is None else [self.join(old[at], fact) for at, fact in enumerate(new)]

    def join(self, left: object, right: object) -> object:
        if left is right or left is self.top or right is self.bottom:
            return left
        if left is self.bottom or right is self.top:
            return right
        return self._join(left, right)

    def rise(self, cell: object, old: object, incoming: object, delay: int) -> object:
        """A cell's next fact, which is `old` itself if nothing changes.

        On an edge that may close a cycle, `delay` is the rises to allow before widening. On any
        other it is -1.
        """
        new = self.join(old, incoming)
        if new is old or new == old:
            return old
        if delay < 0:
            return new
        rises = self._rises[cell] = self._rises.get(cell, 0) + 1
        if rises > _PATIENCE:
            self._limit = self._limit or _PATIENCE + 2 * self.size()
            if rises > self._limit:
                raise self.error(f"does not settle: a fact rose {rises} times; define `widen`")
        if rises <= delay or new is self.top:
            return new
        wide = self.lattice.widen(old, new)
        if wide is new or wide == new:
            return new
        self.widened = True
        return self.join(new, wide)

    def fall(self, old: object, new: object) -> object:
        """A cell's next fact on the way down, which is `old` itself if nothing changes.

        `new` follows from facts that hold, so it holds too, and so does anything above it.
        """
        if new is old or new == old or not self.is_below(new, old):
            return old
        narrow = self.lattice.narrow(old, new)
        return old if narrow == old else narrow

    def is_below(self, low: object, high: object) -> bool:
        joined = self.join(low, high)
        return joined is high or joined == high

    def not_monotone(self, before: object, after: object) -> AnalysisError:
        return self.error(
            f"is not monotone: a rule gave {before!r}, and then {after!r} for inputs that say less"
        )
