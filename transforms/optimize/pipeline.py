"""The order of the passes. Each function is taken through a run of them while it is in the
processor's cache, and all that crosses between functions is a summary, so processes can share it.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Final, NamedTuple

from dfa.analyses.memory import Calls
from dfa.errors import UsageError
from dfa.graph import FlowGraph, ScopeCalls
from dfa.ir import Operation, Snapshot
from dfa.passes import PassContext, find_pass, module_pass
from dfa.transforms.int_range_optimizations import simplify_by_ranges
from dfa.transforms.optimize.ranges import solve_ranges
from dfa.transforms.optimize.signatures import shrink_signatures
from dfa.transforms.optimize_memory import optimize_function, summarise_calls
from dfa.transforms.sccp import find_calls, sccp

_PROMOTE: Final = ("mem2reg", "canonicalize", "sroa", "mem2reg", "canonicalize", "cse")
_CLEAN: Final = ("canonicalize", "affine-simplify-structures", "dce", "canonicalize")
_BRANCHES: Final = ("simplify-branches", "combine", "cse", "canonicalize")
_MOST_ROUNDS: Final = 3
_SMALL: Final = 10_000
"""A module with at most this many ops and blocks gets the thorough schedule."""


class _Schedule(NamedTuple):
    """What a round does, and which passes clean up after each of its steps."""

    exchanges: int
    """How often ranges, and then dead arguments, may cross calls."""
    of_results: bool
    """Whether the ranges of results do. Most callers would be solved twice, for little."""
    effort: int
    """For one question to the prover, or 0 for no limit."""
    after_ranges: tuple[str, ...]
    after_signatures: tuple[str, ...]
    after_memory: tuple[str, ...]
    worth_another: float
    """A round's rewrites, as a share of the module's size."""


_SCHEDULES: Final = {
    "thorough": _Schedule(
        exchanges=3,
        of_results=True,
        effort=0,
        after_ranges=_CLEAN,
        after_signatures=_CLEAN,
        after_memory=_PROMOTE,
        worth_another=0.0,
    ),
    # It leaves `canonicalize` to the end, and so pays for that once. `combine` stands in for
    # another round: more addresses are equal once their steps are joined.
    "quick": _Schedule(
        exchanges=1,
        of_results=False,
        effort=500,
        after_ranges=("affine-simplify-structures", "combine"),
        after_signatures=(),
        after_memory=("mem2reg", "sroa", "mem2reg"),
        worth_another=0.05,
    ),
}
_built_in: Final = cache(find_pass)


def _left_by_preparation(graph: FlowGraph) -> set[str]:
    """The passes that have nothing to do in a function, as long as it has this graph."""
    return set()


class _Passes:
    """Runs a pass on a scope only if that has changed since the pass last ran there."""

    def __init__(self, context: PassContext) -> None:
        self._context = context
        self._settled: dict[Operation, tuple[Snapshot, set[str]]] = {}

    def done(self, scope: Operation) -> set[str]:
        """The passes that have nothing to do there."""
        known = self._settled.get(scope)
        if known is None or known[0].stale:
            known = self._settled[scope] = Snapshot(scope), set[str]()
        return known[1]

    def run(self, scope: Operation, names: tuple[str, ...]) -> bool:
        """Says whether anything changed."""
        rewriter, analyses = self._context.rewriter, self._context.analyses
        before = rewriter.count
        for name in names:
            if name not in self.done(scope) and not rewriter.exhausted:
                inner = _built_in(name)
                inner.function(scope, PassContext(rewriter, analyses, inner.options))
                analyses.release(scope)
                self.done(scope).add(name)
        return rewriter.count != before


class _Optimizer:
    def __init__(self, root: Operation, context: PassContext) -> None:
        self._root = root
        self._context = context
        self._passes = _Passes(context)
        for scope in context.scopes(root):
            graph = context.analyses.graph(scope)
            self._passes.done(scope).update(graph.derived(_left_by_preparation))
        self._size = sum(context.gather(root, self._size_of).values())
        name = context.options.get("schedule", "auto")
        if name == "auto":
            name = "thorough" if self._size <= _SMALL else "quick"
        if name not in _SCHEDULES:
            raise UsageError(f"the option 'schedule' is auto, quick or thorough, not '{name}'")
        self._schedule = _SCHEDULES[name]

    def _size_of(self, scope: Operation) -> int:
        return self._context.analyses.graph(scope).derived(ScopeCalls).size

    def run(self) -> None:
        for _ in range(_MOST_ROUNDS):
            if self._round() <= self._size * self._schedule.worth_another:
                break
        for scope in self._context.scopes(self._root):
            for _ in range(_MOST_ROUNDS):
                if not self._passes.run(scope, _BRANCHES):
                    break

    def _each(self, work: Callable[[Operation], object], then: tuple[str, ...]) -> int:
        """Gives the number of rewrites by the work, in all the processes. Those of the passes that
        `then` clean up a function count as one."""
        rewriter = self._context.rewriter

        def count(scope: Operation) -> int:
            before = rewriter.count
            work(scope)
            own = rewriter.count - before
            return own + int(self._passes.run(scope, then))

        return sum(self._context.gather(self._root, count).values())

    def _round(self) -> int:
        root, context, schedule = self._root, self._context, self._schedule
        rewrites = self._by_constants()
        ranges = solve_ranges(root, context, schedule.exchanges, schedule.of_results)

        def by_ranges(scope: Operation) -> None:
            if scope in ranges:
                simplify_by_ranges(ranges.pop(scope), context.rewriter, schedule.effort)

        rewrites += self._each(by_ranges, schedule.after_ranges)
        for _ in range(schedule.exchanges):
            if not shrink_signatures(root, context):
                break
            rewrites += self._each(lambda scope: None, schedule.after_signatures)
        calls = summarise_calls(root, context)
        return rewrites + self._each(
            lambda scope: self._by_memory(scope, calls), schedule.after_memory
        )

    def _by_constants(self) -> int:
        before = {scope: Snapshot(scope) for scope in self._context.scopes(self._root)}
        sccp(self._root, self._context)
        return self._each(
            lambda scope: before[scope].stale and self._passes.run(scope, ("canonicalize",)), ()
        )

    def _by_memory(self, scope: Operation, calls: Calls) -> None:
        context = self._context
        optimize_function(scope, context, calls)
        context.analyses.release(scope)
        self._passes.done(scope).add("cse")


def _prepare(scope: Operation, context: PassContext) -> None:
    passes = _Passes(context)
    passes.run(scope, _PROMOTE)
    done = passes.done(scope) | {"mem2reg", "sroa"}
    context.analyses.graph(scope).derived(_left_by_preparation).update(done)
    find_calls(scope, context)


@module_pass(
    "optimize",
    "Run the recommended pipeline (also -O)",
    {"schedule": "auto"},
    splits=True,
    prepare=_prepare,
)
def optimize(root: Operation, context: PassContext) -> None:
    _Optimizer(root, context).run()
