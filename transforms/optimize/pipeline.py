"""The order of the passes. Each function is taken through a run of them while it is in the
processor's cache, and all that crosses between functions is a summary, so processes can share it.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from dfa.analyses.memory import Calls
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
"""Of ops, inputs and blocks. In a module of that size, time is no object."""
_WORTH_A_ROUND: Final = 0.05
"""A round's rewrites, as a share of the size of a larger module."""
_EFFORT: Final = 2000
"""For one question to the prover. The few that take more would take most of the time."""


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
                inner = find_pass(name)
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
            self._passes.done(scope).update(_PROMOTE)

    def run(self) -> None:
        root, context = self._root, self._context
        size = sum(context.gather(root, self._size).values())
        for _ in range(_MOST_ROUNDS):
            if self._round(size <= _SMALL) <= (0 if size <= _SMALL else size * _WORTH_A_ROUND):
                break
        for scope in context.scopes(root):
            for _ in range(_MOST_ROUNDS):
                if not self._passes.run(scope, _BRANCHES):
                    break

    def _size(self, scope: Operation) -> int:
        return sum([len(node.ops) + 1 for node in self._context.analyses.graph(scope).nodes])

    def _each(self, work: Callable[[Operation], object]) -> int:
        """Gives the number of rewrites, in all the processes."""
        rewriter = self._context.rewriter

        def count(scope: Operation) -> int:
            before = rewriter.count
            work(scope)
            return rewriter.count - before

        return sum(self._context.gather(self._root, count).values())

    def _round(self, is_small: bool) -> int:
        root, context, passes = self._root, self._context, self._passes
        sccp(root, context)
        rewrites = self._each(lambda scope: passes.run(scope, ("canonicalize",)))
        ranges = solve_ranges(root, context, _MOST_ROUNDS)

        def by_ranges(scope: Operation) -> None:
            simplify_by_ranges(ranges.pop(scope), context.rewriter, 0 if is_small else _EFFORT)
            passes.run(scope, _CLEAN)

        rewrites += self._each(by_ranges)
        for _ in range(_MOST_ROUNDS):
            if not shrink_signatures(root, context):
                break
            rewrites += self._each(lambda scope: passes.run(scope, _CLEAN))
        if not is_small:
            # In place of another round: more addresses are equal once their steps are joined.
            self._each(lambda scope: passes.run(scope, ("combine",)))
        calls = summarise_calls(root, context)
        return rewrites + self._each(lambda scope: self._by_memory(scope, calls))

    def _by_memory(self, scope: Operation, calls: Calls) -> None:
        context = self._context
        optimize_function(scope, context, calls)
        context.analyses.release(scope)
        self._passes.done(scope).add("cse")
        self._passes.run(scope, _PROMOTE)


def _prepare(scope: Operation, context: PassContext) -> None:
    _Passes(context).run(scope, (*_PROMOTE, "canonicalize"))
    find_calls(scope, context)


@module_pass(
    "optimize",
    "Run every pass but the lowering, in the recommended order (also -O)",
    splits=True,
    prepare=_prepare,
)
def optimize(root: Operation, context: PassContext) -> None:
    _Optimizer(root, context).run()
