"""An order in which to summarise functions, in batches whose members are independent."""

from __future__ import annotations

from heapq import heappop, heappush

from dfa.graph.calls import CallGraph, Procedure
from dfa.ir.nodes import Operation

_Key = tuple[int, int, int]
"""The height of a recursion group, a sweep over it, and a height inside it."""


class BottomUp:
    """A worklist for computing function summaries, callees first.

    It gives out each function in `called` after its callees, and again if a callee's summary
    changes. Mutually recursive functions are repeated until none changes, before any of their
    callers is given out.
    """

    def __init__(self, calls: CallGraph) -> None:
        callees = {callee for each in calls.order for callee in each.callees}
        self.called = [each.op for each in calls.order if each in callees]
        self._callers: dict[Operation, list[Operation]] = {op: [] for op in self.called}
        self._heights: dict[Operation, tuple[int, int]] = {}
        self._batches: dict[_Key, dict[Operation, None]] = {}
        self._keys: list[_Key] = []
        self._now: _Key = (-1, 0, 0)
        groups: dict[int, list[Procedure]] = {}
        for each in calls.order:
            if each in callees:
                groups.setdefault(each.group, []).append(each)
        for group in groups.values():
            self._place(group)

    def _place(self, group: list[Procedure]) -> None:
        heights = self._heights
        below = [heights[c.op][0] for each in group for c in each.callees if c.op in heights]
        outer = max(below, default=-1) + 1
        for each in group:
            inner = 0
            for callee in dict.fromkeys(each.callees):
                self._callers[callee.op].append(each.op)
                if callee.group == each.group and callee.op in heights:
                    inner = max(inner, heights[callee.op][1] + 1)
            heights[each.op] = outer, inner
            self._add(each.op)

    def _add(self, op: Operation) -> None:
        (outer, inner), now = self._heights[op], self._now
        key = (outer, 0 if outer > now[0] else now[1] + (inner <= now[2]), inner)
        if key not in self._batches:
            self._batches[key] = {}
            heappush(self._keys, key)
        self._batches[key][op] = None

    def take(self) -> list[Operation]:
        """Returns the next batch of independent functions, or an empty list at the end."""
        if not self._keys:
            return []
        self._now = heappop(self._keys)
        return list(self._batches.pop(self._now))

    def changed(self, op: Operation) -> None:
        """Records that a function's summary has changed, so that its callers come again."""
        for caller in self._callers[op]:
            self._add(caller)
