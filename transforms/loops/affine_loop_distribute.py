"""Distribution: a loop becomes several, each with some of its statements, in their order.

The body may be cut wherever no dependence, and no value that cannot be computed again, leads across
the cut in the wrong way (Allen and Kennedy, chapter 6.2.2).
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from itertools import pairwise

from dfa.analyses.dependences import Reference, directions
from dfa.interfaces import LOAD, behavior
from dfa.ir import Builder, Operation, Value, erase_together
from dfa.passes import PassContext, scope_pass
from dfa.transforms.loops.copies import MOST_OPS, copy_ops, is_formula
from dfa.transforms.loops.counted import CountedLoop
from dfa.transforms.loops.motion import unknown_inside
from dfa.transforms.loops.nests import Nests, nests_of


@scope_pass("affine-loop-distribute", "Give each statement of a loop a loop of its own")
def affine_loop_distribute(scope: Operation, context: PassContext) -> None:
    nests = nests_of(scope, context)
    # Inner loops go first, since each of their parts is a statement of the loop around them.
    height = 0
    while nests is not None and _distribute_at(nests, height):
        nests = nests_of(scope, context) if nests.apply() else nests
        height += 1


def _distribute_at(nests: Nests, height: int) -> bool:
    """False if no loop has that many levels inside it."""
    heights: dict[CountedLoop | None, int] = {}
    for loop in reversed(nests.loops):
        outer = nests.around(loop.op)
        heights[outer] = max(heights.get(outer, 0), heights.get(loop, 0) + 1)
        if heights.get(loop, 0) == height:
            body = Statements(nests, loop)
            ends = [at + 1 for at, op in enumerate(body.ops[:-1]) if behavior(op).kind != LOAD]
            cuts = body.allowed(ends)
            if cuts:
                body.plan(cuts)
            elif ends:
                nests.refuse(loop, "distributed", body.reason)
    return height < heights.get(None, 0)


class Statements:
    """The `ops` of a body that must run once. Cut `n` lies just before the one with that index.

    Each part gets its own copies of the other ops that it needs.
    """

    def __init__(self, nests: Nests, loop: CountedLoop) -> None:
        self._nests = nests
        self._loop = loop
        self.reason = ""
        """Why some cut was not allowed."""
        self.ops: list[Operation] = []
        self._references: list[list[Reference]] = []
        self._spans: list[tuple[int, int, Value]] = []
        """Each value that ties two statements together."""
        self._owners: list[int] = []
        """For each carried value, a statement whose part takes it."""
        places: dict[Value, int] = {}
        own, steady = set(loop.carried), nests.steady_loads(loop)
        for op in loop.ops:
            used = [v for each in op.walk() for v in each.operands if v in own]
            if used or not (is_formula(op) or op in steady):
                for value in used:
                    self._tie(places.setdefault(value, len(self.ops)), len(self.ops), value)
                own.update(op.results)
                places.update(dict.fromkeys(op.results, len(self.ops)))
                self.ops.append(op)
        for value, final in zip(loop.carried, loop.yielded, strict=True):
            self._owners.append(places.setdefault(value, places.get(final, 0)))
            if final in own:
                self._tie(places[value], places.setdefault(final, places[value]), value)

    def _tie(self, one: int, other: int, value: Value) -> None:
        self._spans.append((min(one, other), max(one, other), value))

    def allowed(self, cuts: Sequence[int]) -> list[int]:
        """Those of some rising cuts that can be made."""
        self.reason = unknown_inside(self._loop) if cuts else ""
        if self.reason or not cuts:
            return []
        reach = [0] * (len(self.ops) + 1)
        for first, last, value in self._spans:
            if last > reach[first]:
                reach[first], self.reason = last, f"{value!r} ties its statements together"
        for at in range(1, len(reach)):
            reach[at] = max(reach[at], reach[at - 1])
        free = [cut for cut in cuts if 0 < cut < len(self.ops) and reach[cut - 1] < cut]
        if len(free) * (len(self._loop.ops) - len(self.ops)) > MOST_OPS:
            free = free[:: len(free) * len(self._loop.ops) // MOST_OPS + 1]
        ends = [0, *free, len(self.ops)]
        blocked: set[int] = set()
        self._block(ends, 0, len(ends) - 1, blocked)
        found = [ends[at] for at in range(1, len(ends) - 1) if at not in blocked]
        why = self._nests.interruption(self._loop.op) if found else ""
        self.reason = why or self.reason
        return [] if why else found

    def _block(self, ends: list[int], low: int, high: int, blocked: set[int]) -> None:
        """Finds the cuts that dependences cross, among the parts from `low` to before `high`."""
        if high - low < 2:
            return
        middle = (low + high) // 2
        if self._crosses(ends[low], ends[middle], ends[middle], ends[high]):
            first, last = low, middle - 1
            while first < last:
                probe = (first + last) // 2
                hit = self._crosses(ends[low], ends[probe + 1], ends[middle], ends[high])
                first, last = (first, probe) if hit else (probe + 1, last)
            start, first, last = first, middle, high - 1
            while first < last:
                probe = (first + last + 1) // 2
                hit = self._crosses(ends[low], ends[middle], ends[probe], ends[high])
                first, last = (probe, last) if hit else (first, probe - 1)
            blocked.update(range(start + 1, last + 1))
        for one, other in ((low, middle), (middle, high)):
            if not blocked.issuperset(range(one + 1, other)):
                self._block(ends, one, other, blocked)

    def _crosses(self, start: int, end: int, later: int, last: int) -> bool:
        """Whether some earlier statements depend on some later ones, of an earlier iteration."""
        nests = self._nests
        if not self._references:
            self._references = [nests.references([op]) for op in self.ops]
        sinks = [each for some in self._references[start:end] for each in some]
        sources = [each for some in self._references[later:last] for each in some]
        why = nests.obstacle(sources, sinks, nests.depth(self._loop), directions("<"))
        self.reason = why or self.reason
        return bool(why)

    def plan(self, cuts: list[int]) -> None:
        self._nests.plan(self._loop.op, "distributed a loop", partial(self._apply, cuts))

    def _apply(self, cuts: list[int]) -> None:
        loop, results = self._loop, list(self._loop.op.results)
        order = {op: at for at, op in enumerate(loop.ops)}
        formulas = order.keys() - set(self.ops)
        inits, yielded = loop.inits, loop.yielded
        for start, end in pairwise([0, *cuts, len(self.ops)]):
            taken = [n for n, owner in enumerate(self._owners) if start <= owner < end]
            needed = set(self.ops[start:end])
            pending = [v for op in needed for each in op.walk() for v in each.operands]
            pending += [yielded[n] for n in taken]
            while pending:
                op = pending.pop().op
                if op is not None and op in formulas and op not in needed:
                    needed.add(op)
                    pending += op.operands
            part = loop.empty_copy(Builder.before(loop.op), [inits[n] for n in taken])
            arguments = [loop.variable, *[loop.body.arguments[n + 1] for n in taken]]
            values = dict(zip(arguments, part.body.arguments, strict=True))
            copy_ops(sorted(needed, key=lambda op: order[op]), part.at_end(), values)
            part.set_yielded([values.get(yielded[n], yielded[n]) for n in taken])
            for n, result in zip(taken, part.op.results, strict=True):
                results[n].replace_with(result)
        erase_together([loop.op])
