"""`-O`: the recommended pipeline."""

from __future__ import annotations

from typing import Final

from dfa.ir import Operation, Snapshot
from dfa.passes import Pass, PassContext, find_pass, module_pass

_LOCAL: Final = ("mem2reg", "canonicalize", "sroa", "mem2reg", "canonicalize", "cse")
_GLOBAL: Final = ("sccp", "int-range-optimizations", "canonicalize", "remove-unused-functions")
_CLEAN: Final = (
    "affine-simplify-structures",
    "remove-dead-stores",
    "dce",
    "remove-dead-values",
    "canonicalize",
)
_BRANCHES: Final = ("simplify-branches", "combine", "cse", "canonicalize")
_MOST_ROUNDS: Final = 3
_WORTH_A_THIRD_ROUND: Final = 0.01
"""The second round's rewrites, as a share of the first's. A round solves the whole module again."""


class _LazyPass:
    """Runs a pass only on what has changed since it last ran there."""

    def __init__(self, name: str, options: dict[str, str]) -> None:
        self._inner = inner = find_pass(name)
        self._options = options
        self._settled: dict[Operation, Snapshot] = {}
        self.lazy = Pass(name, inner.summary, self._run, inner.per_scope, inner.options)

    def _run(self, op: Operation, context: PassContext) -> None:
        settled = self._settled.get(op)
        if settled is None or settled.stale:
            options = {**self._inner.options, **self._options}
            self._inner.function(op, PassContext(context.rewriter, context.analyses, options))
            self._settled[op] = Snapshot(op)


class _Pipeline:
    def __init__(self, root: Operation, context: PassContext) -> None:
        self._root = root
        self._context = context
        self._steps: dict[str, _LazyPass] = {}

    def configure(self, name: str, **options: str) -> None:
        self._steps[name] = _LazyPass(name, options)

    def run(self, names: tuple[str, ...]) -> int:
        """Gives the number of rewrites."""
        before = self._context.rewriter.count
        for name in names:
            if name not in self._steps:
                self._steps[name] = _LazyPass(name, {})
            self._steps[name].lazy.run(self._root, self._context)
        return self._context.rewriter.count - before

    def repeat(self, names: tuple[str, ...]) -> None:
        for _ in range(_MOST_ROUNDS):
            if not self.run(names):
                return


@module_pass("optimize", "Run every pass but the lowering, in the recommended order (also -O)")
def optimize(root: Operation, context: PassContext) -> None:
    pipeline = _Pipeline(root, context)
    # Proofs cost most, so they wait until a first round has removed what is easier to see.
    pipeline.configure("int-range-optimizations", relations="false")
    first = pipeline.run(_LOCAL + _GLOBAL + _CLEAN)
    pipeline.configure("int-range-optimizations")
    if pipeline.run(_LOCAL + _GLOBAL + _CLEAN) > first * _WORTH_A_THIRD_ROUND:
        pipeline.run(_LOCAL + _GLOBAL + _CLEAN)
    find_pass("optimize-memory").run(root, context)
    pipeline.repeat(_BRANCHES)
