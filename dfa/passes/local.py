"""Steps that work on each of a module's functions alone, and so can run a function at a time.

That keeps a function in the processor's cache from the first pass to the last, and lets several
processes share the functions out. The result is the same as that of running step after step.
"""

from __future__ import annotations

from collections.abc import Sequence

from dfa.interfaces import Effects, RegionBranch
from dfa.ir import Module, Operation
from dfa.passes.pipeline import ANY_OP, Nest, Step
from dfa.passes.registry import is_built_in
from dfa.passes.runner import Runner


def members(module: Module) -> list[Operation] | None:
    """A module's isolated ops, if no pass has any other work in it. It need not be valid."""
    found = []
    for op in [op for block in module.regions[0].blocks for op in block.ops]:
        if op.is_isolated and any(region.blocks for region in op.regions):
            found.append(op)
        elif not all(_is_inert(inner) and not inner.regions for inner in op.walk()[1:]):
            return None
        if not _is_inert(op):
            return None
    return found or None


def _is_inert(op: Operation) -> bool:
    declared = op.shape.definition.interfaces
    known = any(isinstance(each, (Effects, RegionBranch)) for each in declared)
    return not (op.results or op.operands or known)


def _is_ours(step: Step) -> bool:
    """A user's pass may keep state or print, so it is never reordered."""
    return all(map(_is_ours, step.steps)) if isinstance(step, Nest) else is_built_in(step.name)


def first_local(steps: Sequence[Step]) -> int:
    """Where the run of local steps at the end of a pipeline starts."""
    at = len(steps)
    for step in reversed(steps):
        if not _is_ours(step) or not (isinstance(step, Nest) or step.definition.per_scope):
            break
        at -= 1
    return at


def run_on_member(steps: Sequence[Step], op: Operation, runner: Runner) -> None:
    own: list[Step] = []
    for step in steps:
        if not isinstance(step, Nest):
            own.append(step)
        elif step.anchor in (op.name, ANY_OP):
            own += step.steps
    runner.run_and_release(own, op)
